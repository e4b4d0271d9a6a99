"""Grouping mentions into rows. A mention is "text|LABEL", and a document is a list of them."""

import random

import pytest

from spacy_globalner.aggregation import variants
from spacy_globalner.aggregation.mentions import Link, Mention, get_link_status
from spacy_globalner.aggregation.table import MAX_ALIASES, EntityTable


def parse_mention(markup):
    if isinstance(markup, Mention):
        return markup
    text, label = markup.split("|")
    return Mention(text.strip("()"), label, is_parenthesized=text.startswith("("))


def build_rows(*documents):
    with EntityTable() as table:
        for document in documents:
            table.add_document(map(parse_mention, document))
        return table.build_rows()


def list_groups(*documents):
    return sorted(sorted([row.name, *row.aliases]) for row in build_rows(*documents))


def make_documents(label, names):
    return [[f"{name}|{label}"] for name in names]


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("PERSON", ["José García", "JOSE GARCIA", "GARCIA, Jose", "Jose Garcia's"]),
        ("PERSON", ["Helen Margaret Voss", "Helen M. Voss", "Helen Voss"]),
        ("PERSON", ["Sergei Lavrov", "Sergey Lavrov"]),
        ("PER", ["Sergei Lavrov", "Sergei Lavorv"]),
        ("ORG", ["Hizballah", "Hezbollah"]),
        ("ORG", ["Acme Ltd", "Acme Limited", "ACME", "the Acme Ltd."]),
        ("ORG", ["Brightwell Manufacturing Company", "Brightwell Mfg Co."]),
        ("ORG", ["U.S. Navy", "US Navy", "the United States Navy"]),
        ("GPE", ["St. Louis", "Saint Louis"]),
        ("NORP", ["Democrat", "Democrats"]),
        ("PRODUCT", ["Sony WH-1000XM5", "WH1000XM5", "wh-1000xm5"]),
    ],
)
def test_variants_in_different_documents_share_a_row(label, names):
    assert list_groups(*make_documents(label, names)) == [sorted(names)]


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("PERSON", ["Maria Garcia", "Mario Garcia", "Garcia Maria"]),
        ("PERSON", ["Daniel Okafor", "Daniela Okafor"]),
        ("PERSON", ["Alessandro Rossi", "Alessandra Rossi"]),
        ("PERSON", ["Anna Larsen", "Anna Larson"]),
        ("PERSON", ["John Smith Jr.", "John Smith"]),
        ("PERSON", ["George W. Bush", "George H. W. Bush"]),
        ("PERSON", ["Martin Luther King", "Martin Luther"]),
        ("PERSON", ["李明", "黎明"]),
        ("ORG", ["Acme Ltd", "Acme GmbH"]),
        ("ORG", ["The Who", "the WHO"]),
        ("GPE", ["Nigeria", "Niger", "Australia", "Austria", "Colombia", "Columbia"]),
        ("GPE", ["Stratford", "Stretford"]),
        ("GPE", ["New York City", "York", "Paris, Texas", "Paris"]),
        ("PRODUCT", ["Sony WH-1000XM4", "Sony WH-1000XM5"]),
        ("PRODUCT", ["iPhone 15 Plus", "iPhone 15", "iPhone 1.5"]),
        ("LANGUAGE", ["C++", "C#", "C", "!!!", "???"]),
    ],
)
def test_similar_names_stay_apart_even_in_one_document(label, names):
    documents = make_documents(label, names)
    expected = sorted([name] for name in names)
    assert list_groups(*documents) == expected
    assert list_groups([mention for [mention] in documents]) == expected


@pytest.mark.parametrize(
    ("label", "names"),
    [
        ("PERSON", ["Helen M. Voss", "Helen Voss", "Helen J. Voss"]),
        ("ORG", ["Acme Ltd", "Acme", "Acme GmbH"]),
    ],
)
def test_a_name_that_matches_two_incompatible_names_joins_neither(label, names):
    assert len(build_rows(*make_documents(label, names))) == 3


def test_labels_are_never_merged_and_numbers_are_omitted():
    rows = build_rows(
        ["Jordan|GPE", "Michael Jordan|PERSON", "2024|DATE"], ["Jordan|ORG", "5|MONEY"]
    )
    assert [(row.name, row.aliases) for row in rows] == [
        ("Jordan", []),
        ("Jordan", []),
        ("Michael Jordan", []),
    ]


@pytest.mark.parametrize(
    "document",
    [
        ["Holm|PERSON", "Ingrid Holm|PERSON", "Ingrid|PERSON", "I. Holm|PERSON"],
        ["Helen M. Voss|PERSON", "Helen Voss|PERSON", "Voss|PERSON"],
        ["the Department of Justice|ORG", "DOJ|ORG"],
        ["Centers for Disease Control and Prevention|ORG", "(CDC)|ORG", "CDC|ORG"],
        ["WHO|ORG", "(World Health Organization)|ORG"],
        ["Uralvest Capital Partners|ORG", "Uralvest|ORG"],
        ["Sony WH-1000XM5|PRODUCT", "XM5|PRODUCT"],
    ],
)
def test_short_forms_join_the_full_name_in_their_document(document):
    [row] = build_rows(document)
    assert row.name == max((parse_mention(markup).text for markup in document), key=len)
    assert (row.mention_count, row.document_count) == (len(document), 1)


def test_a_surname_follows_each_document_and_stays_apart_when_ambiguous():
    rows = build_rows(
        ["Ingrid Holm|PERSON", "Holm|PERSON", "Holm|PERSON"],
        ["Peter Holm|PERSON", "Holm|PERSON"],
        ["Ingrid Holm|PERSON", "Peter Holm|PERSON", "Holm|PERSON"],
        ["Holm|PERSON"],
    )
    assert [(row.name, row.mention_count, row.document_count) for row in rows] == [
        ("Ingrid Holm", 4, 2),
        ("Peter Holm", 3, 2),
        ("Holm", 2, 2),
    ]


def test_a_short_form_alone_follows_the_corpus_only_if_all_evidence_agrees():
    definition = ["American Bar Association|ORG", "(ABA)|ORG"]
    assert len(build_rows(definition, ["ABA|ORG"])) == 1
    assert (
        len(build_rows(definition, ["ABA|ORG"], ["American Bankers Association|ORG", "ABA|ORG"]))
        == 3
    )
    article, headline = ["Ingrid Holm|PERSON", "Holm|PERSON"], ["Holm|PERSON"]
    assert len(build_rows(article, headline)) == 2
    assert len(build_rows(article, article, headline)) == 1
    assert len(build_rows(article, article, headline, ["Peter Holm|PERSON"])) == 3


def test_a_parent_company_is_not_short_for_its_subsidiary():
    assert len(build_rows(["Uralvest|ORG", "Uralvest Cloud|ORG"])) == 2
    rows = build_rows(["Uralvest Cloud|ORG", "Uralvest|ORG"], ["Uralvest|ORG"], ["Uralvest|ORG"])
    assert [(row.name, row.mention_count) for row in rows] == [
        ("Uralvest", 3),
        ("Uralvest Cloud", 1),
    ]


def test_links_ties_and_rejected_namesakes_have_rows_of_their_own():
    linked = Mention("J. Smith", "PERSON", Link("watchlist", "7", title="SMITH, John", url="u"))
    tied = Mention("John Smith", "PERSON", Link("watchlist", candidates=("7", "8")))
    rows = build_rows([linked, "Smith|PERSON"], [linked], [tied, tied], ["John Smith|PERSON"])
    assert [(r.name, r.link_status, r.source, r.candidates, r.mention_count) for r in rows] == [
        ("SMITH, John", "linked", "watchlist", [], 3),
        ("John Smith", "tied", "watchlist", ["7", "8"], 2),
        ("John Smith", "unlinked", "", [], 1),
    ]
    assert (rows[0].id, rows[0].url) == ("7", "u")
    assert len({row.id for row in rows}) == 3


def test_ids_are_unique_across_sources_and_after_a_round_trip():
    [row] = build_rows(["Mira|PERSON"])
    links = [Link("a", "1"), Link("b", "1"), Link("a", row.id)]
    rows = build_rows(["Mira|PERSON"], *([Mention("Mira", "PERSON", link)] for link in links))
    ids = {row.id: row.link_status for row in rows}
    assert len(ids) == 4
    assert ids["a:1"] == ids["b:1"] == ids[row.id] == "linked"


def test_the_table_does_not_depend_on_the_order_of_documents():
    documents = [
        *make_documents("PERSON", ["Helen M. Voss", "Helen Voss", "helen voss", "Helen J. Voss"]),
        *make_documents("ORG", ["Acme Ltd", "Acme Limited", "ACME", "WHO", "US Navy", "U.S. Navy"]),
        ["World Health Organization|ORG", "WHO|ORG"],
    ]
    expected = build_rows(*documents)
    for seed in range(10):
        assert build_rows(*random.Random(seed).sample(documents, len(documents))) == expected


def test_an_id_survives_added_documents_and_variants():
    documents = [["Helen Voss|PERSON"], ["Acme|ORG"]]
    added = [["Helen M. Voss|PERSON", "Voss|PERSON", "ACME Ltd|ORG"]] * 3
    before, after = (
        {row.label: row.id for row in build_rows(*corpus)}
        for corpus in (documents, documents + added)
    )
    assert before == after == {"PERSON": "ent-0d243f02a965", "ORG": "ent-b264e68f6eaa"}


def test_comparisons_and_aliases_are_bounded(monkeypatch):
    comparisons = []
    monkeypatch.setattr(variants, "is_variant", lambda *pair: comparisons.append(pair))
    names = [f"John {'a' * (i // 20)}{'b' * (i % 20)}c Smith" for i in range(400)]
    assert len(build_rows(*make_documents("PERSON", names))) == len(names)
    assert len(comparisons) <= variants.MAX_BLOCK_SIZE * len(names)
    [row] = build_rows([Mention(name, "PERSON", Link("a", "1")) for name in names])
    assert (len(row.aliases), row.mention_count) == (MAX_ALIASES, len(names))


@pytest.mark.parametrize(
    ("kb_id", "scores", "expected"),
    [
        ("", [0.48, 0.47], "tied"),
        ("", [0.55, 0.4, 0.01], "tied"),
        ("", [0.1, 0.1], "unlinked"),
        ("", [0.45, 0.1], "unlinked"),
        ("", [], "unlinked"),
        ("0", [0.48, 0.47], "linked"),
    ],
)
def test_a_tie_needs_close_candidates_that_are_probable_together(kb_id, scores, expected):
    candidates = [{"id": str(i), "source": "a", "score": score} for i, score in enumerate(scores)]
    assert get_link_status({"kb_id": kb_id, "candidates": candidates}) == expected
