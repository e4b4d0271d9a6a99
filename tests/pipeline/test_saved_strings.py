"""A saved pipeline has no word of the texts that it processed."""

import numpy
import pytest
import spacy
from spacy.language import Language
from spacy.training import Example

from ..util import list_entities

TEXT = "Zebulon Quaxworth lives in Oslo ."


class HashStore:
    def __call__(self, doc):
        return doc

    def to_disk(self, path, exclude):
        pass


@Language.factory("test_hash_store")
def make_hash_store(nlp, name):
    return HashStore()


def read_files(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def test_no_way_of_saving_has_the_words(trained_path, tmp_path):
    nlp = spacy.load(trained_path)
    doc = nlp(TEXT)
    sourced = spacy.blank("en")
    sourced.add_pipe("globalner_encoder", source=nlp)
    sourced(TEXT)
    nlp.to_disk(tmp_path / "whole")
    sourced.to_disk(path=str(tmp_path / "sourced"), exclude=("tokenizer",))
    for content in (read_files(tmp_path), nlp.to_bytes(), sourced.to_bytes()):
        assert b"quaxworth" not in content.lower()
    assert doc.text == TEXT
    restored = spacy.util.load_model_from_config(nlp.config)
    restored.from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path / "whole"), restored):
        assert list_entities(loaded(TEXT)) == list_entities(doc) != []


@pytest.mark.filterwarnings(r"ignore:.*W036")
def test_the_strings_that_other_components_need_are_saved(tmp_path):
    nlp = spacy.blank("en")
    nlp.vocab.set_vector("harbour", numpy.ones(4, "f"))
    nlp.add_pipe("tagger")
    nlp.add_pipe("trainable_lemmatizer", config={"min_tree_freq": 1})
    gold = {"tags": ["PAST_TENSE"], "lemmas": ["go"]}
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("went"), gold)])
    nlp.add_pipe("label_filter", config={"labels": ["LOC"]})
    nlp(TEXT)
    nlp.to_disk(tmp_path)
    assert b"Quaxworth" not in read_files(tmp_path)
    loaded = spacy.load(tmp_path)
    assert [(token.tag_, token.lemma_) for token in loaded("went")] == [("PAST_TENSE", "go")]
    assert [loaded.vocab.strings[key] for key in loaded.vocab.vectors] == ["harbour"]


def test_a_third_party_component_keeps_the_strings_that_it_was_loaded_with(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("test_hash_store")
    nlp.vocab.strings.add("stored by hash")
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    loaded.add_pipe("label_filter", config={"labels": ["LOC"]})
    loaded(TEXT)
    loaded.to_disk(tmp_path)
    assert b"stored by hash" in read_files(tmp_path)
    assert b"Quaxworth" not in read_files(tmp_path)
