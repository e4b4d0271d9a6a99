"""Label Studio's JSON, JSON-MIN and CSV exports. Current versions count offsets in code points."""

import json
import re
from typing import Any

from ...io.errors import InvalidRecordError
from .spans import CharSpan, LabelledText, get_objects, normalize_surface, parse_span, resolve_spans

# The names of per-region TextArea or Choices controls that hold a link id.
_LINK_CONTROLS = ("kb_id", "link", "entity_id", "qid")
_METADATA_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_SPAN_CELL = re.compile(r'"labels":\s*\[')


def is_label_studio(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) or "annotation_id" in record


class LabelStudioParser:
    """Parses the tasks of one export, whose text is in a field that the project has named."""

    def __init__(self) -> None:
        self._text_field: str | None = None

    def __call__(self, location: str, task: dict[str, Any]) -> LabelledText | None:
        """Parse one task. Return None if it was skipped or has no annotation."""
        if isinstance(task.get("data"), dict):
            data, spans = task["data"], _parse_full_task(location, task)
        else:
            data = {key: value for key, value in task.items() if key not in _METADATA_FIELDS}
            spans = _parse_flat_task(location, data) if task["annotation_id"] else None
        if spans is None:
            return None
        text = self._get_text(location, data, spans)
        task_id = str(task["id"]) if "id" in task else None
        return LabelledText(text, resolve_spans(location, text, spans), task_id)

    def _get_text(self, location: str, data: dict[str, Any], spans: list[CharSpan]) -> str:
        """Prefer the field that contains the spans, then that of earlier tasks, then `text`."""
        texts = {
            key: value
            for key, value in data.items()
            if isinstance(value, str) and not _SPAN_CELL.search(value)
        }
        if not texts:
            raise InvalidRecordError(location, f"the task has no text among {list(data)}.")

        def rank_field(key: str) -> tuple[bool, bool, bool, int]:
            text = texts[key]
            is_match = all(
                span.end <= 2 * len(text)
                and normalize_surface(span.surface or "") in normalize_surface(text)
                for span in spans[:3]
            )
            return is_match, key == self._text_field, key == "text", len(text)

        field = max(texts, key=rank_field)
        if spans:
            self._text_field = field
        return texts[field]


def _parse_full_task(location: str, task: dict[str, Any]) -> list[CharSpan] | None:
    """Use the ground-truth annotation, or else the latest. Predictions and drafts are ignored."""
    key = "completions" if "completions" in task else "annotations"
    annotations = [
        annotation
        for annotation in get_objects(location, task, key)
        if not annotation.get("was_cancelled")
        and not annotation.get("skipped")
        and annotation.get("last_action") != "rejected"
    ]
    if not annotations:
        return None
    annotation = max(
        reversed(annotations),
        key=lambda item: (bool(item.get("ground_truth")), str(item.get("updated_at") or "")),
    )
    results = [
        result
        for result in get_objects(location, annotation, "result")
        if isinstance(result.get("value"), dict)
    ]
    link_ids = {
        str(result.get("id")): _get_link_id(result["value"])
        for result in results
        if str(result.get("from_name")).lower() in _LINK_CONTROLS
    }
    return [
        _parse_region(location, result["value"], link_ids.get(str(result.get("id"))))
        for result in results
        if str(result.get("type")).endswith("labels") or "labels" in result["value"]
    ]


def _get_link_id(value: dict[str, Any]) -> str | None:
    entries = value.get("choices") or value.get("text")
    return str(entries[0]).strip() if isinstance(entries, list) and entries else None


def _parse_flat_task(location: str, fields: dict[str, Any]) -> list[CharSpan]:
    """JSON-MIN and CSV put the regions in a field that is named after the Labels control."""
    spans = []
    for key, value in fields.items():
        if isinstance(value, str) and _SPAN_CELL.search(value):
            try:
                value = json.loads(value)
            except json.JSONDecodeError as error:
                raise InvalidRecordError(location, f"`{key}` is not valid JSON: {error}") from None
        for region in value if isinstance(value, list) else ():
            if isinstance(region, dict) and any(name.endswith("labels") for name in region):
                spans.append(_parse_region(location, region, None))
    return spans


def _parse_region(location: str, region: dict[str, Any], kb_id: str | None) -> CharSpan:
    labels = region.get("labels")
    if not isinstance(labels, list) or len(labels) != 1:
        raise InvalidRecordError(
            location,
            f"expected a region of a <Text> with one name in `labels`, got {region!r:.120}.",
        )
    start, end, surface = map(region.get, ("start", "end", "text"))
    return parse_span(location, start, end, labels[0], kb_id, surface)
