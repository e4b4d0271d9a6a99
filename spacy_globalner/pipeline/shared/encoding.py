"""The encoder's output for a Doc, and the concatenation of several for a batch."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy
import torch
from torch import Tensor

from ...nn.encoder import EncoderInput
from ...segmentation import Segmentation, Window

# Inference processes about this many words at once, which bounds its temporary memory.
CHUNK_WORDS = 8192
# At inference, a Doc with more words stores its hidden states in float16, at half the memory.
MAX_FLOAT32_WORDS = 100_000


class DocEncoding(NamedTuple):
    """The immutable result of the first pass. It is never serialized with its Doc.

    segmentation: The Doc's words, sentences and passages.
    token_count: The length of the Doc, for detecting retokenization.
    pieces: The piece ids of each word.
    piece_offsets: The index of each word's first piece, followed by the total piece count.
    hidden_states: (words, hidden_width), in float16 beyond MAX_FLOAT32_WORDS words.
    features: Each word's knowledge base features, if the encoder uses them.
    """

    segmentation: Segmentation
    token_count: int
    pieces: list[list[int]]
    piece_offsets: list[int]
    hidden_states: Tensor
    features: numpy.ndarray | None = None


def make_encoder_input(
    pieces: list[list[int]],
    features: numpy.ndarray | None,
    window: Window,
    references: Sequence[tuple[str, Sequence[int]]] = (),
) -> EncoderInput:
    """Build the input for a `window` of `pieces`, followed by (source, piece ids) `references`."""
    left, start, end, right = window
    window_features = None if features is None else features[left:right]
    return EncoderInput(pieces[left:right], start - left, end - left, references, window_features)


class ScoredSpan(NamedTuple):
    """A labelled range with its probability."""

    start: int
    end: int
    label: str
    probability: float


class EncodedBatch:
    """Several encodings whose words are indexed as one sequence.

    word_offsets: The index of each Doc's first word, followed by `word_count`.
    sentence_lengths: The word count of each sentence.
    """

    def __init__(self, encodings: Sequence[DocEncoding]) -> None:
        self.encodings = encodings
        self.word_counts = [len(encoding.pieces) for encoding in encodings]
        self.word_offsets = [0, *accumulate(self.word_counts)]
        self.word_count = self.word_offsets[-1]
        self.sentence_lengths = [
            end - start for encoding in encodings for start, end in encoding.segmentation.sentences
        ]

    @cached_property
    def hidden_states(self) -> Tensor:
        """(words, hidden_width). A single Doc's tensor isn't copied."""
        parts = [encoding.hidden_states for encoding in self.encodings]
        return parts[0] if len(parts) == 1 else torch.cat(parts)

    def group_spans_by_doc(self, spans: Iterable[ScoredSpan]) -> list[list[ScoredSpan]]:
        """Convert word indices in the batch to token indices in each Doc."""
        spans_by_doc: list[list[ScoredSpan]] = [[] for _ in self.encodings]
        for start, end, label, probability in spans:
            index = bisect_right(self.word_offsets, start) - 1
            offset, segmentation = self.word_offsets[index], self.encodings[index].segmentation
            token_range = segmentation.get_token_range(start - offset, end - offset)
            spans_by_doc[index].append(ScoredSpan(*token_range, label, probability))
        return spans_by_doc


def split_into_chunks(word_counts: Sequence[int]) -> Iterator[slice]:
    """Group consecutive items into slices of at most CHUNK_WORDS words, or of one item."""
    offsets = [0, *accumulate(word_counts)]
    start = 0
    while start < len(word_counts):
        end = max(start + 1, bisect_right(offsets, offsets[start] + CHUNK_WORDS) - 1)
        yield slice(start, end)
        start = end
