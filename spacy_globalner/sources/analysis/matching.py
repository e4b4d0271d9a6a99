"""Partial matching of sentences by their IDF-weighted term overlap with a query."""

import math
from collections.abc import Callable, Iterable, Mapping

from ..protocol import Hit, QueryKind
from .terms import analyze_text

# "Matsushita" is evidence for "Yasuo Matsushita", but "of" is none for "Bank of Ghana".
_MIN_OVERLAP: dict[QueryKind, float] = {"mention": 0.35, "sentence": 0.25}


def compute_idf(count: int, total: int) -> float:
    """Return the weight of a term that occurs in `count` of `total` sentences."""
    return math.log(1 + total / max(count, 1))


def rank_by_term_overlap(
    weights: Mapping[str, float], kind: QueryKind, candidates: Iterable[Hit]
) -> list[Hit]:
    """Return the matching `candidates`, best first, scored by their fraction of `weights`."""
    total = sum(weights.values())
    scored = []
    for hit in candidates:
        hit_terms = set(analyze_text(hit.text))
        overlap = sum(weight for term, weight in weights.items() if term in hit_terms) / total
        # A sentence that only repeats the query adds no information.
        if overlap >= _MIN_OVERLAP[kind] and not hit_terms <= weights.keys():
            scored.append(hit._replace(score=overlap))
    return sorted(scored, key=lambda hit: -hit.score)


def select_rarest_terms(
    terms: Iterable[str], get_frequency: Callable[[str], int], limit: int, *, min_frequency: int = 1
) -> list[str]:
    """Return up to `limit` distinct terms by ascending document frequency, ties in input order.

    Terms below `min_frequency` are dropped, since they match nothing.
    """
    frequencies = {term: get_frequency(term) for term in dict.fromkeys(terms)}
    present = [term for term, frequency in frequencies.items() if frequency >= min_frequency]
    return sorted(present, key=frequencies.__getitem__)[:limit]
