"""The text around mentions, as the ranker compares it with entries."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...segmentation import Segmentation
from ...sources.analysis.normalization import normalize_name
from .matches import EntityIndex, Match
from .profiles import get_entry_profile, get_log_popularity, get_senses
from .vocabulary import Word, compute_mean_vector, get_word

# A longer Doc has a context for each section, which bounds the work for one mention.
SECTION_WORDS = 1200

_Range = tuple[int, int]


class TaggedText(NamedTuple):
    """A Doc as the linker reads it.

    segmentation: Its words.
    entities: Its entities.
    first_pass: The label and the probability of each range of words that the detector proposed.
    """

    segmentation: Segmentation
    entities: EntityIndex
    first_pass: Mapping[_Range, tuple[str, float]]


@lru_cache(100_000)
def get_words(text: str) -> tuple[Word, ...]:
    """Return the vocabulary's record for each term of `text`."""
    return tuple(map(get_word, normalize_name(text)))


class Section:
    """The words `start` to `end` of `text`, in which all of `matches` start.

    stems: The stems of its words.
    vector: The mean vector of its words.
    """

    def __init__(self, text: TaggedText, start: int, end: int, matches: Iterable[Match]) -> None:
        self._text = text
        words = [
            word for written in text.segmentation.words[start:end] for word in get_words(written)
        ]
        self.stems = {word.stem for word in words}
        self.vector = compute_mean_vector(dict.fromkeys(words))
        names = dict.fromkeys(
            text.segmentation.get_text(*entity[:2])
            for entity in text.entities.find_overlapping(start, end)
            if entity.is_name
        )
        self._names_by_term: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        # For each stem, how strongly each other name implies it, by the name's terms.
        self._known: dict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
        self._listed: dict[str, dict[tuple[str, ...], float]] = defaultdict(dict)
        for name in names:
            terms = normalize_name(name)
            for term in set(terms):
                self._names_by_term[term].append(terms)
            for sense, _, profile in get_senses(name):
                for stem in profile.proper_stems:
                    self._known[stem][terms] = self._known[stem].get(terms, 0.0) + sense.prior
        self._add_listed_stems(matches)

    def list_longer_names(self, terms: tuple[str, ...]) -> list[tuple[str, ...]]:
        """List the terms of the entities that have all of `terms`, and more."""
        names = self._names_by_term.get(terms[0], ()) if terms else ()
        return [name for name in names if len(name) > len(terms) and set(terms) <= set(name)][:4]

    def compute_support(self, stem: str, own_terms: tuple[str, ...]) -> tuple[float, float]:
        """Return how strongly the other names imply `stem`: by their senses, and their entries."""
        known, listed = self._known.get(stem, {}), self._listed.get(stem, {})
        return (
            math.log1p(max(0.0, sum(known.values()) - known.get(own_terms, 0.0))),
            math.log1p(max(0.0, sum(listed.values()) - listed.get(own_terms, 0.0))),
        )

    def _add_listed_stems(self, matches: Iterable[Match]) -> None:
        """Record the stems of the entries that each name is exactly the name of."""
        namesakes: dict[tuple[str, ...], dict[Match, None]] = defaultdict(dict)
        for match in matches:
            terms = normalize_name(self._text.segmentation.get_text(match.start, match.end))
            is_entity = self._text.entities.find_exact(match.start, match.end) is not None
            if is_entity and normalize_name(match.name)[: len(terms)] == terms:
                namesakes[terms][match._replace(start=0, end=0)] = None
        for terms, group in namesakes.items():
            weights = [math.exp(0.3 * get_log_popularity(match.entry)) for match in group]
            total = sum(weights)
            for match, weight in zip(group, weights, strict=True):
                for stem in get_entry_profile(match.entry).proper_stems:
                    shares = self._listed[stem]
                    shares[terms] = max(shares.get(terms, 0.0), math.sqrt(weight / total))


def list_stems(words: Sequence[str]) -> set[str]:
    """Return the stems of `words`."""
    return {word.stem for written in words for word in get_words(written)}
