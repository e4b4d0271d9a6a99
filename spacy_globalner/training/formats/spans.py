"""Texts with character spans, which every export is parsed into."""

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ...io.errors import InvalidRecordError
from ...io.text import replace_surrogates

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CRLF = re.compile("\r\n")


class CharSpan(NamedTuple):
    """An entity at `text[start:end]`. `surface` is its text, if the export repeats it."""

    start: int
    end: int
    label: str
    kb_id: str = ""
    surface: str | None = None


class LabelledText(NamedTuple):
    """One record of an export.

    Records with the same `task_id` and `text` annotate one Doc. Unless `is_complete`, the text
    outside `spans` is unannotated. `priority` orders them, and their position breaks ties. If
    `is_revision`, a record replaces the earlier ones, and otherwise it adds to them.
    `label_error` is the message for an export that has no entity at all, if that is an error.
    """

    text: str
    spans: list[CharSpan]
    task_id: Hashable = None
    is_complete: bool = True
    priority: tuple[float, ...] = ()
    is_revision: bool = False
    label_error: str = ""


def parse_span(
    location: str, start: Any, end: Any, label: Any, kb_id: Any = None, surface: Any = None
) -> CharSpan:
    """Validate the JSON values of one span."""
    if type(start) is not int or type(end) is not int:
        raise InvalidRecordError(
            location, f"expected integer character offsets, got start={start!r} and end={end!r}."
        )
    if not isinstance(label, str) or not label.strip():
        raise InvalidRecordError(
            location, f"expected a label name for the span {start} to {end}, got {label!r}."
        )
    kb_id = "" if kb_id is None else str(kb_id)
    return CharSpan(start, end, label.strip(), kb_id, surface if isinstance(surface, str) else None)


def get_objects(location: str, record: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """Return `record[key]`, which must be a list of objects, null or absent."""
    value = record.get(key) or []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InvalidRecordError(location, f"expected a list of objects in `{key}`.")
    return value


def resolve_spans(
    location: str, text: Any, spans: Sequence[CharSpan], *, prefer_utf16: bool = False
) -> list[CharSpan]:
    """Convert `spans` to code point offsets without outer whitespace, sorted and validated.

    Browsers count an emoji as two UTF-16 units, and some count CRLF as one character. The unit
    is the first under which every span equals its `surface`, or has none and ends at word edges.
    """
    if not isinstance(text, str):
        raise InvalidRecordError(location, f"expected a string in `text`, got {text!r:.60}.")
    candidates = [list(spans), _from_utf16(text, spans)]
    if prefer_utf16:
        candidates.reverse()
    if all(span.surface is not None for span in spans):
        candidates.append(_from_single_newlines(text, spans))
    valid = [
        [_strip_whitespace(text, span) for span in candidate]
        for candidate in candidates
        if not any(_find_error(text, span) for span in candidate)
    ]
    if not valid:
        errors = (_find_error(text, span) for span in candidates[0])
        raise InvalidRecordError(location, next(filter(None, errors)))
    aligned = (c for c in valid if all(_is_at_word_edges(text, span) for span in c))
    resolved = sorted({span[:3]: span for span in next(aligned, valid[0])}.values())
    for first, second in pairwise(resolved):
        if second.start < first.end:
            raise InvalidRecordError(
                location,
                f"the entities {_describe(text, first)} and {_describe(text, second)} overlap, "
                "which `doc.ents` doesn't allow. Remove one of them.",
            )
    return resolved


def _from_utf16(text: str, spans: Sequence[CharSpan]) -> list[CharSpan]:
    starts = [match.start() + i for i, match in enumerate(_ASTRAL.finditer(text))]
    return _shift_offsets(spans, starts, -1)


def _from_single_newlines(text: str, spans: Sequence[CharSpan]) -> list[CharSpan]:
    starts = [match.start() - i for i, match in enumerate(_CRLF.finditer(text))]
    return _shift_offsets(spans, starts, 1)


def _shift_offsets(spans: Sequence[CharSpan], starts: list[int], shift: int) -> list[CharSpan]:
    """Add `shift` to each offset once for each of `starts` that precedes it."""
    return [
        span._replace(
            start=span.start + shift * bisect_left(starts, span.start),
            end=span.end + shift * bisect_left(starts, span.end),
        )
        for span in spans
    ]


def normalize_surface(text: str) -> str:
    """Remove whitespace, including the line breaks that Label Studio escapes."""
    return "".join(replace_surrogates(text).replace("\\n", "").split())


def _find_error(text: str, span: CharSpan) -> str | None:
    actual = text[span.start : span.end]
    if not 0 <= span.start < span.end <= len(text) or not actual.strip():
        return (
            f"the {span.label} span from {span.start} to {span.end} is empty or outside the "
            f"text, which has {len(text)} characters."
        )
    if span.surface is not None and normalize_surface(span.surface) != normalize_surface(actual):
        return f"the span from {span.start} to {span.end} is {actual!r}, not {span.surface!r}."
    return None


def _strip_whitespace(text: str, span: CharSpan) -> CharSpan:
    content = text[span.start : span.end]
    start = span.end - len(content.lstrip())
    return span._replace(start=start, end=start + len(content.strip()), surface=None)


def _is_at_word_edges(text: str, span: CharSpan) -> bool:
    edges = (i for i in (span.start, span.end) if 0 < i < len(text))
    return not any(text[i - 1 : i + 1].isalnum() for i in edges)


def _describe(text: str, span: CharSpan) -> str:
    return f"{text[span.start : span.end]!r} ({span.label})"


def merge_records(records: Sequence[LabelledText]) -> Iterator[LabelledText]:
    """Combine the records of each task. Where their spans overlap, the later record's are kept."""
    tasks: dict[Hashable, list[LabelledText]] = {}
    for index, record in enumerate(records):
        key = index if record.task_id is None else (record.task_id, record.text)
        tasks.setdefault(key, []).append(record)
    for task in tasks.values():
        yield reduce(_merge_pair, sorted(task, key=lambda record: record.priority))


def _merge_pair(earlier: LabelledText, later: LabelledText) -> LabelledText:
    if later.is_revision:
        return later
    kept = [
        span
        for span in earlier.spans
        if all(span.end <= new.start or new.end <= span.start for new in later.spans)
    ]
    return later._replace(
        spans=sorted([*kept, *later.spans]), is_complete=later.is_complete or earlier.is_complete
    )


def make_gold_doc(record: LabelledText, tokenizer: Callable[[str], Doc]) -> Doc:
    """Tokenize a record. A token is split where an entity starts or ends inside it."""
    doc = tokenizer(replace_surrogates(record.text))
    if any(doc.char_span(span.start, span.end) is None for span in record.spans):
        doc = _split_tokens(doc, sorted({offset for span in record.spans for offset in span[:2]}))
    entities: list[Any] = [
        doc.char_span(span.start, span.end, span.label, span.kb_id) for span in record.spans
    ]
    doc.set_ents(entities, default="outside" if record.is_complete else "missing")
    return doc


def _split_tokens(doc: Doc, offsets: list[int]) -> Doc:
    words, spaces = [], []
    for token in doc:
        start, end = token.idx, token.idx + len(token)
        inner = offsets[bisect_left(offsets, start + 1) : bisect_left(offsets, end)]
        words += [token.text[i - start : j - start] for i, j in pairwise([start, *inner, end])]
        spaces += [*[False] * len(inner), bool(token.whitespace_)]
    return Doc(doc.vocab, words=words, spaces=spaces)
