"""JSON Schemas: where a value breaks one, and the form that every provider accepts."""

from itertools import islice
from typing import Any

from jsonschema.protocols import Validator

MAX_FAULTS = 10
# Each of the other keywords is refused by some provider.
PORTABLE_KEYWORDS = ("type", "enum", "description")
NOTES_AND_LIMITS = {
    *("title", "default", "examples", "format", "pattern", "uniqueItems", "$schema"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "minItems", "maxItems"),
}


def faults_of(value: Any, validator: Validator) -> str:
    errors = islice(validator.iter_errors(value), MAX_FAULTS)
    return "\n".join(f"{error.json_path}: {error.message[:300]}" for error in errors)


def portable_schema(schema: dict[str, Any]) -> dict[str, Any] | None:
    """An object's schema without its limits, or None if its shape is not plain."""
    try:
        return plain_schema(schema) if schema.get("type") == "object" else None
    except ValueError:
        return None


def plain_schema(schema: Any) -> dict[str, Any]:
    kind = schema.get("type") if isinstance(schema, dict) else None
    if not isinstance(kind, str):
        raise ValueError("It has no one type.")  # noqa: TRY004
    plain = {key: schema[key] for key in PORTABLE_KEYWORDS if key in schema}
    if kind == "array":
        plain["items"] = plain_schema(schema.get("items"))
    elif kind == "object":
        properties, required = schema.get("properties"), schema.get("required", [])
        if not properties or schema.get("additionalProperties"):
            raise ValueError("Its properties are not all named.")
        # A model writes them in this order.
        names = dict.fromkeys([*required, *properties])
        plain["properties"] = {name: plain_schema(properties[name]) for name in names}
        plain |= {"required": required, "additionalProperties": False}
    if schema.keys() - plain.keys() - NOTES_AND_LIMITS:
        raise ValueError("It has a keyword that shapes the value.")
    return plain
