"""Matching a text's words against the knowledge base, as input features for the encoder."""

import math
import random
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy

from ...knowledge import KnowledgeBase, fold_name, get_head_noun
from ...nn.knowledge import FEATURE_WIDTH, TYPE_PIECE_COUNT, VALUE_COUNT
from ...nn.pieces import CASE_STEP, Tokenizer

# In training, these fractions of the matches and of the Docs lose their features. The network then
# also learns to tag names that the knowledge base lacks, and to tag without one.
MATCH_DROPOUT = 0.15
DOC_DROPOUT = 0.05

_TYPED_SENSE_COUNT = 3
_CACHE_SIZE = 50_000
_MAX_WORD_LENGTH = 60
_MAX_ZIPF = 7.0
# A word above this Zipf frequency, such as "the", can't begin or end a capitalized name.
_FUNCTION_WORD_ZIPF = 6.0
# Other punctuation, such as a comma, ends a name.
_JOINERS = frozenset("-.':\u2019\u2013")
_SEPARATOR = "|"
_MATCH_VALUE_COUNT = 10


def _pack(values: Iterable[float], width: int) -> bytes:
    """Return `values` as `width` float32 numbers, padded with zeros."""
    return array("f", values).tobytes().ljust(4 * width, b"\0")


class _Match(NamedTuple):
    """The packed features of a name."""

    types: bytes
    values: bytes


class _Word(NamedTuple):
    key: str
    is_function_word: bool
    match: _Match
    values: bytes


_NO_MATCH = _Match(_pack([], 2 * TYPE_PIECE_COUNT), _pack([], _MATCH_VALUE_COUNT))
_ALONE, _BEGIN, _INSIDE, _LAST = (_pack([*[0] * index, 1], 4)[4:] for index in range(4))
_WORD_VALUE_COUNT = VALUE_COUNT - 2 * _MATCH_VALUE_COUNT - 3


class KnowledgeFeaturizer:
    """Describes, for each word, the longest name that contains it and the word as a name itself.

    A match has the prior-weighted head nouns of its top senses' types, its prior and popularity,
    and its number of senses. A word also has its frequency and its capitalization rate.
    """

    def __init__(self, knowledge_base: KnowledgeBase, tokenizer: Tokenizer) -> None:
        self._knowledge_base, self._tokenizer = knowledge_base, tokenizer
        self._get_word = lru_cache(_CACHE_SIZE)(self._describe_word)
        self._get_match = lru_cache(_CACHE_SIZE)(self._describe_name)

    def __reduce__(self) -> tuple[Any, ...]:
        return KnowledgeFeaturizer, (self._knowledge_base, self._tokenizer)

    def compute_features(
        self, words: Sequence[str], sentences: Iterable[tuple[int, int]], *, train: bool = False
    ) -> numpy.ndarray:
        """Return float32 (words, FEATURE_WIDTH). No match crosses one of `sentences`."""
        if train and random.random() < DOC_DROPOUT:
            return numpy.zeros((len(words), FEATURE_WIDTH), "float32")
        described = [self._get_word(word[:_MAX_WORD_LENGTH]) for word in words]
        buffer = bytearray()
        for first, last in sentences:
            texts, sentence = words[first:last], described[first:last]
            for start, end in self._split_into_names(texts, sentence):
                is_dropped = train and random.random() < MATCH_DROPOUT
                if end - start == 1:
                    name, positions = sentence[start].match, [_ALONE]
                else:
                    name = self._get_match(" ".join(texts[start:end]))
                    positions = [_BEGIN, *[_INSIDE] * (end - start - 2), _LAST]
                for word, position in zip(sentence[start:end], positions, strict=True):
                    own = word.match
                    if is_dropped:
                        name, own, position = _NO_MATCH, _NO_MATCH, _ALONE
                    parts = name.types, own.types, name.values, own.values, position, word.values
                    buffer += b"".join(parts)
        return numpy.frombuffer(buffer, "float32").reshape(len(words), FEATURE_WIDTH)

    def _split_into_names(
        self, texts: Sequence[str], words: Sequence[_Word]
    ) -> Iterator[tuple[int, int]]:
        """Partition a sentence into names of several words, longest first, and single words."""
        ends = list(range(1, len(words) + 1))
        is_taken = bytearray(len(words))
        spans = self._find_candidates(texts, words)
        for start, end in sorted(spans, key=lambda span: span[0] - span[1]):
            if not any(is_taken[start:end]):
                is_taken[start:end] = b"\1" * (end - start)
                ends[start] = end
        start = 0
        while start < len(words):
            yield start, ends[start]
            start = ends[start]

    def _find_candidates(
        self, texts: Sequence[str], words: Sequence[_Word]
    ) -> Iterator[tuple[int, int]]:
        keys = [word.key for word in words]
        joined, offsets = "".join(keys), [0, *accumulate(map(len, keys))]
        ends_by_offset = {offsets[index + 1]: index + 1 for index, key in enumerate(keys) if key}
        for start, key in enumerate(keys):
            if not key or key == _SEPARATOR:
                continue
            for length in self._knowledge_base.match_prefixes(joined, offsets[start], len(key)):
                if end := ends_by_offset.get(offsets[start] + length):
                    has_function_word = (
                        words[start].is_function_word or words[end - 1].is_function_word
                    )
                    if not has_function_word or " ".join(texts[start:end]).islower():
                        yield start, end

    def _describe_word(self, word: str) -> _Word:
        key = fold_name(word)
        if not key:
            separator = "" if word in _JOINERS else _SEPARATOR
            return _Word(separator, False, _NO_MATCH, _pack([], _WORD_VALUE_COUNT))
        zipf = self._knowledge_base.get_word_frequency(word)
        rate = self._knowledge_base.get_capitalization_rate(word)
        values = [
            1,
            zipf / _MAX_ZIPF,
            zipf == 0,
            *((0, 0) if rate is None else (rate, 1 - rate)),
            word[0].isupper(),
            word.isupper(),
            word[0] in "#@",
            key.isdigit(),
        ]
        is_function_word = zipf > _FUNCTION_WORD_ZIPF and word.islower()
        match = self._describe_name(word)
        return _Word(key, is_function_word, match, _pack(values, _WORD_VALUE_COUNT))

    def _describe_name(self, name: str) -> _Match:
        knowledge_base = self._knowledge_base
        senses = knowledge_base.find_senses(name)
        if not senses:
            return _NO_MATCH
        piece_ids: list[int] = []
        weights: list[float] = []
        for sense in senses[:_TYPED_SENSE_COUNT]:
            if head := get_head_noun(knowledge_base.get_type_phrase(sense.index)):
                pieces = self._tokenizer.encode_words([head])[0]
                pieces = pieces[: TYPE_PIECE_COUNT // _TYPED_SENSE_COUNT]
                piece_ids += [piece % CASE_STEP for piece in pieces]
                weights += [sense.prior / len(pieces)] * len(pieces)
        best = senses[0]
        common_prior = sum(s.prior for s in senses if knowledge_base.is_common_noun(s.index))
        values = [
            1,
            best.prior,
            2 * best.popularity,
            math.log(len(senses)) / 2,
            best.is_title,
            best.is_anchor,
            common_prior,
            sum(weights),
            name.islower(),
            name[0].isupper() and name.rpartition(" ")[2][:1].isupper(),
        ]
        types = _pack(piece_ids, TYPE_PIECE_COUNT) + _pack(weights, TYPE_PIECE_COUNT)
        return _Match(types, _pack(values, _MATCH_VALUE_COUNT))
