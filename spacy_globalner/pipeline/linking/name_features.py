"""The ranker's features for the alignment of a mention with one name."""

import math
import re
from collections.abc import Container
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ...sources.analysis.alignment import MAX_TERMS, MatchKind, TermMatch, align_terms
from ...sources.analysis.normalization import find_terms, normalize_name
from ...sources.protocol import TermStatistics
from .vocabulary import get_word

_KIND_FEATURES = [tuple(kind == other for other in MatchKind) for kind in MatchKind]
_QUALIFIER_START = re.compile(r"[(\[|/:;]|\s[-\u2013\u2014]\s")


class NameContext(NamedTuple):
    """The list's term statistics, and the stems in the mention's sentence and in its section."""

    statistics: TermStatistics | None
    sentence_stems: Container[str]
    section_stems: Container[str]


class NameComparison(NamedTuple):
    """The `features` of the pair, and a row and a word id for each term of either side."""

    features: list[float]
    term_rows: list[tuple[float, ...]]
    term_ids: list[int]


def compare_names(
    mention: str, name: str, entry_stems: Container[str], context: NameContext
) -> NameComparison:
    """Align `mention` with `name`. Only unmatched terms have word ids, so no name is memorized."""
    features, terms = _align_names(mention, name)
    rows, ids = [], []
    for term, is_unmatched, static_row in terms:
        word, statistics = get_word(term), context.statistics
        count = statistics.count_entries(term) if statistics else 0
        rows.append(
            (
                *static_row,
                math.log1p(count) / 5,
                math.sqrt(count / (statistics.entry_count + 20)) if statistics else 0.0,
                is_unmatched and word.stem in entry_stems,
                is_unmatched and word.stem in context.sentence_stems,
                is_unmatched and word.stem in context.section_stems,
            )
        )
        ids.append(word.id * is_unmatched)
    return NameComparison(features, rows, ids)


@lru_cache(10_000)
def _align_names(
    mention: str, name: str
) -> tuple[list[float], list[tuple[str, bool, tuple[float, ...]]]]:
    """Return the features that don't depend on the context: the pair's, and each term's."""
    # A name such as "!!!" has no terms.
    sides = [normalize_name(text)[:MAX_TERMS] or (text[:1] or " ",) for text in (mention, name)]
    alignment = align_terms(*sides)
    indices = [match.other_index for match in alignment.mention if match.kind]
    features: list[float] = [
        mention == name,
        sides[0] == sides[1],
        "".join(sides[0]) == "".join(sides[1]),
        sorted(sides[0]) == sorted(sides[1]),
        all(first <= second for first, second in pairwise(indices)),
        all(second - first in (0, 1) for first, second in pairwise(indices)),
        name.islower(),
        name.isupper(),
        "," in name,
    ]
    rows = []
    for is_name, (text, terms, matches) in enumerate(
        zip((mention, name), sides, alignment, strict=True)
    ):
        features += _summarize_side(terms, matches)
        for term, match, layout in zip(terms, matches, _describe_layout(text), strict=False):
            word = get_word(term)
            row = (
                is_name,
                *_KIND_FEATURES[match.kind],
                match.similarity,
                word.rarity,
                word.lowercase_rarity,
                term[0].isdigit(),
                min(len(term), 10) / 5,
                *layout,
            )
            rows.append((term, not match.kind, row))
    return features, rows


def _summarize_side(terms: tuple[str, ...], matches: tuple[TermMatch, ...]) -> list[float]:
    weights = [0.02 + get_word(term).weight for term in terms]
    matched = sum(w * match.similarity for w, match in zip(weights, matches, strict=True))
    unmatched = [term for term, match in zip(terms, matches, strict=True) if not match.kind]
    return [
        matched / sum(weights),
        matched,
        not unmatched,
        math.log1p(len(unmatched)),
        any(term[0].isdigit() for term in unmatched),
    ]


@lru_cache(10_000)
def _describe_layout(text: str) -> list[tuple[bool, ...]]:
    """Return the position, the delimiters and the letter case of each term of `text`."""
    terms = list(find_terms(text))[:MAX_TERMS]
    rows: list[tuple[bool, ...]] = []
    for index, (_, start, end) in enumerate(terms):
        gap = text[terms[index - 1].end : start] if index else " "
        rows.append(
            (
                index == 0,
                index == len(terms) - 1,
                "," in text[:start],
                "," in gap,
                bool(_QUALIFIER_START.search(text, 0, start)),
                not any(map(str.isspace, gap)),
                text[start].isupper(),
                text[start:end].isupper(),
            )
        )
    return rows or [(True, True, *[False] * 6)]
