"""JSON Schemas of both YAML files, for editors. They describe a file's shape: the loader checks its values."""

import json
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from airflow_hpc.config.clusters import clusters_adapter
from airflow_hpc.config.descriptions import descriptions
from airflow_hpc.model.base import AnyCase, OneOrMany
from airflow_hpc.model.experiment import Experiment
from airflow_hpc.model.resources import Resources
from airflow_hpc.schedulers.registry import dialect_names

_NOTHING = {"type": "null"}
_TEMPLATE = {"type": "string", "pattern": r"\{[{%]"}


def _either(*schemas: JsonSchemaValue) -> JsonSchemaValue:
    forms = [form for schema in schemas for form in schema.get("anyOf", [schema])]
    return {"anyOf": [form for position, form in enumerate(forms) if form not in forms[:position]]}


def _or_else(schema: JsonSchemaValue, other: JsonSchemaValue) -> JsonSchemaValue:
    notes = {key: value for key, value in schema.items() if key in ("description", "default")}
    return notes | _either({key: value for key, value in schema.items() if key not in notes}, other)


def _in_any_case(words: list[str]) -> JsonSchemaValue:
    spellings = ("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in word) for word in words)
    return _either({"enum": words}, {"type": "string", "pattern": f"^({'|'.join(spellings)})$"})


class _AsWritten(GenerateJsonSchema):
    """Adds the short forms that validators take, which pydantic cannot see."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        found = super().model_schema(schema)
        for key, text in descriptions(schema["cls"]).items():
            found["properties"][key]["description"] = text
        return found

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        """A key that has a default may be left empty. Defaults are not shown: they are kept in seconds and bytes."""
        return _or_else(self.generate_inner(schema["schema"]), _NOTHING)

    def function_before_schema(self, schema: core_schema.BeforeValidatorFunctionSchema) -> JsonSchemaValue:
        found, function = super().function_before_schema(schema), schema["function"]["function"]
        if function is OneOrMany.func:
            return _either(found["items"], found)
        if function is AnyCase.func and (words := self.resolve_ref_schema(found).get("enum")):
            return _in_any_case(words)
        return found

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return _either(*map(self.generate_inner, schema["choices"].values()))

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        # Names are left to the loader. As `patternProperties`, a bad one would switch off the check of its value.
        return super().dict_schema({**schema, "keys_schema": core_schema.any_schema()})


def _experiment_schema() -> JsonSchemaValue:
    schema = Experiment.model_json_schema(schema_generator=_AsWritten)
    fixed = schema["$defs"][Resources.__name__]
    templated = {name: _or_else(value, _TEMPLATE) for name, value in fixed["properties"].items()}
    schema["$defs"]["ResourceTemplates"] = fixed | {"properties": templated, "title": "ResourceTemplates"}
    step = schema["$defs"]["Step"]
    for place in (schema, step, schema["$defs"]["Surroundings"]):
        place["properties"]["resources"] |= _either({"$ref": "#/$defs/ResourceTemplates"}, _NOTHING)
    for place in (schema, step):
        place["properties"]["clusters"] |= _either(
            {"type": "object", "additionalProperties": _either({"$ref": "#/$defs/Surroundings"}, _NOTHING)},
            {"type": "array", "items": {"type": "string"}},
            _NOTHING,
        )
    metric = schema["$defs"]["Metric"]["properties"]
    reference = _either({"type": "number"}, {"$ref": "#/$defs/Reference"})
    metric["reference"] |= _either(reference, {"type": "array", "items": reference}, _NOTHING)
    return schema


def _clusters_schema() -> JsonSchemaValue:
    schema = clusters_adapter().json_schema(schema_generator=_AsWritten)
    # An entry for this machine needs no work_root, and the one named `local` no scheduler either.
    del schema["$defs"]["Cluster"]["required"]
    scheduler = schema["$defs"]["Cluster"]["properties"]["scheduler"]
    scheduler |= _in_any_case([*dialect_names(), "saga"])
    cluster = {"$ref": "#/$defs/Cluster"}
    return schema | {
        "type": ["object", "null"],
        "properties": {"local": cluster},
        "additionalProperties": {"allOf": [cluster, {"required": ["scheduler"]}]},
    }


def schema_files() -> dict[str, str]:
    """Their text, by file name."""
    return {
        f"{name}.schema.json": json.dumps(
            {"$schema": _AsWritten.schema_dialect, **schema, "title": f"{name}.yaml"}, indent=1, sort_keys=True
        )
        + "\n"
        for name, schema in [("clusters", _clusters_schema()), ("experiment", _experiment_schema())]
    }


if __name__ == "__main__":
    for file_name, text in schema_files().items():
        Path(sys.argv[1], file_name).write_text(text)
