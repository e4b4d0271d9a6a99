"""doccano's JSONL, and other records with a list of spans, such as those of `globalner tag`."""

from typing import Any

from ...io.errors import InvalidRecordError
from .spans import CharSpan, LabelledText, parse_span, resolve_spans

# Relation projects use `entities`. Versions before 1.3 used `labels` or `annotations`.
_SPAN_KEYS = ("entities", "label", "labels", "annotations")


def parse_doccano(location: str, record: dict[str, Any]) -> LabelledText:
    """Parse one example. doccano's editor counts offsets in UTF-16 units."""
    key = next((key for key in _SPAN_KEYS if isinstance(record.get(key), list)), None)
    if key is None:
        raise InvalidRecordError(
            location,
            "expected labelled text from Prodigy (`spans`), doccano (`label` or `entities`) or "
            f"Label Studio (`annotations`), got the fields {list(record)[:12]}.",
        )
    # Versions 1.3 to 1.6 call the text `data`.
    text: Any = record.get("text", record.get("data"))
    spans = [_parse_item(location, key, item) for item in record[key]]
    # Objects with `start` and `end` come from Python programs, which count code points.
    is_doccano = all(not isinstance(item, dict) or "start_offset" in item for item in record[key])
    has_task_id = "id" in record and (key != "entities" or "relations" in record)
    return LabelledText(
        text,
        resolve_spans(location, text, spans, prefer_utf16=is_doccano),
        task_id=str(record["id"]) if has_task_id else None,
    )


def _parse_item(location: str, key: str, item: Any) -> CharSpan:
    if isinstance(item, list) and len(item) == 3:
        return parse_span(location, *item)
    if isinstance(item, dict):
        offset_keys = ("start_offset", "end_offset") if "start_offset" in item else ("start", "end")
        return parse_span(location, *map(item.get, (*offset_keys, "label", "kb_id", "text")))
    raise InvalidRecordError(
        location,
        f"expected [start, end, label] in `{key}`, got {item!r:.60}. "
        "Export a sequence labeling project.",
    )
