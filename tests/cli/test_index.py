"""`globalner index` and `globalner index-corpus`."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_globalner import build_index
from spacy_globalner.sources.index.store import ORIGIN_NAME
from spacy_globalner.sources.index.tantivy.source import IndexSource


def test_a_list_is_indexed_with_its_ids_and_labels(globalner):
    Path("list.csv").write_text("Nr;Name;Typ\n1;Tromsø;GPE\n2;Wren;\n", encoding="windows-1252")
    options = ["-o", "index", "--id-column", "Nr", "--label-column", "Typ", "--label", "ORG"]
    assert "--encoding" in globalner("index", "list.csv", *options)
    assert "Indexed 2" in globalner("index", "list.csv", *options, "--encoding", "windows-1252")
    candidates = IndexSource(Path("index")).find_candidates("Wren of Tromsø", [])
    assert [(c.entry.id, c.entry.label) for c in candidates] == [("2", "ORG"), ("1", "GPE")]


def test_replacing_an_index_is_reported_or_needs_overwrite(globalner):
    Path("names.txt").write_text("Oslo\nLima\n")
    assert "Replaced" not in globalner("index", "names.txt", "-o", "index")
    assert "Replaced a tantivy index of 2 entries" in globalner("index", "names.txt", "-o", "index")
    assert "--overwrite" in globalner("index-corpus", "names.txt", "-o", "index")
    assert "Indexed 2" in globalner("index-corpus", "names.txt", "-o", "index", "--overwrite")
    assert "--overwrite" in globalner("index", "names.txt", "-o", "index")
    assert "Replaced a corpus index" in globalner(
        "index", "names.txt", "-o", "index", "--overwrite"
    )


@pytest.mark.parametrize("command", ["index", "index-corpus"])
def test_only_the_same_files_replace_an_index(globalner, monkeypatch, command):
    Path("project").mkdir()
    Path("project/names.txt").write_text("Oslo\nLima\n")
    Path("other.txt").write_text("Rome\n")
    globalner(command, "project/names.txt", "-o", "project/index")
    message = globalner(command, "other.txt", "-o", "project/index")
    assert "--overwrite" in message
    assert ("--update" in message) == (command == "index")
    monkeypatch.chdir(Path("project").rename("moved"))
    Path("names.txt").write_text("Bern\n")
    assert "of 2 entries" in globalner(command, "names.txt", "-o", "index")
    assert "Replaced" in globalner(command, "../other.txt", "-o", "index", "--overwrite")


def test_a_rebuild_does_not_discard_updates(globalner):
    Path("names.txt").write_text("Oslo\nLima\n")
    for options in ([], ["--update"], ["--remove", "Oslo"], []):
        assert "Indexed 2" in globalner("index", "names.txt", "-o", "index", *options)
    Path("names.txt").write_text("Rome\n")
    globalner("index", "names.txt", "-o", "index", "--update")
    assert "a series of updates" in globalner("index", "names.txt", "-o", "index")
    with pytest.raises(ValueError, match="--overwrite"):
        build_index(["Bern"], "index")


def test_an_index_with_no_record_of_its_files_is_compared_by_content(globalner):
    build_index(["Oslo", "Lima", "Rome"], "index")
    Path("index", ORIGIN_NAME).unlink()
    Path("names.txt").write_text("Oslo\nBern\n")
    assert "--update" in globalner("index", "names.txt", "-o", "index")
    assert build_index(iter(["Oslo", "Rome", "Bern", "Riga"]), "index").written == 4


def test_a_directory_of_docbins_is_a_corpus(globalner):
    Path("docs").mkdir()
    nlp = spacy.blank("xx")
    for name in ("Oslo", "Lima"):
        DocBin(docs=[nlp(f"{name} is a city.")]).to_disk(f"docs/{name}.spacy")
    assert "Indexed 2 documents" in globalner("index-corpus", "docs", "-o", "corpus")


def test_the_popularity_column_is_stored(globalner):
    Path("list.csv").write_text('name,Einwohner\nOslo,"717,710"\n')
    globalner("index", "list.csv", "-o", "cli", "--popularity-column", "Einwohner")
    build_index("list.csv", "api", popularity_column="Einwohner")
    for directory in ("cli", "api"):
        [candidate] = IndexSource(Path(directory)).find_candidates("in Oslo", [(3, 7)])
        assert candidate.entry.popularity == 717_710
