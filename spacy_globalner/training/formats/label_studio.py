"""Label Studio's JSON, JSON-MIN and CSV exports. Current versions count offsets in code points."""

import json
import re
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from ...io.errors import InvalidRecordError
from .spans import CharSpan, LabelledText, get_objects, normalize_surface, parse_span, resolve_spans

# The names of per-region TextArea or Choices controls that hold a link id.
_LINK_CONTROLS = ("kb_id", "link", "entity_id", "qid")
_METADATA_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_SPAN_CELL = re.compile(r"""\s*\[\s*\{.*?labels["']:\s*\[""", re.DOTALL)
# Also what an imported list became in CSV, such as the `entities` of `globalner tag`.
_LIST_CELL = re.compile(r"""\s*\[\s*(?:\{["']|\]$)""")
_ANNOTATION_ID = re.compile(r"\d*(?:\.0)?")
_TIMESTAMP = TypeAdapter(datetime)


class LabelStudioParser:
    """Parses the tasks of one export, whose text is in a field that the project has named."""

    def __init__(self) -> None:
        self._text_field: str | None = None
        self._region_fields: set[str] = set()
        # The first location at which each field holds something other than regions.
        self._other_values: dict[str, str] = {}

    def __call__(self, location: str, task: dict[str, Any]) -> LabelledText | None:
        """Parse one task. Return None if it was skipped or has no annotation."""
        is_full = isinstance(task.get("data"), dict)
        if is_full:
            key = "completions" if "completions" in task else "annotations"
            annotations = get_objects(location, task, key)
        elif not _ANNOTATION_ID.fullmatch(str(task["annotation_id"] or "").strip()):
            raise InvalidRecordError(
                location, f"`annotation_id` must be a number, got {task['annotation_id']!r:.60}."
            )
        else:
            annotations = [task | {"id": task["annotation_id"]}] if task["annotation_id"] else []
        ranked = [(_get_priority(location, a), a) for a in annotations if _is_submitted(a)]
        if not ranked:
            return None
        priority, annotation = max(reversed(ranked), key=lambda pair: pair[0])
        if is_full:
            data, spans = task["data"], _parse_results(location, annotation)
            result_types = [result.get("type") for result in annotation.get("result") or ()]
            error = f"no annotation has labelled regions; this one has {result_types}."
            error *= bool(result_types)
        else:
            data = {key: value for key, value in task.items() if key not in _METADATA_FIELDS}
            spans = self._parse_flat_task(location, data)
            error = (
                "no task has labelled regions in `label`, or whichever column is named after the "
                f"<Labels> control. Its columns are {list(data)[:12]}."
            )
        text = self._get_text(location, data, spans)
        return LabelledText(
            text,
            resolve_spans(location, text, spans),
            task_id=str(task["id"]) if "id" in task else None,
            priority=priority,
            is_revision=True,
            label_error=error,
        )

    def _parse_flat_task(self, location: str, fields: dict[str, Any]) -> list[CharSpan]:
        """JSON-MIN and CSV put the regions in a field that is named after the Labels control."""
        spans = []
        for key, value in fields.items():
            if regions := _find_regions(location, key, value):
                self._region_fields.add(key)
                spans += [_parse_region(location, region, None) for region in regions]
            elif isinstance(value, str) and value.strip() not in ("", "[]"):
                self._other_values.setdefault(key, location)
        for key in self._region_fields.intersection(self._other_values):
            raise InvalidRecordError(
                self._other_values[key], f"`{key}` must be a JSON list of labelled regions."
            )
        return spans

    def _get_text(self, location: str, data: dict[str, Any], spans: list[CharSpan]) -> str:
        """Prefer the field that contains the spans, then that of earlier tasks, then `text`."""
        texts = {
            key: value
            for key, value in data.items()
            if isinstance(value, str) and not _LIST_CELL.match(value)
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


def _is_submitted(annotation: dict[str, Any]) -> bool:
    is_skipped = _is_true(annotation.get("was_cancelled")) or _is_true(annotation.get("skipped"))
    return not is_skipped and annotation.get("last_action") != "rejected"


def _is_true(value: Any) -> bool:
    """Parse a JSON boolean, or its text in a CSV cell."""
    return str(value).lower() in ("true", "1")


def _get_priority(location: str, annotation: dict[str, Any]) -> tuple[float, ...]:
    """Rank the ground truth first, then by the time of the last change, then by id."""
    seconds = 0.0
    if timestamp := annotation.get("updated_at") or annotation.get("created_at"):
        try:
            seconds = _TIMESTAMP.validate_python(timestamp).timestamp()
        except ValueError:
            raise InvalidRecordError(
                location,
                f"expected an ISO 8601 time in `updated_at` or `created_at`, got {timestamp!r}. "
                "It decides between annotations, so use the export as Label Studio wrote it.",
            ) from None
    annotation_id = str(annotation.get("id"))
    return (
        _is_true(annotation.get("ground_truth")),
        seconds,
        int(annotation_id) if annotation_id.isdecimal() else 0,
    )


def _parse_results(location: str, annotation: dict[str, Any]) -> list[CharSpan]:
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


def _find_regions(location: str, key: str, value: Any) -> list[dict[str, Any]]:
    if isinstance(value, str) and _SPAN_CELL.match(value):
        try:
            value = json.loads(value)
        except json.JSONDecodeError as error:
            raise InvalidRecordError(location, f"`{key}` is not valid JSON: {error}") from None
    return [
        region
        for region in (value if isinstance(value, list) else ())
        if isinstance(region, dict) and any(name.endswith("labels") for name in region)
    ]


def _parse_region(location: str, region: dict[str, Any], kb_id: str | None) -> CharSpan:
    labels = region.get("labels")
    if not isinstance(labels, list) or len(labels) != 1:
        raise InvalidRecordError(
            location,
            f"expected a region of a <Text> with one name in `labels`, got {region!r:.120}.",
        )
    start, end, surface = map(region.get, ("start", "end", "text"))
    return parse_span(location, start, end, labels[0], kb_id, surface)
