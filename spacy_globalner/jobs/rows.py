"""Result rows: a record's own fields, followed by what the pipeline found."""

import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..aggregation.mentions import get_link_status
from ..io.truncation import truncate_fields
from .inputs import find_text_column

Row = dict[str, Any]

RECORD_COLUMNS = ("entities", "failed_sources")
# With --per-entity. The other fields of ENTITY_SCHEMA keep their names, and `text` is `mention`.
MENTION_COLUMNS = (
    "record_number", "mention", "label", "start", "end", "confidence", "kb_id", "entry", "context",
    "first_label", "references", "occurrences", "link_status", "candidates",
)  # fmt: skip
CONTEXT_CHARS = 100


def format_json_line(value: Any) -> bytes:
    """Serialize `value` as a line of UTF-8 JSON, with lone surrogates escaped."""
    return f"{json.dumps(value, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def read_rows(path: Path) -> Iterator[Row]:
    """Yield the rows of a file that `format_json_line` wrote."""
    with path.open("rb") as file:
        yield from map(json.loads, file)


def rename_conflicts(names: Collection[str], reserved: Collection[str]) -> list[str]:
    """Return `names`, prefixing "input_" to each that is `reserved` until it is unique."""
    new_names = []
    for name in names:
        new_name = name
        while name in reserved and (new_name in names or new_name in reserved):
            new_name = f"input_{new_name}"
        new_names.append(new_name)
    return new_names


def _rename_fields(fields: Row, reserved: Collection[str]) -> Row:
    if fields.keys().isdisjoint(reserved):
        return fields
    return dict(zip(rename_conflicts(fields, reserved), fields.values(), strict=True))


def make_record_row(fields: Row, annotations: Row) -> Row:
    """Merge a record's `fields` with its `annotations` from `doc_to_record`."""
    results = {key: value for key, value in annotations.items() if key != "text"}
    return _rename_fields(fields, RECORD_COLUMNS) | results


def make_mention_rows(
    number: int, fields: Row, annotations: Row, text_column: str
) -> Iterable[Row]:
    """Make a row for each entity. It has an excerpt of the text, which may be of any length.

    The record's other fields are complete in its first row, and truncated in later ones.
    """
    column, text = find_text_column(fields, text_column), annotations["text"]
    other_fields = _rename_fields(
        {key: value for key, value in fields.items() if key != column},
        (*MENTION_COLUMNS, "failed_sources"),
    )
    failures = {key: annotations[key] for key in annotations.keys() & {"failed_sources"}}
    truncated_fields = truncate_fields(other_fields)
    for entity in annotations["entities"]:
        context = text[max(entity["start"] - CONTEXT_CHARS, 0) : entity["end"] + CONTEXT_CHARS]
        values = entity | {
            "record_number": number,
            "mention": entity["text"],
            "context": context,
            "link_status": get_link_status(entity),
        }
        yield other_fields | {name: values[name] for name in MENTION_COLUMNS} | failures
        other_fields = truncated_fields
