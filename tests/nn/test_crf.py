import itertools

import pytest
import torch
import torchcrf
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.nn.biluo import count_tags, decode_spans, encode_span
from spacy_globalner.nn.crf import BiluoCRF, mask_scores

LABEL_COUNT = 2
TAG_COUNT = count_tags(LABEL_COUNT)

seeded = settings(max_examples=25, derandomize=True, deadline=None)
cases = given(st.integers(0, 10_000), st.lists(st.integers(1, 5), min_size=1, max_size=4))


def make_random_case(seed, lengths):
    torch.manual_seed(seed)
    crf = BiluoCRF(LABEL_COUNT)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    return crf, 2 * torch.randn(sum(lengths), TAG_COUNT)


def list_legal_sequences(length):
    """Enumerate all tag sequences of a sentence, independently of the CRF's own rules."""
    if length == 0:
        return [[]]
    heads = [[0]] + [encode_span(n, k) for n in range(1, length + 1) for k in range(LABEL_COUNT)]
    return [head + rest for head in heads for rest in list_legal_sequences(length - len(head))]


def score_all_paths(crf, emissions):
    paths = torch.tensor(list_legal_sequences(len(emissions)))
    scores = emissions[range(len(emissions)), paths].sum(1)
    scores += crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, scores + crf.start_transitions[paths[:, 0]] + crf.end_transitions[paths[:, -1]]


@seeded
@cases
def test_partition_and_best_path_agree_with_brute_force(seed, lengths):
    crf, emissions = make_random_case(seed, lengths)
    log_z = crf.compute_log_partition(emissions, lengths)
    best = crf.viterbi_decode(emissions, lengths).split(lengths)
    for i, sentence in enumerate(emissions.split(lengths)):
        paths, scores = score_all_paths(crf, sentence)
        torch.testing.assert_close(log_z[i], scores.logsumexp(0))
        assert best[i].tolist() == paths[scores.argmax()].tolist()


@seeded
@cases
def test_partial_label_loss_and_its_gradient_agree_with_brute_force(seed, lengths):
    crf, emissions = make_random_case(seed, lengths)
    emissions.requires_grad_()
    allowed = torch.rand(emissions.shape) < 0.5
    allowed[:, 0] = True
    expected = 0
    for sentence, mask in zip(emissions.split(lengths), allowed.split(lengths), strict=True):
        paths, scores = score_all_paths(crf, sentence)
        fits = mask[range(len(sentence)), paths].all(1)
        expected += scores.logsumexp(0) - scores[fits].logsumexp(0)
    loss = crf.compute_loss(emissions, lengths, allowed).sum()
    torch.testing.assert_close(loss, expected, atol=1e-4, rtol=1e-4)
    inputs = [emissions, *crf.parameters()]
    torch.testing.assert_close(
        torch.autograd.grad(loss, inputs, materialize_grads=True),
        torch.autograd.grad(expected, inputs),
        atol=1e-4,
        rtol=1e-4,
    )


@seeded
@cases
def test_span_probabilities_agree_with_brute_force(seed, lengths):
    crf, emissions = make_random_case(seed, lengths)
    is_masked = torch.rand(len(emissions)) < 0.2
    emissions = mask_scores(emissions, ~is_masked[:, None] | (torch.arange(TAG_COUNT) == 0))
    expected = {}
    for offset, sentence in zip(
        itertools.accumulate([0, *lengths]), emissions.split(lengths), strict=False
    ):
        paths, scores = score_all_paths(crf, sentence)
        for path, probability in zip(paths.tolist(), scores.softmax(0).tolist(), strict=True):
            for start, end, label in decode_spans(path):
                expected.setdefault((offset + start, offset + end), [0.0] * LABEL_COUNT)
                expected[offset + start, offset + end][label] += probability
    starts, ends, probabilities = crf.compute_posterior(emissions, lengths).find_likely_spans(
        0.01, 5
    )
    spans = list(zip(starts.tolist(), ends.tolist(), strict=True))
    assert spans == sorted(span for span, values in expected.items() if sum(values) >= 0.01)
    for span, values in zip(spans, probabilities.tolist(), strict=True):
        assert values == pytest.approx(expected[span], abs=1e-4)

    selected = []
    ranked = sorted(expected.items(), key=lambda item: -max(item[1]))
    for (start, end), values in ranked:
        if max(values) >= 0.2 and all(e <= start or end <= s for s, e, _ in selected):
            selected.append((start, end, values.index(max(values))))
    assert crf.compute_posterior(emissions, lengths).decode_best_spans(0.2, 5) == sorted(selected)


@seeded
@given(st.integers(0, 10_000), st.lists(st.integers(1, 40), min_size=1, max_size=6))
def test_agrees_with_pytorch_crf(seed, lengths):
    crf, emissions = make_random_case(seed, lengths)
    oracle = torchcrf.CRF(TAG_COUNT, batch_first=True)
    oracle.load_state_dict(
        {
            "start_transitions": mask_scores(crf.start_transitions, crf.may_start),
            "transitions": mask_scores(crf.transitions, crf.may_follow),
            "end_transitions": mask_scores(crf.end_transitions, crf.may_end),
        }
    )

    def pad_sentences(rows):
        return torch.nn.utils.rnn.pad_sequence(rows.split(lengths), batch_first=True)

    mask = pad_sentences(torch.ones(len(emissions), dtype=torch.bool))
    best = [tags.tolist() for tags in crf.viterbi_decode(emissions, lengths).split(lengths)]
    assert best == oracle.decode(pad_sentences(emissions), mask)
    gold = crf.viterbi_decode(torch.randn_like(emissions), lengths)
    torch.testing.assert_close(
        crf.compute_loss(emissions, lengths, torch.nn.functional.one_hot(gold, TAG_COUNT).bool()),
        -oracle(pad_sentences(emissions), pad_sentences(gold), mask, reduction="none"),
        atol=1e-3,
        rtol=1e-4,
    )


def test_a_long_sentence_loses_no_precision():
    crf, block = make_random_case(0, [6])
    block[[0, -1], 0] = 50.0
    posterior = crf.compute_posterior(block.repeat(2000, 1), [12_000])
    torch.testing.assert_close(posterior.marginals[-12:-6], posterior.marginals[6:12])


@seeded
@cases
def test_divergence_and_its_gradient_agree_with_brute_force(seed, lengths):
    crf, emissions = make_random_case(seed, lengths)
    targets = torch.randn_like(emissions.requires_grad_())
    expected = 0
    for sentence, target in zip(emissions.split(lengths), targets.split(lengths), strict=True):
        log_p, log_q = (score_all_paths(crf, rows)[1].log_softmax(0) for rows in (sentence, target))
        expected += (log_q.exp() * (log_q - log_p)).sum()
    divergence = crf.compute_divergence(emissions, lengths, targets)
    torch.testing.assert_close(
        [divergence, *torch.autograd.grad(divergence, emissions)],
        [expected, *torch.autograd.grad(expected, emissions)],
        atol=1e-3,
        rtol=1e-4,
    )


def test_a_sentence_with_no_legal_annotation_has_finite_gradients():
    crf, emissions = make_random_case(0, [3])
    allowed = torch.nn.functional.one_hot(torch.tensor([2, 0, 1]), TAG_COUNT).bool()
    loss = crf.compute_loss(emissions.requires_grad_(), [3], allowed).sum()
    assert all(
        part.isfinite().all() for part in torch.autograd.grad(loss, [emissions, crf.transitions])
    )
