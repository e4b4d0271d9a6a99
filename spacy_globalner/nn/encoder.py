"""The encoder interface: a function from words and references to hidden states."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple, Protocol

import numpy
import torch
from torch import Tensor, nn

from .batching import make_index_tensor
from .pieces import Tokenizer

MAX_SOURCES = 32


class EncoderInput(NamedTuple):
    """`<s> words </s> references </s>`. Words `start` to `end` get a hidden state."""

    words: Sequence[Sequence[int]]
    start: int
    end: int
    references: Sequence[tuple[str, Sequence[int]]] = ()  # Source name and piece ids.
    features: numpy.ndarray | None = None  # A row of knowledge base features for each word.


class PieceSequence(NamedTuple):
    """An `EncoderInput` as flat piece ids, with the indices of the pieces to output."""

    input_ids: list[int]
    source_ids: list[int]  # Empty if no piece has a source embedding.
    output_indices: Sequence[int]
    word_offsets: Sequence[int] = ()  # Each word's first piece, then the end of the last word.
    features: numpy.ndarray | None = None
    may_exit: bool = False


class StaticVectors(Protocol):
    """A fixed table of word vectors, stored separately from the encoder."""

    @property
    def width(self) -> int: ...

    def compute_fingerprint(self) -> str:
        """Return a digest that distinguishes this table from others."""

    def __call__(self, words: Sequence[str]) -> Tensor:
        """Return (words, width), with zeros for an unknown word."""


class WordEncoder(nn.Module):
    """Has no weights until `initialize` or `restore`, so a saved pipeline loads without the hub.

    A learned source embedding is added to each piece of a reference. These embeddings start at
    zero, and a source that was absent from training adds nothing.
    """

    tokenizer: Tokenizer
    source_embedding: nn.Embedding
    # Set by the pipeline.
    static_vectors: StaticVectors

    def __init__(self) -> None:
        super().__init__()
        self.sources: list[str] = []

    @property
    def is_loaded(self) -> bool:
        return hasattr(self, "source_embedding")

    @property
    def device(self) -> torch.device:
        return self.source_embedding.weight.device

    @property
    def embedding_width(self) -> int:
        return self.source_embedding.embedding_dim

    @property
    def hidden_width(self) -> int:
        raise NotImplementedError

    @property
    def max_pieces(self) -> int:
        """The maximum number of word and reference pieces in one input."""
        raise NotImplementedError

    @property
    def knowledge_source(self) -> bool | str:
        """The knowledge base that inputs need features from: True, a directory, or False."""
        return False

    def initialize(self) -> None:
        """Load the initial weights for training."""
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """Return what `restore` needs besides the weights, as JSON values."""
        raise NotImplementedError

    def restore(self, description: dict[str, Any], weights: dict[str, Tensor]) -> None:
        """Rebuild the network from `describe()` and `state_dict()` output."""
        raise NotImplementedError

    def get_learning_rate_factors(self) -> list[tuple[nn.Module, float]]:
        """Return the trainable modules, each with its learning rate multiplier."""
        raise NotImplementedError

    def embed_pieces(self, piece_ids: Sequence[int]) -> Tensor:
        """Return context-free piece embeddings: (pieces, embedding_width)."""
        raise NotImplementedError

    def forward(self, inputs: Sequence[EncoderInput]) -> Tensor:
        """Encode the output words of all inputs, in order: (words, hidden_width).

        A word's hidden state is that of its first piece. Training on the mean of its pieces would
        teach, from "@mira" being no entity, that the "mira" in it is none.

        While exit probes train, their logits follow each word's state as extra columns.
        """
        return self.encode_sequences([self.build_sequence(item) for item in inputs])

    def build_sequence(self, item: EncoderInput) -> PieceSequence:
        """Flatten one input and add its special tokens."""
        prefix_ids, suffix_ids = self.tokenizer.prefix_ids, self.tokenizer.suffix_ids
        ids = [*prefix_ids, *chain.from_iterable(item.words), *suffix_ids]
        offsets = [*accumulate(map(len, item.words), initial=len(prefix_ids))]
        source_ids = [0] * len(ids)
        for source, pieces in item.references:
            ids += pieces
            source_id = self.sources.index(source) + 1 if source in self.sources else 0
            source_ids += [source_id] * len(pieces)
        if item.references:
            ids += suffix_ids
        return PieceSequence(
            ids,
            source_ids if any(source_ids) else [],
            offsets[item.start : item.end],
            offsets,
            item.features,
            may_exit=not item.references,
        )

    def encode_sequences(
        self, sequences: Sequence[PieceSequence], layer: int | None = None
    ) -> Tensor:
        """Return the output pieces' states after `layer`, or the last: (outputs, hidden_width)."""
        offsets = [0, *accumulate(len(sequence.output_indices) for sequence in sequences)]
        hidden_states = self.source_embedding.weight.new_empty(0, self.hidden_width)
        # Collecting the outputs in a list would fragment the heap between the batches.
        for batch, outputs in self._run_batches(sequences, layer) if sequences else ():
            if not len(hidden_states):
                hidden_states = outputs.new_empty(offsets[-1], outputs.shape[1])
            rows = chain.from_iterable(range(offsets[i], offsets[i + 1]) for i in batch)
            hidden_states.index_copy_(0, make_index_tensor(rows, self.device), outputs)
            del outputs
        return hidden_states

    @torch.no_grad()
    def encode_pieces(self, texts: Sequence[Sequence[int]], layer: int | None) -> list[Tensor]:
        """Return a vector for each piece of each text, including its special tokens.

        The vectors are the hidden states after `layer`, or the embeddings if `layer` is None.
        """
        prefix_ids, suffix_ids = self.tokenizer.prefix_ids, self.tokenizer.suffix_ids
        max_pieces = self.max_pieces
        rows = [[*prefix_ids, *text[:max_pieces], *suffix_ids] for text in texts]
        if self.training:
            self.eval()
        if layer is None:
            vectors = self.embed_pieces(list(chain.from_iterable(rows)))
        elif 0 <= layer <= self._depth:
            sequences = [PieceSequence(ids, [], range(len(ids))) for ids in rows]
            vectors = self.encode_sequences(sequences, layer)
        else:
            raise ValueError(f"There is no layer {layer}: the encoder has 0 to {self._depth}.")
        return list(vectors.split([len(ids) for ids in rows]))

    def prepare_update(self) -> None:
        """Note that training is about to change the weights."""

    def invalidate_derived_weights(self) -> None:
        """Drop cached values that were computed from the weights."""

    def add_source(self, source: str) -> None:
        """Assign a source embedding to `source`, if it has none."""
        if source not in self.sources:
            if len(self.sources) == MAX_SOURCES:
                raise ValueError(f"Can't add the source {source!r}: the limit is {MAX_SOURCES}.")
            self.sources.append(source)

    def compute_fingerprint(self) -> str:
        """Compute a cheap digest of the weights, which any training changes."""
        return compute_digest(weight.detach().flatten()[-8:] for weight in self.parameters())

    @property
    def _depth(self) -> int:
        raise NotImplementedError

    def _run_batches(
        self, sequences: Sequence[PieceSequence], layer: int | None
    ) -> Iterable[tuple[list[int], Tensor]]:
        """Yield each batch's sequence indices and output states: (outputs, hidden_width)."""
        raise NotImplementedError

    def _embed_sequences(self, sequences: Sequence[PieceSequence], width: int = 0) -> Tensor:
        """Embed the concatenated sequences, each padded to `width`: (pieces, embedding_width)."""
        has_sources = any(sequence.source_ids for sequence in sequences)
        input_ids: list[int] = []
        source_ids: list[int] = []
        for sequence in sequences:
            input_ids += sequence.input_ids
            input_ids += [0] * (width - len(sequence.input_ids))
            if has_sources:
                source_ids += sequence.source_ids
                source_ids += [0] * (len(input_ids) - len(source_ids))
        embeddings = self.embed_pieces(input_ids)
        if not has_sources:
            return embeddings
        return embeddings + self.source_embedding(make_index_tensor(source_ids, self.device))

    def _create_source_embedding(self, width: int) -> None:
        table = torch.zeros(1 + MAX_SOURCES, width)
        self.source_embedding = nn.Embedding.from_pretrained(table, freeze=False, padding_idx=0)


def compute_digest(samples: Iterable[Tensor]) -> str:
    return hashlib.sha256(torch.cat(list(samples)).cpu().numpy().tobytes()).hexdigest()[:16]
