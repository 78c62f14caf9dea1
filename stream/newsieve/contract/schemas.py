"""JSON Schemas of the outputs, from their annotations."""

from typing import Any, TypedDict, get_type_hints

import msgspec

Schema = dict[str, Any]


def has(**fields: Schema) -> Schema:
    return {"required": list(fields), "properties": fields}


def schema_of(kind: type, named: dict[str, Schema], home: str = "#/components/schemas/") -> Schema:
    """A reference to the class's schema, which goes into `named` with those of the classes in it."""

    def of_fields(kind: type) -> Schema:
        """msgspec does not know `Fields`, whose annotations mean what a TypedDict's do."""
        twin = TypedDict(kind.__name__, get_type_hints(kind))  # type: ignore[misc]
        twin.__doc__ = kind.__doc__
        return schema_of(twin, named, home)

    (reference,), found = msgspec.json.schema_components(
        [kind], schema_hook=of_fields, ref_template=home + "{name}"
    )
    named |= found
    return reference
