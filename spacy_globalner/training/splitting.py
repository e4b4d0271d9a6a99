"""Splitting long Docs, so that the memory of a training step is bounded by the batch size."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import (
    get_annotated_labels,
    get_references_in_range,
    set_annotated_labels,
    set_references,
)

_SENTENCE_ENDS = frozenset(".!?\u3002")


def split_doc(doc: Doc, max_tokens: int) -> list[Doc]:
    """Split `doc` into parts of at most `max_tokens`, between sentences where possible."""
    return [part.reference for part in split_example(Example(doc, doc), max_tokens)]


def split_example(example: Example, max_tokens: int) -> list[Example]:
    """Split both Docs of `example` at shared token boundaries outside the gold entities.

    A part exceeds `max_tokens` only if it has no such boundary.
    """
    predicted, gold = example.predicted, example.reference
    if len(predicted) <= max_tokens:
        return [example]
    gold_indices = _align_boundaries(predicted, gold)
    boundaries = list(_choose_boundaries(predicted, gold, gold_indices, max_tokens))
    gold_boundaries = [gold_indices[i] for i in boundaries]
    parts = zip(_slice_doc(predicted, boundaries), _slice_doc(gold, gold_boundaries), strict=True)
    return [Example(*pair) for pair in parts]


def _align_boundaries(predicted: Doc, gold: Doc) -> dict[int, int]:
    """Map each predicted token at which a part may start to the gold token that starts there."""
    gold_starts = _index_tokens_by_offset(gold)
    return {
        i: gold_starts[offset]
        for offset, i in _index_tokens_by_offset(predicted).items()
        if offset and offset in gold_starts and gold[gold_starts[offset]].ent_iob_ != "I"
    }


def _index_tokens_by_offset(doc: Doc) -> dict[int, int]:
    """Offsets count only non-whitespace characters, on which two tokenizations agree."""
    lengths = [len("".join(token.text.split())) for token in doc]
    offsets = accumulate(lengths, initial=0)
    return {offset: i for i, offset in zip(range(len(doc)), offsets, strict=False) if lengths[i]}


def _choose_boundaries(
    predicted: Doc, gold: Doc, gold_indices: dict[int, int], max_tokens: int
) -> Iterator[int]:
    start = last_boundary = last_sentence_start = 0
    for i in [*gold_indices, len(predicted)]:
        while i - start > max_tokens and last_boundary > start:
            start = last_sentence_start if last_sentence_start > start else last_boundary
            yield start
        if i < len(predicted):
            last_boundary, previous = i, predicted[i - 1].text
            if (
                gold[gold_indices[i]].is_sent_start
                or previous in _SENTENCE_ENDS
                or "\n" in previous
            ):
                last_sentence_start = i


def _slice_doc(doc: Doc, boundaries: Sequence[int]) -> Iterator[Doc]:
    # Without the shared array, each `as_doc` would export the whole Doc again.
    attributes = list(doc._get_array_attrs())
    array = doc.to_array(attributes)
    for start, end in pairwise([0, *boundaries, len(doc)]):
        span = doc[start:end]
        part = span.as_doc(array_head=attributes, array=array)  # type: ignore[call-arg]
        part.has_unknown_spaces = doc.has_unknown_spaces
        offset, length = span.start_char, span.end_char - span.start_char
        references = [
            r._replace(start=max(0, r.start - offset), end=min(length, r.end - offset))
            for r in get_references_in_range(doc, span.start_char, span.end_char)
        ]
        set_references(part, references)
        set_annotated_labels(part, get_annotated_labels(doc))
        yield part
