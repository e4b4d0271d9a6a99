"""A pipeline with two encoders, whose detector also uses static vectors."""

import numpy
import pytest
import spacy

from ..util import SENTENCES, list_entities, make_examples, make_nlp, train_pipeline

TEXT = "Mira lives in Oslo ."


def make_two_encoder_nlp(encoder_path, vectors_path):
    nlp = make_nlp(encoder_path, mention_detector={"static_vectors": True, "threshold": 0.5})
    config = {"model": {"name": encoder_path}}
    nlp.add_pipe("globalner_encoder", "second", before="context_tagger", config=config)
    nlp.vocab.vectors = spacy.load(vectors_path).vocab.vectors
    return nlp


@pytest.fixture(scope="module")
def two_encoder_nlp(encoder_path, vectors_path):
    nlp = make_two_encoder_nlp(encoder_path, vectors_path)
    train_pipeline(nlp, make_examples(nlp, SENTENCES), steps=100)
    return nlp


def test_each_component_trains_and_uses_the_nearest_encoder_before_it(two_encoder_nlp, tmp_path):
    two_encoder_nlp.to_disk(tmp_path)
    for nlp in (two_encoder_nlp, spacy.load(tmp_path)):
        first, detector, second, tagger = (pipe for _, pipe in nlp.pipeline)
        assert (first.downstream_components, second.downstream_components) == ([detector], [tagger])
        doc = nlp(TEXT)
        assert [span.text for span in doc.spans["mentions"]] == ["Mira", "Oslo"]
        assert list_entities(doc) == [("Mira", "PERSON"), ("Oslo", "LOC")]
        assert not first.cache
        assert not second.cache
        assert not nlp(" ").ents


def test_the_detector_uses_its_vectors_and_rejects_others(two_encoder_nlp, tmp_path):
    two_encoder_nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    weights = nlp.get_pipe("mention_detector").network.linear.weight
    before = nlp(TEXT).spans["mentions"].attrs["scores"]
    weights.data[:, 32:] = 0
    assert nlp(TEXT).spans["mentions"].attrs["scores"] != before
    nlp.vocab.vectors.data = numpy.ones_like(nlp.vocab.vectors.data)
    with pytest.raises(ValueError, match="trained with other word vectors"):
        nlp(TEXT)


def test_static_vectors_are_required(encoder_path):
    nlp = make_nlp(encoder_path, mention_detector={"static_vectors": True})
    with pytest.raises(ValueError, match="has no word vectors"):
        train_pipeline(nlp, make_examples(nlp, SENTENCES), steps=1)
