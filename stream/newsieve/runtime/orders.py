"""How `retract` and `forget` reach the process that holds a state folder: as files in it.

So whoever may write to the folder may erase, nobody else can, and an order outlasts a crash.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from secrets import token_hex
from time import time, time_ns
from typing import Any

import orjson

from newsieve.contract.events import Event, parse_event
from newsieve.errors import StoreError

_STALE_SECONDS = 86_400


class Orders:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def send(self, events: Sequence[Event]) -> Path:
        order = self._folder / f"{time_ns()}-{token_hex(4)}.order"
        _write(order, b"[%s]" % b",".join(event.encode() for event in events))
        return order

    def waiting(self) -> Iterator[tuple[Path, list[Event]]]:
        """The oldest first."""
        for order in sorted(self._folder.glob("*.order")):
            try:
                yield (
                    order,
                    [parse_event(fields, assigns=True) for fields in orjson.loads(order.read_bytes())],
                )
            except (ValueError, TypeError):
                raise StoreError(f"{order} is damaged; delete it, and retract or forget again") from None

    def answer(self, order: Path, receipts: Sequence[Mapping[str, Any]]) -> None:
        if not (path := order.with_suffix(".receipts")).exists():  # else a crash has repeated it
            _write(path, orjson.dumps(receipts))
        order.unlink()

    def take_receipts(self, order: Path) -> list[dict[str, Any]] | None:
        """None until it has been carried out."""
        if order.exists():
            return None
        receipts: list[dict[str, Any]] = orjson.loads((path := order.with_suffix(".receipts")).read_bytes())
        path.unlink()
        return receipts

    def drop_stale_receipts(self) -> None:
        """Those for which nobody waited."""
        for path in self._folder.glob("*.receipts"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time() - _STALE_SECONDS:
                    path.unlink()


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(0o644)  # the writer and the reader may be two users
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise StoreError(f"cannot write to {path.parent}: {error.strerror}") from None
