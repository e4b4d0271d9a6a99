"""`globalner index` and `globalner index-corpus`."""

from pathlib import Path

import spacy
from spacy.tokens import DocBin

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


def test_a_directory_of_docbins_is_a_corpus(globalner):
    Path("docs").mkdir()
    nlp = spacy.blank("xx")
    for name in ("Oslo", "Lima"):
        DocBin(docs=[nlp(f"{name} is a city.")]).to_disk(f"docs/{name}.spacy")
    assert "Indexed 2 documents" in globalner("index-corpus", "docs", "-o", "corpus")
