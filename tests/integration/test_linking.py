"""The built-in ranker with the `small` pipeline, on lists as people write them."""

import pytest
import spacy

import spacy_globalner

from ..util import list_entities

ILLINOIS, MISSOURI = ("Springfield", "city in Illinois"), ("Springfield", "city in Missouri")
PHONES = ["Apple iPhone 15 Pro Max 256GB", "Apple iPhone 15 Pro Max 512GB"]


@pytest.fixture(scope="module")
def nlp():
    return spacy_globalner.load(size="small")


@pytest.fixture(scope="module")
def wikipedia():
    return spacy_globalner.load(size="small", wikipedia=True)


def tag_text(nlp, rows, text):
    """Attach `rows`, each a name or (name, description, aliases), with their indices as ids."""
    rows = [(row,) if isinstance(row, str) else row for row in rows]
    columns = ("name", "description", "aliases")
    records = [
        {"id": str(i), **dict(zip(columns, row, strict=False))} for i, row in enumerate(rows)
    ]
    spacy_globalner.attach_indexes(nlp, records)
    return nlp(text)


def list_links(doc):
    return [(entity.text, entity.kb_id_) for entity in doc.ents if entity.kb_id_]


@pytest.mark.parametrize(
    ("rows", "text", "mention", "index"),
    [
        ([ILLINOIS, MISSOURI], "We opened a depot in Springfield, Missouri.", "Springfield", 1),
        ([MISSOURI, ILLINOIS], "We opened a depot in Springfield, Missouri.", "Springfield", 0),
        (
            [*[("John Smith", "accountant")] * 60, ("John Smith", "cardiologist")],
            "The cardiologist John Smith examined her.",
            "John Smith",
            60,
        ),
        (["OKAFOR, Daniel"], "The loan was approved by Daniel Okafor.", "Daniel Okafor", 0),
        (["Helen Margaret Voss"], "We wrote to Helen M. Voss.", "Helen M. Voss", 0),
        (["Helen Margaret Voss"], "We wrote to Helen Voss.", "Helen Voss", 0),
        (["Sergei Lavrov"], "They met Sergey Lavrov in Ankara.", "Sergey Lavrov", 0),
        (["Sergei Lavrov"], "They met Sergei Lavorv in Ankara.", "Sergei Lavorv", 0),
        (["Hizballah"], "Hezbollah denied the report.", "Hezbollah", 0),
        (
            ["Brightwell Manufacturing Company"],
            "The parts came from Brightwell Mfg Co. last week.",
            "Brightwell Mfg Co.",
            0,
        ),
        (["PJSC Uralvest"], "Regulators fined Uralvest.", "Uralvest", 0),
        (["Acme Ltd"], "Acme GmbH is not part of Acme Ltd today.", "Acme Ltd", 0),
        (["type 2 diabetes"], "He has type II diabetes.", "type II diabetes", 0),
        (["interferon gamma"], "They measured interferon-\u03b3 levels.", "interferon-\u03b3", 0),
        (["Sjögren's syndrome"], "She has Sjogren's syndrome.", "Sjogren's syndrome", 0),
        (["hydrochlorothiazide"], "He takes hydrochloro-\nthiazide.", "hydrochloro-\nthiazide", 0),
        (["Sony WH-1000XM5"], "My WH-1000XM5 won't pair.", "WH-1000XM5", 0),
        (["Heparin - 1000 units", "Heparin - 5000 units"], "Give Heparin 5000 units.", None, 1),
        (PHONES, "My 512GB iPhone 15 Pro Max overheats.", None, 1),
        (["Skyfall - James Bond"], "We watched Skyfall again.", "Skyfall", 0),
        (["United Nations"], "The UN called for a ceasefire.", "UN", 0),
    ],
)
def test_a_variant_links_to_its_row(nlp, rows, text, mention, index):
    [(written, kb_id)] = list_links(tag_text(nlp, rows, text))
    assert (written, kb_id) == (mention or written, str(index))


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ([("John Smith", "arms dealer")], "John Smith, a dentist in Ohio, won the marathon."),
        ([ILLINOIS], "We opened a depot in Springfield, Missouri."),
        (["PARTY OF GOD"], "Only members of the Party may vote."),
        (["KIM, Un Chol", "JORDAN, Marco"], "The UN sent an envoy to Jordan."),
        (
            [("American Bar Association", "", ["ABA"])],
            "The American Bankers Association (ABA) opposed it.",
        ),
        (["Sony WH-1000XM5"], "My Sony WH-1000XM4 won't pair."),
        (["iPhone 15"], "my iphone 15 plus overheats"),
        (PHONES, "I called Apple about it."),
        (PHONES[:1], "I called Apple about it."),
        ([("Paris", "a heavy metal band")], "They flew from Rome to Paris on Monday."),
    ],
)
def test_something_else_is_not_linked_and_keeps_its_label(nlp, rows, text):
    doc = tag_text(nlp, rows, text)
    assert list_links(doc) == []
    assert list_entities(doc) == list_entities(nlp(text, disable=["reference_retriever"]))


def test_a_tie_has_no_id_and_shows_its_contenders(nlp):
    (entity,) = tag_text(nlp, ["Maria Garcia"] * 2, "We hired Maria Garcia.").ents
    assert (entity.kb_id_, entity._.entry) == ("", None)
    first, second = entity._.candidates
    assert {first["id"], second["id"]} == {"0", "1"}
    assert first["score"] == pytest.approx(second["score"]) and 0.25 < first["score"] <= 0.5


@pytest.mark.parametrize("namesake_count", [2, 60])
def test_popularity_decides_without_context(nlp, namesake_count):
    rows = [
        {"id": "village", "name": "Marlow", "population": 100 + i} for i in range(namesake_count)
    ]
    rows = [row | {"id": f"village-{i}"} for i, row in enumerate(rows)]
    spacy_globalner.attach_indexes(
        nlp, [*rows, {"id": "city", "name": "Marlow", "population": 3e6}]
    )
    assert list_links(nlp("They moved to Marlow last year.")) == [("Marlow", "city")]


def test_wikipedia_links_by_prior_and_context(wikipedia):
    (entity,) = wikipedia("The EU imposed sanctions.").ents
    assert entity.kb_id_ == entity._.candidates[0]["id"] == "European Union"
    assert entity._.entry["source"] == "wikipedia"
    assert entity._.entry["url"] == "https://en.wikipedia.org/wiki/European_Union"
    [(_, title)] = list_links(wikipedia("Washington imposed sanctions."))
    assert title in ("Washington, D.C.", "United States")
    assert list_links(wikipedia("Amanda said no.")) == []


def test_wikipedia_is_off_by_default(nlp):
    assert list_links(tag_text(nlp, ["Copper Wren"], "The EU imposed sanctions.")) == []


def test_a_list_outranks_wikipedia_also_after_saving(tmp_path):
    rows = [{"id": "C-1", "name": "Siemens AG"}]
    spacy_globalner.load(rows, size="small", wikipedia=True).to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Siemens opened a plant in Norway.")
    assert list_links(doc) == [("Siemens", "C-1"), ("Norway", "Norway")]
