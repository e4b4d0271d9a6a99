"""Normalization, and the alignment of a mention's terms with a name's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.sources.analysis.alignment import MatchKind, align_terms
from spacy_globalner.sources.analysis.normalization import find_terms, normalize_name


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Sjögren\u2019s syndrome", "SJOGREN syndrome"),
        ("type II", "Type 2"),
        ("second edition", "2nd edition"),
        ("interferon-\u03b3", "interferon gamma"),
        ("hydrochloro-\n thiazide", "hydrochlorothiazide"),
        ("WH-1000XM5", "wh 1000 xm 5"),
        ("Holt & Varga", "Holt and Varga"),
        ("5,000 units", "5000 units"),
        ("Москва", "Moskva"),
    ],
)
def test_spellings_have_the_same_terms(first, second):
    assert normalize_name(first) == normalize_name(second) != ()


@pytest.mark.parametrize(("first", "second"), [("C++", "C#"), ("1.5", "15"), ("S24+", "S24")])
def test_significant_symbols_are_kept(first, second):
    assert normalize_name(first) != normalize_name(second)


@pytest.mark.parametrize(
    ("mention", "name", "expected"),
    [
        ("Daniel Okafor", "OKAFOR, Daniel", "EQUAL EQUAL"),
        ("Helen M. Voss", "Helen Margaret Voss", "EQUAL INITIAL EQUAL"),
        ("Hezbollah", "Hizballah", "SAME_SOUND"),
        ("metformim", "metformin", "CLOSE"),
        ("Mfg", "Manufacturing", "ABBREVIATION"),
        ("Air Pods", "AirPods", "JOINED JOINED"),
        ("BoE", "Bank of England", "ACRONYM"),
        ("Wrens", "Wren", "PLURAL"),
        ("XM4", "XM5", "EQUAL UNMATCHED"),
        ("Holm Holm", "Holm", "EQUAL UNMATCHED"),
    ],
)
def test_terms_are_matched_by_kind(mention, name, expected):
    alignment = align_terms(normalize_name(mention), normalize_name(name))
    assert " ".join(match.kind.name for match in alignment.mention) == expected


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(), st.text("ab 1-é'"))
def test_terms_are_ordered_and_matches_are_mutual(text, name):
    terms = list(find_terms(text + name))
    offsets = [offset for term in terms for offset in term[1:]]
    assert offsets == sorted(offsets) and all(term.text for term in terms)
    alignment = align_terms(normalize_name(text + name), normalize_name(name))
    for side, other in (alignment, alignment[::-1]):
        assert all(
            other[m.other_index].kind == m.kind for m in side if m.kind != MatchKind.UNMATCHED
        )
