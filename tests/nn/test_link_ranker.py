import numpy
import pytest
import torch

from spacy_globalner.nn import link_ranker
from spacy_globalner.nn.link_ranker import (
    LinkRanker,
    MentionInput,
    compute_ranking_loss,
    make_batch,
)

VECTORS = numpy.random.default_rng(0).integers(-60, 60, (50, 8), "int8")
VECTORS[0] = 0


def make_input(seed, candidate_count):
    rng = numpy.random.default_rng(seed)
    term_features = rng.random((2 * candidate_count, link_ranker.TERM_FEATURES), "float32")
    term_features[:, 0] = [0, 1] * candidate_count
    return MentionInput(
        rng.random(link_ranker.MENTION_FEATURES, "float32"),
        rng.integers(0, 5, 2),
        rng.integers(0, 50, link_ranker.NEARBY_WORDS),
        rng.integers(0, 50, link_ranker.TYPE_WORDS),
        rng.random((candidate_count, link_ranker.PAIR_FEATURES), "float32"),
        rng.integers(0, 50, (candidate_count, link_ranker.DESCRIPTION_WORDS)),
        numpy.full(candidate_count, 2),
        term_features,
        rng.integers(0, 50, 2 * candidate_count),
    )


def make_cpu_batch(*inputs):
    return make_batch(inputs, VECTORS, torch.device("cpu"))


@pytest.fixture
def ranker():
    torch.manual_seed(0)
    return LinkRanker(8, width=8)


def test_probabilities_sum_to_one_and_do_not_depend_on_the_batch(ranker):
    alone = ranker(make_cpu_batch(make_input(0, 3))).exp()
    together = ranker(make_cpu_batch(make_input(0, 3), make_input(1, 2))).exp()
    assert alone.sum().item() == pytest.approx(1.0)
    torch.testing.assert_close(alone, together[[0, 1, 2, 5]])


def test_the_loss_teaches_a_candidate_and_none(ranker):
    batch = make_cpu_batch(make_input(0, 3), make_input(1, 2))
    targets = torch.tensor([False, True, False, False, False])
    optimizer = torch.optim.Adam(ranker.parameters(), 0.01)
    for _ in range(80):
        optimizer.zero_grad()
        compute_ranking_loss(ranker(batch), batch, targets).sum().backward()
        optimizer.step()
    assert (ranker(batch).exp() > 0.9).tolist() == [*targets.tolist(), False, True]
