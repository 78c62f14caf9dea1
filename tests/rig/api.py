"""Reading the API as a client does. Every reply is checked against the OpenAPI document."""

import json
import re
from contextlib import closing
from functools import cache
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

from jsonschema import Draft202012Validator

from tests.rig.basics import ROOT

OPENAPI = json.loads((ROOT / "contracts/openapi.json").read_text())


def route_of(topic, rest=""):
    return f"/v1/topics/{quote(topic, safe='')}{rest}"


def request(address, route, headers=None, method="GET"):
    """The response and its body. The route goes as it is written."""
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=30)) as connection:
        connection.request(method, route, headers=headers or {})
        response = connection.getresponse()
        return response, response.read()


def read_api(address, route, headers=None):
    """The status and the JSON."""
    response, body = request(address, route, headers)
    assert response.headers["Content-Type"] == "application/json; charset=utf-8"
    for path in OPENAPI["paths"]:
        if re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), route.partition("?")[0]):
            _validator(path, response.status).validate(json.loads(body))
    return response.status, json.loads(body)


@cache
def _validator(path, status):
    response = OPENAPI["paths"][path]["get"]["responses"][str(status)]
    if "$ref" in response:
        response = OPENAPI["components"]["responses"][response["$ref"].rpartition("/")[2]]
    closed = {  # so that a field which the document lacks fails too
        name: schema | {"additionalProperties": False}
        for name, schema in OPENAPI["components"]["schemas"].items()
    }
    return Draft202012Validator(
        response["content"]["application/json"]["schema"] | {"components": {"schemas": closed}}
    )
