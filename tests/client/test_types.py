"""The client's calls and types, against the server's OpenAPI document."""

import inspect
import re
import types
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, Union, Unpack, get_args, get_origin, get_type_hints, is_typeddict
from unittest.mock import Mock

import httpx
import pytest

from kiosk import Client, answers

CALLS = [name for name in vars(Client) if not name.startswith("_") and name != "close"]
JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", types.NoneType: "null"}
JSON_TYPES |= {list: "array", dict: "object"}


@pytest.fixture(scope="module")
def document(server):
    with httpx.Client(headers={"Authorization": f"Bearer {server.key}"}, trust_env=False) as http:
        return http.get(f"{server.url}/openapi.json").raise_for_status().json()


def operation_of(call, document):
    """Makes the call with stand-ins, and finds the route that it asks for."""
    client = Client.__new__(Client)
    client._http = Mock()
    parameters = inspect.signature(getattr(client, call)).parameters.values()
    needed = [each for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]
    with suppress(TypeError):  # from what it does with the stand-in for an answer
        getattr(client, call)(**{each.name: b"" if "Photo" in str(each) else "ID" for each in needed})
    _, arguments, _ = client._http.method_calls[0]
    method, path = ("GET", arguments[0]) if arguments[0].startswith("/") else arguments[:2]
    routes = {re.sub(r"{\w+}", "ID", route): item for route, item in document["paths"].items()}
    return routes[path][method.lower()]


def choices(schema, document):
    """The plain schemas that a value may have, behind references and unions."""
    if reference := schema.get("$ref"):
        return choices(document["components"]["schemas"][reference.rpartition("/")[2]], document)
    if members := schema.get("anyOf") or schema.get("oneOf"):
        return [choice for member in members for choice in choices(member, document)]
    return [schema]


def json_type(hint):
    if get_origin(hint) is Literal:
        return JSON_TYPES[type(get_args(hint)[0])]
    return "object" if is_typeddict(hint) else JSON_TYPES[get_origin(hint) or hint]


def differences(hint, schema, document, place):
    """Where an answer that follows `schema` would not be a `hint`."""
    if hint in (Any, object):
        return
    members = get_args(hint) if get_origin(hint) in (Union, types.UnionType) else [hint]
    by_type = {json_type(member): member for member in members}
    for choice in choices(schema, document):
        member = by_type.get(choice.get("type"))
        if member is None:
            yield f"{place} may be {choice.get('type', 'anything')}"
        elif get_origin(member) is Literal:
            if set(get_args(member)) != (values := set(choice.get("enum") or [choice.get("const")])):
                yield f"{place} is one of {values}"
        elif get_origin(member) is list:
            yield from differences(*get_args(member), choice["items"], document, f"{place}[]")
        elif get_origin(member) is dict and isinstance(values := choice.get("additionalProperties"), dict):
            yield from differences(get_args(member)[1], values, document, f"{place}[]")
        elif is_typeddict(member) and not place.startswith(f"{member.__name__}."):  # one may hold itself
            fields, sent = get_type_hints(member), choice["properties"]
            yield from (f"{member.__name__}.{name} is missing" for name in sent.keys() - fields.keys())
            yield from (
                f"{member.__name__}.{name} is not sent" for name in member.__required_keys__ - sent.keys()
            )
            for name in fields.keys() & sent.keys():
                yield from differences(fields[name], sent[name], document, f"{member.__name__}.{name}")


@pytest.mark.parametrize("call", CALLS)
def test_a_call_has_the_type_of_its_routes_answer(call, document):
    hint, responses = (
        get_type_hints(getattr(Client, call))["return"],
        operation_of(call, document)["responses"],
    )
    if hint in (types.NoneType, bytes):
        return
    success = next(response for status, response in responses.items() if status.startswith("2"))
    schema = success["content"]["application/json"]["schema"]
    if get_origin(hint) is Iterator:
        hint, schema = list[*get_args(hint)], choices(schema, document)[0]["properties"]["items"]
    assert list(differences(hint, schema, document, call)) == []


def test_every_typed_keyword_is_one_that_its_route_takes(document):
    for call in CALLS:
        for hint in get_type_hints(getattr(Client, call)).values():
            if get_origin(hint) is Unpack:
                operation = operation_of(call, document)
                taken = {parameter["name"] for parameter in operation.get("parameters", [])}
                for body in operation.get("requestBody", {}).get("content", {}).values():
                    taken.update(*(choice["properties"] for choice in choices(body["schema"], document)))
                assert get_type_hints(*get_args(hint)).keys() <= taken, call


def test_a_type_that_has_drifted_is_caught():
    schema = {"type": "object", "properties": {"id": {"type": "integer"}, "size": {"type": "integer"}}}
    assert set(differences(answers.StoredPhoto, schema, {}, "")) == {
        "StoredPhoto.id may be integer",
        "StoredPhoto.size is missing",
        "StoredPhoto.created_at is not sent",
    }
