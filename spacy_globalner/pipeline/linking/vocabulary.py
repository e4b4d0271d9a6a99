"""The ranker's fixed English vocabulary: a vector and a rarity for each frequent word."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy

from ...sources.analysis.words import FUNCTION_WORDS, get_word_rank

# Saved rankers depend on the words and the vectors here, so those files never change.
WEIGHTS_DIRECTORY = Path(__file__).with_name("weights")
VECTOR_WIDTH = 96

_STEM_LENGTH = 5
_LOG_MAX_RANK = math.log(200_000)


class Word(NamedTuple):
    """What the ranker knows about a normalized term.

    id: Its row in the vectors, or 0 if it has none.
    stem: The prefix by which contexts are compared, so that "Russia" matches "Russian".
    rarity: Its log frequency rank, from 0 to 1.
    lowercase_rarity: The same, counting only its uses in lower case.
    weight: Its weight in a context, which is 0 for a function word.
    """

    id: int
    stem: str
    rarity: float
    lowercase_rarity: float
    weight: float


@cache
def load_vectors() -> numpy.ndarray:
    """Return the memory-mapped int8 vectors, of length 256: (words + 1, VECTOR_WIDTH)."""
    return numpy.asarray(numpy.load(WEIGHTS_DIRECTORY / "vectors.npy", mmap_mode="r"))


@cache
def _load_ids() -> dict[str, int]:
    words = (WEIGHTS_DIRECTORY / "words.txt").read_text("ascii").split()
    return {word: index for index, word in enumerate(words, 1)}


@lru_cache(100_000)
def get_word(term: str) -> Word:
    """Look up the normalized `term`."""
    word_id, rank = _load_ids().get(term, 0), get_word_rank(term)
    rarity = math.log(word_id) / _LOG_MAX_RANK if word_id else 1.0
    lowercase_rarity = 1.0 if rank is None else math.log1p(rank) / _LOG_MAX_RANK
    weight = 0.0 if term in FUNCTION_WORDS else rarity**3 * (0.3 if term[0].isdigit() else 1.0)
    return Word(word_id, term[:_STEM_LENGTH], rarity, lowercase_rarity, weight)


def compute_mean_vector(words: Iterable[Word]) -> numpy.ndarray:
    """Return the weighted mean of the vectors of `words`, with length 1, or else zeros."""
    selected = [word for word in words if word.weight]
    weights = numpy.array([word.weight for word in selected], "float32")
    vector = weights @ load_vectors()[[word.id for word in selected]]
    return vector / max(float(numpy.linalg.norm(vector)), 1e-6)
