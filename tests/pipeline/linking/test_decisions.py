"""The decisions that follow scoring, on given scores."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.pipeline.linking.matches import (
    ENCYCLOPEDIA,
    USER_LIST,
    Entity,
    EntityIndex,
    Match,
    make_entry_record,
)
from spacy_globalner.pipeline.linking.selection import is_eligible, select_links
from spacy_globalner.pipeline.linking.short_forms import (
    ShortFormLabels,
    drop_redefined_acronyms,
    link_acronyms,
    link_short_forms,
)
from spacy_globalner.sources.entry import Entry

POLICY = ShortFormLabels(frozenset({"PERSON"}), frozenset({"GPE"}))


def make_match(start, end, kb_id, score=0.9, name="", priority=USER_LIST):
    return Match(start, end, name, Entry(name, "", id=kb_id), str(priority), priority, score)


def decide_links(text, entities, matches):
    words, index = tuple(text.split()), EntityIndex(entities)
    matches = [match for match in matches if is_eligible(match, index)]
    links = drop_redefined_acronyms(select_links(matches, index, words, 0.5), index, words)
    links = link_acronyms(links, index, words, POLICY.no_short_form_labels)
    return link_short_forms(links, [m for m in matches if m.score < 0.05], index, words, POLICY)


def list_links(text, entities, matches):
    words = text.split()
    return [
        (" ".join(words[link.start : link.end]), "" if link.is_tie else link.kb_id)
        for link in decide_links(text, entities, matches)
    ]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ((0.2, 0.1, 0.05, 0.6), [("Marlow", "3")]),
        ((0.46, 0.52), [("Marlow", "")]),
        ((0.3, 0.3, 0.3), [("Marlow", "")]),
        ((0.2, 0.2), []),
        ((0.4, 0.1), []),
    ],
)
def test_best_sense_is_linked_unless_it_is_tied_or_improbable(scores, expected):
    matches = [make_match(0, 1, str(i), score) for i, score in enumerate(scores)]
    assert list_links("Marlow", [], matches) == expected


@pytest.mark.parametrize(("list_score", "expected"), [(0.6, "list"), (0.3, "article")])
def test_accepted_list_entry_outranks_encyclopedia(list_score, expected):
    matches = [
        make_match(0, 1, "article", 0.99, priority=ENCYCLOPEDIA),
        make_match(0, 1, "list", list_score),
    ]
    assert list_links("Marlow", [], matches) == [("Marlow", expected)]


@pytest.mark.parametrize(
    ("entity", "expected"),
    [
        (Entity(0, 3, "ORG", confidence=0.9), []),
        (Entity(0, 3, "ORG", confidence=0.45), [("Apple", "AAPL")]),
        (Entity(0, 3, "QUANTITY", is_name=False), [("Apple", "AAPL")]),
        (Entity(0, 3, "QUANTITY", is_fixed=True), []),
        (Entity(0, 1, "", is_fixed=True), []),
        (Entity(0, 1, "ORG", is_fixed=True), [("Apple", "AAPL")]),
        (Entity(0, 1, "ORG", "Q312", is_fixed=True), []),
    ],
)
def test_overlapping_entity_limits_link(entity, expected):
    assert list_links("Apple Hospitality REIT", [entity], [make_match(0, 1, "AAPL")]) == expected


def test_preset_id_needs_no_score():
    entities = [Entity(0, 1, "ORG", "AAPL", is_fixed=True)]
    assert list_links("Apple", entities, [make_match(0, 1, "AAPL", 0.1)]) == [("Apple", "AAPL")]


def test_longest_span_wins_without_leading_article():
    matches = [make_match(0, 3, "W"), make_match(1, 3, "W"), make_match(2, 3, "bird", 0.99)]
    assert list_links("The Copper Wren", [Entity(2, 3, "PERSON")], matches) == [
        ("Copper Wren", "W")
    ]


@pytest.mark.parametrize(
    ("parenthesis", "link_count"),
    [("( HVG )", 3), ('( " HVG " )', 3), ("( HVG , Oslo )", 3), ("( Oslo )", 1), ("HVG", 1)],
)
def test_defined_acronym_carries_link(parenthesis, link_count):
    text = f"HVG or Holt Varga Group {parenthesis} said HVG and hvg"
    links = list_links(text, [], [make_match(2, 5, "7")])
    assert links == [("Holt Varga Group", "7"), ("HVG", "7"), ("HVG", "7")][:link_count]


@pytest.mark.parametrize(("name", "link_count"), [("Holm Valley Guild", 0), ("HVG", 1)])
def test_acronym_that_is_defined_as_another_name_is_not_linked(name, link_count):
    entities, matches = [Entity(0, 3, "ORG")], [make_match(4, 5, "7", name=name)]
    assert len(list_links("Holt Varga Group ( HVG )", entities, matches)) == link_count


def test_defined_acronym_overrides_listed_code():
    matches = [make_match(0, 3, "7"), make_match(4, 5, "other"), make_match(6, 7, "other")]
    links = list_links("Holt Varga Group ( HVG ) HVG", [], matches)
    assert [kb_id for _, kb_id in links] == ["7", "7", "7"]


@pytest.mark.parametrize(
    ("text", "labels", "is_carried"),
    [
        ("Ingrid Holm and Holm", ("PERSON", "PERSON"), True),
        ("Brindle Motors and Brindle", ("ORG", "ORG"), True),
        ("Brindle Phone and Brindle", ("PRODUCT", "ORG"), False),
        ("Oslo Airlines and Oslo", ("ORG", "GPE"), False),
        ("West Virginia and Virginia", ("GPE", "GPE"), False),
        ("Ingrid Holm and Berg", ("PERSON", "PERSON"), False),
    ],
)
def test_short_form_carries_link_if_labels_agree(text, labels, is_carried):
    entities = [Entity(0, 2, labels[0]), Entity(3, 4, labels[1])]
    assert len(list_links(text, entities, [make_match(0, 2, "7")])) == 1 + is_carried


def test_surname_refers_to_latest_full_name():
    text = "Holm , Ingrid Holm , Holm , Tomas Holm , Holm"
    entities = [Entity(*span, "PERSON") for span in [(0, 1), (2, 4), (5, 6), (7, 9), (10, 11)]]
    matches = [make_match(2, 4, "ingrid"), make_match(5, 6, "town"), make_match(10, 11, "ingrid")]
    links = decide_links(text, entities, matches)
    assert [(link.start, link.kb_id) for link in links] == [(2, "ingrid"), (5, "ingrid")]


def test_listed_name_is_not_a_short_form():
    entities = [Entity(0, 2, "ORG"), Entity(3, 4, "ORG")]
    matches = [make_match(0, 2, "APLE"), make_match(3, 4, "AAPL", name="Apple")]
    links = list_links("Apple Hospitality and Apple", entities, matches)
    assert links == [("Apple Hospitality", "APLE"), ("Apple", "AAPL")]


def test_entry_record_keeps_columns_with_reserved_names():
    entry = Entry("Wren", "", attributes={"score": 3, "price": "12"})
    assert make_entry_record(Match(0, 1, "Wren", entry, "list", score=0.5)) == {
        "id": "Wren",
        "title": "Wren",
        "source": "list",
        "score": 0.5,
        "entry_score": 3,
        "price": "12",
    }


SPANS = st.tuples(st.integers(0, 9), st.integers(1, 3)).map(lambda s: (s[0], s[0] + s[1]))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(SPANS, st.sampled_from(["ORG", "PERSON", "DATE"]), st.booleans())),
    st.lists(st.tuples(SPANS, st.sampled_from("12"), st.floats(0, 1))),
)
def test_links_are_disjoint_and_keep_fixed_spans(entity_rows, match_rows):
    entities = []
    for (start, end), label, is_fixed in entity_rows:
        if not EntityIndex(entities).find_overlapping(start, end):
            entities.append(Entity(start, end, label, is_fixed=is_fixed))
    matches = [make_match(*span, kb_id, score) for span, kb_id, score in match_rows]
    links = decide_links("Ab Cd ( AC ) Ab AC Cd Ab Cd AC Ab", entities, matches)
    linked_words = [i for link in links for i in range(link.start, link.end)]
    assert linked_words == sorted(set(linked_words))
    for link in links:
        overlapping = EntityIndex(entities).find_overlapping(link.start, link.end)
        assert all(entity[:2] == link[:2] for entity in overlapping if entity.is_fixed)


def test_a_country_code_is_not_an_acronym():
    entities = [Entity(0, 1, "ORG"), Entity(2, 3, "GPE"), Entity(5, 6, "GPE")]
    assert list_links("Unisys ( US ) and US", entities, [make_match(0, 1, "7")]) == [
        ("Unisys", "7")
    ]


@pytest.mark.parametrize("name", ["Sony", "Sony Corp."])
def test_an_exact_article_is_not_a_short_form(name):
    entities = [Entity(0, 2, "ORG"), Entity(3, 4, "ORG")]
    matches = [
        make_match(0, 2, "studio", priority=ENCYCLOPEDIA),
        make_match(3, 4, "parent", name=name, priority=ENCYCLOPEDIA),
    ]
    assert list_links("Sony Pictures and Sony", entities, matches)[1] == ("Sony", "parent")
