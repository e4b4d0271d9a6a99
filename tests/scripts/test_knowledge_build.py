import bz2
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from spacy_globalner.knowledge import KnowledgeBase

from ..util import run_python

ROOT = Path(__file__).parents[2]
PAGES = {
    "Mira Holm": (
        "{{Infobox|name=Mira}}[[File:M.jpg|thumb|She is a sight]]'''Mira Holm''' (born 1 May 1980)"
        "<ref>It is a source.</ref> is a former Norwegian [[singer]] and actress signed to "
        "[[Copper Wren Group|Wren]].\n==Life==\nShe left."
    ),
    "Copper Wren Group": (
        "The '''Copper Wren Group''' ('''CWG''') is a pulp and paper company headquartered in "
        "[[Ashby, Missouri|Ashby]], Canada."
    ),
    "Copper Wren Ltd": "The Copper Wren Group is a paper company in Canada.",
    "Wren Paper": "#REDIRECT [[Copper Wren Group]]",
    "Ashby, Missouri": "'''Ashby''' is a small city located in Holt County, Missouri.",
    "Ashby, Ohio": "'''Ashby''' is a village in Ohio.",
    "Ashby": "'''Ashby''' may refer to:",
    "List of wrens": "A wren is a bird.",
    "Tides (1999 film)": "It earned little.",
}


def format_page(title, wikitext, namespace=0):
    return (
        f"<page><title>{escape(title)}</title><ns>{namespace}</ns>"
        f"<revision><text>{escape(wikitext)}</text></revision></page>"
    )


def run_script(name, *arguments):
    return run_python("-m", f"scripts.knowledge.{name}", *arguments, cwd=ROOT, check=False)


def run_build(directory):
    paths = directory / "sources", directory / "output"
    return run_script("build", *paths, "--cache-directory", directory / "cache")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("knowledge")
    pages = [format_page(*page) for page in PAGES.items()] + [format_page("Talk Page", "Hi", 1)]
    xml = (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'
    )
    (directory / "dump.xml.bz2").write_bytes(bz2.compress(xml.encode("utf-8")))
    result = run_script("convert_dump", directory / "dump.xml.bz2", directory / "sources")
    assert result.returncode == 0, result.stderr
    titles = "Copper_Wren_Group\nAshby,_Missouri\n"
    (directory / "sources" / "frequent-titles.txt").write_text(titles, "utf-8")
    result = run_build(directory)
    assert result.returncode == 0, result.stderr
    return directory


def test_entries_are_the_articles_with_their_types(directory):
    knowledge_base = KnowledgeBase(directory / "output")
    entries = map(knowledge_base.get_entry, range(len(knowledge_base)))
    assert {entry.title: (entry.type_phrase, entry.country) for entry in entries} == {
        "Mira Holm": ("Norwegian actress", "Norway"),
        "Copper Wren Group": ("paper company", "Canada"),
        "Ashby, Missouri": ("city in Missouri", "United States"),
        "Ashby, Ohio": ("village in Ohio", "United States"),
        "Tides (1999 film)": ("", ""),
    }


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("Ashby", ["Ashby, Missouri", "Ashby, Ohio"]),
        ("CWG", ["Copper Wren Group"]),
        ("wren paper", ["Copper Wren Group"]),
        ("Copper Wren Ltd", ["Copper Wren Group"]),
        ("#MiraHolm", ["Mira Holm"]),
    ],
)
def test_names_lead_to_their_entries(directory, name, titles):
    knowledge_base = KnowledgeBase(directory / "output")
    senses = knowledge_base.find_senses(name)
    assert [knowledge_base.get_entry(sense.index).title for sense in senses] == titles


def test_second_build_reuses_the_cache_and_gives_the_same_files(directory):
    expected = KnowledgeBase(directory / "output").digest
    result = run_build(directory)
    assert "Wrote 5 entries" in result.stdout and "Running" not in result.stdout
    assert KnowledgeBase(directory / "output").digest == expected


def test_missing_source_is_named(tmp_path):
    assert "sources has no leads.jsonl" in run_build(tmp_path).stderr
