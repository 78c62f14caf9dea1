"""Flags made from settings, so that each is declared once."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar, get_args

import click
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from newsieve.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])
FOR_CREATING = "partitions", "replication_factor"


def help_of(field: FieldInfo) -> str:
    return f"{field.description}" + (
        "" if field.default in (None, "", ()) else f"  [default: {field.default}]"
    )


def field_option(
    said: str | None = "Where a record has one of an event's fields. Give it once for each.",
) -> Callable[[F], F]:
    return click.option(
        "--field",
        multiple=True,
        metavar="NAME=JMESPATH",
        callback=lambda _, __, rules: rules or None,
        help=said,
    )


def setting_options(kind: type[Settings], *, without: Collection[str] = ()) -> Callable[[F], F]:
    """Secrets get no flag: a command line shows in the process list."""

    def decorate(function: F) -> F:
        for name, field in reversed(kind.model_fields.items()):
            types = (field.annotation, *get_args(field.annotation))
            if SecretStr in types or name in without:
                continue
            if name == "field":
                function = field_option(field.description)(function)
                continue
            flag = name.replace("_", "-")
            choices = [choice for part in types for choice in get_args(part) if isinstance(choice, str)]
            function = click.option(
                f"--{flag}/--no-{flag}" if bool in types else f"--{flag}",
                default=None,
                metavar="|".join(choices) or ("N" if int in types or float in types else "TEXT"),
                help=help_of(field),
            )(function)
        return function

    return decorate
