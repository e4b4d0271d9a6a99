"""MEID's encoder, after Ma and Hovy (2016): a character CNN and static vectors under a BiLSTM."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .batching import group_by_length, pad_rows, select_outputs
from .encoder import PieceSequence, WordEncoder
from .pieces import WholeWords

_CHARACTER_WIDTH = 32
_MAX_WORDS = 512
_BATCHING = {"max_pieces": 8192, "max_waste": 256}


class BiLstmEncoder(WordEncoder):
    """A piece is a whole word, and the CNN encodes its UTF-8 bytes, so there is no vocabulary.

    The static vectors are never trained. Layer 0 is the LSTM's input and layer 1 its output.
    """

    def __init__(self, *, width: int, filters: int, dropout: float, vector_dropout: float) -> None:
        super().__init__()
        if width < 2 or width % 2 or filters < 1:
            raise ValueError("The BiLSTM needs an even `width`, and `filters` of at least 1.")
        self.width = width
        self.filters = filters
        self.dropout = nn.Dropout(dropout)
        self.vector_dropout = nn.Dropout1d(vector_dropout)
        self.tokenizer = WholeWords()

    @property
    def hidden_width(self) -> int:
        return self.width

    @property
    def max_pieces(self) -> int:
        return _MAX_WORDS

    def initialize(self) -> None:
        if not self.static_vectors.width:
            raise ValueError(
                "The BiLSTM encoder needs static word vectors, and the pipeline has none. Name "
                'them in the config: [initialize] vectors = "en_core_web_lg".'
            )
        self.sources = []
        self._build_network(self.static_vectors.width, self.static_vectors.compute_fingerprint())

    def describe(self) -> dict[str, Any]:
        return {
            "bilstm": {"width": self.width, "filters": self.filters},
            "vectors": {"width": self._vector_width, "fingerprint": self._vector_fingerprint},
            "sources": self.sources,
        }

    def restore(self, description: dict[str, Any], weights: dict[str, Tensor]) -> None:
        if description.get("bilstm") != {"width": self.width, "filters": self.filters}:
            raise ValueError(
                "The encoder was saved with another architecture, `width` or `filters`, which "
                "can't be changed."
            )
        self.sources = list(description["sources"])
        self._build_network(description["vectors"]["width"], description["vectors"]["fingerprint"])
        self.load_state_dict(weights)

    def get_learning_rate_factors(self) -> list[tuple[nn.Module, float]]:
        return [(self, 1.0)]

    @property
    def _depth(self) -> int:
        return 1

    def embed_pieces(self, piece_ids: Sequence[int]) -> Tensor:
        if self.static_vectors.compute_fingerprint() != self._vector_fingerprint:
            raise ValueError(
                "The BiLSTM encoder was trained with other word vectors than this pipeline has. "
                "Give it the vectors of the pipeline that the encoder is from."
            )
        indices = {piece: i for i, piece in enumerate(dict.fromkeys(piece_ids))}
        words = [WholeWords.decode_id(piece) for piece in indices]
        static = self.static_vectors(words).to(self.device)
        # To the layer norm, a dropped vector is an unknown word's, and the others are unscaled.
        static = nn.functional.layer_norm(self.vector_dropout(static), static.shape[1:])
        vectors = torch.cat([static, self._encode_characters(words)], 1)
        return vectors[torch.tensor([indices[piece] for piece in piece_ids], device=self.device)]

    def _encode_characters(self, words: list[str]) -> Tensor:
        """Max-pool each filter over each space-delimited word: (words, filters)."""
        encoded_words = [f" {word} ".encode() for word in words]
        characters = torch.tensor(list(b"".join(encoded_words)), device=self.device)
        lengths = torch.tensor([len(encoded) for encoded in encoded_words], device=self.device)
        # The words are concatenated, so values centred on a space span two words.
        values = self.convolution(self.characters(characters).T).T
        values = values.masked_fill(characters[:, None] == ord(" "), -1.0).tanh()
        return nn.functional.embedding_bag(
            torch.arange(len(values), device=self.device),
            values,
            lengths.cumsum(0) - lengths,
            mode="max",
        )

    def _run_batches(
        self, rows: Sequence[PieceSequence], layer: int | None
    ) -> Iterator[tuple[list[int], Tensor]]:
        for batch in group_by_length([len(row.input_ids) for row in rows], **_BATCHING):
            sequences = [rows[i] for i in batch]
            lengths = [len(row.input_ids) for row in sequences]
            hidden = self._embed_sequences(sequences, max(lengths)).unflatten(0, (len(batch), -1))
            if layer != 0:
                hidden = self._run_bilstm(hidden, lengths)
            yield batch, select_outputs(hidden, (row.output_indices for row in sequences))

    def _run_bilstm(self, inputs: Tensor, lengths: list[int]) -> Tensor:
        # Two LSTMs over padded rows are much faster on a CPU than one over packed rows.
        reversed_indices = pad_rows([range(n)[::-1] for n in lengths], 0, self.device)
        reversal = torch.arange(len(lengths), device=self.device)[:, None], reversed_indices
        inputs = self.dropout(inputs)
        forward_states, backward_states = (
            self.onward(inputs)[0],
            self.backward(inputs[reversal])[0][reversal],
        )
        return torch.cat([forward_states, backward_states], 2)

    def _build_network(self, vector_width: int, vector_fingerprint: str) -> None:
        self._vector_width, self._vector_fingerprint = vector_width, vector_fingerprint
        inputs = vector_width + self.filters
        self.characters = nn.Embedding(256, _CHARACTER_WIDTH)
        self.convolution = nn.Conv1d(_CHARACTER_WIDTH, self.filters, 3, padding=1)
        self.onward = nn.LSTM(inputs, self.width // 2, batch_first=True)
        self.backward = nn.LSTM(inputs, self.width // 2, batch_first=True)
        self._create_source_embedding(inputs)
        self.eval()
