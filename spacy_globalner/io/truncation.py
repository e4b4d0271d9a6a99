"""Truncating JSON values that an output would otherwise repeat for each mention."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

MAX_FIELD_CHARS = 2000

_ELLIPSIS = "\u2026"


def truncate_fields(record: Mapping[str, Any]) -> dict[str, Any]:
    """Truncate each value of `record` but its `id` to about MAX_FIELD_CHARS, keeping its type.

    An ellipsis ends a truncated string, and is the last item or key of a truncated container.
    """
    return {
        name: value if name == "id" else _truncate_value(value) for name, value in record.items()
    }


def _truncate_value(value: Any) -> Any:
    if isinstance(value, str) and len(value) > MAX_FIELD_CHARS:
        return value[: MAX_FIELD_CHARS - 1] + _ELLIPSIS
    if isinstance(value, list | tuple) and (count := _count_fitting_items(value)) < len(value):
        return [*value[:count], _ELLIPSIS]
    if isinstance(value, dict) and (count := _count_fitting_items(value.items())) < len(value):
        return dict([*list(value.items())[:count], (_ELLIPSIS, None)])
    return value


def _count_fitting_items(items: Iterable[Any]) -> int:
    """Count the leading `items` whose JSON has at most MAX_FIELD_CHARS characters in total."""
    count = length = 0
    for item in items:
        length += len(json.dumps(item, ensure_ascii=False)) + len(", ")
        if length > MAX_FIELD_CHARS:
            break
        count += 1
    return count
