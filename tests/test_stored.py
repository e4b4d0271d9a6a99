"""Pipelines and Docs that each release stored still load, with the same results."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_globalner.annotations import get_candidates

ARCHIVES = sorted(Path(__file__).with_name("stored").glob("*.zip"))
# The first linker was released in 0.5.0.
LINKED_ARCHIVES = ARCHIVES[4:]
# The list has two entries named "Marlow", and one named "Target".
EXPECTED_LINKS = {
    "Marlow called .": [("Marlow", "M-1")],
    "Ingrid Holm lives in Marlow .": [("Ingrid Holm", ""), ("Marlow", "M-2")],
    "Ingrid Holm works at Target .": [("Ingrid Holm", ""), ("Target", "T-1")],
    "ask about Target and so on": [("Target", "")],
    "hit my target": [],
}


def read_docs(directory):
    return list(DocBin().from_disk(directory / "docs.spacy").get_docs(spacy.vocab.Vocab()))


def assert_contains(actual, stored):
    """Later versions may add fields, and floating-point rounding varies by machine."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_contains(actual[key], value)
    elif isinstance(stored, list):
        for pair in zip(actual, stored, strict=True):
            assert_contains(*pair)
    else:
        assert actual == pytest.approx(stored, abs=1e-3)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_a_stored_pipeline_and_its_docs_give_the_same_evidence(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    stored = json.loads((tmp_path / "entities.json").read_text())
    entities = [entity for doc in stored for entity in doc]
    sources = {reference["source"] for entity in entities for reference in entity["references"]}
    assert sources == {"catalogue", "corpus", "web"}
    assert any(entity["occurrences"] for entity in entities)

    docs = read_docs(tmp_path)
    assert_contains([doc._.entities for doc in docs], stored)
    nlp = spacy.load(tmp_path / "pipeline")
    assert_contains([nlp(doc.text)._.entities for doc in docs], stored)


@pytest.mark.parametrize("archive", LINKED_ARCHIVES, ids=lambda path: path.stem)
def test_a_stored_linker_and_its_docs_keep_the_trained_links_and_vetoes(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    docs = {doc.text: doc for doc in read_docs(tmp_path)}
    candidates = [[c._asdict() for c in get_candidates(doc)] for doc in docs.values()]
    assert_contains(candidates, json.loads((tmp_path / "candidates.json").read_text()))
    assert [c.is_linked for c in get_candidates(docs["hit my target"])] == [False]

    nlp = spacy.load(tmp_path / "pipeline")
    for text, expected in EXPECTED_LINKS.items():
        for doc in (docs[text], nlp(text)):
            assert [(entity.text, entity.kb_id_) for entity in doc.ents] == expected
