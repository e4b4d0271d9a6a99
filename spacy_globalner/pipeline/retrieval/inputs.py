"""Construction of the encoder inputs for the retrieval-augmented pass."""

import random
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ...annotations import Reference, get_references_in_range
from ...nn.encoder import EncoderInput, WordEncoder
from ...segmentation import Passage, Segmentation, make_sliding_windows
from ..shared.encoding import DocEncoding, EncodedBatch, make_encoder_input


class AugmentedInputs(NamedTuple):
    """The passages of a batch that are re-encoded. Indices are those of words in the batch.

    inputs: Windows over these passages, each followed by references.
    word_indices: The output words of `inputs`, in ascending order.
    sentences: The (start, end) of each sentence that contains such a passage.
    """

    inputs: list[EncoderInput]
    word_indices: numpy.ndarray
    sentences: list[tuple[int, int]]


def build_augmented_inputs(
    docs: Sequence[Doc], batch: EncodedBatch, network: WordEncoder, window: int, dropout: float
) -> AugmentedInputs:
    """Build inputs for the passages that have references, skipping a fraction `dropout`."""
    window_size = min(window, network.max_pieces // 2)
    inputs: list[EncoderInput] = []
    word_indices: list[int] = []
    sentences: dict[tuple[int, int], None] = {}
    for doc, encoding, offset in zip(docs, batch.encodings, batch.word_offsets, strict=False):
        for passage, references in _find_references(doc, encoding):
            if dropout and random.random() < dropout:
                continue
            inputs += _build_passage_inputs(passage, references, encoding, network, window_size)
            word_indices += range(offset + passage.start, offset + passage.end)
            sentences[offset + passage.first, offset + passage.last] = None
    return AugmentedInputs(inputs, numpy.array(word_indices, dtype="int64"), list(sentences))


def _find_references(doc: Doc, encoding: DocEncoding) -> Iterator[tuple[Passage, list[Reference]]]:
    if doc.user_data:
        for passage in encoding.segmentation.passages:
            start, end = encoding.segmentation.get_char_offsets(passage.start, passage.end)
            if references := get_references_in_range(doc, start, end):
                yield passage, references


def _build_passage_inputs(
    passage: Passage,
    references: Sequence[Reference],
    encoding: DocEncoding,
    network: WordEncoder,
    window_size: int,
) -> list[EncoderInput]:
    """Cover `passage` with windows. If its references don't fit, divide them among its halves."""
    offsets = encoding.piece_offsets
    windows = list(make_sliding_windows(passage, offsets, window_size))
    max_pieces = network.max_pieces
    budgets = [max_pieces - offsets[window.right] + offsets[window.left] for window in windows]
    encoded = [
        (source, network.tokenizer.encode_text(content))
        for content, source in {r.content: r.source for r in references}.items()
    ]
    overflows = sum(len(pieces) for _, pieces in encoded) > min(budgets)
    if overflows and (halves := _split_passage(passage, references, encoding.segmentation)):
        return [
            item
            for half in halves
            for item in _build_passage_inputs(*half, encoding, network, window_size)
        ]
    return [
        make_encoder_input(
            encoding.pieces, encoding.features, window, _truncate_references(encoded, budget)
        )
        for window, budget in zip(windows, budgets, strict=True)
    ]


def _split_passage(
    passage: Passage, references: Sequence[Reference], segmentation: Segmentation
) -> list[tuple[Passage, list[Reference]]]:
    """Split at the median word that no reference's span crosses. Return [] if there is none."""
    boundaries = []
    ordered = sorted(references, key=lambda reference: reference.start)
    ends = accumulate((reference.end for reference in ordered), max)
    for end, following in zip(ends, ordered[1:], strict=False):
        word = bisect_left(segmentation.offsets, following.start)
        if end <= following.start and passage.start < word < passage.end:
            boundaries.append((word, following.start))
    if not boundaries:
        return []
    word, offset = boundaries[len(boundaries) // 2]
    return [
        (passage._replace(end=word), [r for r in references if r.start < offset]),
        (passage._replace(start=word), [r for r in references if r.start >= offset]),
    ]


def _truncate_references(
    references: Iterable[tuple[str, list[int]]], remaining_budget: int
) -> list[tuple[str, list[int]]]:
    """Keep the first `remaining_budget` pieces of the (source, piece ids) `references`."""
    truncated = []
    for source, pieces in references:
        if remaining_budget <= 0:
            break
        truncated.append((source, pieces[:remaining_budget]))
        remaining_budget -= len(pieces)
    return truncated
