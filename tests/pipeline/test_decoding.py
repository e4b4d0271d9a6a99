"""`min_confidence`, `temperature` and `calibration` on the NER components."""

import pytest
import spacy

from spacy_globalner.pipeline.base.decoding import Calibration

TEXT = "Mira lives in Oslo . Holm river about the company Berg machine"


@pytest.fixture
def tag(trained_path):
    def get_confidences(disable=(), **settings_by_component):
        config = {"components": settings_by_component}
        doc = spacy.load(trained_path, config=config, disable=disable)(TEXT)
        return {(e.start, e.end, e.label_): e._.confidence for e in doc.ents}

    return get_confidences


def test_min_confidence_changes_decisions_but_not_confidences(tag):
    low, high, viterbi = (
        tag(["doc_attention"], context_tagger={"min_confidence": value})
        for value in (1e-4, 0.5, None)
    )
    assert high == {span: value for span, value in low.items() if value >= 0.5} != low
    assert viterbi[0, 1, "PERSON"] == high[0, 1, "PERSON"]


@pytest.mark.parametrize("setting", [{"temperature": 10.0}, {"calibration": [[1.0, 0.5]]}])
def test_doc_attention_inherits_the_taggers_settings(tag, setting):
    assert tag(context_tagger=setting) == tag(doc_attention=setting) != tag()


def test_the_taggers_min_confidence_applies_unless_doc_attention_has_its_own(tag):
    settings = {"min_confidence": 0.95, "calibration": [[1.0, 0.9]]}
    assert tag(context_tagger=settings) == {}
    assert tag(context_tagger=settings, doc_attention={"min_confidence": 0.4}) != {}


def test_min_confidence_is_on_the_calibrated_scale(tag):
    raw = tag(["doc_attention"], context_tagger={"min_confidence": 1e-4})
    lowest = min(raw.values())
    assert lowest < 0.4
    knots = [[lowest * 0.99, 0.4], [1.0, 0.4]]
    calibrated = tag(["doc_attention"], context_tagger={"calibration": knots})
    assert calibrated == dict.fromkeys(raw, 0.4)
    assert tag(context_tagger={"calibration": [[1.0, 0.3]]}) == {}


def test_calibration_interpolates_and_inverts():
    calibration = Calibration([[0.2, 0.5], [0.6, 0.5], [0.8, 0.7]])
    assert calibration.apply([0.1, 0.4, 0.7, 0.9]) == pytest.approx([0.25, 0.5, 0.6, 0.85])
    assert [calibration.invert(p) for p in (0.25, 0.5, 0.6, 1)] == pytest.approx([0.1, 0.2, 0.7, 1])


@pytest.mark.parametrize(
    "knots",
    [[[0.5]], [[0.5, 0.6], [0.4, 0.7]], [[0.4, 0.7], [0.5, 0.6]], [[1, 1.5]], [[-1, 0]], [[2, 1]]],
)
def test_invalid_knots_are_rejected(knots):
    with pytest.raises(ValueError, match="`calibration`"):
        Calibration(knots)
