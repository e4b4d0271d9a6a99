"""What components pass to later components about a Doc, besides its annotations."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy
import torch
from spacy.tokens import Span
from torch import Tensor

from ...sources.protocol import AnySource
from .encoding import EncodedBatch

# Character offsets, which survive retokenization, and the label's hash.
SpanKey = tuple[int, int, int]


class AugmentedStates(NamedTuple):
    """The output of the retrieval-augmented pass. Only re-encoded words are stored.

    word_indices: The re-encoded words in ascending order: (words).
    states: Their hidden states: (words, hidden_width).
    """

    word_indices: numpy.ndarray
    states: Tensor

    def split_by_doc(self, batch: EncodedBatch) -> "list[AugmentedStates | None]":
        """Split the states of `batch`. A Doc with no re-encoded word gets None."""
        bounds = pairwise(self.word_indices.searchsorted(batch.word_offsets).tolist())
        return [
            AugmentedStates(self.word_indices[start:end] - offset, self.states[start:end])
            if start < end
            else None
            for (start, end), offset in zip(bounds, batch.word_offsets, strict=False)
        ]


class TaggingState(NamedTuple):
    """An immutable record that `set_annotations` replaces.

    augmented_states: The output of the retrieval-augmented pass, if any word was re-encoded.
    first_labels: The label of each entity token without references, or None before the tagger.
    predicted_spans: The entities that the last NER component set. A later one may replace them.
    preset_spans: The entities that it kept because another component had set them.
    sources: The sources that the retriever queried for this Doc, by name.
    """

    augmented_states: AugmentedStates | None = None
    first_labels: Mapping[int, str] | None = None
    predicted_spans: frozenset[SpanKey] = frozenset()
    preset_spans: frozenset[SpanKey] = frozenset()
    sources: Mapping[str, AnySource] = MappingProxyType({})

    def is_predicted(self, entity: Span) -> bool:
        """Check that an NER component set `entity`, and no rule or linker has given it an id."""
        return make_span_key(entity) in self.predicted_spans and not (entity.id or entity.kb_id)


def make_span_key(span: Span) -> SpanKey:
    return span.start_char, span.end_char, span.label


class LatestStates:
    """The hidden states of a batch: augmented where a word was re-encoded, else first-pass."""

    def __init__(self, batch: EncodedBatch, augmented: Sequence[AugmentedStates | None]) -> None:
        self._first_pass = batch.hidden_states
        # For each word, its row in `_augmented`, or -1.
        self._rows = numpy.full(batch.word_count, -1)
        parts, row_count = [], 0
        for part, offset in zip(augmented, batch.word_offsets, strict=False):
            if part is not None:
                size = len(part.word_indices)
                self._rows[part.word_indices + offset] = numpy.arange(row_count, row_count + size)
                parts.append(part.states)
                row_count += size
        self._augmented = torch.cat(parts) if len(parts) > 1 else (parts or [self._first_pass])[0]

    def gather(self, word_indices: numpy.ndarray) -> Tensor:
        """Copy the states of these words: (words, hidden_width)."""
        device = self._first_pass.device
        states = self._first_pass.index_select(0, torch.as_tensor(word_indices, device=device))
        rows = self._rows[word_indices]
        positions = numpy.flatnonzero(rows >= 0)
        if len(positions):
            augmented = self._augmented[torch.as_tensor(rows[positions], device=device)]
            states.index_copy_(0, torch.as_tensor(positions, device=device), augmented)
        return states.float()
