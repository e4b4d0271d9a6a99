"""Collects (span, entry) pairs from each kind of source."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import cast

from spacy.tokens import Doc

from ...annotations import get_references_in_range
from ...knowledge import load_knowledge_base
from ...segmentation import Segmentation
from ...sources.analysis.terms import analyze_text
from ...sources.entry import Entry
from ...sources.protocol import AnySource, CandidateSource
from .context import TaggedText
from .matches import (
    ENCYCLOPEDIA,
    KNOWLEDGE_BASE,
    SEARCH_RESULT,
    USER_LIST,
    EntityIndex,
    Match,
    MatchKey,
)
from .profiles import get_senses

WordRanges = Sequence[tuple[int, int]]
CandidateGenerator = Callable[[Doc, TaggedText, Mapping[str, AnySource]], list[Match]]

WIKIPEDIA = "wikipedia"

_AFFIXES = frozenset({"the", "$", "'s", "\u2019s"})


def find_matches(doc: Doc, text: TaggedText, sources: Mapping[str, AnySource]) -> list[Match]:
    """Return the unscored matches of `doc`, whose words and entities are `text`, in `sources`."""
    segmentation, entities, _ = text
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
            if not match.kb_id:
                continue
            # Rows with no id that differ only in letter case are one thing, and not a tie.
            entry = match.entry
            folded = entry if entry.id else entry._replace(title=entry.title.casefold())
            key = match.start, match.end, source_name, folded
            if key not in matches or entry.title == segmentation.get_text(match.start, match.end):
                matches[key] = match
    return list(matches.values())


def find_wikipedia_matches(text: TaggedText, skip_labels: Container[str]) -> Iterator[Match]:
    """Yield the knowledge base's senses for each entity, and each mention that became none."""
    spans = [entity[:2] for entity in text.entities.entities if entity.is_name]
    spans += [
        span
        for span, (label, _) in text.first_pass.items()
        if label not in skip_labels
        and span[0] < span[1]
        and not text.entities.find_overlapping(*span)
    ]
    for start, end in spans:
        words = text.segmentation.words
        senses = get_senses(text.segmentation.get_text(start, end))
        # Another component's entity may have affixes.
        first = start + (words[start].lower() in _AFFIXES)
        last = end - (words[end - 1].lower() in _AFFIXES)
        if not senses and first < last:
            senses = get_senses(text.segmentation.get_text(first, last))
        for sense in senses:
            entry = make_article_entry(sense.sense.index)
            yield Match(start, end, entry.title, entry, WIKIPEDIA, KNOWLEDGE_BASE)


@lru_cache(20_000)
def make_article_entry(index: int) -> Entry:
    """Convert the knowledge base's entry at `index`."""
    article = load_knowledge_base().get_entry(index)
    facts = {"wikidata_id": article.wikidata_id, "country": article.country}
    attributes = {column: value for column, value in facts.items() if value}
    return Entry(article.title, article.type_phrase, url=article.url, attributes=attributes)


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
