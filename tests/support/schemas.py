"""Validates JSON against schema/, with every key required to be described."""

import json
from functools import cache

import jsonschema

from scripts.support.generated import ROOT


@cache
def _validator(name):
    def closed(node):
        return {"additionalProperties": False, **node} if "properties" in node and "required" in node else node

    schema = json.loads((ROOT / f"schema/{name}.schema.json").read_text(), object_hook=closed)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def parse_valid(name, text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    content = json.loads(text, parse_constant=refuse)
    _validator(name).validate(content)
    return content
