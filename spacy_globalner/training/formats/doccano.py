"""doccano's JSONL, and other records with a list of spans, such as those of `globalner tag`."""

from typing import Any

from ...io.errors import InvalidRecordError
from .spans import CharSpan, LabelledText, parse_span, resolve_spans

# Versions before 1.3 used `labels` or `annotations`.
_LABEL_KEYS = ("label", "labels", "annotations")


def find_annotator_key(record: dict[str, Any]) -> str | None:
    """Return the key of the spans that doccano itself wrote, or None.

    doccano also exports every field that was imported, such as a model's `entities` or `spans`.
    """
    keys = [
        key
        for key in _LABEL_KEYS
        if isinstance(record.get(key), list) and all(map(_is_doccano_span, record[key]))
    ]
    # A relation project writes `entities` and `relations`, after the imported fields.
    entities = record.get("entities")
    is_relation_project = isinstance(entities, list) and all(map(_is_doccano_span, entities))
    if is_relation_project and ("relations" in record or (entities and not keys)):
        return max([*keys[:1], "entities"], key=list(record).index)
    return next(iter(keys), None)


def _is_doccano_span(item: Any) -> bool:
    return isinstance(item, list) or (isinstance(item, dict) and "start_offset" in item)


def parse_doccano(location: str, record: dict[str, Any], key: str | None = None) -> LabelledText:
    """Parse the spans in `key`, or else the annotator's. doccano counts offsets in UTF-16 units."""
    list_keys = (key for key in ("entities", *_LABEL_KEYS) if isinstance(record.get(key), list))
    key = key or find_annotator_key(record) or next(list_keys, None)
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
    is_doccano = all(map(_is_doccano_span, record[key]))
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
