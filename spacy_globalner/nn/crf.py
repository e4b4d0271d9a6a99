"""A linear-chain CRF (Lafferty et al. 2001) over legal BILUO sequences.

Sentences are never padded: `emissions` is (words, tags) for the concatenated sentences, and
`lengths` gives their word counts. Time and memory are linear in the number of words.

The recursions always run on the CPU. They take several small operators per word, each of which
would be a kernel launch on a GPU, and they need float64, which Apple's GPUs lack. Losses are
returned on the device of `emissions`, and decoded tags and posteriors on the CPU.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .biluo import count_tags, get_legal_transitions
from .chains import LogPartition, PackedSequences, run_forward_backward, run_viterbi
from .posterior import Posterior

# The score of a masked tag. It is finite, because minus infinity would make gradients NaN.
IMPOSSIBLE = -1e4


def mask_scores(scores: Tensor, allowed: Tensor) -> Tensor:
    return scores.masked_fill(~allowed, IMPOSSIBLE)


class BiluoCRF(nn.Module):
    """A CRF with hard BILUO constraints, partial labels and span probabilities."""

    may_start: Tensor
    may_follow: Tensor
    may_end: Tensor

    def __init__(self, label_count: int) -> None:
        super().__init__()
        tag_count = count_tags(label_count)
        self.start_transitions = nn.Parameter(torch.zeros(tag_count))
        self.end_transitions = nn.Parameter(torch.zeros(tag_count))
        self.transitions = nn.Parameter(torch.zeros(tag_count, tag_count))
        names = "may_start", "may_follow", "may_end"
        for name, legal in zip(names, get_legal_transitions(label_count), strict=True):
            self.register_buffer(name, legal, persistent=False)

    def compute_log_partition(self, emissions: Tensor, lengths: Sequence[int]) -> Tensor:
        """Compute log Z of each sentence: (sentences)."""
        log_partition = LogPartition.apply(*self._prepare_scores(emissions, lengths))
        return log_partition.float().to(emissions.device)

    def compute_loss(self, emissions: Tensor, lengths: Sequence[int], allowed: Tensor) -> Tensor:
        """Compute the negative log probability of all sequences within `allowed`: (sentences).

        With one allowed tag per word, this is the usual negative log likelihood.
        """
        both = torch.cat([emissions, mask_scores(emissions, allowed)])
        arguments = self._prepare_scores(both, [*lengths, *lengths])
        unconstrained, constrained = LogPartition.apply(*arguments).chunk(2)
        return (unconstrained - constrained).float().to(emissions.device)

    def compute_divergence(
        self, emissions: Tensor, lengths: Sequence[int], target_emissions: Tensor
    ) -> Tensor:
        """Compute KL(target || model) over tag sequences, summed over the sentences.

        No gradient flows into `target_emissions`.
        """
        targets = target_emissions.detach()
        marginals = self.compute_posterior(targets, lengths).marginals.to(emissions.device)
        both = self.compute_log_partition(torch.cat([emissions, targets]), [*lengths, *lengths])
        model, target = both.chunk(2)
        return (model - target).sum() + (marginals * (targets - emissions)).sum()

    @torch.no_grad()
    def viterbi_decode(self, emissions: Tensor, lengths: Sequence[int]) -> Tensor:
        """Return the most probable legal tag sequence of each sentence: (words)."""
        return run_viterbi(*self._prepare_scores(emissions, lengths))

    @torch.no_grad()
    def compute_posterior(
        self, emissions: Tensor, lengths: Sequence[int], temperature: float = 1.0
    ) -> Posterior:
        """Compute tag and span probabilities, with all scores divided by `temperature`."""
        packed, scores, transitions = self._prepare_scores(emissions, lengths)
        transitions = transitions / temperature
        result = run_forward_backward(packed, scores.div_(temperature), transitions)
        return Posterior(result.marginals, result.beta, transitions)

    def _prepare_scores(
        self, emissions: Tensor, lengths: Sequence[int]
    ) -> tuple[PackedSequences, Tensor, Tensor]:
        """Copy the scores to the CPU, and add start and end scores at each sentence's bounds."""
        packed = PackedSequences(lengths)
        start = mask_scores(self.start_transitions, self.may_start).cpu().expand(len(lengths), -1)
        end = mask_scores(self.end_transitions, self.may_end).cpu().expand(len(lengths), -1)
        scores = emissions.cpu().index_add(0, packed.first_words, start)
        scores.index_add_(0, packed.last_words, end)
        return packed, scores, mask_scores(self.transitions, self.may_follow).cpu()
