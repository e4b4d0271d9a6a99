"""Layout and markup through the shipped pipeline."""

import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc

import spacy_globalner

MARKED_UP = '<p>The prize went to <a href="/x">Ingrid Holm</a>, who was born in Oslo.[1]</p>'


@pytest.fixture(scope="module")
def nlp():
    return spacy_globalner.load()


@pytest.fixture(scope="module")
def host():
    """A pipeline with its own tokenizer rule and sentence boundaries."""
    host = spacy.blank("en")
    host.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    host.add_pipe("sentencizer")
    return spacy_globalner.add_to(host, size="small")


def get_names(doc):
    return [entity.text for entity in doc.ents]


@pytest.mark.parametrize("pipeline", ["nlp", "host"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Attendees:\nAnna\nTomas\nPriya", ["Anna", "Tomas", "Priya"]),
        ("Hi Anna\n\nTomas is late.", ["Anna", "Tomas"]),
        ("Maria Gonzalez\r\nAcme Corp\r\n12 Baker Street", ["Maria Gonzalez", "Acme Corp"]),
        ("Anna\tOslo\nTomas\tSiemens", ["Anna", "Oslo", "Tomas", "Siemens"]),
        ("The prize went to Ingrid\nHolm, who thanked us.", ["Ingrid\nHolm"]),
        ("She was born in Oslo.[1]", ["Oslo"]),
        ("He joined the World Health Organization(WHO).", ["World Health Organization"]),
        ("<b>Ingrid Holm</b>", ["Ingrid Holm"]),
        ("She works at [Siemens](https://example.com).", ["Siemens"]),
        ("Ingrid Holm<ih@example.com>", ["Ingrid Holm"]),
        ("Ingrid Holm;Tomas Berg", ["Ingrid Holm", "Tomas Berg"]),
        ('<a href="/x">Ingrid Holm</a>', ["Ingrid Holm"]),
        ('{"name":"Ingrid Holm","city":"Oslo"}', ["Ingrid Holm", "Oslo"]),
        (json.dumps(["Jos\u00e9 Garc\u00eda"]), ["Jos\\u00e9 Garc\\u00eda"]),
        ("|Ingrid Holm|Oslo|", ["Ingrid Holm", "Oslo"]),
        ("=" * 20000 + "\nIngrid Holm called.", ["Ingrid Holm"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_names_are_found_without_markup(request, pipeline, text, expected):
    doc = request.getfixturevalue(pipeline)(text)
    assert doc.text == text
    assert set(expected) <= set(get_names(doc))


def test_inline_markup_changes_no_prediction(nlp):
    plain = nlp("The prize went to Ingrid Holm, who was born in Oslo.")
    expected = [(entity.text, entity.label_, entity._.confidence) for entity in plain.ents]
    assert get_names(plain) == ["Ingrid Holm", "Oslo"]
    assert [(e.text, e.label_, e._.confidence) for e in nlp(MARKED_UP).ents] == expected


def test_a_pretokenized_doc_keeps_its_tokens(nlp):
    words = ["born", "in", "Oslo.[1]", "<b>Ingrid", "Holm</b>"]
    assert [token.text for token in nlp(Doc(nlp.vocab, words=words))] == words


def test_the_host_keeps_its_special_cases(host):
    assert [token.text for token in host("<b>gimme</b>")] == ["<b>", "gim", "me", "</b>"]


def test_tokenization_survives_serialization_and_multiprocessing(trained, trained_path):
    expected = [token.text for token in trained(MARKED_UP)]
    assert {"Ingrid", "Holm", "Oslo"} <= set(expected)
    docs = [
        spacy.load(trained_path)(MARKED_UP),
        pickle.loads(pickle.dumps(trained))(MARKED_UP),
        *trained.pipe([MARKED_UP] * 2, n_process=2, batch_size=1),
    ]
    assert [[token.text for token in doc] for doc in docs] == [expected] * 4
