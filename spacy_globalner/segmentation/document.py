"""A Doc's words, sentences and passages."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from spacy.attrs import IDX, LENGTH, ORTH, SENT_START, SPACY
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from ..markup import strip_markup
from .breaks import find_breaks
from .windows import Passage

MAX_PASSAGE_WORDS = 80

_SENTENCE_PUNCTUATION = frozenset(Sentencizer.default_punct_chars)
_CLAUSE_PUNCTUATION = _SENTENCE_PUNCTUATION | frozenset(",;:")
_CLOSING_PUNCTUATION = frozenset(")]\u201d\u2019\u00bb")


class Segmentation:
    """A Doc's words, sentences and passages. It holds no reference to the Doc.

    Attributes:
        text: The Doc's text.
        words: The text of each word, without markup and with escapes decoded.
        tokens: The token index of each word.
        offsets: The start offset of each word in `doc.text`.
        plain_text: The text without markup and with escapes decoded.
        plain_offsets: The start offset of each word in `plain_text`.
        sentences: The start and end word index of each sentence.
        separator_indices: The indices of the words to which the encoder appends a separator
            piece: those before a structural break, except sentence and clause punctuation.
    """

    def __init__(self, doc: Doc) -> None:
        """Segment `doc` at its layout, and at its own sentence boundaries if it has any."""
        attributes = doc.to_array([ORTH, SPACY, IDX, LENGTH, SENT_START]).T
        orths, spaces, starts, lengths, sentence_flags = attributes.tolist()
        texts: list[str] = list(map(doc.vocab.strings.__getitem__, orths))
        self.text = "".join(
            [text + " " if space else text for text, space in zip(texts, spaces, strict=True)]
        )
        plain = strip_markup(self.text)
        self.plain_text = plain.text
        positions = starts
        if plain.is_modified:
            positions = plain.find_positions(attributes[2]).tolist()
            ends = plain.find_positions(attributes[2] + attributes[3]).tolist()
            texts = [plain.text[start:end] for start, end in zip(positions, ends, strict=True)]

        self.tokens = [i for i, text in enumerate(texts) if text.isalnum() or _is_visible(text)]
        self.words = [texts[i] for i in self.tokens]
        self.offsets = [starts[i] for i in self.tokens]
        self._lengths = [lengths[i] for i in self.tokens]
        self.plain_offsets = (
            [positions[i] for i in self.tokens] if plain.is_modified else self.offsets
        )

        breaks = {bisect_left(self.plain_offsets, offset) for offset in find_breaks(plain.text)}
        self.separator_indices = [
            i - 1
            for i in sorted(breaks - {0, len(self)})
            if not _CLAUSE_PUNCTUATION.issuperset(self.words[i - 1])
        ]
        boundaries = {0, len(self), *breaks}
        if any(sentence_flags[1:]):
            boundaries.update(
                bisect_left(self.tokens, i) for i, flag in enumerate(sentence_flags) if flag == 1
            )
        elif len(self) > MAX_PASSAGE_WORDS:
            # A short text, such as a post, is one passage: its sentences share their references.
            boundaries.update(_find_sentence_starts(self.words))
        self.sentences = list(pairwise(sorted(boundaries)))

    def __len__(self) -> int:
        return len(self.words)

    @property
    def passages(self) -> Iterator[Passage]:
        """The sentences, each split evenly into parts of at most `MAX_PASSAGE_WORDS` words."""
        for first, last in self.sentences:
            part_count = -(-(last - first) // MAX_PASSAGE_WORDS)
            boundaries = [first + (last - first) * i // part_count for i in range(part_count + 1)]
            for start, end in pairwise(boundaries):
                yield Passage(start, end, first, last)

    @property
    def passage_texts(self) -> list[str]:
        """The plain text of each passage."""
        return [self.get_text(passage.start, passage.end) for passage in self.passages]

    def get_text(self, start: int, end: int) -> str:
        """Return the text of words `start` to `end`, without markup and with single spaces."""
        end_offset = self.plain_offsets[end - 1] + len(self.words[end - 1])
        return " ".join(self.plain_text[self.plain_offsets[start] : end_offset].split())

    def get_char_offsets(self, start: int, end: int) -> tuple[int, int]:
        """Convert words `start` to `end` to character offsets in `doc.text`."""
        return self.offsets[start], self.offsets[end - 1] + self._lengths[end - 1]

    def get_word_range(self, start_token: int, end_token: int) -> tuple[int, int]:
        """Convert tokens `start_token` to `end_token` to a word range, which can be empty."""
        return bisect_left(self.tokens, start_token), bisect_left(self.tokens, end_token)

    def get_token_range(self, start: int, end: int) -> tuple[int, int]:
        """Convert words `start` to `end` to a token range."""
        return self.tokens[start], self.tokens[end - 1] + 1

    def is_within_sentence(self, start: int, end: int) -> bool:
        """Check that the non-empty word range `start` to `end` crosses no sentence boundary."""
        index = bisect_right(self.sentences, start, key=lambda sentence: sentence[0]) - 1
        return end <= self.sentences[index][1]


def _find_sentence_starts(words: Sequence[str]) -> Iterator[int]:
    """Yield the index after each run of sentence punctuation and closing brackets or quotes."""
    is_terminator = _SENTENCE_PUNCTUATION.issuperset
    start = 0
    for i in [i for i, word in enumerate(words) if word[0] in _SENTENCE_PUNCTUATION]:
        follows_initial = i > 0 and len(words[i - 1]) == 1 and words[i - 1].isupper()
        if i < start or not is_terminator(words[i]) or (words[i] == "." and follows_initial):
            continue
        start = i + 1
        while start < len(words) and (
            is_terminator(words[start]) or words[start] in _CLOSING_PUNCTUATION
        ):
            start += 1
        yield start


def _is_visible(text: str) -> bool:
    return any(map(_is_visible_character, text))


@lru_cache(maxsize=4096)
def _is_visible_character(character: str) -> bool:
    return not character.isspace() and unicodedata.category(character) not in ("Cc", "Cf")
