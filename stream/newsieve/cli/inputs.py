"""A command's files and addresses: what is bad is reported, and the rest still counts."""

import math
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from newsieve.cli.console import complain
from newsieve.contract.events import Event
from newsieve.contract.mapping import FieldMap
from newsieve.errors import ConfigurationError, InputError
from newsieve.settings import FetchingSettings, load_settings
from newsieve.sources.addresses import Address
from newsieve.sources.checking import Checker
from newsieve.sources.files import name_of
from newsieve.sources.ordering import in_order
from newsieve.sources.reading import Place, lists_feeds, read_places
from newsieve.sources.source import Line, Source

_STDIN = Path("-")


class _PlaceType(click.ParamType):
    name = "source"
    _file = click.Path(allow_dash=True, dir_okay=False, exists=True, path_type=Path)

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> Place:
        if not re.match(r"[A-Za-z]+://", value):
            self._file.convert(value, param, ctx)
            return Path(value)
        try:
            return Address(value)
        except InputError as error:
            self.fail(str(error), param, ctx)

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        return self._file.shell_complete(ctx, param, incomplete)


SOURCE = _PlaceType()
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


class Inputs:
    """The events of a command's sources. With `every`, the files are read once and the addresses polled."""

    def __init__(
        self,
        places: Sequence[Place],
        lang: str | None,
        every: float | None = None,
        user_agent: str | None = None,
        field: Sequence[str] | None = None,
    ) -> None:
        try:
            self._mapping = FieldMap(field) if field else None
        except ConfigurationError as error:
            raise click.BadParameter(str(error), param_hint="--field") from None
        self._places, self._checker, self._every = places, Checker(lang), every
        self._user_agent = load_settings(FetchingSettings, {"user_agent": user_agent}).user_agent
        self._paths = [place for place in places if isinstance(place, Path)]
        self._addresses = [place for place in places if isinstance(place, Address)]
        self._is_stopped = False
        self.failed = False  # a poll's failures do not count, since it tries again
        if self._paths.count(_STDIN) > 1:
            raise click.UsageError("standard input can be read only once; give - once")
        if every is not None:
            if not 1 <= every < math.inf:
                raise click.UsageError("--every takes a number of seconds, 1 or more")
            if not (self._addresses or any(lists_feeds(path, self._mapping) for path in self._paths)):
                raise click.UsageError(
                    "--every polls http(s) addresses, and none is given or in an OPML file"
                )
            if _STDIN in self._paths:
                raise click.UsageError("--every cannot be used with standard input, which might never end")

    @property
    def name(self) -> str:
        """For a heading."""
        names = [str(p) if isinstance(p, Address) else name_of(Path(p.name)) for p in self._places]
        return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")

    @property
    def files(self) -> list[Path]:
        """Those that no output may replace."""
        return [Path("/dev/stdin") if path == _STDIN else path for path in self._paths]

    @property
    def may_pause(self) -> bool:
        """A pipe may, at any line."""
        return any(path == _STDIN or not path.is_file() for path in self._paths)

    def __iter__(self) -> Iterator[tuple[Line, Event]]:
        for events in self.rounds():
            yield from events

    def rounds(self) -> Iterator[Iterator[tuple[Line, Event]]]:
        """Just one, unless polling. The next may be long in coming, so finish with each before asking."""
        if self._every is None:
            yield self._events(
                read_places(self._places, self._fail, self._user_agent, mapping=self._mapping), self._fail
            )
            return
        from newsieve.sources.polling import poll

        addresses = list(self._addresses)
        if self._paths:
            yield self._events(
                read_places(self._paths, self._fail, listed=addresses, mapping=self._mapping), self._fail
            )
        for sources in poll(
            addresses, self._every, complain, lambda: self._is_stopped, self._user_agent, self._mapping
        ):
            yield self._events(sources, complain)

    def stop_polling_on_signals(self) -> None:
        """Ctrl-C or SIGTERM ends the rounds after the present one. A second acts as it otherwise would."""

        def stop(*_: object) -> None:
            self._is_stopped = True
            for number, handler in before.items():
                signal.signal(number, handler)

        if self._every is not None:
            before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
            for number in before:
                signal.signal(number, stop)

    def exit_if_any_failed(self) -> None:
        if self.failed:
            sys.stdout.flush()
            sys.exit(1)

    def _events(
        self, sources: Iterable[Source], report: Callable[[str], None]
    ) -> Iterator[tuple[Line, Event]]:
        def named(name: str, say: Callable[[str], None]) -> Callable[[str], None]:
            return lambda message: say(f"{name}: {message}")

        checked = (self._checker.with_notices(source, named(source.name, complain)) for source in sources)
        for name, line in in_order(checked, report):
            if event := self._checker.event(name, line, named(name, report), named(name, complain)):
                yield line, event
        if self._mapping and self._mapping.records:
            for notice in self._mapping.notices():
                complain(notice)

    def _fail(self, message: str) -> None:
        self.failed = True
        complain(message)


def check_destination(path: Path | None, *sources: Path) -> None:
    """Fail before the work rather than after it, and never write over an input."""
    if path and not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path and path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"{path} is the input; write to another file")
