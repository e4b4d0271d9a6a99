"""`load` and `add_to`, with the tests' small pipeline in place of the shipped weights."""

import pickle

import pytest
import spacy
from thinc.api import fix_random_seed

import spacy_globalner
from spacy_globalner import english

from .util import list_entities, make_examples, train_pipeline

TEXT = "Mira lives in Oslo ."


@pytest.fixture
def tiny_english_pipeline(trained_path, monkeypatch):
    monkeypatch.setattr(english, "get_pipeline_directory", lambda size: trained_path)


@pytest.fixture(scope="module")
def host_path(tmp_path_factory):
    """A stock `ner` that has its own label, VERB, and disagrees about "Mira"."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    train_pipeline(nlp, make_examples(nlp, ["[Mira|ORG] [lives|VERB] in Oslo ."]), steps=25)
    nlp.meta.update(
        license="MIT",
        description="A pipeline. Components: tagger, ner.",
        performance={"ents_f": 0.9, "ents_per_type": {}, "tag_acc": 0.8, "speed": 100},
    )
    path = tmp_path_factory.mktemp("host")
    nlp.to_disk(path)
    return path


def test_an_unknown_size_is_rejected():
    with pytest.raises(ValueError, match="'base' or 'small', got 'large'"):
        spacy_globalner.load(size="large")


def test_load_limits_labels(tiny_english_pipeline):
    assert list_entities(spacy_globalner.load(labels=["LOC"])(TEXT)) == [("Oslo", "LOC")]


def test_add_to_keeps_the_labels_that_only_ner_has(tiny_english_pipeline, host_path, tmp_path):
    nlp = spacy.load(host_path)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "ORG", "pattern": "."}])
    spacy_globalner.add_to(nlp).to_disk(tmp_path)
    assert "ner" not in nlp.pipe_names
    expected = [("Mira", "PERSON"), ("lives", "VERB"), ("Oslo", "LOC"), (".", "ORG")]
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [list_entities(doc) for doc in copy.pipe([TEXT, ""])] == [expected, []]


def test_add_to_removes_a_ner_that_has_no_other_labels(tiny_english_pipeline):
    nlp = spacy.blank("en")
    nlp.add_pipe("ner").add_label("PERSON")
    nlp.add_pipe("sentencizer")
    spacy_globalner.add_to(nlp)
    assert nlp.component_names == [*spacy_globalner.load().component_names, "sentencizer"]


@pytest.mark.parametrize("expected", [("lives", "VERB"), ("Oslo", "LOC")])
def test_add_to_limits_retained_labels_too(tiny_english_pipeline, host_path, tmp_path, expected):
    nlp = spacy.load(host_path)
    with pytest.raises(ValueError, match=r"unknown label 'NOUN'.*VERB"):
        spacy_globalner.add_to(nlp, labels=["NOUN"])
    assert nlp.component_names == ["ner"]
    spacy_globalner.add_to(nlp, labels=expected[1:]).to_disk(tmp_path)
    assert list_entities(nlp(TEXT)) == list_entities(spacy.load(tmp_path)(TEXT)) == [expected]


def test_add_to_updates_the_metadata(trained_path, host_path, tmp_path, monkeypatch):
    licensed = spacy.load(trained_path)
    licensed.meta["license"] = "CC BY-SA 4.0"
    licensed.to_disk(tmp_path)
    monkeypatch.setattr(english, "get_pipeline_directory", lambda size: tmp_path)
    meta = spacy_globalner.add_to(spacy.load(host_path)).meta
    assert meta["license"] == "MIT AND CC BY-SA 4.0"
    assert meta["performance"] == {"tag_acc": 0.8}
    assert meta["description"] == "A pipeline. Named entities are from spacy-globalner."
    assert meta["sources"][-1]["license"] == "CC BY-SA 4.0"


def test_a_copy_of_a_freshly_loaded_pipeline_has_no_tagged_text(tiny_english_pipeline, tmp_path):
    spacy_globalner.load()("ask Zyxwvut about the Copper Wren")
    spacy_globalner.load().to_disk(tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(b"Zyxwvut" in path.read_bytes() for path in files)
    assert list_entities(spacy.load(tmp_path)("Visit Lima")) == [("Lima", "LOC")]
