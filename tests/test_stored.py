"""Pipelines and Docs that each release stored still load, with the same results."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

ARCHIVES = sorted(Path(__file__).with_name("stored").glob("*.zip"))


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

    docs = list(DocBin().from_disk(tmp_path / "docs.spacy").get_docs(spacy.vocab.Vocab()))
    assert_contains([doc._.entities for doc in docs], stored)
    nlp = spacy.load(tmp_path / "pipeline")
    assert_contains([nlp(doc.text)._.entities for doc in docs], stored)
