"""GitHub's own descriptions of its APIs, so that the stand-in cannot merely confirm our guesses."""

import functools
import json

import graphql
from openapi_schema_validator import OAS30Validator

from tests.tools import node_package

_BLANKS = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}
_FORMATS = {"uri": "https://unused.invalid/", "date-time": "2020-01-01T00:00:00Z"}


@functools.cache
def graphql_schema():
    text = (node_package("@octokit/graphql-schema") / "schema.graphql").read_text("utf-8")
    return graphql.build_schema(text, assume_valid=True, no_location=True)


@functools.cache
def _description(product):
    file = node_package("@octokit/openapi") / "generated" / f"{product}.json"
    return json.loads(file.read_bytes())


class Operation:
    """One GET route of the REST description."""

    def __init__(self, path, product="api.github.com"):
        self._root = _description(product)
        self._operation = self._root["paths"][path]["get"]

    def check_parameters(self, given):
        declared = {
            p["name"]: p for p in map(self._resolved, self._operation.get("parameters", ()))
        }
        for name, value in given.items():
            allowed = self._resolved(declared[name]["schema"]).get("enum")
            assert not allowed or value in allowed, (name, value)

    def check(self, body, status=200):
        schema = {**self._schema(status), "components": self._root["components"]}
        OAS30Validator(schema, format_checker=OAS30Validator.FORMAT_CHECKER).validate(body)

    def completed(self, body):
        """The body, with a blank for each required field that it lacks."""
        return self._completed(self._schema(200), body)

    def _schema(self, status):
        response = self._resolved(self._operation["responses"][str(status)])
        return response["content"]["application/json"]["schema"]

    def _resolved(self, node):
        if len(node.get("allOf", ())) == 1:
            node = node["allOf"][0]
        if "$ref" not in node:
            return node
        _, _, group, name = node["$ref"].split("/")
        return self._root["components"][group][name]

    def _completed(self, schema, value):
        schema = self._resolved(schema)
        if isinstance(value, list):
            return [self._completed(schema["items"], item) for item in value]
        if not isinstance(value, dict):
            return value
        if "anyOf" in schema:  # events: the one that asks the least is the common shape
            schema = min(map(self._resolved, schema["anyOf"]), key=lambda s: len(s["required"]))
        fields = schema.get("properties", {})
        required = schema.get("required", ())
        value = {name: self._blank(fields.get(name, {})) for name in required} | value
        return {name: self._completed(fields.get(name, {}), item) for name, item in value.items()}

    def _blank(self, schema):
        schema = self._resolved(schema)
        if schema.get("nullable"):
            return None
        if "enum" in schema:
            return schema["enum"][0]
        return _FORMATS.get(schema.get("format")) or _BLANKS.get(schema.get("type"), {})
