import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_globalner import annotations
from spacy_globalner.annotations import Reference, ScoredCandidate

from .util import run_python

ENTRY = {
    "id": "W-1",
    "title": "Copper Wren",
    "source": "catalogue",
    "score": 0.9,
    "sizes": [1, 2],
    "serial": 2**70,
}


@pytest.fixture
def doc():
    doc = spacy.blank("en")("My target is the Copper Wren")
    doc.set_ents([Span(doc, 4, 6, "PRODUCT", kb_id="W-1")])
    annotations.set_entry(doc.ents[0], ENTRY)
    annotations.set_references(doc, [Reference("a machine", start=17, end=28)])
    annotations.set_candidates(
        doc,
        [
            ScoredCandidate("W-1", "Copper Wren", "a machine", "catalogue", 0.9, True, 17, 28),
            ScoredCandidate("T-1", "Target", "a retailer", "catalogue", 0.1, False, 3, 9),
        ],
    )
    return doc


def copy_through_docbin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


@pytest.mark.parametrize(
    "copy_doc",
    [
        copy_through_docbin,
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
    ],
)
def test_links_survive_serialization(doc, copy_doc):
    restored = copy_doc(doc)
    assert restored.ents[0]._.entry == ENTRY
    assert restored._.entities == doc._.entities
    assert annotations.get_candidates(restored) == annotations.get_candidates(doc)


def test_links_follow_shifted_offsets(doc):
    merged = Doc.from_docs([doc, doc])
    assert [entity._.entry for entity in merged.ents] == [ENTRY, ENTRY]
    candidate_texts = [merged.text[c.start : c.end] for c in annotations.get_candidates(merged)]
    assert candidate_texts == ["target", "Copper Wren"] * 2
    excerpt = doc[3:].as_doc(copy_user_data=True)
    assert excerpt.ents[0]._.entry == ENTRY
    assert [(c.id, c.start) for c in annotations.get_candidates(excerpt)] == [("W-1", 4)]


def test_entry_is_none_after_kb_id_changes(doc):
    doc.set_ents([Span(doc, 4, 6, "PRODUCT", kb_id="Q42")])
    assert doc.ents[0]._.entry is None


def test_entity_record_matches_schema(doc):
    (entity,) = json.loads(json.dumps(doc._.entities))
    assert list(entity) == list(annotations.ENTITY_SCHEMA)
    assert list(entity["references"][0]) == list(annotations.ENTITY_SCHEMA["references"][0])
    assert (entity["kb_id"], entity["entry"]) == ("W-1", ENTRY)


def test_record_includes_candidates_on_request(doc):
    assert "candidates" not in annotations.doc_to_record(doc)
    candidates = annotations.doc_to_record(doc, include_candidates=True)["candidates"]
    assert [(c["id"], c["is_linked"]) for c in candidates] == [("T-1", False), ("W-1", True)]


def test_user_extensions_are_not_overwritten():
    script = """
import spacy
from spacy.tokens import Doc, Span

Span.set_extension("confidence", default="before")
nlp = spacy.blank("en")
assert not Doc.has_extension("references")
Doc.set_extension("entities", default="after")

nlp.add_pipe("reference_retriever")
doc = nlp.make_doc("Oslo")
assert (doc[:]._.confidence, doc._.entities, doc._.references) == ("before", "after", [])

from spacy_globalner.annotations import doc_to_record
doc.set_ents([Span(doc, 0, 1, "GPE")])
print(doc_to_record(doc)["entities"][0]["confidence"])
"""
    assert run_python("-c", script).stdout.strip() == "None"


def test_long_fields_are_stored_once_and_truncated_in_records():
    nlp = spacy.blank("en")
    doc = nlp("Wren " * 20)
    doc.set_ents([Span(doc, i, i + 1, "PRODUCT", kb_id="W-1") for i in range(20)])
    entry = ENTRY | {
        "description": "word " * 20_000,
        "aliases": [f"Wren {number}" for number in range(5000)],
        "stock": {f"shop {number}": number for number in range(5000)},
    }
    for entity in doc.ents:
        annotations.set_entry(entity, entry)
    assert len(doc.to_bytes()) < 2 * len(json.dumps(entry))
    copies = [
        copy_through_docbin(doc),
        Doc.from_docs([nlp("A"), doc]),
        doc[18:].as_doc(copy_user_data=True),
    ]
    assert [copy.ents[-1]._.entry for copy in copies] == [entry] * 3
    truncated = doc._.entities[0]["entry"]
    assert truncated["description"] == entry["description"][:1999] + "\u2026"
    assert (truncated["aliases"][-1], list(truncated["stock"])[-1]) == ("\u2026", "\u2026")
    assert truncated.items() >= ENTRY.items()
    assert len(json.dumps(truncated)) < 7000
