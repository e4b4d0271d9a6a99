"""The annotations that the components store on a Doc, and the extensions that expose them.

Values are stored in `doc.user_data` as plain tuples under spaCy's span extension keys, so they
survive DocBin and pickle, and `Doc.from_docs` and `Span.as_doc` shift their offsets.

The package calls these functions and never `._.`, because another package may own an extension
of the same name.
"""

import hashlib
import json
import traceback
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from .io.truncation import truncate_fields

MENTIONS = "mentions"

# Each key includes the version of its stored format.
_REFERENCES = "globalner.references.v1"
_FAILURES = "globalner.failed_sources.v1"
_CONFIDENCE = "globalner.confidence.v1"
_OCCURRENCES = "globalner.occurrences.v1"
_FIRST_LABEL = "globalner.first_label.v1"
_ENTRY = "globalner.entry.v1"
_LONG_FIELDS = "globalner.long_fields.v1"
_CANDIDATES = "globalner.candidates.v1"
_ANNOTATED_LABELS_KEY: Any = ("._.", "annotated_labels", None, None)


class Reference(NamedTuple):
    """A text that was retrieved for the characters `doc.text[start:end]`."""

    text: str
    title: str = ""
    url: str = ""
    source: str = ""
    query: str = ""
    score: float = 0.0
    start: int = 0
    end: int = 0

    @property
    def content(self) -> str:
        """The tagger's input: `text`, prefixed with `title` unless it contains the title."""
        if self.title.casefold() in self.text.casefold():
            return self.text
        return f"{self.title}: {self.text}"


class Occurrence(NamedTuple):
    """Another mention in the Doc, `doc.text[start:end]`, and an entity's attention weight on it."""

    text: str
    start: int
    end: int
    weight: float


class ScoredCandidate(NamedTuple):
    """An entry that the linker scored for `doc.text[start:end]`, and whether it was linked."""

    id: str
    title: str
    description: str
    source: str
    score: float
    is_linked: bool
    start: int
    end: int


# The keys of each `entity._.candidates`, and the first keys of `entity._.entry`.
ENTRY_SCHEMA: dict[str, Any] = {"id": str, "title": str, "source": str, "score": float}
# The fields of each item of `doc._.entities`. `[fields]` is a list of records, and `dict` is a
# JSON object whose keys vary. `confidence`, `first_label` and `entry` may be None.
ENTITY_SCHEMA: dict[str, Any] = {
    "text": str,
    "label": str,
    "start": int,
    "end": int,
    "confidence": float,
    "first_label": str,
    "kb_id": str,
    "entry": dict,
    "candidates": [ENTRY_SCHEMA],
    "references": [Reference.__annotations__],
    "occurrences": [Occurrence.__annotations__],
}


class _ReferenceIndex(NamedTuple):
    """The sorted character ranges of a Doc that have references, for binary search."""

    ranges: list[tuple[int, int]]
    max_length: int
    user_data_size: int


_reference_indexes: WeakKeyDictionary[Doc, _ReferenceIndex] = WeakKeyDictionary()


def _get_reference_index(doc: Doc) -> _ReferenceIndex:
    index = _reference_indexes.get(doc)
    if index is None or index.user_data_size != len(doc.user_data):
        ranges = _find_ranges(doc, _REFERENCES)
        max_length = max((end - start for start, end in ranges), default=0)
        index = _reference_indexes[doc] = _ReferenceIndex(ranges, max_length, len(doc.user_data))
    return index


def _count_characters(doc: Doc) -> int:
    return doc[-1].idx + len(doc[-1].text_with_ws) if len(doc) else 0


def _make_key(name: str, start: int, end: int) -> Any:
    return ("._.", name, start, end)


def _get_value(span: Span, name: str) -> Any:
    return span.doc.user_data.get(_make_key(name, span.start_char, span.end_char))


def _set_value(span: Span, name: str, value: Any) -> None:
    key = _make_key(name, span.start_char, span.end_char)
    if value is None:
        span.doc.user_data.pop(key, None)
    else:
        span.doc.user_data[key] = value


def _find_keys(doc: Doc, name: str) -> list[Any]:
    keys: Iterable[Any] = doc.user_data
    return [key for key in keys if isinstance(key, tuple) and key[1:2] == (name,)]


def _find_ranges(doc: Doc, name: str) -> list[tuple[int, int]]:
    # `Span.as_doc` also copies the values outside the span.
    length = _count_characters(doc)
    return sorted(key[2:] for key in _find_keys(doc, name) if key[2] >= 0 and key[3] <= length)


def _read_rows(doc: Doc, name: str, ranges: Iterable[tuple[int, int]]) -> list[tuple[Any, ...]]:
    """Return the rows stored for `ranges`, each followed by its start and end."""
    return [
        (*row, start, end)
        for start, end in ranges
        for row in doc.user_data[_make_key(name, start, end)]
    ]


def _replace_rows(doc: Doc, name: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """Replace all rows stored under `name`. Each row ends with its start and end."""
    rows_by_key: dict[Any, list[tuple[Any, ...]]] = {}
    for row in rows:
        rows_by_key.setdefault(_make_key(name, int(row[-2]), int(row[-1])), []).append(row[:-2])
    for key in _find_keys(doc, name):
        del doc.user_data[key]
    doc.user_data.update(rows_by_key)
    _reference_indexes.pop(doc, None)


def get_references(doc: Doc) -> list[Reference]:
    """Return all references of `doc` in text order."""
    ranges = _get_reference_index(doc).ranges
    return list(map(Reference._make, _read_rows(doc, _REFERENCES, ranges)))


def set_references(doc: Doc, references: Iterable[Reference]) -> None:
    """Replace all references of `doc`."""
    length = _count_characters(doc)
    rows = []
    for reference in references:
        if not 0 <= reference.start < reference.end <= length:
            raise ValueError(
                f"A Reference needs the `start` and `end` of its span, with "
                f"0 <= start < end <= {length}, got {reference}."
            )
        rows.append((*reference[:5], float(reference.score), reference.start, reference.end))
    _replace_rows(doc, _REFERENCES, rows)


def get_references_in_range(doc: Doc, start: int, end: int) -> list[Reference]:
    """Return the references that overlap `doc.text[start:end]`, shortest range first."""
    ranges, max_length, _ = _get_reference_index(doc)
    nearby = ranges[bisect_left(ranges, (start - max_length,)) : bisect_left(ranges, (end,))]
    overlapping = sorted((r for r in nearby if r[1] > start), key=lambda r: r[1] - r[0])
    return list(map(Reference._make, _read_rows(doc, _REFERENCES, overlapping)))


def get_span_references(span: Span) -> list[Reference]:
    """Return the references of `span`: those for the mention, then those for its sentence."""
    return get_references_in_range(span.doc, span.start_char, span.end_char)


def get_failed_sources(doc: Doc) -> dict[str, str]:
    """Return the error message of each source that was unavailable for `doc`."""
    return dict(row for key in _find_keys(doc, _FAILURES) for row in doc.user_data[key])


def set_failed_sources(doc: Doc, failures: Mapping[str, str]) -> None:
    length = _count_characters(doc)
    _replace_rows(doc, _FAILURES, ((*failure, 0, length) for failure in failures.items()))


def get_confidence(span: Span) -> float | None:
    """Return the probability of `span` with its label, or None if no component scored it."""
    stored = _get_value(span, _CONFIDENCE)
    return stored[1] if stored is not None and stored[0] == span.label_ else None


def set_confidence(span: Span, confidence: float | None) -> None:
    _set_value(span, _CONFIDENCE, None if confidence is None else (span.label_, float(confidence)))


def get_first_label(span: Span) -> str | None:
    """Return the first-pass label of `span`: "" for no entity, None if it wasn't predicted."""
    return _get_value(span, _FIRST_LABEL)


def set_first_label(span: Span, label: str | None) -> None:
    _set_value(span, _FIRST_LABEL, label)


def get_occurrences(span: Span) -> list[Occurrence]:
    """Return the other mentions that `span` attended to, by descending weight."""
    occurrences = []
    for text, relative_start, weight in _get_value(span, _OCCURRENCES) or ():
        start = span.start_char + relative_start
        # After `Span.as_doc`, the mention may be outside the Doc.
        mention = span.doc.char_span(start, start + len(text)) if start >= 0 else None
        if mention is not None and mention.text == text:
            occurrences.append(Occurrence(text, start, start + len(text), weight))
    return occurrences


def set_occurrences(span: Span, occurrences: Iterable[Occurrence]) -> None:
    # spaCy shifts only the offsets in the key, so the others are stored relative to it.
    rows = [(text, start - span.start_char, weight) for text, start, _, weight in occurrences]
    _set_value(span, _OCCURRENCES, rows or None)


def get_entry(span: Span) -> dict[str, Any] | None:
    """Return the entry that `span.kb_id_` names, or None if the linker didn't link `span`."""
    stored = _get_value(span, _ENTRY)
    entry = None if stored is None else json.loads(stored)
    if entry is None or entry["id"] != span.kb_id_:
        return None
    if name := _get_value(span, _LONG_FIELDS):
        key = _make_key(name, 0, 0)
        # `Doc.from_docs` and `Span.as_doc` shift the key.
        keys = [key] if key in span.doc.user_data else _find_keys(span.doc, name)
        entry |= json.loads(span.doc.user_data[keys[0]])
    return entry


def set_entry(span: Span, entry: Mapping[str, Any] | None) -> None:
    """Store `entry` for `span`. Its long fields are stored once for all mentions in the Doc."""
    truncated = truncate_fields(entry or {})
    # JSON, because msgpack rejects large integers and DocBin turns lists into tuples.
    _set_value(span, _ENTRY, None if entry is None else json.dumps(truncated))
    name = None
    if long_fields := {k: v for k, v in (entry or {}).items() if v is not truncated[k]}:
        content = json.dumps(long_fields)
        name = f"{_LONG_FIELDS}.{hashlib.sha256(content.encode()).hexdigest()[:32]}"
        span.doc.user_data[_make_key(name, 0, 0)] = content
    _set_value(span, _LONG_FIELDS, name)


def truncate_annotations(doc: Doc) -> None:
    """Truncate the stored entries and references of `doc` as `get_entities` truncates them."""
    keys: list[Any] = list(doc.user_data)
    for key in keys:
        if isinstance(key, tuple) and len(key) > 1 and str(key[1]).startswith(_LONG_FIELDS):
            del doc.user_data[key]  # type: ignore[arg-type]
    references = get_references(doc)
    truncated = [Reference(**truncate_fields(reference._asdict())) for reference in references]
    if truncated != references:
        set_references(doc, truncated)


def get_candidates(doc: Doc) -> list[ScoredCandidate]:
    """Return every candidate that the linker scored, linked or vetoed, in text order."""
    ranges = _find_ranges(doc, _CANDIDATES)
    return list(map(ScoredCandidate._make, _read_rows(doc, _CANDIDATES, ranges)))


def get_span_candidates(span: Span) -> list[dict[str, Any]]:
    """Return a record of ENTRY_SCHEMA for each entry that was scored for `span`, best first."""
    bounds = span.start_char, span.end_char
    rows = _get_value(span, _CANDIDATES) or ()
    candidates = sorted((ScoredCandidate._make((*row, *bounds)) for row in rows), key=_get_rank)
    return [{key: getattr(candidate, key) for key in ENTRY_SCHEMA} for candidate in candidates]


def _get_rank(candidate: ScoredCandidate) -> tuple[bool, float]:
    return not candidate.is_linked, -candidate.score


def set_candidates(doc: Doc, candidates: Iterable[ScoredCandidate]) -> None:
    _replace_rows(doc, _CANDIDATES, candidates)


def get_annotated_labels(doc: Doc) -> list[str] | None:
    """Return the labels for which a gold Doc is fully annotated, or None for all labels."""
    labels = doc.user_data.get(_ANNOTATED_LABELS_KEY)
    return None if labels is None else list(labels)


def set_annotated_labels(doc: Doc, labels: Iterable[str] | None) -> None:
    doc.user_data[_ANNOTATED_LABELS_KEY] = None if labels is None else list(labels)


def get_entities(doc: Doc) -> list[dict[str, Any]]:
    """Return a JSON-ready record of ENTITY_SCHEMA for each entity. Offsets count characters.

    Long fields of entries and references are truncated, as each mention repeats them.
    """
    return [
        {
            "text": entity.text,
            "label": entity.label_,
            "start": entity.start_char,
            "end": entity.end_char,
            "confidence": get_confidence(entity),
            "first_label": get_first_label(entity),
            "kb_id": entity.kb_id_,
            "entry": (entry := get_entry(entity)) and truncate_fields(entry),
            "candidates": list(map(truncate_fields, get_span_candidates(entity))),
            "references": [truncate_fields(r._asdict()) for r in get_span_references(entity)],
            "occurrences": [occurrence._asdict() for occurrence in get_occurrences(entity)],
        }
        for entity in doc.ents
    ]


def doc_to_record(doc: Doc, *, include_candidates: bool = False) -> dict[str, Any]:
    """Return `text` and `entities`, with `failed_sources` and `candidates` if there are any."""
    record: dict[str, Any] = {"text": doc.text, "entities": get_entities(doc)}
    if failures := get_failed_sources(doc):
        record["failed_sources"] = failures
    if include_candidates and (candidates := get_candidates(doc)):
        record["candidates"] = [candidate._asdict() for candidate in candidates]
    return record


def register_extensions() -> None:
    """Register each of the package's Doc and Span extensions whose name is not yet taken."""
    extensions: list[tuple[Any, str, Any, Any]] = [
        (Doc, "references", get_references, set_references),
        (Doc, "entities", get_entities, None),
        (Doc, "failed_sources", get_failed_sources, None),
        (Doc, "annotated_labels", get_annotated_labels, set_annotated_labels),
        (Span, "references", get_span_references, None),
        (Span, "first_label", get_first_label, None),
        (Span, "occurrences", get_occurrences, None),
        (Span, "confidence", get_confidence, set_confidence),
        (Span, "entry", get_entry, None),
        (Span, "candidates", get_span_candidates, None),
    ]
    for container, name, getter, setter in extensions:
        if not container.has_extension(name):
            container.set_extension(name, getter=getter, setter=setter)


def _is_entry_point_import() -> bool:
    """Check whether spaCy's registry, the `catalogue` package, is importing this module."""
    frames = traceback.walk_stack(None)
    return any(frame.f_globals.get("__name__") == "catalogue" for frame, _ in frames)


# An explicit import registers the extensions, so that a process with no pipeline can read stored
# Docs. spaCy's import of the entry points must not: it happens in every process that uses spaCy.
if not _is_entry_point_import():
    register_extensions()
