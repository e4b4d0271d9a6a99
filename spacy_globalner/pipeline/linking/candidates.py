"""Collects (span, entry) pairs from each kind of source."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from spacy.tokens import Doc

from ...annotations import get_references_in_range
from ...segmentation import Segmentation
from ...sources.analysis.terms import analyze_text
from ...sources.entry import Entry
from ...sources.protocol import AnySource, CandidateSource
from .matches import ENCYCLOPEDIA, SEARCH_RESULT, USER_LIST, EntityIndex, Match, MatchKey

WordRanges = Sequence[tuple[int, int]]

_AFFIXES = frozenset({"the", "$", "'s", "\u2019s"})


def find_matches(
    doc: Doc, segmentation: Segmentation, entities: EntityIndex, sources: Mapping[str, AnySource]
) -> list[Match]:
    """Return the unscored matches of `doc`. Each source's matches keep that source's order."""
    names = [(entity.start, entity.end) for entity in entities.entities if entity.is_name]
    matches: dict[MatchKey, Match] = {}
    for source_name, source in sources.items():
        # `isinstance` with a Protocol takes 20 microseconds, which is too slow for each Doc.
        if hasattr(source, "find_candidates"):
            local_source = cast(CandidateSource, source)
            proposed = _find_candidates(source_name, local_source, segmentation, names, entities)
        elif hasattr(source, "search_from"):
            # Sentences of the document or of a corpus are not entries.
            continue
        else:
            proposed = _reuse_references(source_name, doc, segmentation, names)
        for match in proposed:
            if match.kb_id:
                matches.setdefault(match.key, match)
    return list(matches.values())


def _find_candidates(
    source_name: str,
    source: CandidateSource,
    segmentation: Segmentation,
    names: WordRanges,
    entities: EntityIndex,
) -> Iterator[Match]:
    """Yield the source's candidates in the text without markup, widened to whole words."""
    text, offsets = segmentation.plain_text, segmentation.plain_offsets
    priority = USER_LIST if getattr(source, "spots_names", False) else ENCYCLOPEDIA

    def get_end_offset(end: int) -> int:
        return offsets[end - 1] + len(segmentation.words[end - 1])

    spans = [(offsets[start], get_end_offset(end)) for start, end in names]
    for start_char, end_char, name, entry in source.find_candidates(text, spans):
        start, end = bisect_right(offsets, start_char) - 1, bisect_left(offsets, end_char)
        if not 0 <= start < end:
            continue
        start, end = _widen_to_preset_entity(segmentation.words, entities, start, end)
        # Punctuation may be added, as in "Wren™", but "FU" is not a mention in "5-FU".
        padding = text[offsets[start] : start_char] + text[end_char : get_end_offset(end)]
        if entities.find_exact(start, end) is not None or (
            not any(map(str.isalnum, padding)) and segmentation.is_within_sentence(start, end)
        ):
            yield Match(start, end, name, entry, source_name, priority)


def _widen_to_preset_entity(
    words: Sequence[str], entities: EntityIndex, start: int, end: int
) -> tuple[int, int]:
    """Return the range of another component's entity if it adds only affixes, such as "the"."""
    for entity in entities.find_overlapping(start, end):
        if entity.is_fixed and entity.start <= start and end <= entity.end:
            added = [*words[entity.start : start], *words[end : entity.end]]
            if _AFFIXES.issuperset(map(str.lower, added)):
                return entity.start, entity.end
    return start, end


def _reuse_references(
    source_name: str, doc: Doc, segmentation: Segmentation, names: WordRanges
) -> Iterator[Match]:
    """Yield the already retrieved references whose title has the name. No query is sent."""
    for start, end in names:
        name = segmentation.get_text(start, end)
        for reference in get_references_in_range(doc, *segmentation.get_char_offsets(start, end)):
            if reference.source == source_name and contains_name(reference.title, name):
                entry = Entry(reference.title, reference.text, url=reference.url)
                yield Match(start, end, reference.title, entry, source_name, SEARCH_RESULT)


def contains_name(text: str, name: str) -> bool:
    """Check whether the terms of `name` occur consecutively in `text`."""
    terms = " ".join(analyze_text(name))
    return bool(terms) and f" {terms} " in f" {' '.join(analyze_text(text))} "
