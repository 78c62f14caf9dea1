"""Write the command and settings references in docs/reference/ from the code."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from newsieve.api.settings import ApiSettings
from newsieve.cli.main import main
from newsieve.cli.options import help_of
from newsieve.kafka.registry.settings import RegistrySettings
from newsieve.kafka.settings import KafkaSettings, OutputSettings
from newsieve.notify.settings import NotifySettings
from newsieve.serve.settings import ServeSettings
from newsieve.settings import FetchingSettings, ScoringSettings, Settings
from newsieve.worker.settings import IntakeSettings, ServiceSettings, WorkerSettings

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
_NOTICE = "<!-- Generated from the code by scripts/reference.py. Do not edit. -->"
_SETTING_COLUMNS = "Setting", "Default", "Meaning", "Allowed"
_BOUNDS = {"gt": "above {}", "ge": "from {}", "lt": "to below {}", "le": "to {}"}

# A setting is listed under the first heading whose class has it, and again where it differs.
SECTIONS: dict[str, tuple[type[Settings], str]] = {
    "Scoring": (
        ScoringSettings,
        "Give every worker the same values. See [choosing a threshold](models.md#choosing-a-threshold) and "
        "[story breadth](../guides/stories.md#make-stories-broader-or-narrower).",
    ),
    "Fetching": (
        FetchingSettings,
        "For `serve`, `score`, `demo` and `publish`. See [addresses](sources.md#addresses).",
    ),
    "Kafka": (KafkaSettings, "[Connect to Kafka](../guides/kafka.md) explains names and security."),
    "Schema registry": (
        RegistrySettings,
        "See [using a registry](../guides/intake.md#use-a-schema-registry).",
    ),
    "Intake": (IntakeSettings, "For the worker. See [reading your own Kafka topic](../guides/intake.md)."),
    "Shadow": (OutputSettings, "See [running a shadow](../guides/training.md#run-a-shadow)."),
    "Read API": (ApiSettings, "See [serving the read API](../guides/deploying.md#serve-the-read-api)."),
    "Service": (ServiceSettings, "For `serve` and the worker. See [monitoring](../guides/monitoring.md)."),
    "Worker": (
        WorkerSettings,
        "See [deploying](../guides/deploying.md) and [recovering](../guides/operating.md). "
        "The broker must allow the value of `--session-seconds`.",
    ),
    "Serve": (ServeSettings, "See [running on one machine](../guides/serving.md)."),
    "API client": (
        NotifySettings,
        "`notify` and `forget --prefix` also send `NEWSIEVE_API_TOKEN`, if that is set.",
    ),
}
_SETTINGS_INTRODUCTION = """\
Each setting is an environment variable and a flag, and the flag wins. An empty variable counts as unset.
Secrets have no flag, because other users of a machine can see a process's arguments. They are never logged.

More variables are described elsewhere:
[`NEWSIEVE_LIBRDKAFKA_*`](../guides/kafka.md#pass-settings-to-librdkafka),
[`NEWSIEVE_SCHEMA_REGISTRY_BEARER_AUTH_*`](../guides/intake.md#sign-in-to-the-registry), and those for
[compiled code](../guides/deploying.md#compiled-code)."""


def sections() -> dict[str, dict[str, FieldInfo]]:
    """The settings under each heading."""
    listed: dict[str, dict[str, FieldInfo]] = {}
    for heading, (kind, _) in SECTIONS.items():
        earlier = {
            (name, str(field.default), field.description)
            for fields in listed.values()
            for name, field in fields.items()
        }
        listed[heading] = {
            name: field
            for name, field in kind.model_fields.items()
            if (name, str(field.default), field.description) not in earlier
        }
    return listed


def settings_page() -> str:
    parts = [_NOTICE, "# Settings", _SETTINGS_INTRODUCTION]
    for heading, fields in sections().items():
        rows = (_setting_row(name, field) for name, field in fields.items())
        parts += [f"## {heading}", SECTIONS[heading][1], _table(_SETTING_COLUMNS, rows)]
    return "\n\n".join(parts) + "\n"


def _setting_row(name: str, field: FieldInfo) -> tuple[str, str, str, str]:
    types = field.annotation, *get_args(field.annotation)
    flag = name.replace("_", "-")
    flags = (
        "secret, no flag" if SecretStr in types else f"`--{flag}`" + f"<br>`--no-{flag}`" * (bool in types)
    )
    meaning = _prose(field.description or "")
    return (
        f"`NEWSIEVE_{name.upper()}`<br>{flags}",
        _value(field.default if field.default != () else None),
        meaning,
        _allowed(field),
    )


def _allowed(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(map(_value, get_args(field.annotation)))
    return " ".join(
        words.format(f"{getattr(limit, name):,}")
        for limit in field.metadata
        for name, words in _BOUNDS.items()
        if hasattr(limit, name)
    )


def commands(parent: click.Context) -> Iterator[click.Context]:
    """Every command and subcommand, in the order of `--help`."""
    if isinstance(group := parent.command, click.Group):
        for name in group.list_commands(parent):
            if command := group.get_command(parent, name):
                context = click.Context(command, parent, name)
                yield context
                yield from commands(context)


def commands_page() -> str:
    contexts = list(commands(click.Context(main, info_name="newsieve", show_default=True)))
    overview = (
        (f"[`{each.command_path}`](#{_anchor(each.command_path)})", each.command.get_short_help_str(200))
        for each in contexts
    )
    parts = [_NOTICE, "# Commands", "Every command takes `--help`. `newsieve --version` prints the release."]
    parts.append(_table(("Command", "Purpose"), overview))
    for context in contexts:
        parts += _command_section(context)
    return "\n\n".join(parts) + "\n"


def _command_section(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"## {context.command_path}"
    yield f"```text\n{' '.join([context.command_path, *command.collect_usage_pieces(context)])}\n```"
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        if paragraph.startswith("\b"):  # click's mark for an example
            title, _, lines = paragraph.removeprefix("\b\n").partition("\n")
            yield f"{title}\n\n```sh\n{textwrap.dedent(lines)}\n```"
        else:
            yield _prose(paragraph)
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    if own := [option for option in options if not _is_setting(option)]:
        yield _table(("Option", "Meaning"), (_option_row(option, context) for option in own))
    if links := list(_setting_links([option for option in options if _is_setting(option)])):
        yield f"It takes these settings as flags or variables: {'; '.join(links)}."


def _is_setting(option: click.Option) -> bool:
    """Whether it was made from a setting. Some commands have an option of their own with the same name."""
    return any(_is_among(option, fields) for fields in sections().values())


def _is_among(option: click.Option, fields: dict[str, FieldInfo]) -> bool:
    return option.name in fields and option.help == help_of(fields[option.name])


def _setting_links(options: list[click.Option]) -> Iterator[str]:
    taken = {option.name for option in options}
    for heading, fields in sections().items():
        if any(_is_among(option, fields) for option in options):
            flags = (name for name, field in fields.items() if SecretStr not in get_args(field.annotation))
            absent = " and ".join(f"`--{name.replace('_', '-')}`" for name in flags if name not in taken)
            yield f"[{heading}](settings.md#{_anchor(heading)})" + (f", except {absent}" if absent else "")


def _option_row(option: click.Option, context: click.Context) -> tuple[str, str]:
    usage, meaning = option.get_help_record(context) or ("", "")
    if isinstance(option.type, click.Choice):  # a `|` in a code span cannot be written in every table
        usage = usage.partition(" [")[0]
        meaning = f"One of {', '.join(map(_value, option.type.choices))}. {meaning}"
    return f"`{usage}`", " ".join(_prose(meaning).split())


def _prose(text: str) -> str:
    """Help text as Markdown: flags and variables become code, and nothing passes for HTML."""
    pieces = text.split("`")
    pieces[::2] = (
        re.sub(r"(?<![\w-])(--[a-z][a-z-]*|NEWSIEVE_\w+)", r"`\1`", piece.replace("<", "&lt;"))
        for piece in pieces[::2]
    )
    return "`".join(pieces)


def _value(value: object) -> str:
    if value is None or value == "":
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _anchor(heading: str) -> str:
    return heading.lower().replace(" ", "-")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = header, ["---"] * len(header), *rows
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def pages() -> dict[str, str]:
    """Each page's name and content."""
    return {"commands.md": commands_page(), "settings.md": settings_page()}


if __name__ == "__main__":
    for name, content in pages().items():
        (FOLDER / name).write_bytes(content.encode())
        print(f"wrote {FOLDER / name}")
