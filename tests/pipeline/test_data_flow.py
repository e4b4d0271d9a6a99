"""What each component may read and write, and how much of it at once."""

import sys

import pytest
import spacy
import torch
from spacy.language import Language
from spacy.tokens import Doc

from spacy_globalner.pipeline import encoder as encoder_module
from spacy_globalner.pipeline.base.crf_pipe import split_emissions
from spacy_globalner.pipeline.shared.order import ORDER
from spacy_globalner.segmentation import Segmentation

from ..test_stored import assert_contains
from ..util import SENTENCES, list_entities, make_doc, make_examples, make_nlp

TEXT = "ask Tomas Berg about the Copper Wren"


@Language.component("split_after_two_tokens")
def split_after_two_tokens(doc):
    doc[2].is_sent_start = True
    return doc


@pytest.fixture
def set_chunk_words(monkeypatch):
    def set_value(word_count):
        for name, module in list(sys.modules.items()):
            if name.startswith("spacy_globalner.pipeline") and hasattr(module, "CHUNK_WORDS"):
                monkeypatch.setattr(module, "CHUNK_WORDS", word_count)

    return set_value


def test_predict_modifies_neither_the_doc_nor_the_shared_state(trained):
    encoder = trained.get_pipe("globalner_encoder")
    doc = encoder(trained.make_doc(TEXT))
    [encoding] = encoder.get_encodings([doc])
    hidden_states = encoding.hidden_states.clone()
    for _, pipe in trained.pipeline[1:]:
        serialized, state = doc.to_bytes(), encoder.get_tagging_state(doc)
        predictions = pipe.predict([doc])
        assert doc.to_bytes() == serialized
        assert encoder.get_tagging_state(doc) is state
        assert encoder.get_encodings([doc])[0] is encoding
        pipe.set_annotations([doc], predictions)
        assert torch.equal(encoding.hidden_states, hidden_states)
    assert doc._.entities == trained(TEXT)._.entities


@pytest.mark.parametrize("has_second_encoder", [False, True])
def test_a_doc_is_segmented_once_despite_late_sentence_boundaries(
    encoder_path, index_path, monkeypatch, has_second_encoder
):
    nlp = make_nlp(encoder_path, index_path)
    if has_second_encoder:
        config = {"model": {"name": encoder_path}}
        nlp.add_pipe("globalner_encoder", "second", before="mention_reranker", config=config)
    examples = make_examples(nlp, SENTENCES, prepare=True)
    nlp.initialize(lambda: examples)
    expected = nlp(TEXT)._.references
    nlp.add_pipe("split_after_two_tokens", before="reference_retriever")
    calls, segment = [], Segmentation.__init__
    monkeypatch.setattr(Segmentation, "__init__", lambda *args: calls.append(segment(*args)))
    assert nlp(TEXT)._.references == expected != []
    assert len(calls) == 1


def test_factories_declare_their_inputs_and_outputs(trained):
    assert not any(trained.analyze_pipes()["problems"].values())
    assert all(Language.get_factory_meta(name).assigns for name in ORDER)
    nlp = spacy.blank("en")
    nlp.add_pipe("mention_reranker")
    assert nlp.analyze_pipes()["problems"] == {"mention_reranker": ["doc._.references"]}


def test_mentions_follow_merged_tokens(trained):
    doc = trained(TEXT)
    scores = doc.spans["mentions"].attrs["scores"]
    doc = spacy.blank("en").add_pipe("merge_entities")(doc)
    restored = Doc(doc.vocab).from_bytes(doc.to_bytes())
    for result in (doc, restored):
        mentions = result.spans["mentions"]
        assert [(m.text, len(m)) for m in mentions] == [("Tomas Berg", 1), ("Copper Wren", 1)]
        assert list(mentions.attrs["scores"]) == scores
    assert restored._.entities == trained(TEXT)._.entities


def test_a_mention_inside_a_merged_token_is_dropped_with_its_score(trained):
    doc = trained(TEXT)
    scores = doc.spans["mentions"].attrs["scores"]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert doc.spans["mentions"].attrs["scores"] == scores[1:]
    assert doc.spans["mentions"][0].text == "Copper Wren"


def test_chunked_inference_equals_unchunked(trained_path, set_chunk_words):
    nlp = spacy.load(trained_path, config={"components.context_tagger.reference_weight": 0.5})
    texts = [make_doc(nlp, markup).text for markup in SENTENCES]
    texts += ["", "\n\n".join(texts * 6)]
    expected = [doc._.entities for doc in nlp.pipe(texts)]
    assert any(entity["occurrences"] and entity["references"] for entity in expected[-1])
    set_chunk_words(13)
    assert_contains([doc._.entities for doc in nlp.pipe(texts)], expected)


def test_a_very_long_doc_is_stored_in_float16(trained_path, monkeypatch, set_chunk_words):
    nlp = spacy.load(trained_path, config={"components.context_tagger.reference_weight": 0.5})
    nlp.add_pipe("reference_linker", config={"threshold": 0.01}).initialize(list)
    texts = ["Visit Lima", "Mira lives in Oslo .\n\n" * 4]
    expected = nlp(texts[1])._.entities
    set_chunk_words(13)
    monkeypatch.setattr(encoder_module, "MAX_FLOAT32_WORDS", 15)
    encodings = nlp.get_pipe("globalner_encoder").predict(map(nlp.make_doc, texts))
    assert [e.hidden_states.dtype for e in encodings] == [torch.float32, torch.float16]
    assert_contains(nlp(texts[1])._.entities, expected)


def test_a_sentence_longer_than_a_chunk_is_split_outside_entities(set_chunk_words):
    set_chunk_words(8)
    emissions = torch.zeros(20, 5)
    emissions[[6, 13], 0] = 5.0
    chunks = [(start, lengths) for start, _, lengths in split_emissions(emissions, [1, 19])]
    assert chunks == [(0, [1, 5]), (6, [7]), (13, [7])]


def test_an_earlier_prediction_is_replaced_after_retokenization(trained_path):
    nlp = spacy.load(trained_path)
    nlp.add_pipe("merge_entities", before="doc_attention")
    with torch.no_grad():
        nlp.get_pipe("doc_attention").network.linear.bias[0] += 1000
    assert list_entities(nlp(TEXT)) == []
