"""Attaching indexes and lists to a pipeline, and saving it with them."""

import json
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import spacy

from spacy_globalner.pipeline.provenance import get_source_fingerprints
from spacy_globalner.references import attach_indexes, build_index
from spacy_globalner.sources.cache import QueryCache
from spacy_globalner.sources.index.corpus.source import build_corpus
from spacy_globalner.sources.index.tantivy.source import IndexSource
from spacy_globalner.sources.protocol import Hit, Query

from .util import make_index_config

SOURCES = "components.reference_retriever.sources"


def make_rows(description):
    return [{"id": 7, "name": "Copper Wren", "description": description, "label": "PRODUCT"}]


def add_empty_mentions(doc):
    doc.spans["mentions"] = []
    return doc


def make_retriever_nlp(references=None, **sources):
    nlp = spacy.blank("xx")
    nlp.add_pipe("reference_retriever", config={"sources": sources})
    if references is not None:
        attach_indexes(nlp, references)
    return nlp


def retrieve_texts(nlp):
    doc = nlp(add_empty_mentions(nlp.make_doc("a Copper Wren")))
    return [reference.text for reference in doc._.references]


def list_file_names(directory):
    return {path.name for path in directory.rglob("*")}


@pytest.fixture(autouse=True)
def work_in_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", ["rows", "file", "index"])
def test_a_pipeline_with_any_references_saves_and_pickles(tmp_path, kind):
    rows = make_rows("A kettle.")
    (tmp_path / "input").mkdir()
    (tmp_path / "input/list.json").write_text(json.dumps(rows))
    assert build_index(iter(rows), "input/index").written == 1
    references = {"rows": rows, "file": "input/list.json", "index": "input/index"}[kind]
    nlp = make_retriever_nlp(references)
    fingerprints = get_source_fingerprints(make_retriever_nlp(rows))
    assert get_source_fingerprints(nlp) == fingerprints
    assert fingerprints != get_source_fingerprints(make_retriever_nlp(make_rows("A pan.")))
    (tmp_path / "input/list.json").unlink()
    assert retrieve_texts(pickle.loads(pickle.dumps(nlp))) == ["A kettle."]
    nlp.to_disk("first")
    shutil.rmtree("input")
    loaded = spacy.load("first")
    loaded.to_disk("first")
    loaded.to_disk("second")
    shutil.rmtree("first")
    loaded = pickle.loads(pickle.dumps(spacy.load("second")))
    assert retrieve_texts(loaded) == ["A kettle."]
    assert get_source_fingerprints(loaded) == fingerprints
    assert loaded.get_pipe("reference_retriever").sources["catalogue"].labels == {"PRODUCT"}


def test_rows_reach_child_processes():
    nlp = make_retriever_nlp(make_rows("A kettle."))
    docs = [add_empty_mentions(nlp.make_doc("a Copper Wren")) for _ in range(4)]
    results = nlp.pipe(docs, n_process=2, batch_size=1)
    assert [doc._.references[0].text for doc in results] == ["A kettle."] * 4


def test_sources_are_named_and_inherit_settings():
    build_index(make_rows("A kettle."), "index")
    nlp = make_retriever_nlp(catalogue=make_index_config("index", mention_hits=1))
    attach_indexes(nlp, [*make_rows("A pan."), *make_rows("A pot.")])
    assert retrieve_texts(nlp) == ["A pan."]
    attach_indexes(nlp, {"catalogue": [], "shop": make_rows("A pot.")})
    assert retrieve_texts(nlp) == ["A pot."]
    attach_indexes(nlp, ["index", "index", ("other", "index")])
    sources = nlp.get_pipe("reference_retriever").sources
    assert list(sources) == ["catalogue", "shop", "catalogue-2", "other"]
    assert sources["catalogue"].limits["mention"] == 1


@pytest.mark.parametrize(
    ("name", "content"),
    [("list.csv", ""), ("list.csv", "id,name\n"), ("list.jsonl", "\n"), ("list.txt", "")],
)
def test_only_an_empty_list_empties_a_source(tmp_path, name, content):
    build_index(make_rows("A kettle."), "index")
    (tmp_path / "full.json").write_text(json.dumps(make_rows("A kettle.")))
    (tmp_path / name).write_text(content)
    for references in (make_rows("A kettle."), "full.json", "index"):
        nlp = make_retriever_nlp(references)
        for truncated in (name, iter([]), {"catalogue": iter([])}, [{"name": ""}]):
            with pytest.raises(ValueError, match="has no entries"):
                attach_indexes(nlp, truncated)
        assert retrieve_texts(nlp) == ["A kettle."]
        attach_indexes(nlp, [])
        assert retrieve_texts(nlp) == []


def test_a_list_that_is_cut_inside_a_line_is_not_attached_again(tmp_path):
    content = "name,description\nOnyx Finch,A pan.\nCopper Wren,A kettle.\n"
    (tmp_path / "list.csv").write_text(content)
    nlp = make_retriever_nlp("list.csv")
    (tmp_path / "list.csv").write_text(content[:25])
    with pytest.raises(ValueError, match=r"list\.csv"):
        attach_indexes(nlp, "list.csv")
    (tmp_path / "list.csv").write_text(content[:-5])
    with pytest.raises(ValueError, match="no longer ends with a newline"):
        attach_indexes(nlp, "list.csv")
    assert retrieve_texts(nlp) == ["A kettle."]


def test_a_list_that_grows_while_it_is_read_is_not_attached(tmp_path, monkeypatch):
    nlp, open_data = make_retriever_nlp(make_rows("A kettle.")), IndexSource._open

    def open_and_append(source, path):
        reader = open_data(source, path)
        with path.open("a") as file:
            file.write("Copper Wren\n")
        return reader

    (tmp_path / "list.txt").write_text("Onyx Finch\n")
    monkeypatch.setattr(IndexSource, "_open", open_and_append)
    with pytest.raises(ValueError, match="changed while it was read"):
        attach_indexes(nlp, "list.txt")
    assert retrieve_texts(nlp) == ["A kettle."]


def test_a_pipeline_with_no_linker_says_that_it_cannot_link(caplog):
    nlp = make_retriever_nlp([{"name": "Copper Wren"}])
    assert not caplog.text
    attach_indexes(nlp, make_rows("A kettle."))
    assert 'nlp.add_pipe("reference_linker")' in caplog.text
    caplog.clear()
    nlp.add_pipe("reference_linker")
    attach_indexes(nlp, make_rows("A kettle."))
    assert not caplog.text


def test_a_failed_attachment_changes_nothing():
    nlp = make_retriever_nlp(make_rows("A kettle."))
    with pytest.raises(ValueError, match=r"no index at .*missing"):
        attach_indexes(nlp, {"catalogue": make_rows("A pan."), "other": "missing"})
    assert retrieve_texts(nlp) == ["A kettle."]
    with pytest.raises(ValueError, match="no `reference_retriever`"):
        attach_indexes(spacy.blank("xx"), make_rows("A pan."))
    with pytest.raises(ValueError, match="a list of dicts, got a dict"):
        build_index(make_rows("A pan.")[0], "index")


def test_an_index_is_swapped_under_running_threads():
    build_index(make_rows("Version 0."), "index")
    nlp, stop = make_retriever_nlp("index"), Event()

    def serve():
        while not stop.is_set():
            assert len(retrieve_texts(nlp)) >= 1

    with ThreadPoolExecutor(3) as pool:
        futures = [pool.submit(serve) for _ in range(3)]
        try:
            for version in range(1, 4):
                build_index(make_rows(f"Version {version}."), "index")
                attach_indexes(nlp, {"catalogue": "index", f"empty-{version}": []})
                assert retrieve_texts(nlp) == [f"Version {version}."]
        finally:
            stop.set()
        for future in futures:
            future.result()


def test_a_search_that_outlives_its_source_is_not_reused():
    class ConstantSource:
        def __init__(self, text):
            self.text = text

        def search(self, queries):
            cache.clear()  # As a swap in another thread does.
            return [[Hit(self.text)] for _ in queries]

    cache, query = QueryCache(10), Query("Wren")
    cache.search("catalogue", ConstantSource("old"), [query])
    assert cache.search("catalogue", ConstantSource("new"), [query]) == {query: (Hit("new"),)}


def test_a_path_override_wins_even_if_it_repeats_the_saved_path():
    build_index(make_rows("Old."), "index")
    make_retriever_nlp("index").to_disk("pipeline")
    build_index(make_rows("New."), "index")
    assert retrieve_texts(spacy.load("pipeline")) == ["Old."]
    nlp = spacy.load("pipeline", config={f"{SOURCES}.catalogue.path": "index"})
    assert retrieve_texts(nlp) == ["New."]


@pytest.mark.parametrize("override", [{"catalogue": None}, {"catalogue.bundle": False}])
def test_saving_again_deletes_a_copy_that_is_no_longer_bundled(tmp_path, override):
    build_index(make_rows("A kettle."), "index")
    (tmp_path / "index/.env").write_text("KEY=1")
    (tmp_path / "index/notes.txt").write_text("private")
    make_retriever_nlp("index").to_disk("pipeline")
    assert "globalner-index.json" in list_file_names(tmp_path / "pipeline")
    assert not {".env", "notes.txt"} & list_file_names(tmp_path / "pipeline")
    config = {f"{SOURCES}.{key}": value for key, value in override.items()}
    spacy.load("pipeline", config=config).to_disk("pipeline")
    assert list_file_names(tmp_path / "pipeline/reference_retriever") == {"sources.json"}
    assert retrieve_texts(spacy.load("pipeline")) == ["A kettle."] * ("catalogue" not in override)


def test_a_change_of_index_kind_needs_overwrite(tmp_path):
    build_corpus([["Holm is a singer."]], tmp_path / "index")
    with pytest.raises(ValueError, match=r"holds a corpus index.*--overwrite"):
        build_index(["Oslo"], "index")
    assert build_index(["Oslo"], "index", overwrite=True).written == 1


def test_a_saved_path_variable_can_be_overridden():
    build_index(make_rows("Old."), "index")
    build_index(make_rows("Other."), "other")
    config = make_retriever_nlp(catalogue=make_index_config("index")).config
    config["paths"]["index"] = "index"
    config["components"]["reference_retriever"]["sources"]["catalogue"]["path"] = "${paths.index}"
    spacy.util.load_model_from_config(config).to_disk("pipeline")
    build_index(make_rows("New."), "index")
    for overrides, expected in [
        ({}, ["Old."]),
        ({"paths.index": "other"}, ["Other."]),
        ({"paths.index": None}, []),
        ({f"{SOURCES}.catalogue.path": "index"}, ["New."]),
    ]:
        assert retrieve_texts(spacy.load("pipeline", config=overrides)) == expected
