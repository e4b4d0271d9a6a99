"""Reads a Doc's entities for linking, and writes the links back."""

from collections.abc import Callable, Container, Iterable, Sequence

from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.tokens import Doc, Span

from ...annotations import (
    MENTIONS,
    ScoredCandidate,
    get_confidence,
    get_first_label,
    set_candidates,
    set_confidence,
    set_entry,
    set_first_label,
    set_occurrences,
)
from ...segmentation import Segmentation
from .context import TaggedText
from .matches import Entity, EntityIndex, Match, MatchKey, make_entry_record
from .selection import group_senses

_IOB_BEGIN = 3
_MAX_STORED_DESCRIPTION_CHARACTERS = 200
_MIN_STORED_CANDIDATES = 3
_MIN_STORED_SCORE = 0.01


def read_tagged_text(
    doc: Doc,
    segmentation: Segmentation,
    is_predicted: Callable[[Span], bool],
    skip_labels: Container[str],
) -> TaggedText:
    """Return the entities, blocked tokens and first-pass mentions of `doc`, as ranges of words."""
    entities = [
        Entity(
            *segmentation.get_word_range(span.start, span.end),
            label=span.label_,
            kb_id=span.kb_id_,
            confidence=get_confidence(span) or 1.0,
            is_fixed=not is_predicted(span),
            is_name=span.label_ not in skip_labels,
        )
        for span in doc.ents
    ]
    iob, label_ids = doc.to_array([ENT_IOB, ENT_TYPE]).T
    for i in ((iob == _IOB_BEGIN) & (label_ids == 0)).nonzero()[0].tolist():
        start, end = segmentation.get_word_range(i, i + 1)
        entities.append(Entity(start, end, label="", is_fixed=True, is_name=False))
    mentions = doc.spans.get(MENTIONS, ())
    scores = mentions.attrs.get("scores", ()) if mentions else ()
    first_pass = {
        segmentation.get_word_range(span.start, span.end): (span.label_, score)
        for span, score in zip(mentions, scores, strict=False)
    }
    return TaggedText(segmentation, EntityIndex(entities), first_pass)


def restore_entities(doc: Doc, segmentation: Segmentation, entities: Sequence[Entity]) -> None:
    """Write the first-pass `entities`. One with no label removes the entity at its range."""
    spans: list[Span] = []
    outside: list[Span] = []
    for start, end, label, _, confidence, *_ in entities:
        span = Span(doc, *segmentation.get_token_range(start, end), label)
        (spans if label else outside).append(span)
        set_confidence(span, confidence if label else None)
        set_first_label(span, label or None)
        set_occurrences(span, ())
    doc.set_ents(spans, outside=outside, default="unmodified")


def write_links(
    doc: Doc,
    segmentation: Segmentation,
    entities: EntityIndex,
    links: Sequence[Match],
    labels: Sequence[str],
) -> None:
    """Make each link or tie an entity with its label, in place of the entities that it overlaps."""
    spans = {segmentation.get_word_range(span.start, span.end): span for span in doc.ents}
    linked_spans = []
    outside_tokens: set[int] = set()
    for link, label in zip(links, labels, strict=True):
        replaced = [spans[e[:2]] for e in entities.find_overlapping(link.start, link.end)]
        exact = spans.get((link.start, link.end))
        kb_id = "" if link.is_tie else link.kb_id
        if exact is not None:
            span = Span(doc, exact.start, exact.end, label, kb_id=kb_id, span_id=exact.id)
            confidence = get_confidence(exact) if exact.label_ == label else None
            if confidence is None or link.entry.label == label:
                set_confidence(span, max(confidence or 0.0, link.score))
        else:
            span = Span(
                doc, *segmentation.get_token_range(link.start, link.end), label, kb_id=kb_id
            )
            set_confidence(span, link.score)
            set_first_label(span, next(filter(None, map(get_first_label, replaced)), ""))
            for old in replaced:
                outside_tokens.update(range(old.start, old.end))
                set_confidence(old, None)
                set_first_label(old, None)
                set_occurrences(old, ())
        set_entry(span, None if link.is_tie else make_entry_record(link))
        linked_spans.append(span)
    outside_tokens.difference_update(i for s in linked_spans for i in range(s.start, s.end))
    outside = [doc[i : i + 1] for i in outside_tokens]
    doc.set_ents(linked_spans, outside=outside, default="unmodified")


def write_candidates(
    doc: Doc, segmentation: Segmentation, links: Iterable[Match], matches: Iterable[Match]
) -> None:
    """Store the links, and each span's best other matches."""
    candidates: dict[MatchKey, ScoredCandidate] = {}
    contenders = [
        match
        for senses in group_senses(matches)
        for rank, match in enumerate(senses)
        if rank < _MIN_STORED_CANDIDATES or match.score >= _MIN_STORED_SCORE
    ]
    for is_linked, group in ((True, links), (False, contenders)):
        for match in group:
            candidate = ScoredCandidate(
                match.kb_id,
                match.entry.title,
                match.entry.description[:_MAX_STORED_DESCRIPTION_CHARACTERS],
                match.source,
                match.score,
                is_linked,
                *segmentation.get_char_offsets(match.start, match.end),
            )
            candidates.setdefault(match.key, candidate)
    set_candidates(doc, candidates.values())
