"""The output of `prodigy db-out`. Offsets count code points."""

from typing import Any

from ...io.errors import InvalidRecordError
from .spans import LabelledText, get_objects, parse_span, resolve_spans

# These interfaces may omit `spans` when the annotator marked none.
_MANUAL_VIEWS = (None, "ner_manual", "spans_manual", "relations", "review", "blocks")
# These ask about given spans, and say nothing about the rest of the text.
_BINARY_VIEWS = ("ner", "spans", "choice")
ANSWERS = ("accept", "reject", "ignore")


def parse_prodigy(location: str, record: dict[str, Any]) -> LabelledText | None:
    """Parse one task. Return None if it was rejected or ignored."""
    answer, view = record.get("answer", "accept"), record.get("_view_id")
    if answer not in ANSWERS:
        raise InvalidRecordError(location, f"`answer` must be one of {ANSWERS}, got {answer!r}.")
    if answer != "accept":
        return None
    if "spans" not in record and view not in (*_MANUAL_VIEWS, "ner"):
        raise InvalidRecordError(
            location, f"the task has no `spans`: it is from Prodigy's {view!r} interface."
        )
    spans = [
        parse_span(location, *map(span.get, ("start", "end", "label", "kb_id", "text")))
        for span in get_objects(location, record, "spans")
        if span.get("answer", "accept") == "accept"
    ]
    # An entity linking task offers the candidate ids of one span, and options such as NIL_other.
    if view == "choice" and len(spans) == 1 and isinstance(record.get("accept"), list):
        ids = [str(option) for option in record["accept"] if not str(option).startswith("NIL")]
        if len(ids) == 1:
            spans = [spans[0]._replace(kb_id=ids[0])]
    text: Any = record.get("text")
    input_hash, timestamp = record.get("_input_hash"), record.get("_timestamp")
    has_span_field = "spans" in record or view not in (None, "blocks")
    return LabelledText(
        text,
        resolve_spans(location, text, spans),
        task_id=None if input_hash is None else str(input_hash),
        is_complete=not spans or not record.get("_is_binary", view in _BINARY_VIEWS),
        priority=(timestamp,) if isinstance(timestamp, int | float) else (),
        label_error=f"no task has `spans`; this one has {list(record)[:12]}."
        * (not has_span_field),
    )
