"""Tokenizers that map each word to piece ids, independently of its neighbours."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

import tokenizers

MAX_WORD_PIECES = 12
# Lower case or uncased, title case, upper case, and mixed case.
CASE_COUNT = 4
CASE_STEP = 2**24

_MAX_WORD_CHARACTERS = 100
_CACHED_WORDS = 50_000
_SEPARATOR = ";"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")


class Tokenizer:
    """`prefix_ids` and `suffix_ids` are the special tokens around a text."""

    prefix_ids: list[int]
    suffix_ids: list[int]
    _encode_word: Callable[[str], list[int]]

    def encode_words(
        self, words: Iterable[str], separator_indices: Iterable[int] = ()
    ) -> list[list[int]]:
        """Return each word's piece ids. The lists are cached, and must not be modified.

        The words at `separator_indices` get a separator piece appended, which marks a layout break.
        """
        encode = self._encode_word
        pieces = [encode(word[:_MAX_WORD_CHARACTERS]) for word in words]
        for index in separator_indices:
            pieces[index] = [*pieces[index][: MAX_WORD_PIECES - 1], encode(_SEPARATOR)[-1]]
        return pieces

    def encode_text(self, text: str) -> list[int]:
        """Split `text` at whitespace, and return the concatenated piece ids."""
        return list(chain.from_iterable(self.encode_words(_WORD.findall(text))))


class WholeWords(Tokenizer):
    """Maps each word to one piece, whose id is the word's UTF-8 bytes as an integer."""

    def __init__(self) -> None:
        self.prefix_ids, self.suffix_ids = [], [0]
        self._encode_word = _encode_whole_word

    @staticmethod
    def decode_id(piece: int) -> str:
        return piece.to_bytes((piece.bit_length() + 7) // 8).decode()


class PieceTokenizer(Tokenizer):
    """Gives every word 1 to MAX_WORD_PIECES pieces, none of them a special token.

    A word is always encoded with a leading space, so pre-tokenized text, such as a training
    corpus, gets the same pieces as running text.

    With `keep_case`, an uncased model's pieces have their word's case times CASE_STEP added.
    """

    def __init__(self, definition: str, keep_case: bool = False) -> None:
        """`definition` is the content of a Hugging Face `tokenizer.json`."""
        self.definition = definition
        self._tokenizer = tokenizer = tokenizers.Tokenizer.from_str(definition)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        sample = tokenizer.encode("a")
        first = sample.special_tokens_mask.index(0)
        last = len(sample.ids) - sample.special_tokens_mask[::-1].index(0)
        self.prefix_ids = sample.ids[:first]
        self.suffix_ids = sample.ids[last:]
        # The unknown token is not treated as a special token.
        unknown = self._encode("\U00010570")
        added = tokenizer.get_added_tokens_decoder()
        self._special_ids = {i for i, token in added.items() if token.special} - set(unknown)
        self._fallback_ids = unknown[-1:] or self._encode("?")
        self.adds_case = keep_case and self._encode("Oslo") == self._encode("oslo")
        self._encode_word = lru_cache(_CACHED_WORDS)(self._split_word)

    def __reduce__(self) -> tuple[Any, ...]:
        return PieceTokenizer, (self.definition, self.adds_case)

    def _split_word(self, word: str) -> list[int]:
        pieces = self._encode(_shorten_url(word))
        if not self._special_ids.isdisjoint(pieces):
            pieces = [
                piece for piece in self._encode(" ".join(word)) if piece not in self._special_ids
            ]
        case = CASE_STEP * _get_case_id(_shorten_url(word)) if self.adds_case else 0
        return [piece + case for piece in pieces[:MAX_WORD_PIECES] or self._fallback_ids]

    def _encode(self, word: str) -> list[int]:
        return self._tokenizer.encode(f" {word}", add_special_tokens=False).ids


def _encode_whole_word(word: str) -> list[int]:
    return [int.from_bytes(_shorten_url(word).encode(errors="replace"))]


def _get_case_id(word: str) -> int:
    if word == word.lower():
        return 0
    return 1 if word.istitle() else 2 if word.isupper() else 3


def _shorten_url(word: str) -> str:
    """Reduce a URL to "http": the rest is long, and uninformative about its neighbours."""
    return "http" if word.startswith(("http://", "https://")) else word
