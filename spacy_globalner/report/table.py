"""Entities with their links and evidence, as a table for a terminal."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from ..aggregation.mentions import find_contenders

# A terminal would interpret these as commands.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def make_table(record: Mapping[str, Any]) -> RenderableType:
    """Render a result of `doc_to_record`: the highlighted text, then a row for each entity."""
    text = make_plain_text(record["text"])
    headers = ["Entity", "Label", "Confidence", "First pass", "Link", "Evidence"]
    if not any(map(_format_link, record["entities"])):
        headers.remove("Link")
    table = Table(*(Column(header, overflow="fold") for header in headers), box=box.SIMPLE_HEAD)
    for entity in record["entities"]:
        text.stylize("bold underline", entity["start"], entity["end"])
        confidence, first_label = entity["confidence"], entity["first_label"]
        cells = {
            "Entity": entity["text"],
            "Label": entity["label"],
            "Confidence": "" if confidence is None else f"{confidence:.2f}",
            "First pass": "" if first_label is None else first_label or "no entity",
            "Link": _format_link(entity),
            "Evidence": "\n".join(_format_evidence(entity)),
        }
        table.add_row(*(make_plain_text(cells[header]) for header in headers))
    failures = [
        make_plain_text(f"Tagged without the source {source}: {reason}")
        for source, reason in record.get("failed_sources", {}).items()
    ]
    return Group(text, *failures, table if table.rows else "")


def make_plain_text(text: str, style: str = "") -> Text:
    """Wrap `text` so that neither Rich's markup nor control characters in it take effect."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style)


def _format_link(entity: Mapping[str, Any]) -> str:
    if contenders := find_contenders(entity):
        return "\n".join(["tie:", *map(_format_entry, contenders)])
    return _format_entry(entry) if (entry := entity.get("entry")) else entity.get("kb_id") or ""


def _format_entry(entry: Mapping[str, Any]) -> str:
    id_suffix = "" if entry["id"] == entry["title"] else f" ({entry['id']})"
    return f"{entry['title']}{id_suffix} {entry['score']:.2f}"


def _format_evidence(entity: Mapping[str, Any]) -> Iterator[str]:
    for reference in entity["references"]:
        yield "{source} {score:.2f}: {text} {url}".format(**reference).rstrip()
    for occurrence in entity["occurrences"]:
        yield "this text at {start}, {weight:.2f}: {text}".format(**occurrence)
