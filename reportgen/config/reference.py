"""The JSON Schema for editors and the tables of docs/config.md, both from the config's own classes.

`python -m reportgen.config.reference docs` writes them again.
"""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from reportgen.config.fields import OneOrMore
from reportgen.config.keys import KeyPath, choices_at, own_keys, sections
from reportgen.config.schema import Config

START, END = "<!-- generated: start -->", "<!-- generated: end -->"
SCALAR = ["string", "number", "boolean"]
# An editor reads these as text, and the loader as true or false.
TRUTH_WORDS = [form for word in ("yes", "no", "on", "off") for form in (word, word.title(), word.upper())]


class _AsTyped(GenerateJsonSchema):
    """Describes what a user may type, which is more than what validation leaves."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        text = super().str_schema(schema)
        return text if "pattern" in text else text | {"type": SCALAR}

    def bool_schema(self, schema: Any) -> JsonSchemaValue:
        return {"anyOf": [{"type": "boolean"}, {"enum": TRUTH_WORDS}]}

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        full = super().function_before_schema(schema)
        if schema["function"]["function"] is OneOrMore.func:
            return {"anyOf": [full, full["items"]]}
        return full

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        full = super().default_schema(schema)
        if "anyOf" in full and "maxLength" in full:  # pydantic takes a bound on a one-or-more list for one on text
            full["anyOf"][0]["maxItems"] = full.pop("maxLength")
        return _or(full, {"type": "null"})


def _or(schema: JsonSchemaValue, *more: JsonSchemaValue) -> JsonSchemaValue:
    notes = {key: schema[key] for key in ("description", "default") if schema.get(key) not in (None, "", [], {})}
    rest = {key: value for key, value in schema.items() if key not in ("description", "default")}
    options = rest["anyOf"] if rest.keys() == {"anyOf"} else [rest]
    return notes | {"anyOf": options + [option for option in more if option not in options]}


def json_schema() -> JsonSchemaValue:
    schema = Config.model_json_schema(schema_generator=_AsTyped)
    top, model = schema["properties"], schema["$defs"]["ModelConfig"]["properties"]
    kinds = choices_at(("models", 0, "se", "kind"))
    top["data"] = _or(top["data"], {"type": "string"})
    top["paper"] = _or(top["paper"], {"enum": [size.title() for size in choices_at(("paper",))]})
    model["se"] = _or(model["se"], {"enum": list(dict.fromkeys([*kinds, *map(str.lower, kinds)]))})
    model["score"] = _or(model["score"], {"type": ["string", "boolean"]})
    model["family"] = _or(model["family"], {"enum": ["OLS"]})
    variables = top["variables"]["anyOf"][0]
    variables["additionalProperties"] = _or(variables["additionalProperties"], {"type": "null"})
    return {"$schema": _AsTyped.schema_dialect} | schema | {"title": "reportgen config"}


def tables() -> str:
    parts = []
    for path, section in sections():
        rows = ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
        properties = section.model_json_schema()["properties"]
        for name, field in section.model_fields.items():
            if (key := field.alias or name) not in own_keys(path):
                continue
            default = properties[key].get("default")
            shown = "required" if field.is_required() else "" if default in (None, "", [], {}) else _code(default)
            meaning = " ".join((field.description or "").split()).replace("|", "\\|")
            rows.append(f"| `{key}` | {_kind((*path, key), properties[key])} | {shown} | {meaning} |")
        parts.append(f"### {_heading(path) if path else 'Top level'}\n\n" + "\n".join(rows))
    return "\n\n".join(parts)


def _heading(path: KeyPath) -> str:
    return "`" + ".".join(map(str, path)).replace(".0", "[]") + "`"


def _code(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _kind(path: KeyPath, schema: JsonSchemaValue) -> str:
    schema = schema.get("anyOf", [schema])[0]
    if "$ref" in schema:
        return "a section"
    if choices := choices_at(path):
        return ", ".join(map(_code, choices))
    if schema.get("type") == "array":
        return f"list, each {_kind((*path, 0), schema['items'])}"
    if schema.get("type") == "object":
        return f"name: {_kind((*path, 'NAME'), schema['additionalProperties'])}"
    words = {"integer": "whole number", "number": "number", "boolean": "true or false", "path": "path"}
    return words.get(schema.get("format", schema.get("type")), "text")


def generated(docs: Path) -> dict[Path, str]:
    """What each generated file should hold."""
    page = (docs / "config.md").read_text(encoding="utf-8")
    return {
        docs / "config.md": f"{page.partition(START)[0]}{START}\n\n{tables()}\n\n{END}{page.partition(END)[2]}",
        docs / "config.schema.json": json.dumps(json_schema(), indent=2, ensure_ascii=False) + "\n",
    }


if __name__ == "__main__":
    for file, content in generated(Path(sys.argv[1])).items():
        file.write_text(content, encoding="utf-8")
