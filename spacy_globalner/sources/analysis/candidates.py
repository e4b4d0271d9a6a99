"""Retrieving the entries that the spans of a text may name. The linker ranks them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Protocol

from ...knowledge import load_knowledge_base
from ..entry import Entry
from ..protocol import Candidate
from .alignment import MatchKind, align_terms
from .name_matching import NameMatcher, match_mention
from .normalization import Term, find_terms, normalize_name
from .spotting import MAX_MENTION_CHARS, NameLookup, hide_urls, spot_names
from .words import FUNCTION_WORDS, is_ordinary_word

_CONTEXT_CHARS = 300
_MAX_RUN_TERMS = 8
# The text between two terms of one run.
_RUN_SEPARATOR = re.compile(
    r"[^\S\t\n]*[-/\u2010-\u2013]?[^\S\t\n]*(?:\n[^\S\t\n]*)?|\.|['\u2019]s "
)
_POSSESSIVE = re.compile(r"['\u2019]s\b")
_WORD_START = re.compile(r"[^\W_]{1,20}$")
_WORD_END = re.compile(r"[^\W_]{0,20}")

_Offsets = tuple[int, int]
# An entry, and its title or alias that matched.
NamedEntry = tuple[Entry, str]


class TermLookup(NameLookup, Protocol):
    """The part of an index that retrieves names by their terms."""

    def has_term(self, term: str) -> bool:
        """Check whether a name has `term`, or a rare term that is close to it."""
        ...

    def search_names(self, terms: tuple[str, ...]) -> Sequence[NamedEntry]:
        """Return the entries whose names are closest to `terms`, in any order of terms."""
        ...

    def search_namesakes(self, mention: str, context: str) -> Sequence[NamedEntry]:
        """Select by `context` among more namesakes than `match_name` returns, if there are."""
        ...


def find_entity_candidates(
    text: str, entity_spans: Iterable[_Offsets], match_name: NameMatcher
) -> list[Candidate]:
    """Propose the entries that have one of the `entity_spans` of `text` as a name."""
    candidates = []
    for start, end in sorted(set(entity_spans)):
        if 0 < end - start <= MAX_MENTION_CHARS:
            start -= text[start - 1 : start] == "$" and text[start].isalpha()
            matches, first, last = match_mention(text[start:end], match_name)
            span = start + first, start + last
            candidates += [Candidate(*span, match.variant.name, match.entry) for match in matches]
    return candidates


def find_list_candidates(
    text: str, entity_spans: Sequence[_Offsets], lookup: TermLookup
) -> list[Candidate]:
    """Propose entries for the `entity_spans` of `text`, and for whole or partial names in it."""
    candidates = find_entity_candidates(text, entity_spans, lookup.match_name)
    candidates += [
        Candidate(start, end, match.variant.name, match.entry)
        for start, end, match in spot_names(text, lookup)
    ]
    for start, end in {candidate[:2] for candidate in candidates}:
        context = text[max(0, start - _CONTEXT_CHARS) : end + _CONTEXT_CHARS]
        namesakes = lookup.search_namesakes(" ".join(text[start:end].split()), context)
        candidates += [Candidate(start, end, name, entry) for entry, name in namesakes]
    for start, end in entity_spans:
        if end - start <= MAX_MENTION_CHARS and (terms := normalize_name(text[start:end])):
            for entry, name in lookup.search_names(terms):
                # The tagger's entities have no possessive, but a name may end in one.
                possessive = _POSSESSIVE.match(text, end)
                has_possessive = possessive and f"{text[end - 3 : end]}'s" in name
                candidates.append(Candidate(start, end + 2 * bool(has_possessive), name, entry))
            title = _find_article_title(text[start:end])
            matches = match_mention(title, lookup.match_name)[0] if title else []
            candidates += [Candidate(start, end, m.variant.name, m.entry) for m in matches]
    entity_ends = {offset: end for start, end in entity_spans for offset in range(start, end)}
    for run in _find_runs(hide_urls(text), lookup):
        is_in_entity = entity_ends.get(run[0].start, 0) >= run[-1].end
        if not is_in_entity and _is_distinctive(run, lookup.is_large):
            candidates += _match_run(text, run, lookup)
    # The first candidate for a span and an entry has the closest name.
    distinct: dict[tuple[int, int, Entry], Candidate] = {}
    for candidate in candidates:
        distinct.setdefault((candidate.start, candidate.end, candidate.entry), candidate)
    return sorted(distinct.values(), key=lambda candidate: candidate[:2])


def _find_article_title(mention: str) -> str:
    """Return the title of the usual sense of `mention`, such as "United Nations" for "UN"."""
    knowledge_base = load_knowledge_base()
    senses = knowledge_base.find_senses(mention)
    is_other_name = senses and senses[0].prior > 0.5 and not senses[0].is_title
    return knowledge_base.get_entry(senses[0].index).title if is_other_name else ""


def _find_runs(text: str, lookup: TermLookup) -> Iterator[list[Term]]:
    """Yield each run of adjacent terms that the list's names have."""
    run: list[Term] = []
    for term in find_terms(text):
        if (term.text in FUNCTION_WORDS and len(term.text) > 1) or not lookup.has_term(term.text):
            continue
        if run and (
            len(run) == _MAX_RUN_TERMS
            or not _RUN_SEPARATOR.fullmatch(text, run[-1].end, term.start)
        ):
            yield run
            run = []
        run.append(term)
    if run:
        yield run


def _is_distinctive(terms: Sequence[Term], is_large: bool) -> bool:
    """Check that `terms` are unlikely to match a name by chance."""
    words = [term.text for term in terms if term.text not in FUNCTION_WORDS]
    if any(len(word) > 2 and not is_ordinary_word(word) for word in words):
        return True
    # A model number, such as "Q45".
    has_code = any(a.end == b.start for a, b in pairwise(terms))
    return has_code or (len(words) > 1 and not is_large and any(map(str.isalpha, words)))


def _match_run(text: str, run: list[Term], lookup: TermLookup) -> Iterator[Candidate]:
    """Yield each retrieved entry for the consecutive terms of `run` that its name has."""
    run_terms = tuple(term.text for term in run)
    for entry, name in lookup.search_names(run_terms):
        matches = align_terms(run_terms, normalize_name(name)).mention
        is_matched = [MatchKind.UNMATCHED < match.kind < MatchKind.INITIAL for match in matches]
        for key, group in groupby(zip(is_matched, run, strict=True), key=lambda pair: pair[0]):
            terms = [term for _, term in group]
            if key and _is_distinctive(terms, lookup.is_large):
                # The ranker must see the "4" of "XM4", which the name lacks.
                before = _WORD_START.search(text, max(0, terms[0].start - 20), terms[0].start)
                after = _WORD_END.match(text, terms[-1].end)
                start, end = before.start() if before else terms[0].start, after.end()  # type: ignore[union-attr]
                yield Candidate(start, end, name, entry)
