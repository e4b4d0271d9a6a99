"""Tag and span probabilities under a BILUO CRF."""

import torch
from torch import Tensor

from .biluo import BEGIN, INSIDE, LAST, UNIT, get_tag_slice

_INSIDE_TAGS, _LAST_TAGS = get_tag_slice(INSIDE), get_tag_slice(LAST)


class Posterior:
    """The probabilities of tags and spans, given their whole sentence. It is on the CPU.

    marginals: Tag probabilities: (words, tags).
    beta: Backward probabilities, including each word's own potential: (words, tags).
    transitions: Transition scores: (tags, tags).
    """

    def __init__(self, marginals: Tensor, beta: Tensor, transitions: Tensor) -> None:
        self.marginals = marginals.float()
        self._beta = beta
        odds = transitions[:, _INSIDE_TAGS] - transitions[:, _LAST_TAGS]
        self._transition_odds = {p: odds[get_tag_slice(p)].diagonal() for p in (BEGIN, INSIDE)}

    def compute_span_probabilities(self, starts: Tensor, ends: Tensor) -> Tensor:
        """Compute the probability that each span is an entity of each label: (spans, labels).

        The result is on the device of `starts`.
        """
        device, starts, ends = starts.device, starts.cpu(), ends.cpu()
        step_counts = ends - starts - 1
        span = torch.repeat_interleave(step_counts)
        step = torch.arange(len(span)) - (step_counts.cumsum(0) - step_counts)[span]
        word = starts[span] + 1 + step
        # Inside an entity only two tags can follow, so a span is a chain of binary choices.
        # `odds` are the log odds that the entity continues past `word` rather than ending there.
        log_beta = (self._beta[word] + torch.finfo(self._beta.dtype).tiny).log()
        odds = (log_beta[:, _INSIDE_TAGS] - log_beta[:, _LAST_TAGS]).float() + torch.where(
            step[:, None] == 0, self._transition_odds[BEGIN], self._transition_odds[INSIDE]
        )
        odds = torch.where((word == ends[span] - 1)[:, None], -odds, odds)
        first = self.marginals[starts]
        first_probabilities = torch.where(
            step_counts[:, None] > 0, first[:, get_tag_slice(BEGIN)], first[:, get_tag_slice(UNIT)]
        )
        choices = torch.zeros_like(first_probabilities).index_add(
            0, span, torch.nn.functional.logsigmoid(odds)
        )
        return (first_probabilities * choices.exp()).to(device)

    def find_likely_spans(self, threshold: float, max_length: int) -> tuple[Tensor, Tensor, Tensor]:
        """Find the spans whose probability, summed over labels, is at least `threshold`.

        Returns starts (spans), ends (spans) and probabilities (spans, labels), in text order.
        """
        begins, insides, lasts, units = (
            self.marginals[:, get_tag_slice(part)].sum(1) >= threshold
            for part in (BEGIN, INSIDE, LAST, UNIT)
        )
        words = (begins | units).nonzero()[:, 0]
        offsets = words[:, None] + torch.arange(max_length)
        padding = lasts.new_zeros(max_length)
        is_feasible = begins[words, None] & torch.cat([lasts, padding])[offsets]
        is_feasible[:, 2:] &= (~torch.cat([insides, padding])[offsets[:, 1:-1]]).cumsum(1) == 0
        is_feasible[:, 0] = units[words]
        rows, extra = is_feasible.nonzero().T
        starts, ends = words[rows], words[rows] + extra + 1
        probabilities = self.compute_span_probabilities(starts, ends)
        keep = probabilities.sum(1) >= threshold
        return starts[keep], ends[keep], probabilities[keep]

    def decode_best_spans(self, threshold: float, max_length: int) -> list[tuple[int, int, int]]:
        """Decode the (start, end, label) with a probability of at least `threshold`, in text order.

        Of two overlapping spans, the more probable one is kept.
        """
        starts, ends, probabilities = self.find_likely_spans(threshold, max_length)
        best, labels = probabilities.max(1)
        order = best.argsort(descending=True, stable=True)
        ranked = torch.stack([starts, ends, labels], 1)[order[best[order] >= threshold]]
        occupied: set[int] = set()
        selected = []
        for start, end, label in ranked.tolist():
            if occupied.isdisjoint(range(start, end)):
                occupied.update(range(start, end))
                selected.append((start, end, label))
        return sorted(selected)
