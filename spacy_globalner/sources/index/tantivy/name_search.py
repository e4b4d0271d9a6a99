"""Fuzzy, order-free retrieval of a list's entries by the terms of their names."""

import math
from collections.abc import Callable
from functools import lru_cache

from tantivy import Occur, Query, Searcher

from ...analysis.alignment import MAX_TERMS, MatchKind, TermMatch, align_terms
from ...analysis.candidates import NamedEntry
from ...analysis.normalization import make_sound_key, normalize_name
from ...analysis.words import FUNCTION_WORDS, is_ordinary_word
from ...entry import Entry
from .documents import MIN_SOUND_TERM_LENGTH, SCHEMA, SOUND

_POOL_SIZE = 24
_MAX_RESULTS = 8
_MAX_ALIGNED_NAMES = 2
# The fraction of a query that a name must match. A large list has many names that share a term.
_MIN_COVERAGE = {False: 0.3, True: 0.6}
# How far a name's score may be below the best one's.
_MAX_SCORE_GAP = 0.45
_MIN_FUZZY_TERM_LENGTH = 6
_CACHED_TERMS = 100_000
_CACHED_QUERIES = 10_000


class NameSearch:
    """Searches the field `names`. `search_entries` is that of the index's reader."""

    def __init__(
        self,
        searcher: Searcher,
        search_entries: Callable[[Query, int], list[tuple[float, Entry]]],
        *,
        is_large: bool,
    ) -> None:
        self._searcher = searcher
        self._search_entries = search_entries
        self._is_large = is_large
        self.count_entries = lru_cache(_CACHED_TERMS)(self._count_entries)
        self._get_weight = lru_cache(_CACHED_TERMS)(self._compute_weight)
        self.has_term = lru_cache(_CACHED_TERMS)(self._has_term)
        self.search_names = lru_cache(_CACHED_QUERIES)(self._search_names)

    def _count_entries(self, term: str) -> int:
        return self._searcher.doc_freq("names", term)

    def _has_term(self, term: str) -> bool:
        if self.count_entries(term) or self.count_entries(term.removesuffix("s")):
            return True
        # In a large list, every word is close to some name.
        if self._is_large or is_ordinary_word(term):
            return False
        return any(self._searcher.search(q, 1, count=False).hits for q in self._make_queries(term))

    def _make_queries(self, term: str) -> list[Query]:
        """Return the queries for `term` and for its other spellings."""
        forms = {term, term.removesuffix("s")}
        if len(term) >= MIN_SOUND_TERM_LENGTH and term.isalpha():
            forms.add(SOUND + make_sound_key(term))
        queries = [
            Query.term_query(SCHEMA, "names", form, "freq")
            for form in sorted(forms)
            if self.count_entries(form)
        ]
        is_unknown = not (self.count_entries(term) or is_ordinary_word(term))
        if is_unknown and len(term) >= _MIN_FUZZY_TERM_LENGTH:
            fuzzy = Query.fuzzy_term_query(SCHEMA, "names", term)
            queries.append(Query.const_score_query(fuzzy, self._compute_weight(term)))
        return queries

    def _compute_weight(self, term: str) -> float:
        """Return the weight of `term`: its rarity in the list, lowered for an ordinary word."""
        rarity = 1 + math.log(1 + self._searcher.num_docs / (1 + self.count_entries(term)))
        return rarity * (0.1 if term in FUNCTION_WORDS else 0.6 if is_ordinary_word(term) else 1)

    def _search_names(self, terms: tuple[str, ...]) -> list[NamedEntry]:
        words = dict.fromkeys(term for term in terms[:MAX_TERMS] if term not in FUNCTION_WORDS)
        clauses = [
            (Occur.Should, Query.disjunction_max_query(queries))
            for word in words
            if (queries := self._make_queries(word))
        ]
        if not clauses:
            return []
        # Among several ordinary words, one matches some name by chance.
        min_count = 2 if len(clauses) > 1 and all(map(is_ordinary_word, words)) else 1
        pool_size = _POOL_SIZE // 2 if self._is_large else _POOL_SIZE
        sounds = frozenset(map(make_sound_key, words))
        scored = []
        for _, entry in self._search_entries(Query.boolean_query(clauses, min_count), pool_size):
            names = [name for name in (entry.title, *entry.aliases) if name]
            if len(names) > _MAX_ALIGNED_NAMES:
                names.sort(key=lambda name: -_compute_overlap(sounds, name))
            scores = ((self._score_name(terms, name), name) for name in names[:_MAX_ALIGNED_NAMES])
            score, name = max(scores, default=(0, ""))
            if score:
                scored.append((score, entry, name))
        scored.sort(key=lambda row: -row[0])
        return [
            (entry, name)
            for score, entry, name in scored[:_MAX_RESULTS]
            if score >= scored[0][0] - _MAX_SCORE_GAP
        ]

    def _score_name(self, terms: tuple[str, ...], name: str) -> float:
        """Return the sum of both sides' coverage, or 0 if `name` matches too little of `terms`."""
        name_terms = normalize_name(name)
        alignment = align_terms(terms, name_terms)
        coverage = self._compute_coverage(terms, alignment.mention)
        if coverage < _MIN_COVERAGE[self._is_large]:
            return 0.0
        return coverage + 0.5 * self._compute_coverage(name_terms, alignment.name)

    def _compute_coverage(self, terms: tuple[str, ...], matches: tuple[TermMatch, ...]) -> float:
        total = matched = 0.0
        for term, match in zip(terms, matches, strict=True):
            weight = self._get_weight(term)
            total += weight
            matched += weight * match.similarity * (1 if match.kind < MatchKind.CLOSE else 0.8)
        return matched / total if total else 0.0


def _compute_overlap(sounds: frozenset[str], name: str) -> float:
    """Count the `sounds` that `name` has. Among equal counts, a shorter name scores higher."""
    terms = normalize_name(name)
    return len(sounds.intersection(map(make_sound_key, terms))) - len(terms) / 100
