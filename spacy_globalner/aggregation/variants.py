"""Grouping the distinct names of a corpus that are variants of each other."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, groupby

from rapidfuzz.distance import OSA

from ..sources.analysis.alignment import MAX_TERMS, MatchKind, align_terms, compare_terms
from ..sources.analysis.normalization import make_sound_key
from ..sources.analysis.words import is_ordinary_word
from .names import Name, NameKind

# A larger block isn't compared, which keeps the time linear in the number of names.
MAX_BLOCK_SIZE = 32

# The shortest term that may be respelled: beside an equal term, and as a whole name.
_MIN_RESPELLED_CHARS = 6
_MIN_SOLE_RESPELLED_CHARS = 9
# Shorter terms that differ in their vowels are mostly different names: "Francis" and "Frances".
_MIN_VOWEL_CHANGE_CHARS = 8
_MAX_VOWEL_CHANGES = 2
_MAX_ACRONYM_TERMS = 4
_EQUIVALENT_KINDS = (MatchKind.EQUAL, MatchKind.JOINED)
_EQUIVALENT_LETTERS = str.maketrans("ywc", "ivk")
_VOWELS = frozenset("aeiou")


def group_variants(names: Sequence[Name]) -> list[int]:
    """Return, for each of `names`, the index of the first name of its group.

    Names share a group if they match each other and exactly the same other names. So every pair
    in a group matches, a name that matches two incompatible ones joins neither, and the groups
    don't depend on the order of `names`.
    """
    neighbors: dict[int, set[int]] = {}
    for block in _make_blocks(names):
        for first, second in combinations(block, 2):
            if is_variant(*sorted((names[first], names[second]))):
                neighbors.setdefault(first, {first}).add(second)
                neighbors.setdefault(second, {second}).add(first)
    groups: dict[frozenset[int], int] = {}
    return [
        groups.setdefault(frozenset(neighbors[index]), index) if index in neighbors else index
        for index in range(len(names))
    ]


def is_variant(first: Name, second: Name) -> bool:
    """Check whether two names of one label match without any evidence from their documents."""
    is_person = first.kind is NameKind.PERSON
    if first.suffix != second.suffix and (is_person or (first.suffix and second.suffix)):
        return False
    if is_person:
        return _has_same_middle_names(first, second) and _has_same_terms(first.core, second.core)
    return _has_same_terms(first, second) or any(
        is_model_name(short) and short.terms == long.terms[1:]
        for short, long in ((first, second), (second, first))
    )


def is_model_name(name: Name) -> bool:
    """Check for a product's name with letters and a number, which identifies it with no brand."""
    has_number = any(term[0].isdigit() for term in name.terms)
    return name.kind is NameKind.PRODUCT and name.terms[0].isalpha() and has_number


def _has_same_middle_names(first: Name, second: Name) -> bool:
    left, right = first.terms[1:-1], second.terms[1:-1]
    if not left or not right:
        return True
    return len(left) == len(right) and all(
        a == b or compare_terms(a, b)[0] is MatchKind.INITIAL
        for a, b in zip(left, right, strict=True)
    )


def _has_same_terms(first: Name, second: Name) -> bool:
    """Check that the terms align in order, and that at most one is spelled differently."""
    alignment = align_terms(first.terms, second.terms)
    indices = [match.other_index for match in alignment.mention]
    if not all(match.kind for side in alignment for match in side) or indices != sorted(indices):
        return False
    different = [
        (term, second.terms[match.other_index], match.kind)
        for term, match in zip(first.terms, alignment.mention, strict=True)
        if match.kind not in _EQUIVALENT_KINDS
    ]
    if not different:
        return True
    is_sole_term = min(len(first.terms), len(second.terms)) == 1
    if all(kind is MatchKind.ACRONYM for *_, kind in different):
        acronyms = min(first, second, key=lambda name: len(name.terms)).acronyms
        return not is_sole_term and all(a in acronyms or b in acronyms for a, b, _ in different)
    (*terms, kind), *others = different
    short, long = sorted(terms, key=len)
    if others:
        return False
    if short in first.abbreviations + second.abbreviations:
        return len(short) + 1 < len(long) and not is_sole_term
    if kind is MatchKind.PLURAL:
        return first.kind in (NameKind.NATIONALITY, NameKind.PRODUCT) and len(short) > 3
    min_length = _MIN_SOLE_RESPELLED_CHARS if is_sole_term else _MIN_RESPELLED_CHARS
    return (
        kind in (MatchKind.SAME_SOUND, MatchKind.CLOSE)
        and len(short) >= min_length
        and not all(map(is_ordinary_word, terms))
        and _is_respelling(short, long, first.kind)
    )


def _is_respelling(first: str, second: str, kind: NameKind) -> bool:
    """Check for a transposition or a transliteration, which the matcher's kinds don't imply."""
    if sorted(first) == sorted(second):
        return OSA.distance(first, second) == 1 and first[-1] == second[-1]
    left, right = _fold_spelling(first), _fold_spelling(second)
    # The last letter may mark a gender: "Alessandro" and "Alessandra".
    if len(left) != len(right) or left[-1] != right[-1]:
        return False
    changes = [{a, b} for a, b in zip(left, right, strict=True) if a != b]
    can_change_vowels = len(first) >= _MIN_VOWEL_CHANGE_CHARS and kind is not NameKind.PLACE
    max_changes = _MAX_VOWEL_CHANGES if can_change_vowels else 0
    return len(changes) <= max_changes and all(change <= _VOWELS for change in changes)


def _fold_spelling(term: str) -> list[str]:
    return [letter for letter, _ in groupby(term.replace("ph", "f").translate(_EQUIVALENT_LETTERS))]


def _make_blocks(names: Sequence[Name]) -> Iterator[list[int]]:
    """Yield the indices of the names that share a blocking key."""
    abbreviated_keys = {(name.label, *name.terms) for name in names if name.acronyms} | {
        _abbreviate_terms(name, index, index + 1)
        for name in names
        for index, term in enumerate(name.terms)
        if term in name.abbreviations
    }
    for make_keys in (
        _make_core_keys,
        lambda name: [(name.label, *map(_make_consonant_key, name.core.terms))],
        lambda name: abbreviated_keys.intersection(_make_abbreviation_keys(name)),
    ):
        blocks: dict[Hashable, list[int]] = defaultdict(list)
        for index, name in enumerate(names):
            for key in make_keys(name):
                blocks[key].append(index)
        yield from (block for block in blocks.values() if 1 < len(block) <= MAX_BLOCK_SIZE)


def _make_core_keys(name: Name) -> list[str]:
    without_brand = [name._replace(terms=name.terms[1:])] if is_model_name(name) else []
    return [form.core.key for form in (name, *without_brand)]


@lru_cache(100_000)
def _make_consonant_key(term: str) -> str:
    """Return a key that a plural, a transliteration and a transposition all keep."""
    if not term.isalpha():
        return term
    return "".join(sorted(set(make_sound_key(term)) - {"s"}))


def _make_abbreviation_keys(name: Name) -> Iterator[tuple[str, ...]]:
    term_count = len(name.terms)
    if name.kind is not NameKind.PERSON and 1 < term_count <= MAX_TERMS:
        yield (name.label, *name.terms)
        for start in range(term_count):
            for end in range(start + 1, min(term_count, start + _MAX_ACRONYM_TERMS) + 1):
                yield _abbreviate_terms(name, start, end)


def _abbreviate_terms(name: Name, start: int, end: int) -> tuple[str, ...]:
    initials = "".join([term[0] for term in name.terms[start:end]])
    return (name.label, *name.terms[:start], initials, *name.terms[end:])
