"""How far each destination has been told, in a small file of its own."""

import os
from hashlib import blake2b
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from newsieve.errors import FolderInUseError, StoreError


class Progress(msgspec.Struct, frozen=True):
    """A released format: add fields only with defaults."""

    cursor: str
    sent_at: tuple[float, ...] = ()  # within the last hour, in epoch seconds
    is_held: bool = False  # developments wait for the cap


class Bookmark:
    def __init__(self, folder: Path, *subject: str) -> None:
        """It is named by a hash of its `subject`, which holds a secret. One process has it at a time."""
        self.path = folder / f"notify-{blake2b(ascii(subject).encode(), digest_size=8).hexdigest()}.json"
        self._lock = FileLock(self.path.with_suffix(".lock"))
        self.progress: Progress | None = None  # until the first start
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
            if self.path.exists():
                self.progress = msgspec.json.decode(self.path.read_text("utf-8-sig"), type=Progress)
        except Timeout:
            raise FolderInUseError(
                f"another `newsieve notify` sends the same to the same place, by {self.path}; stop it, or "
                "give this one another --state-dir"
            ) from None
        except ValueError:
            raise StoreError(f"{self.path} is damaged; delete it to go on from now") from None

    def move(self, progress: Progress) -> None:
        if progress == self.progress:
            return
        try:
            with (draft := self.path.with_suffix(".part")).open("wb") as file:
                file.write(msgspec.json.encode(progress))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
        except OSError as error:
            raise StoreError(f"cannot write {self.path}: {error.strerror}") from None
        self.progress = progress
