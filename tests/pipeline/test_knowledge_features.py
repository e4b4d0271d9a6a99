import pickle
from pathlib import Path

import numpy
import pytest
import spacy
import torch

from spacy_globalner.knowledge import load_knowledge_base
from spacy_globalner.knowledge.reader import BUILT_IN_DIRECTORY
from spacy_globalner.nn.knowledge import TYPE_PIECE_COUNT
from spacy_globalner.nn.pieces import PieceTokenizer
from spacy_globalner.pipeline.shared.knowledge_features import KnowledgeFeaturizer

from ..util import SENTENCES, list_entities, make_examples, make_nlp, train_pipeline

ENCODER = "globalner_encoder"
SETTING = f"components.{ENCODER}.model.knowledge_base"


@pytest.fixture(scope="module")
def tokenizer(encoder_path):
    return PieceTokenizer(Path(encoder_path, "tokenizer.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def featurizer(tokenizer):
    return KnowledgeFeaturizer(load_knowledge_base(), tokenizer)


def compute_rows(featurizer, text, sentences=None, **settings):
    words = text.split()
    return featurizer.compute_features(words, sentences or [(0, len(words))], **settings)


def list_positions(rows):
    """Return each word's position in a name of several words: B, I, L or "-"."""
    return "".join("-BIL"[int(row[44:47] @ [1, 2, 3])] for row in rows)


def encode_text(nlp, text):
    return nlp.get_pipe(ENCODER).predict([nlp.make_doc(text)])[0].hidden_states


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask the Bank of New Zealand today", "--BIIL-"),
        ("saw barack obama", "-BL"),
        ("Barack , Obama", "---"),
        ("Coca - Cola", "BIL"),
        ("Qzvx Wrrlk", "--"),
        ("Nor way", "--"),
    ],
)
def test_longest_names_are_matched(featurizer, text, expected):
    assert list_positions(compute_rows(featurizer, text)) == expected


def test_match_ends_at_a_sentence_boundary(featurizer):
    assert list_positions(compute_rows(featurizer, "Barack Obama", [(0, 1), (1, 2)])) == "--"


def test_handle_has_the_type_of_its_name(featurizer, tokenizer):
    rows = compute_rows(featurizer, "@SaoPaulo ; São Paulo")
    assert rows[0, 0] == tokenizer.encode_words(["city"])[0][0]
    assert (rows[0, :TYPE_PIECE_COUNT] == rows[2, :TYPE_PIECE_COUNT]).all()
    assert not rows[1].any()


def test_training_drops_whole_matches(featurizer):
    positions = [
        list_positions(compute_rows(featurizer, "Barack Obama", train=True)) for _ in range(400)
    ]
    assert set(positions) == {"BL", "--"}
    assert 30 < positions.count("--") < 140


def test_featurizer_is_pickled_without_its_table(featurizer):
    data = pickle.dumps(featurizer)
    assert len(data) < 50_000
    expected = compute_rows(featurizer, "New York")
    assert numpy.array_equal(compute_rows(pickle.loads(data), "New York"), expected)


def test_untrained_features_change_nothing(encoder_path):
    states = []
    for knowledge_base in (True, False):
        nlp = make_nlp(encoder_path, model={"knowledge_base": knowledge_base})
        nlp.initialize(lambda nlp=nlp: make_examples(nlp, SENTENCES))
        states.append(encode_text(nlp, "Mira lives in Oslo"))
    assert torch.equal(*states)


def test_features_generalize_to_names_that_training_lacks(encoder_path):
    cities = ["Oslo", "Lima", "Tokyo", "Madrid", "Chicago", "Berlin", "Cairo", "Toronto"]
    people = ["Obama", "Putin", "Merkel", "Biden", "Trudeau", "Sarkozy", "Clinton", "Nixon"]
    markups = [f"about [{name}|LOC]" for name in cities]
    markups += [f"about [{name}|PERSON]" for name in people]
    nlp = make_nlp(encoder_path, model={"knowledge_base": True})
    train_pipeline(nlp, make_examples(nlp, markups), steps=60)
    expected = {"Nairobi": "LOC", "Warsaw": "LOC", "Netanyahu": "PERSON", "Pelosi": "PERSON"}
    assert (
        dict(item for name in expected for item in list_entities(nlp(f"about {name}"))) == expected
    )


def test_setting_names_another_table_or_switches_features_off(encoder_path, tmp_path):
    trained = make_nlp(encoder_path, model={"knowledge_base": True})
    train_pipeline(trained, make_examples(trained, SENTENCES), steps=5)
    trained.to_disk(trained_path := tmp_path / "trained")

    def encode_with(value):
        return encode_text(spacy.load(trained_path, config={SETTING: value}), "Visit Lima")

    expected = encode_text(trained, "Visit Lima")
    assert torch.equal(encode_with(str(BUILT_IN_DIRECTORY)), expected)
    assert not torch.allclose(encode_with(False), expected)
    with pytest.raises(FileNotFoundError, match="is not a knowledge base"):
        encode_with(str(tmp_path))


def test_encoder_saved_without_features_gets_none(encoder_path, tmp_path):
    nlp = make_nlp(encoder_path, model={"knowledge_base": False})
    train_pipeline(nlp, make_examples(nlp, SENTENCES), steps=2)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path, config={SETTING: True})
    assert loaded.get_pipe(ENCODER).fingerprint == nlp.get_pipe(ENCODER).fingerprint
    assert torch.equal(encode_text(loaded, "Visit Lima"), encode_text(nlp, "Visit Lima"))
