"""MEID (Hu et al. 2020): attention over a word's occurrences, which trusts those in longer names.

    e_t = softmax(MLP([h_t-1, h_t, h_t+1]))         is word t in a multi-token entity?
    a_mn = softmax_n(score(h_m, h_n) + score(e_m, e_n) + c [m and n have the same case])
    d_m = sum_n a_mn h_n
    emissions_m = MLP([h_m, d_m]) + W h_m + V sum_(n != m) a_mn softmax(W h_n)

The terms in c, W and V are not in the paper.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .biluo import OUTSIDE, UNIT, count_tags, get_tag_slice
from .head import TaggingHead
from .occurrences import Pairs, choose_occurrences

# The classes of the auxiliary task: in an entity of several words, of one word, or in none.
SUB, NSUB, O = range(3)  # noqa: E741

ATTENTION_WIDTH = 64
# On a CPU, a chunk of pairs fits in the cache.
_PAIRS_PER_CHUNK = {"cpu": 2**11, "gpu": 2**18}


class Attended(NamedTuple):
    """Emissions with and without (`own`) attention, class logits, and attention weights."""

    emissions: Tensor
    own: Tensor
    classes: Tensor | None
    keys: Tensor
    weights: Tensor


class AdditiveScore(nn.Module):
    """v . tanh(W1 query + W2 key + b), as in Bahdanau et al. (2015)."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(input_width, width)
        self.key = nn.Linear(input_width, width, bias=False)
        self.value = nn.Linear(width, 1, bias=False)

    def forward(self, hidden_states: Tensor, pairs: Tensor) -> Tensor:
        """Score each pair of indices: (2, pairs) to (pairs)."""
        queries, keys = self.query(hidden_states), self.key(hidden_states)
        size = _PAIRS_PER_CHUNK["cpu" if pairs.is_cpu and not queries.requires_grad else "gpu"]
        # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid is several times faster on a CPU.
        queries, keys, value = 2 * queries, 2 * keys, self.value.weight[0]
        scores = [
            queries.index_select(0, m).add_(keys.index_select(0, n)).sigmoid_() @ value
            for m, n in pairs.split(size, 1)
        ]
        return 2 * torch.cat(scores) - value.sum()


class MultiTokenClassifier(nn.Module):
    """An MLP over each word and its two neighbours in the sentence."""

    def __init__(self, hidden_width: int, width: int) -> None:
        super().__init__()
        self.window = nn.Linear(hidden_width, 3 * width)
        self.output = nn.Linear(width, 3)

    def forward(self, hidden_states: Tensor, lengths: Sequence[int]) -> Tensor:
        before, own, after = self.window(hidden_states).chunk(3, 1)
        has_next = hidden_states.new_ones(len(hidden_states), 1)
        has_next[torch.tensor(lengths, device=hidden_states.device).cumsum(0) - 1] = 0.0
        return self.output(
            (own + (before * has_next).roll(1, 0) + after.roll(-1, 0) * has_next).relu()
        )


def compute_partial_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """Sum the cross-entropy, where any `allowed` class is correct."""
    return (scores.logsumexp(1) - scores.masked_fill(~allowed, -torch.inf).logsumexp(1)).sum()


def compute_class_loss(classes: Tensor, allowed: Tensor) -> Tensor:
    """Sum the cross-entropy against the classes that `allowed` (words, tags) permits."""
    longer = allowed.clone()
    longer[:, OUTSIDE] = longer[:, get_tag_slice(UNIT)] = False
    possible = [longer.any(1), allowed[:, get_tag_slice(UNIT)].any(1), allowed[:, OUTSIDE]]
    return compute_partial_loss(classes, torch.stack(possible, 1))


class Vote(nn.Module):
    """Each other occurrence supports the tags that it would get alone, and others of their label.

    This needs an informed initialization: on the training set, local predictions are soon correct.
    """

    def __init__(self, label_count: int) -> None:
        super().__init__()
        tags = torch.arange(count_tags(label_count))
        labels = (tags + 3) // 4
        self.support = nn.Parameter(1.5 * (labels[:, None] == labels) + 0.5 * torch.eye(len(tags)))
        self.same_case = nn.Parameter(torch.tensor([2.0]))

    def forward(self, own: Tensor, keys: Tensor, weights: Tensor) -> Tensor:
        others = weights * (keys != torch.arange(len(keys), device=keys.device)[:, None])
        probabilities = own.detach().softmax(1)
        votes = nn.functional.embedding_bag(
            keys, probabilities, mode="sum", per_sample_weights=others
        )
        return votes @ self.support


class DocumentHead(TaggingHead):
    """With both attentions off, a word attends only to itself: the paper's sentence-level model."""

    def __init__(
        self,
        hidden_width: int,
        label_count: int,
        *,
        width: int,
        semantic: bool,
        me_informed: bool,
        attention_width: int = ATTENTION_WIDTH,
    ) -> None:
        super().__init__(hidden_width, label_count)
        self.semantic = AdditiveScore(hidden_width, attention_width) if semantic else None
        self.classifier = (
            MultiTokenClassifier(hidden_width, attention_width) if me_informed else None
        )
        self.me_informed = AdditiveScore(3, attention_width // 4) if me_informed else None
        self.fusion = nn.Linear(2 * hidden_width, width)
        self.output = nn.Linear(width, self.linear.out_features, bias=False)
        nn.init.zeros_(self.output.weight)
        self.vote = Vote(label_count) if semantic or me_informed else None

    def attend(
        self,
        hidden_states: Tensor,
        groups: Tensor,
        forms: Tensor,
        lengths: Sequence[int],
        *,
        nearest: int,
        dropout: float = 0.0,
        classes: Tensor | None = None,
    ) -> Attended:
        """Compute emissions. A word's occurrences in a document share an id in `groups` (words).

        Occurrences with the same letter case also share an id in `forms`. With the classifier's
        logits in `classes`, `lengths` is unused and the words needn't be consecutive.
        """
        local = nn.functional.dropout(hidden_states, dropout)
        if classes is None and self.classifier is not None:
            classes = self.classifier(local, lengths)
        if self.semantic is None and classes is None:
            groups, nearest = torch.arange(len(groups), device=groups.device), 1
        in_longer = groups < 0 if classes is None else classes.argmax(1) == SUB
        pairs = choose_occurrences(groups, in_longer, nearest)
        scores = self._score_pairs(local, classes, pairs)
        if self.vote is not None:
            scores = scores + self.vote.same_case * (forms[pairs.keys] == forms[:, None])
        weights = scores.softmax(1)
        slots = pairs.filled.flatten().nonzero()[:, 0]
        counts = pairs.filled.sum(1)
        document = nn.functional.embedding_bag(
            pairs.keys.take(slots),
            hidden_states,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=weights.take(slots),
        )
        both = torch.cat([local, nn.functional.dropout(document, dropout)], 1)
        own = self.linear(local)
        emissions = own + self.output(self.fusion(both).relu())
        if self.vote is not None:
            emissions = emissions + self.vote(own, pairs.keys, weights)
        return Attended(emissions, own, classes, pairs.keys, weights)

    def _score_pairs(self, hidden_states: Tensor, classes: Tensor | None, pairs: Pairs) -> Tensor:
        """Compute attention logits (words, slots), with minus infinity in empty slots."""
        rows, columns = pairs.filled.nonzero().T
        indices = torch.stack([rows, pairs.keys[rows, columns]])
        scores = hidden_states.new_zeros(len(rows))
        if self.semantic is not None:
            scores = scores + self.semantic(hidden_states, indices)
        if self.me_informed is not None and classes is not None:
            scores = scores + self.me_informed(classes.softmax(1), indices)
        table = hidden_states.new_full(pairs.keys.shape, -torch.inf)
        return table.index_put((rows, columns), scores)
