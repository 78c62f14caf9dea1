"""The OpenAPI document, made from the routes and the replies' types."""

from importlib.metadata import version

from newsieve.api.problems import STATUSES
from newsieve.api.routes import PARAMETERS, ROUTES, Route
from newsieve.contract.schemas import Schema, has, schema_of

_PAGE = {"description": "One page that needs nothing else.", "content": {"text/html": {}}}
_ATOM = {"description": "An Atom feed.", "content": {"application/atom+xml": {}}}


def openapi() -> Schema:
    schemas: dict[str, Schema] = {}
    paths = {route.path: {"get": _operation(route, schemas)} for route in ROUTES}
    paths["/"] = {
        "get": {
            "operationId": "page",
            "summary": "The front page.",
            "security": [],
            "responses": {"200": _PAGE},
        }
    }
    statuses = sorted(set(STATUSES.values()))
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "newsieve",
            "version": version("newsieve"),
            "description": (
                "Reads topics from `serve` or any worker, as fresh as the published outputs. Skip fields "
                "that you do not know, and try again after a 503. docs/reference/api.md explains the fields."
            ),
        },
        "security": [{"token": []}, {"password": []}, {}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {f"Error{status}": _error(status) for status in statuses},
            "securitySchemes": {
                "token": {
                    "type": "http",
                    "scheme": "bearer",
                    "description": "NEWSIEVE_API_TOKEN, if it is set.",
                },
                "password": {"type": "http", "scheme": "basic", "description": "The token, with any user."},
            },
        },
    }


def _operation(route: Route, schemas: dict[str, Schema]) -> Schema:
    reply = route.reply
    errors = {str(status): {"$ref": f"#/components/responses/Error{status}"} for status in STATUSES.values()}
    return {
        "operationId": route.name,
        "summary": route.summary,
        "parameters": [_parameter(route, name, schema) for name, schema in PARAMETERS[route].items()],
        "responses": {
            "200": _json(reply.__doc__ or "", schema_of(reply, schemas)) if reply else _ATOM,
            **errors,
        },
    }


def _parameter(route: Route, name: str, schema: Schema) -> Schema:
    is_in_path = f"{{{name}}}" in route.path
    # A default of 0 or "" only stands for absence.
    unsaid = {"title", "description"} if schema.get("default") else {"title", "description", "default"}
    return {
        "name": name,
        "in": "path" if is_in_path else "query",
        "required": is_in_path,
        "description": schema["description"],
        "schema": {keyword: value for keyword, value in schema.items() if keyword not in unsaid},
    }


def _error(status: int) -> Schema:
    causes = [cause for cause, its_status in STATUSES.items() if its_status == status]
    error = has(cause={"type": "string", "examples": causes}, message={"type": "string"})
    return _json(
        f"The cause is {' or '.join(causes)}.", {"type": "object", **has(error={"type": "object", **error})}
    )


def _json(description: str, schema: Schema) -> Schema:
    return {"description": description, "content": {"application/json": {"schema": schema}}}
