import random

import pytest
import spacy
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_globalner.evaluation.entities import Entity, align_predictions, collect_gold_entities
from spacy_globalner.evaluation.scoring import (
    bootstrap_f1_interval,
    score_calibration,
    score_docs,
    score_links,
    score_thresholds,
)
from spacy_globalner.pipeline.linking import targets

from ..util import make_doc

nlp = spacy.blank("en")


def make_random_doc(rng, chunks, *, missing_rate=0.0):
    """Split each chunk into random tokens, and annotate random spans."""
    words, spaces = [], []
    for chunk in chunks:
        parts = list(chunk) if rng.random() < 0.3 else [chunk]
        words += parts
        spaces += [False] * (len(parts) - 1) + [True]
    doc = Doc(nlp.vocab, words=words, spaces=spaces)
    entities, missing, start = [], [], 0
    while start < len(doc):
        end = min(start + rng.choice([1, 1, 2]), len(doc))
        if rng.random() < missing_rate:
            missing.append(doc[start:end])
        elif rng.random() < 0.6:
            entities.append(Span(doc, start, end, rng.choice("XXY")))
        start = end
    doc.set_ents(entities, missing=missing)
    return doc


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_spacys_for_any_tokenization_and_unannotated_tokens(seed):
    rng = random.Random(seed)
    texts = [rng.choices(["a", "bc", "def", "\n"], k=rng.randint(1, 8)) for _ in range(60)]
    predicted = [make_random_doc(rng, chunks) for chunks in texts]
    golds = [make_random_doc(rng, chunks, missing_rate=0.15) for chunks in texts]
    expected = get_ner_prf(map(Example, predicted, golds))
    assert 0 < expected["ents_f"] < 1
    assert score_docs(predicted, golds) == expected


def test_rewritten_words_are_paired_by_position():
    gold = make_doc(nlp, "[a b|X] c [d|Y] [e|X]")
    scores = score_docs([make_doc(nlp, "[a|X] b c [quote|Y] e")], [gold])
    assert (scores["ents_p"], scores["ents_r"]) == pytest.approx((1 / 2, 1 / 3))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a"], "Text 1 has 1 predicted words for 3"),
        (["a b c", "d"], "2 predicted texts for 1"),
        (["x y z"], "Most predicted words differ"),
    ],
)
def test_predictions_for_other_texts_are_rejected(texts, message):
    with pytest.raises(ValueError, match=message):
        score_docs(list(nlp.pipe(texts)), [make_doc(nlp, "[a|X] b c")])


def test_a_link_needs_the_exact_span_and_id_but_not_the_label():
    gold = [Entity(0, i, i + 1, "ORG", kb_id) for i, kb_id in enumerate(["1", "2", "3", "4", ""])]
    predicted = [
        Entity(0, 0, 1, "X", "1"),
        Entity(0, 1, 2, "ORG", "9"),
        Entity(0, 4, 5, "ORG", "5"),
    ]
    scores = score_links(predicted, gold)
    assert (scores["accuracy"], scores["precision"]) == pytest.approx((1 / 4, 1 / 3))
    assert score_links(predicted, gold[-1:]) is None


def test_link_scores_equal_those_that_the_linker_reports_in_training():
    rng = random.Random(0)
    predicted, golds = ([make_doc(nlp, "[a|X] [b|X] c") for _ in range(50)] for _ in range(2))
    for doc in predicted + golds:
        for token in doc[:2]:
            token.ent_kb_id_ = rng.choice(["", "", "NIL", "1", "2"])
    expected = targets.score_links(map(Example, predicted, golds))
    scores = score_links(align_predictions(predicted, golds), collect_gold_entities(golds))
    assert scores["accuracy"] == expected["nel_micro_r"] > 0
    assert scores["precision"] == expected["nel_micro_p"]


def test_thresholds_and_calibration_use_the_confidences():
    gold = [Entity(0, 0, 1, "X"), Entity(0, 1, 2, "X")]
    predicted = [
        gold[0]._replace(confidence=0.9),
        gold[1],
        Entity(0, 2, 3, "X", confidence=0.55),
    ]
    rows = {
        row["min_confidence"]: (row["p"], row["r"]) for row in score_thresholds(predicted, gold)
    }
    assert [rows[0.5], rows[0.9], rows[0.95]] == [(2 / 3, 1), (1, 1), (1, 0.5)]
    assert score_calibration(predicted, gold)["error"] == pytest.approx((0.1 + 0.55) / 2)
    assert (score_thresholds(gold, gold), score_calibration(gold, gold)) == ([], None)


def test_the_f1_interval_matches_the_binomial_interval():
    gold = [Entity(index, 0, 1, "X") for index in range(400)]
    predicted = [entity._replace(label="XY"[entity.doc_index % 2]) for entity in gold]
    assert bootstrap_f1_interval(predicted, gold, 400) == pytest.approx([0.451, 0.549], abs=0.01)
    assert bootstrap_f1_interval(predicted[:3], gold[:3], 3) is None
