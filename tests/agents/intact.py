# /// script
# requires-python = ">=3.11"
# dependencies = ["jsonschema>=4.20,<5", "pyyaml>=6,<7"]
# ///
"""Parses each rendered project and looks for its spec's texts: intact.py CASES SCHEMA."""

import ast
import json
import sys
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path

import jsonschema
import yaml


def scalars(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalars(item)


def strings(path: Path) -> list[str]:
    """The strings in a Python or YAML file. Raises if a file of a known kind does not parse."""
    data = path.read_bytes()
    if path.suffix == ".py":
        compile(data, path, "exec")
        constants = (n for n in ast.walk(ast.parse(data)) if isinstance(n, ast.Constant))
        return [n.value for n in constants if isinstance(n.value, str)]
    if path.suffix in {".yaml", ".yml"}:
        return list(scalars(yaml.safe_load(data)))
    if path.suffix == ".toml":
        tomllib.loads(data.decode())
    return []


def texts(spec: dict) -> Iterator[str]:
    """What must reach the model. An agent with no task is never called."""
    for task in spec["tasks"]:
        agent = next(a for a in spec["agents"] if a["id"] == task["agent_id"])
        yield from (agent[field] for field in ("role", "goal", "backstory"))
        yield from (task["description"], task["expected_output"], *task.get("choices", []))
        yield from scalars([task.get("guardrail"), task.get("output")])
    yield from scalars(spec["evals"])


def faults(case: Path, schema: jsonschema.Draft202012Validator) -> Iterator[str]:
    project, found = case / "project", []
    for path in sorted(path for path in project.rglob("*") if path.is_file()):
        try:
            inside = strings(path)
        except (SyntaxError, ValueError, yaml.YAMLError) as error:
            yield f"{path} does not parse: {error}"
        else:
            found += inside if path.relative_to(project).parts[0] != "tests" else []
    specs = [project / "spec.json"] if (project / "spec.json").exists() else []
    # A spec that was damaged on purpose may have had its texts replaced by defaults.
    if (case / "whole").exists():
        specs.append(case / "spec.json")
        for text in texts(json.loads(specs[-1].read_bytes())):
            if not any(text in string for string in found):
                yield f"{case} has lost {text!r}"
    for path in specs:
        for error in schema.iter_errors(json.loads(path.read_bytes())):
            yield f"{path} does not fit the schema at {error.json_path}: {error.message}"


def main() -> None:
    # An invalid escape in a string is only a warning.
    warnings.simplefilter("error")
    published = json.loads(Path(sys.argv[2]).read_bytes())
    jsonschema.Draft202012Validator.check_schema(published)
    schema = jsonschema.Draft202012Validator(published)
    if schema.is_valid({"name": "x", "framework": "crewai", "agents": [], "tasks": []}):
        sys.exit("The schema accepts a spec with no agents.")
    cases = [project.parent for project in sorted(Path(sys.argv[1]).glob("*/project"))]
    if found := [fault for case in cases for fault in faults(case, schema)]:
        sys.exit("\n".join(found))
    print(f"{len(cases)} projects are intact")


if __name__ == "__main__":
    main()
