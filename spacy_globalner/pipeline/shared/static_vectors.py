"""An adapter from a pipeline's static word vectors to `nn.encoder.StaticVectors`."""

from collections.abc import Sequence

import numpy
import torch
from spacy.vocab import Vocab
from thinc.api import xp2torch
from torch import Tensor

from ...nn.encoder import compute_digest

_SAMPLED_ROWS = 16


class VocabVectors:
    """Reads the Vocab on each use, because spaCy fills it after creating the components."""

    def __init__(self, vocab: Vocab) -> None:
        self._vocab = vocab

    @property
    def width(self) -> int:
        return self._vocab.vectors_length

    def compute_fingerprint(self) -> str:
        """Return a digest of a sample of the table's rows."""
        table = self._vocab.vectors.data
        return compute_digest([xp2torch(table[:: len(table) // _SAMPLED_ROWS + 1].flatten())])

    def __call__(self, words: Sequence[str]) -> Tensor:
        """Return (words, width). An unknown word falls back to its lower case, then to zeros."""
        vectors = self._vocab.vectors
        if vectors.mode == "floret":
            return xp2torch(vectors.get_batch(words))
        # Unlike `Vocab.get_vector`, this adds no strings to the Vocab.
        get_row, keys = vectors.key2row.get, self._vocab.strings
        rows = numpy.array([get_row(keys[w], get_row(keys[w.lower()], -1)) for w in words], int)
        table = xp2torch(vectors.data[rows])
        return table * torch.as_tensor(rows >= 0, device=table.device)[:, None]
