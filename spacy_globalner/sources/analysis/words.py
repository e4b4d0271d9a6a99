"""Ordinary English words, which match a name by chance more often than they refer to it."""

from functools import cache
from importlib.resources import files

_FUNCTION_WORDS = """
a about after again against all also am an and any are as at be because been before being between
both but by can could did do does down during each few for from had has have he her here him his
how i if in into is it its just may me might more most must my no nor not now of off on once one
only or other our out over s said she should so some such t than that the their them then there
these they this those through to too under until up us very was we were what when where which
while who why will with would you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_COMMON_WORD_COUNT = 6000


@cache
def _load_word_ranks() -> dict[str, int]:
    words = files(__package__).joinpath("common_words.txt").read_text(encoding="ascii").split()
    return {word: rank for rank, word in enumerate(words)}


def is_common_word(term: str) -> bool:
    """Check whether the lower-case `term` is among the 6,000 most frequent words."""
    return _load_word_ranks().get(term, _COMMON_WORD_COUNT) < _COMMON_WORD_COUNT


def get_word_rank(term: str) -> int | None:
    """Return the frequency rank of `term` as a lower-case word, or None beyond 20,000."""
    return _load_word_ranks().get(term)


def is_ordinary_word(term: str) -> bool:
    """Check whether the lower-case `term` is a number or among the 20,000 most frequent words."""
    return term in _load_word_ranks() or term.replace(".", "").isdigit()
