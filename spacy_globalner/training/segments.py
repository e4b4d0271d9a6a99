"""A gold Doc as a list of editable segments, each with its references."""

from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotations import Reference, get_references_in_range, set_annotated_labels, set_references


class Segment(NamedTuple):
    """A run of words. `label` is "" outside entities, and None for unannotated words."""

    words: list[str]
    label: str | None
    references: list[Reference]
    kb_id: str = ""


def doc_to_segments(gold: Doc) -> list[Segment]:
    """Return one segment for each entity and for each other word."""
    entities = {entity.start: entity for entity in gold.ents}
    segments = []
    i = 0
    while i < len(gold):
        span = entities.get(i) or gold[i : i + 1]
        references = get_references_in_range(gold, span.start_char, span.end_char)
        label = span.label_ if gold[i].ent_iob else None
        segments.append(Segment([token.text for token in span], label, references, span.kb_id_))
        i = span.end
    return segments


def segments_to_doc(
    segments: list[Segment], vocab: Vocab, annotated_labels: list[str] | None
) -> Doc:
    """Build a gold Doc. Each reference covers the range from its first segment to its last."""
    gold = Doc(vocab, words=[word for segment in segments for word in segment.words])
    spans: list[Span] = []
    ranges: dict[Reference, tuple[int, int]] = {}
    for segment in segments:
        start = spans[-1].end if spans else 0
        span = Span(
            gold, start, start + len(segment.words), segment.label or "", kb_id=segment.kb_id
        )
        spans.append(span)
        for reference in segment.references:
            ranges[reference] = ranges.get(reference, (span.start_char,))[0], span.end_char
    gold.set_ents(
        [span for span in spans if span.label],
        missing=[
            span for span, segment in zip(spans, segments, strict=True) if segment.label is None
        ],
    )
    set_references(gold, [r._replace(start=start, end=end) for r, (start, end) in ranges.items()])
    set_annotated_labels(gold, annotated_labels)
    return gold
