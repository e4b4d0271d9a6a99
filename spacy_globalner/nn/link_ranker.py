"""Ranks a mention's candidate entries, and "none", in one softmax.

    h = MLP([pooled terms, description * context, kernels, features])
    logit = MLP([h, the maximum of h over the mention's candidates])

"None" has the logit 0. The terms of the mention and of the name are pooled as sets (Zaheer et al.
2017). The kernels count how closely the description matches each salient word near the mention
(Xiong et al. 2017). No input needs an encoder, so one ranker serves every pipeline.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
import torch
from torch import Tensor, nn
from torch.nn import functional

LABELS = (
    *("", "PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "WORK_OF_ART", "EVENT", "NORP"),
    *("LANGUAGE", "LAW", "NUMBER", "OTHER"),
)
DESCRIPTION_WORDS = 16
NEARBY_WORDS = 16
TYPE_WORDS = 4

MENTION_FEATURES = 35
PAIR_FEATURES = 61
TERM_FEATURES = 28
_VECTOR_SCALE = 256
_KERNEL_CENTRES = (1.0, 0.7, 0.5, 0.3, 0.1)
_GATE_COUNT = 3


class MentionInput(NamedTuple):
    """The arrays for one mention or, concatenated, for several.

    features: (MENTION_FEATURES).
    label_ids: The indices in LABELS of its final label and of its first-pass label: (2).
    nearby_ids: The word ids before and after it: (NEARBY_WORDS).
    type_ids: The word ids of its most probable sense's type: (TYPE_WORDS).
    pair_features: (candidates, PAIR_FEATURES).
    description_ids: (candidates, DESCRIPTION_WORDS).
    term_counts: The number of term rows of each candidate: (candidates).
    term_features: (terms, TERM_FEATURES). The first is 0 for the mention, and 1 for the name.
    term_ids: (terms).
    """

    features: numpy.ndarray
    label_ids: numpy.ndarray
    nearby_ids: numpy.ndarray
    type_ids: numpy.ndarray
    pair_features: numpy.ndarray
    description_ids: numpy.ndarray
    term_counts: numpy.ndarray
    term_features: numpy.ndarray
    term_ids: numpy.ndarray


class RankerBatch(NamedTuple):
    """Several MentionInputs, whose word ids index `vectors`. Row 0 of those is zeros."""

    vectors: Tensor
    mention_indices: Tensor
    features: Tensor
    label_ids: Tensor
    nearby_ids: Tensor
    type_ids: Tensor
    pair_features: Tensor
    description_ids: Tensor
    pair_indices: Tensor
    term_features: Tensor
    term_ids: Tensor


def make_batch(
    inputs: Sequence[MentionInput], vectors: numpy.ndarray, device: torch.device
) -> RankerBatch:
    """Concatenate `inputs`, and select the rows of the int8 `vectors` that they use."""
    columns = list(zip(*inputs, strict=True))
    joined = MentionInput(*map(numpy.stack, columns[:4]), *map(numpy.concatenate, columns[4:]))
    id_arrays = [joined.nearby_ids, joined.type_ids, joined.description_ids, joined.term_ids]
    word_ids = numpy.unique(numpy.concatenate([[0], *(ids.ravel() for ids in id_arrays)]))
    nearby_ids, type_ids, description_ids, term_ids = map(word_ids.searchsorted, id_arrays)
    arrays = [
        vectors[word_ids],
        numpy.arange(len(inputs)).repeat([len(item.term_counts) for item in inputs]),
        *(joined.features, joined.label_ids, nearby_ids, type_ids),
        *(joined.pair_features, description_ids),
        numpy.arange(len(joined.term_counts)).repeat(joined.term_counts),
        *(joined.term_features, term_ids),
    ]
    return RankerBatch(*(torch.from_numpy(array).to(device) for array in arrays))


class LinkRanker(nn.Module):
    """The network of `reference_linker`.

    vector_width: The width of the word vectors.
    width: The width of their projections. The hidden layers are multiples of it.
    """

    def __init__(self, vector_width: int, width: int) -> None:
        super().__init__()
        self.word_projection = nn.Sequential(nn.Linear(vector_width, 2 * width), nn.ReLU())
        self.term_words = nn.Linear(2 * width, 2 * width)
        self.term_features = nn.Linear(TERM_FEATURES, 2 * width)
        self.term_hidden = nn.Linear(2 * width, width)
        self.gates = nn.Linear(2 * width, 2 * _GATE_COUNT)
        self.description_positions = nn.Parameter(torch.zeros(DESCRIPTION_WORDS, _GATE_COUNT))
        self.nearby_positions = nn.Parameter(torch.zeros(NEARBY_WORDS, _GATE_COUNT))
        self.neighbours = nn.Linear(4 * 2 * width, width)
        self.labels = nn.Linear(2 * len(LABELS), width)
        self.description_projection = nn.Linear(2 * width, 3 * width)
        self.context_projection = nn.Linear(2 * width, width)
        self.type_projection = nn.Linear(2 * width, width)
        kernel_count = (_GATE_COUNT - 1) * (len(_KERNEL_CENTRES) + 1)
        self.mention_hidden = nn.Linear(MENTION_FEATURES + 3 * width, 4 * width)
        self.pair_hidden = nn.Linear(PAIR_FEATURES + kernel_count + 8 * width, 4 * width)
        self.hidden = nn.Linear(4 * width, 2 * width)
        self.output = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 1)
        )

    def forward(self, batch: RankerBatch, dropout: float = 0.0) -> Tensor:
        """Return the log probability of each candidate, then of each "none": (pairs + mentions)."""
        mentions, mention_count = batch.mention_indices, len(batch.features)
        vectors = batch.vectors.float() / _VECTOR_SCALE
        is_word = (torch.arange(len(vectors), device=vectors.device) > 0)[:, None]
        words = self.word_projection(functional.dropout(4 * vectors, dropout)) * is_word
        gates = self.gates(words)
        description_gates, nearby_gates = (
            (part[ids] + positions).sigmoid() * is_word[ids]
            for part, ids, positions in zip(
                gates.chunk(2, 1),
                (batch.description_ids, batch.nearby_ids),
                (self.description_positions, self.nearby_positions),
                strict=True,
            )
        )
        description = _pool_words(words, batch.description_ids, description_gates[:, :, 0])
        context = _pool_words(words, batch.nearby_ids, nearby_gates[:, :, 0])
        sense_type = _pool_words(words, batch.type_ids, is_word[batch.type_ids][:, :, 0].float())
        labels = self.labels(functional.one_hot(batch.label_ids, len(LABELS)).flatten(1).float())
        middle = NEARBY_WORDS // 2
        neighbours = self.neighbours(words[batch.nearby_ids[:, middle - 2 : middle + 2]].flatten(1))
        sense_type = self.type_projection(sense_type)
        others = torch.cat([labels, self.context_projection(context), sense_type], 1)
        description = self.description_projection(description)
        mention_parts = [
            batch.features,
            labels,
            functional.dropout(neighbours, dropout),
            sense_type,
        ]
        pair_parts = [
            batch.pair_features,
            self._pool_terms(batch, words),
            _apply_kernels(batch, vectors, description_gates[:, :, 1:], nearby_gates[:, :, 1:]),
            description[:, : labels.shape[1]],
            functional.dropout(description * others[mentions], dropout),
        ]
        hidden = self.mention_hidden(torch.cat(mention_parts, 1))[mentions]
        hidden = (hidden + self.pair_hidden(torch.cat(pair_parts, 1))).relu()
        hidden = self.hidden(functional.dropout(hidden, dropout / 2)).relu()
        best = _pool_maximum(hidden, mentions, mention_count)[mentions]
        logits = self.output(torch.cat([hidden, best - hidden], 1))[:, 0].clamp(-30, 30)
        totals = logits.new_ones(mention_count).index_add(0, mentions, logits.exp()).log()
        return torch.cat([logits - totals[mentions], -totals])

    def _pool_terms(self, batch: RankerBatch, words: Tensor) -> Tensor:
        """Return the sum and the maximum over each side's terms: (pairs, 4 * width)."""
        terms = self.term_features(batch.term_features) + self.term_words(words)[batch.term_ids]
        terms = self.term_hidden(terms.relu()).relu()
        sides = 2 * batch.pair_indices + batch.term_features[:, 0].long()
        side_count = 2 * len(batch.pair_features)
        totals = terms.new_zeros(side_count, terms.shape[1]).index_add(0, sides, terms)
        pooled = torch.cat([totals.log1p(), _pool_maximum(terms, sides, side_count)], 1)
        return pooled.view(len(batch.pair_features), -1)


def compute_ranking_loss(log_probabilities: Tensor, batch: RankerBatch, targets: Tensor) -> Tensor:
    """Return each mention's negative log probability of its right candidates, or of "none".

    log_probabilities: The output of LinkRanker.
    targets: Whether each candidate is right: (pairs).
    """
    pairs, none = log_probabilities.split([len(targets), len(batch.features)])
    right = torch.zeros_like(none).index_add(0, batch.mention_indices, pairs.exp() * targets)
    return -torch.where(right > 0, right.clamp(min=1e-30).log(), none)


def _pool_words(words: Tensor, ids: Tensor, weights: Tensor) -> Tensor:
    total = (weights[:, None] @ functional.embedding(ids, words))[:, 0]
    return total / (weights.sum(1, keepdim=True) + 0.3)


def _pool_maximum(values: Tensor, indices: Tensor, count: int) -> Tensor:
    """Return the maximum of the non-negative `values` for each index: (count, width)."""
    expanded = indices[:, None].expand_as(values)
    return values.new_zeros(count, values.shape[1]).scatter_reduce(0, expanded, values, "amax")


def _apply_kernels(
    batch: RankerBatch, vectors: Tensor, description_gates: Tensor, nearby_gates: Tensor
) -> Tensor:
    """Sum the gated nearby words by their best cosine with a description word: (pairs, kernels)."""
    mentions = batch.mention_indices
    nearby = functional.embedding(batch.nearby_ids[mentions], vectors)
    cosines, indices = (nearby @ functional.embedding(batch.description_ids, vectors).mT).max(2)
    centres = torch.tensor(_KERNEL_CENTRES, device=vectors.device)
    kernels = (-50 * (cosines[:, :, None] - centres) ** 2).exp()
    kernels = torch.cat([kernels, cosines[:, :, None].relu()], 2)
    matched_gates = description_gates.gather(1, indices[:, :, None].expand(-1, -1, _GATE_COUNT - 1))
    return ((nearby_gates[mentions] * matched_gates).mT @ kernels).flatten(1).log1p()
