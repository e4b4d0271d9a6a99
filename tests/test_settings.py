import pytest
import spacy
import torch
from spacy.tokens import Span

from spacy_globalner import attach_indexes
from spacy_globalner.settings import limit_labels, set_min_confidence

from .util import list_entities

TEXT = "Mira lives in Oslo ."


def test_limited_output_is_a_subset_and_is_saved(trained, trained_path, tmp_path):
    nlp = spacy.load(trained_path)
    limit_labels(nlp, ["PERSON"])
    limit_labels(nlp, ["LOC", "ORG"])
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path)):
        doc = copy(TEXT)
        assert doc._.entities == trained(TEXT)._.entities[1:] != []
        assert doc[0].ent_iob_ == "O"
        assert Span(doc, 0, 1, "PERSON")._.confidence is None
        assert not copy.get_pipe("globalner_encoder").cache


def test_an_earlier_rulers_entities_are_not_filtered(trained_path):
    nlp = spacy.load(trained_path)
    limit_labels(nlp, ["LOC"])
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "VERB", "pattern": "lives"}])
    assert list_entities(nlp(TEXT)) == [("lives", "VERB"), ("Oslo", "LOC")]


@pytest.mark.parametrize("expected", [("Oslo", "PORT"), ("Mira", "PERSON")])
def test_the_linkers_labels_are_limited_too(trained_path, expected):
    nlp = spacy.load(trained_path)
    linker = nlp.add_pipe("reference_linker")
    linker.initialize(list)
    with torch.no_grad():
        linker.network.output[-1].bias += 100
    attach_indexes(nlp, [{"title": "Oslo", "label": "PORT"}])
    limit_labels(nlp, expected[1:])
    doc = nlp(TEXT)
    assert list_entities(doc) == [expected]
    assert all(token.ent_type or not token.ent_kb_id for token in doc)


@pytest.mark.parametrize(
    ("labels", "message"), [([], "is empty"), (["LOC", "person"], "unknown label 'person'")]
)
def test_invalid_labels_are_rejected(trained, labels, message):
    with pytest.raises(ValueError, match=f"{message}. Choose from: LOC, ORG, PERSON, PRODUCT"):
        limit_labels(trained, labels)


def test_min_confidence_applies_and_is_saved(trained_path, tmp_path):
    settings = {"min_confidence": 0.1, "calibration": [[1.0, 0.9]]}
    nlp = spacy.load(trained_path, config={"components": {"doc_attention": settings}})
    assert nlp(TEXT).ents
    with pytest.raises(ValueError, match="above 0"):
        set_min_confidence(nlp, 0)
    set_min_confidence(nlp, 0.95)
    nlp.to_disk(tmp_path)
    assert nlp(TEXT).ents == spacy.load(tmp_path)(TEXT).ents == ()
