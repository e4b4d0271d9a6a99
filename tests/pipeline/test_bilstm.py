"""The character CNN and BiLSTM, under the same heads as a transformer."""

import pickle

import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vectors import Vectors
from spacy.vocab import Vocab

from spacy_globalner.nn.encoder import EncoderInput
from spacy_globalner.pipeline.shared.static_vectors import VocabVectors

from ..util import SENTENCES, list_entities, make_doc, make_examples, make_nlp, train_pipeline

MODEL = {"@architectures": "spacy-globalner.BiLstmEncoder.v1", "width": 32, "filters": 8}


@pytest.fixture(scope="module")
def bilstm(index_path, vectors_path):
    nlp = make_nlp(None, index_path, globalner_encoder={"model": MODEL})
    nlp.add_pipe("doc_attention", config={"learn_rate_factor": 3.0})
    nlp.vocab.vectors = spacy.load(vectors_path).vocab.vectors
    train_pipeline(nlp, make_examples(nlp, SENTENCES, prepare=True), steps=100)
    return nlp


def test_all_components_overfit_save_and_reload(bilstm, tmp_path):
    bilstm.to_disk(tmp_path)
    for nlp in (bilstm, spacy.load(tmp_path), pickle.loads(pickle.dumps(bilstm))):
        for gold in (make_doc(nlp, markup) for markup in SENTENCES):
            assert list_entities(nlp(gold.text)) == list_entities(gold)
        assert nlp("Visit Lima")._.entities == bilstm("Visit Lima")._.entities
    assert bilstm("Visit Lima")._.references
    assert bilstm.get_pipe("globalner_encoder").network.source_embedding.weight.any()
    with pytest.raises(ValueError, match="can't be changed"):
        spacy.load(tmp_path, config={"components.globalner_encoder.model.width": 64})


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text(min_size=1), min_size=1, max_size=9), min_size=1, max_size=4))
def test_an_input_is_encoded_independently_of_its_batch(bilstm, texts):
    network = bilstm.get_pipe("globalner_encoder").network.eval()
    rows = [EncoderInput(network.tokenizer.encode_words(words), 0, len(words)) for words in texts]
    torch.testing.assert_close(network(rows), torch.cat([network([row]) for row in rows]))


def test_it_agrees_with_torchs_bidirectional_lstm(bilstm):
    network = bilstm.get_pipe("globalner_encoder").network.eval()
    both = torch.nn.LSTM(24, 16, bidirectional=True)
    backward = {f"{name}_reverse": w for name, w in network.backward.state_dict().items()}
    both.load_state_dict(network.onward.state_dict() | backward)
    words = network.tokenizer.encode_words(["Mira", "lives", "in", "Skarsvåg"])
    [inputs] = network.encode_pieces([[piece for [piece] in words]], 0)
    vectors = network([EncoderInput(words, 0, 4), EncoderInput(words * 2, 0, 0)])
    torch.testing.assert_close(vectors, both(inputs)[0][:4])


def test_static_vectors_fall_back_to_lower_case_and_then_to_zeros(vectors_path):
    vocab = spacy.load(vectors_path).vocab
    string_count = len(vocab.strings)
    vectors = VocabVectors(vocab)(["OSLO", "Skarsvåg"])
    assert vectors.tolist() == [vocab.get_vector("oslo").tolist(), [0.0] * 16]
    assert len(vocab.strings) == string_count

    floret = Vocab()
    floret.vectors = Vectors(data=vocab.vectors.data, mode="floret", minn=2, maxn=3)
    assert VocabVectors(floret)(["Oslo"]).tolist() == [floret.get_vector("Oslo").tolist()]


def test_missing_or_other_vectors_are_an_error(bilstm, tmp_path):
    nlp = make_nlp(None, globalner_encoder={"model": MODEL})
    with pytest.raises(ValueError, match=r"needs static word vectors.*\[initialize\]"):
        nlp.initialize(lambda: make_examples(nlp, SENTENCES))
    bilstm.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    nlp.vocab.vectors.data *= 2
    with pytest.raises(ValueError, match="other word vectors"):
        nlp("Visit Lima")
