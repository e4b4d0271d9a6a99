"""Order-free alignment of a mention's terms with a name's terms."""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from .normalization import make_sound_key
from .words import FUNCTION_WORDS

# Later terms stay unmatched, which bounds the quadratic cost.
MAX_TERMS = 16

_MAX_JOINED_TERMS = 8
_MIN_SIMILARITY = 0.7
_MIN_SOUND_SIMILARITY = 0.5
_ROMAN_LETTERS = {("1", "i"), ("5", "v"), ("10", "x")}


class MatchKind(IntEnum):
    """How a term corresponds to the other side."""

    UNMATCHED = 0
    EQUAL = 1
    JOINED = 2  # "air pods" and "airpods"
    PLURAL = 3
    SAME_SOUND = 4  # "sergei" and "sergey"
    CLOSE = 5  # An edit or two apart.
    ABBREVIATION = 6  # "mfg" and "manufacturing"
    INITIAL = 7
    ACRONYM = 8  # "un" and "united nations"


class TermMatch(NamedTuple):
    """The `kind` and the similarity of a term's match, and the index of its counterpart."""

    kind: MatchKind = MatchKind.UNMATCHED
    similarity: float = 0.0
    other_index: int = -1


class Alignment(NamedTuple):
    """The match of each term of a mention, and of each term of a name."""

    mention: tuple[TermMatch, ...]
    name: tuple[TermMatch, ...]


_UNMATCHED = TermMatch()


@lru_cache(50_000)
def align_terms(mention: tuple[str, ...], name: tuple[str, ...]) -> Alignment:
    """Match each term at most once: equal terms first, then joined ones, then the most similar."""
    left, right = [_UNMATCHED] * len(mention), [_UNMATCHED] * len(name)
    mention, name = mention[:MAX_TERMS], name[:MAX_TERMS]
    for i, term in enumerate(mention):
        j = next((j for j, other in enumerate(name) if other == term and not right[j].kind), None)
        if j is not None:
            left[i], right[j] = (TermMatch(MatchKind.EQUAL, 1.0, index) for index in (j, i))
    if _UNMATCHED in left and _UNMATCHED in right:
        _match_joined_terms(mention, name, left, right)
        _match_joined_terms(name, mention, right, left)
        pairs = [
            (*compare_terms(term, other), i, j)
            for i, term in enumerate(mention)
            if not left[i].kind
            for j, other in enumerate(name)
            if not right[j].kind
        ]
        for kind, similarity, i, j in sorted(pairs, key=lambda pair: (pair[0], -pair[1])):
            if kind and not left[i].kind and not right[j].kind:
                left[i], right[j] = TermMatch(kind, similarity, j), TermMatch(kind, similarity, i)
    return Alignment(tuple(left), tuple(right))


@lru_cache(100_000)
def compare_terms(first: str, second: str) -> tuple[MatchKind, float]:
    """Return the kind of match between two different terms, and their similarity from 0 to 1."""
    if first[0].isdigit() or second[0].isdigit():
        is_numeral = (first, second) in _ROMAN_LETTERS or (second, first) in _ROMAN_LETTERS
        return (MatchKind.SAME_SOUND, 1.0) if is_numeral else _UNMATCHED[:2]
    short, long = sorted((first, second), key=len)
    if len(short) == 1:
        return (MatchKind.INITIAL, 1 / len(long)) if long[0] == short else _UNMATCHED[:2]
    if long in (f"{short}s", f"{short}es", f"{short[:-1]}ies"):
        return MatchKind.PLURAL, 1.0
    similarity = OSA.normalized_similarity(short, long)
    if len(short) > 2:
        if similarity >= _MIN_SOUND_SIMILARITY and make_sound_key(short) == make_sound_key(long):
            return MatchKind.SAME_SOUND, similarity
        if similarity >= _MIN_SIMILARITY:
            return MatchKind.CLOSE, similarity
    remaining = iter(long)
    if short[0] == long[0] and all(letter in remaining for letter in short):
        return MatchKind.ABBREVIATION, 1.0 if long.startswith(short) else similarity
    return _UNMATCHED[:2]


def _match_joined_terms(
    terms: Sequence[str],
    others: Sequence[str],
    matches: list[TermMatch],
    other_matches: list[TermMatch],
) -> None:
    """Match each term that is the concatenation or the acronym of consecutive `others`."""
    for i, term in enumerate(terms):
        for start, first in enumerate(others):
            if matches[i].kind or first[0] != term[0]:
                continue
            joined = initials = content_initials = ""
            for end in range(start, min(len(others), start + _MAX_JOINED_TERMS)):
                if other_matches[end].kind:
                    break
                joined, initials = joined + others[end], initials + others[end][0]
                content_initials += "" if others[end] in FUNCTION_WORDS else others[end][0]
                kind = MatchKind.UNMATCHED
                if term in (joined, f"{joined}s") and not joined.isdigit():
                    kind = MatchKind.JOINED
                elif term in (initials, content_initials) and len(term) > 1 and term.isalpha():
                    kind = MatchKind.ACRONYM
                if kind and start < end:
                    matches[i] = TermMatch(kind, 1.0, start)
                    other_matches[start : end + 1] = [TermMatch(kind, 1.0, i)] * (end + 1 - start)
                    break
