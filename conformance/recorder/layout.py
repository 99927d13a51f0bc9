"""Writes a recording as JSON with one change or sample a line, so that it reads and diffs well."""

import json

WIDTH = 150


def dumps(value: object, depth: int = 0) -> str:
    flat = json.dumps(value)
    if len(flat) + depth <= WIDTH:
        return flat
    indent = "\n" + " " * (depth + 1)
    if isinstance(value, dict):
        return "{" + ",".join(f"{indent}{json.dumps(k)}: {dumps(v, depth + 1)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(indent + dumps(item, depth + 1) for item in value) + "]"
    return flat
