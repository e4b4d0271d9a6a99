"""MEID's layers against the paper's equations, written out word by word."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.nn.biluo import count_tags, encode_span
from spacy_globalner.nn.meid import DocumentHead, compute_class_loss
from spacy_globalner.nn.occurrences import ANCHORS, choose_occurrences


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1), st.integers(1, 6))
def test_a_word_attends_to_its_nearest_occurrences_and_the_anchors(words, nearest):
    groups, preferred = map(torch.tensor, zip(*words, strict=True))
    keys, filled = choose_occurrences(groups, preferred, nearest)
    for i, (group, _) in enumerate(words):
        same = [j for j, (other, _) in enumerate(words) if other == group]
        first = max(0, min(same.index(i) - nearest // 2, len(same) - nearest))
        anchors = sorted(same, key=lambda j: not words[j][1])[:ANCHORS]
        assert sorted(keys[i, filled[i]].tolist()) == sorted({i, *same[first:][:nearest], *anchors})


def compute_additive_score(layer, query, key):
    return layer.value((layer.query(query) + layer.key(key)).tanh())[0]


@pytest.mark.parametrize("semantic", [True, False])
@pytest.mark.parametrize("me_informed", [True, False])
def test_attention_follows_the_equations(semantic, me_informed):
    torch.manual_seed(0)
    head = DocumentHead(6, 2, width=5, semantic=semantic, me_informed=me_informed)
    torch.nn.init.normal_(head.output.weight)
    h, groups = torch.randn(7, 6), torch.tensor([0, 1, 0, 2, 1, 0, 3])
    forms = torch.tensor([0, 1, 4, 2, 1, 0, 3])
    attended = head.attend(h, groups, forms, [3, 4], nearest=12)
    e = attended.classes.softmax(1) if me_informed else None
    for m in range(7):
        same = [n for n in range(7) if groups[n] == groups[m]] if semantic or me_informed else [m]
        scores = torch.zeros(len(same))
        for i, n in enumerate(same):
            scores[i] += compute_additive_score(head.semantic, h[m], h[n]) if semantic else 0
            scores[i] += compute_additive_score(head.me_informed, e[m], e[n]) if me_informed else 0
            scores[i] += head.vote.same_case[0] if head.vote and forms[n] == forms[m] else 0
        weights = scores.softmax(0)
        fused = head.fusion(torch.cat([h[m], weights @ h[same]])).relu()
        expected = head.linear(h[m]) + head.output(fused)
        for weight, n in zip(weights, same, strict=True):
            expected += 0 if n == m else weight * head.linear(h[n]).softmax(0) @ head.vote.support
        torch.testing.assert_close(attended.emissions[m], expected)


def test_the_classifier_sees_three_words_of_one_sentence():
    torch.manual_seed(0)
    classifier = DocumentHead(6, 1, width=5, semantic=False, me_informed=True).classifier
    heard = torch.autograd.functional.jacobian(lambda h: classifier(h, [3, 2]), torch.randn(5, 6))
    neighbours = [row.nonzero()[:, 0].tolist() for row in heard.abs().sum((1, 3))]
    assert neighbours == [[0, 1], [0, 1, 2], [1, 2], [3, 4], [3, 4]]


def test_classes_are_derived_from_the_entities():
    tags = torch.tensor([*encode_span(3, 1), 0, *encode_span(1, 0), 0])
    allowed = torch.nn.functional.one_hot(tags, count_tags(2)).bool()
    allowed[-1] = True
    classes = torch.randn(6, 3)
    sub, nsub, outside = range(3)
    expected = torch.nn.functional.cross_entropy(
        classes[:-1], torch.tensor([sub, sub, sub, outside, nsub]), reduction="sum"
    )
    torch.testing.assert_close(compute_class_loss(classes, allowed), expected)
