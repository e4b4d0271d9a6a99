"""Which spans an index spots, and which entries it proposes for them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.sources.entry import Entry
from spacy_globalner.sources.index.tantivy import reader
from spacy_globalner.sources.index.tantivy.indexing import build_index
from spacy_globalner.sources.index.tantivy.source import IndexSource, ListSource
from spacy_globalner.sources.protocol import CandidateSource, Query

TITLES = [
    *("C++", "C#", "C", ".NET", "Brindle 1.5", "Brindle 15", "Holt & Varga", "Copper Wren"),
    *("Ford Motor Company", "Booking.com", "Quill.com, Inc.", "The Goldman Sachs Group, Inc."),
    *("Target Corporation", "NIKE, Inc.", "WHO", "IKEA", "Mg", "metformin", "Apart", "Yahoo!"),
    *("Orrin Corp. - Class A Common Stock", "sodium chloride"),
    *("Dave & Buster's Entertainment, Inc.", "1 , 2 - diol", "alpha , beta - ATP", "The Who"),
]
CODES = {"Agilent": "$A", "Onsemi": "ON", "Gartner": "IT", "Telco": "T", "Wrenco": "WRN"}


def make_source(entries):
    source = ListSource()
    source.set_entries(Entry(entry, "") if isinstance(entry, str) else entry for entry in entries)
    return source


@pytest.fixture(scope="module")
def source():
    return make_source([*TITLES, *(Entry(name, "", (code,)) for name, code in CODES.items())])


def find_pairs(source, text, *entities):
    spans = [(text.index(entity), text.index(entity) + len(entity)) for entity in entities]
    return [(text[c.start : c.end], c.entry.title) for c in source.find_candidates(text, spans)]


@pytest.mark.parametrize(
    ("text", "mention", "title"),
    [
        ("We use C# now.", "C#", "C#"),
        ("We use C++.", "C++", "C++"),
        ("We use .NET now.", ".NET", ".NET"),
        ("Try Brindle 1.5.", "Brindle 1.5", "Brindle 1.5"),
        ("Try Brindle 15.", "Brindle 15", "Brindle 15"),
        ("Ask Holt and Varga.", "Holt and Varga", "Holt & Varga"),
        ("Two Copper Wrens broke.", "Copper Wrens", "Copper Wren"),
        ("my copper\n  wren broke", "copper\n  wren", "Copper Wren"),
        ("The Copper Wren's lid", "Copper Wren", "Copper Wren"),
        ("Ask Ford Motor Co. today", "Ford Motor Co.", "Ford Motor Company"),
        ("I use Booking.com daily", "Booking.com", "Booking.com"),
        ("I use Quill daily", "Quill", "Quill.com, Inc."),
        ("I use Yahoo! daily", "Yahoo!", "Yahoo!"),
        ("At Goldman Sachs today", "Goldman Sachs", "The Goldman Sachs Group, Inc."),
        ("She joined Target LLC.", "Target LLC", "Target Corporation"),
        ("Shares of Target fell", "Target", "Target Corporation"),
        ("Shares of Nike fell", "Nike", "NIKE, Inc."),
        ("Shares of Orrin fell", "Orrin", "Orrin Corp. - Class A Common Stock"),
        ("Go to Ikea", "Ikea", "IKEA"),
        ("Metformin helps", "Metformin", "metformin"),
        ("Buy $A now", "A", "Agilent"),
        ("Buy ON now", "ON", "Onsemi"),
        ("Buy WRN now", "WRN", "Wrenco"),
    ],
)
def test_a_variant_is_spotted_retrieved_and_proposed(source, text, mention, title):
    assert (mention, title) in find_pairs(source, text)
    assert [text[start:end] for start, end in source.spot(text)] == [mention]
    [hits] = source.search([Query(" ".join(mention.split()), exact=True)])
    assert [hit.title for hit in hits] == [title]


@pytest.mark.parametrize(
    ("text", "mention", "title"),
    [
        ("at sachs goldman today", "sachs goldman", "The Goldman Sachs Group, Inc."),
        ("Take metfromin daily", "metfromin", "metformin"),
        ("Try Brindle 16 or", "Brindle", "Brindle 15"),
        ("At Goldman today", "Goldman", "The Goldman Sachs Group, Inc."),
        ("at goldman today", "goldman", "The Goldman Sachs Group, Inc."),
    ],
)
def test_partial_and_misspelled_names_are_candidates_but_not_references(
    source, text, mention, title
):
    assert (mention, title) in find_pairs(source, text)
    assert source.spot(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "A cat sat on it. It is a cat. On we go, wrn.",
        "Who is it, and who knows?",
        "SHARES RISE ON NEWS",
        "AT&T and T cells, in D.C.",
        "I hit my target with a part of it",
        "Take 5 mg of sodium, then 1 or 2 alpha units",
        "Brindle 1.55 and Brindle 1 5",
        "It is copper. Wren says so",
        "Holt\tVarga and Holt, Varga and Holt\n\nVarga",
        "See https://example.com/metformin",
    ],
)
def test_chance_matches_are_not_spotted(source, text):
    assert source.spot(text) == []


@pytest.mark.parametrize(
    ("text", "entity", "mention", "title"),
    [
        ("target shares fell", "target", "target", "Target Corporation"),
        ("buy $wrn", "$wrn", "wrn", "Wrenco"),
        ("buy $wrn", "wrn", "wrn", "Wrenco"),
        ("Onsemi Corp's chips", "Onsemi Corp's", "Onsemi Corp", "Onsemi"),
        ("Ford fell", "Ford", "Ford", "Ford Motor Company"),
        ("Dave and Buster's", "Dave and Buster", "Dave and Buster's", TITLES[-4]),
    ],
)
def test_tagged_entities_are_matched(source, text, entity, mention, title):
    assert (mention, title) in find_pairs(source, text, entity)


def test_a_candidate_has_the_name_as_the_list_writes_it(source):
    assert isinstance(source, CandidateSource)
    assert [c.name for c in source.find_candidates("$A and Nike", [])] == ["$A", "NIKE, Inc."]


def test_the_candidates_for_a_word_that_many_names_share_are_bounded():
    source = make_source([f"Orrin Fund {i}" for i in range(2000)])
    assert 0 < len(find_pairs(source, "Orrin", "Orrin")) <= 8
    assert find_pairs(source, "Orrin 1234 Fund")[0] == ("Orrin 1234 Fund", "Orrin Fund 1234")


@pytest.mark.parametrize(
    "last",
    [
        Entry("Marlow", "A yacht."),
        Entry("Marlow", "", attributes={"hull": "yacht"}),
        Entry("Marlow", "", popularity=5.0),
    ],
)
def test_context_and_popularity_select_among_many_namesakes(last):
    source = make_source([*(Entry("Marlow", f"A thing of type {i}.") for i in range(200)), last])
    entries = [
        candidate.entry for candidate in source.find_candidates("The yacht Marlow sank.", [])
    ]
    assert last in entries and len(entries) < 80


def test_an_encyclopedia_proposes_senses_only_for_entities(tmp_path):
    titles = [*(f"Mercury (sense {i})" for i in range(60)), "Mercury", "Venus"]
    build_index([Entry(title, "Something.") for title in titles], tmp_path, spot=False)
    pairs = find_pairs(IndexSource(tmp_path), "Venus and Mercury's orbit", "Mercury's")
    assert pairs[:2] == [("Mercury", "Mercury"), ("Mercury", "Mercury (sense 0)")]
    assert len(pairs) == 48


def test_a_large_list_ignores_ordinary_words(monkeypatch):
    titles = ["Police", "Last Year", "Metformin", "water", "1984", "New York", "York"]
    text = "Police said last year, in 1984, that metformin in New York water hurt the Police."
    assert len(make_source(titles).spot(text)) == 7
    monkeypatch.setattr(reader, "_LARGE_ENTRY_COUNT", 2)
    mentions = [mention for mention, _ in find_pairs(make_source(titles), text)]
    assert mentions == ["metformin", "New York", "York", "water", "Police"]


def test_a_large_list_needs_more_evidence_for_shortened_names(monkeypatch):
    monkeypatch.setattr(reader, "_LARGE_ENTRY_COUNT", 1)
    source = make_source([Entry("Monday Ltd", "A bank."), "Orrin Air"])
    text = "On Monday, they sued Monday Inc."
    assert [text[start:end] for start, end in source.spot(text)] == ["Monday Inc."]


def test_a_large_list_gives_references_only_for_described_entries(monkeypatch):
    monkeypatch.setattr(reader, "_LARGE_ENTRY_COUNT", 1)
    source = make_source([Entry("Orrin Air", "An airline."), Entry("Orrin Sea", "", label="ORG")])
    assert source.spot("Orrin Air, Orrin Sea") == [(0, 9)]
    assert ("Orrin Sea", "Orrin Sea") in find_pairs(source, "Orrin Air, Orrin Sea")


PIECES = [
    *TITLES,
    *"$.,'\n\t&+#()東é\u0301\u200b☀",
    " ",
    " ",
    " and ",
    "s",
    "'s",
    " Inc.",
    "ON",
    "7",
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.data())
def test_candidates_have_valid_offsets_in_order(source, text, data):
    offsets = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=4)))
    spans = list(zip(offsets[::2], offsets[1::2], strict=False))
    candidates = source.find_candidates(text, spans)
    assert [c[:2] for c in candidates] == sorted(c[:2] for c in candidates)
    for start, end in [*(c[:2] for c in candidates), *source.spot(text)]:
        assert 0 <= start < end <= len(text)
        assert text[start:end].strip()


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=10))
def test_any_title_retrieves_its_entry(titles):
    source = make_source(titles)
    source.limits["mention"] = len(titles)
    results = source.search([Query(title, exact=True) for title in titles])
    for title, hits in zip(titles, results, strict=True):
        assert title in [hit.title for hit in hits]
