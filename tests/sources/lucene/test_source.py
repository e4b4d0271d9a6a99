"""Tests against a real JVM, which runs in a subprocess. They pass with pyserini 1.6 and 2."""

import hashlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tarfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import psutil
import pytest
import spacy

import spacy_globalner.registrations.lucene  # noqa: F401
from spacy_globalner import Query
from spacy_globalner.sources.entry import Entry
from spacy_globalner.sources.index.lucene import LuceneSource, build_lucene_index, find_java, java
from spacy_globalner.sources.protocol import CandidateSource

from ...util import run_python, skip_missing_tool

ARTICLES = [
    Entry("Planets", "Mercury, Mercury! Mercury is the nearest, and red giants are no planets."),
    Entry("Mercury (element)", "A liquid metal."),
    Entry("Mercury", "A Roman god of trade, travellers and thieves.", url="https://x.test/m"),
    Entry("São Paulo", "A city in Brazil.", aliases=("Sampa",)),
    Entry("Renée Cortés", "A painter \U0001f3a8 of ships."),
    Entry("Colours", "Giants, red."),
    Entry("The The", "An English band."),
    Entry("AC/DC", "An Australian band."),
]
LISTS = [
    Entry("Mercury (disambiguation)", "Mercury may refer to:"),
    Entry("List of cities in Brazil", "This lists each city in Brazil."),
]
NAMES = [
    ("mercury", ["Mercury", "Mercury (element)"]),
    ("SAO PAULO", ["São Paulo"]),
    ("renee cortes", ["Renée Cortés"]),
    ("red giants", ["Planets"]),
    ("band Australian", ["AC/DC"]),
    ("AC/DC", ["AC/DC"]),
    ("Brazil", ["São Paulo"]),
    ("title:*", []),
    ("metal OR god", []),
    ("merc.*", []),
    ('"', []),
    ("", []),
    ("love it <3 !!g :fr", []),
    ("half \ud83d an\0emoji 東京", []),
    pytest.param(" ".join(f"w{n}" for n in range(2000)), [], id="many words"),
    pytest.param("a" * 40_000, [], id="long word"),
]
# Each index's collection, and Anserini's options.
ANSERINI = {
    "beir": ("BeirFlatCollection", "-storeRaw"),
    "fields": ("BeirMultifieldCollection", "-storeRaw -storePositions -fields title"),
    "raw": ("JsonCollection", "-storeRaw -storePositions"),
    "contents": ("JsonCollection", "-storeContents"),
    "unstemmed": ("JsonCollection", "-storeRaw -keepStopwords -stemmer none"),
    "slim": ("JsonCollection", ""),
}
PREBUILT = "beir-v1.0.0-hotpotqa.flat"


@pytest.fixture(scope="module", autouse=True)
def needs_java():
    try:
        find_java()
    except ValueError as error:
        skip_missing_tool(str(error))
    yield
    java.get_server().stop()


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    """A directory with a native index, and those that Anserini's indexer builds."""
    root = tmp_path_factory.mktemp("lucene")
    assert build_lucene_index(iter(ARTICLES), root / "native") == len(ARTICLES)
    commands = []
    for name, (collection, options) in ANSERINI.items():
        rows = [
            {"id": str(row_index), "contents": f'"{entry.title}"\n{entry.text}'}
            if collection == "JsonCollection"
            else {"_id": str(row_index), "title": entry.title, "text": entry.text}
            for row_index, entry in enumerate([*LISTS, *ARTICLES])
        ]
        (root / f"{name}-rows").mkdir()
        (root / f"{name}-rows/rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        command = f"-collection {collection} -input {name}-rows -index {name} -threads 1 {options}"
        commands.append(command.split())
    code = f"""
from pyserini.pyclass import autoclass
for command in {commands}:
    autoclass("io.anserini.index.IndexCollection").main(command)
"""
    run_python("-c", code, cwd=root, env=os.environ | {"JAVA_HOME": str(find_java())})
    return root


@pytest.fixture
def index_directory(indexes, tmp_path):
    return shutil.copytree(indexes / "native", tmp_path / "index")


def search_titles(source, text, kind="mention"):
    source = LuceneSource(source) if isinstance(source, Path) else source
    return [hit.title for hit in source.search([Query(text, kind)])[0]]


def make_nlp(path, **settings):
    nlp = spacy.blank("en")
    source = {"@misc": "spacy-globalner.LuceneSource.v1", "path": str(path), **settings}
    config = {"doubt_below": None, "mention_queries": False, "sentence_queries": True}
    nlp.add_pipe("reference_retriever", config={"sources": {"wiki": source}, **config})
    return nlp


def get_reference_titles(doc):
    return [reference.title for reference in doc._.references]


@pytest.mark.parametrize("index", ["native", "beir", "raw"])
def test_an_exact_query_gets_only_entries_of_that_name(indexes, index):
    queries = [Query(name, exact=True) for name in ("SAO PAULO", "red giants")]
    assert list(map(len, LuceneSource(indexes / index).search(queries))) == [1, 0]


@pytest.mark.parametrize("index", ["native", "beir", "fields", "raw", "contents"])
@pytest.mark.parametrize(("name", "expected"), NAMES)
def test_names_are_searched_as_plain_text(indexes, index, name, expected):
    assert search_titles(indexes / index, name) == expected


@pytest.mark.parametrize("index", ["native", "beir", "fields", "raw", "contents"])
def test_hits_contain_the_text_and_respect_limits(indexes, index):
    source = LuceneSource(indexes / index, mention_hits=1)
    assert search_titles(source, "flew to some city in Brazil", "sentence")[0] == "São Paulo"
    assert (
        search_titles(source, "zzz qqq", "sentence") == search_titles(source, "", "sentence") == []
    )
    assert search_titles(source, "Mercury") == ["Mercury"]
    assert source.search([Query("Renée Cortés")])[0][0].text == ARTICLES[4].text
    assert search_titles(LuceneSource(indexes / index, sentence_hits=0), "Brazil", "sentence") == []


def test_native_index_has_aliases_stop_words_and_urls(indexes):
    assert search_titles(indexes / "native", "sampa") == ["São Paulo"]
    assert search_titles(indexes / "native", "the the") == ["The The"]
    assert (
        LuceneSource(indexes / "native").search([Query("Mercury")])[0][0].url == "https://x.test/m"
    )


def list_candidates(source, text, *mentions):
    spans = [(text.index(mention), text.index(mention) + len(mention)) for mention in mentions]
    return [(text[c.start : c.end], c.entry) for c in source.find_candidates(text, spans)]


def test_candidates_carry_id_label_attributes_and_popularity(tmp_path):
    ford = Entry(
        "Ford Motor Company", "", ("F",), "", "7", "ORG", {"sector": "Cars", "rank": 3}, 9.5
    )
    languages = [Entry("C++", "A language.", id="8"), Entry("C#", "A language.", id="9")]
    build_lucene_index([ford, *languages], tmp_path)
    source = LuceneSource(tmp_path)
    assert isinstance(source, CandidateSource)
    assert source.labels == {"ORG"}
    text = "Ford Motor uses C#, not C++ or Rust. \ud83d $f"
    candidates = list_candidates(source, text, "Ford Motor", "C#", "Rust", "$f")
    assert candidates == [("Ford Motor", ford), ("C#", languages[1]), ("f", ford)]
    assert source.search([Query("Ford Motor Company")])[0][0].text == "Cars"


@pytest.mark.parametrize("index", ["native", "beir", "raw"])
def test_candidates_are_the_senses_of_an_entity(indexes, index):
    source = LuceneSource(indexes / index)
    candidates = list_candidates(source, "Mercury and red giants", "Mercury", "red giants")
    assert [entry.title for _, entry in candidates] == ["Mercury", "Mercury (element)"]


def test_index_built_by_0_4_0_is_searched_and_linked(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("index-0.4.0.zip"), tmp_path)
    source = LuceneSource(tmp_path)
    assert search_titles(source, "mercury") == ["Mercury", "Mercury (element)"]
    assert search_titles(source, "flew to Brazil", "sentence") == ["São Paulo"]
    ((_, entry),) = list_candidates(source, "off to Sampa", "Sampa")
    assert (entry.title, entry.text, entry.url) == (
        "São Paulo",
        "A city in Brazil.",
        "https://x.test/s",
    )


def test_an_index_is_searched_with_the_analyzer_that_built_it(indexes):
    source = LuceneSource(indexes / "unstemmed", analyzer={"stemming": False, "stopwords": False})
    assert search_titles(source, "The The") == ["The The"]
    assert search_titles(source, "travellers", "sentence") == ["Mercury"]


def test_an_index_with_no_text_is_rejected(indexes):
    with pytest.raises(ValueError, match=r"stores no text.*--storeRaw"):
        search_titles(indexes / "slim", "Mercury")


@pytest.mark.parametrize("pattern", ["segments_*", "*.tim", "*.fdt"])
@pytest.mark.parametrize(("index", "message"), [("native", "is corrupt"), ("beir", "can't open")])
def test_a_truncated_index_is_named(indexes, tmp_path, pattern, index, message):
    for path in shutil.copytree(indexes / index, tmp_path / "cut").rglob(pattern):
        path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(ValueError, match=message):
        search_titles(tmp_path / "cut", "Mercury")


def test_a_failed_build_leaves_the_old_index_and_a_good_one_replaces_it(index_directory):
    def generate_failing_entries():
        yield from [Entry("Lima", "A city.")] * 1500
        raise ValueError("bad line")

    for entries, message in ((generate_failing_entries(), "bad line"), ([], "no entries")):
        with pytest.raises(ValueError, match=message):
            build_lucene_index(entries, index_directory)
    old = LuceneSource(index_directory)
    assert search_titles(old, "Sampa") == ["São Paulo"]
    build_lucene_index(
        [Entry("Lima", "A city."), Entry("é" * 40_000, "x" * 40_000)], index_directory
    )
    assert (search_titles(index_directory, "Sampa"), search_titles(index_directory, "Lima")) == (
        [],
        ["Lima"],
    )
    assert search_titles(old, "Sampa") == ["São Paulo"]
    assert len(list(index_directory.glob("*/segments_*"))) == 1


def test_a_killed_build_leaves_the_old_index_and_no_java(index_directory):
    code = f"""
import os, pathlib
from spacy_globalner.sources.entry import Entry
from spacy_globalner.sources.index.lucene import build_lucene_index, java

def entries():
    yield from [Entry("Lima", "A city.")] * 2500
    print(java.get_server()._process.pid, flush=True)
    os.kill(os.getpid(), 9)

build_lucene_index(entries(), pathlib.Path({str(index_directory)!r}))
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert result.returncode == -signal.SIGKILL, result.stderr
    assert (search_titles(index_directory, "Sampa"), search_titles(index_directory, "Lima")) == (
        ["São Paulo"],
        [],
    )
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(int(result.stdout))
        deadline = time.monotonic() + 30
        while server.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_jvm_crash_fails_the_build_and_search_recovers(index_directory):
    def entries():
        yield from [Entry("Lima", "A city.")] * 2500
        java.get_server()._process.kill()
        yield Entry("Oslo", "A city.")

    source = LuceneSource(index_directory)
    source.open()
    with pytest.raises(ValueError, match=r"process stopped|of 2501 entries"):
        build_lucene_index(entries(), index_directory)
    assert search_titles(source, "Sampa") == ["São Paulo"]


def test_threads_forks_and_pickles_give_the_same_references(index_directory):
    nlp = make_nlp(index_directory)
    nlp.get_pipe("reference_retriever").sources["wiki"].open()
    texts = [
        f"{word} {row_index}" for row_index in range(10) for word in ("Brazil", "liquid", "ships")
    ]
    expected = [["São Paulo"], ["Mercury (element)"], ["Renée Cortés"]] * 10
    copy = pickle.loads(pickle.dumps(nlp))
    assert list(map(get_reference_titles, nlp.pipe(texts, n_process=2, batch_size=4))) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(map(get_reference_titles, pool.map(nlp, texts))) == expected
    assert list(map(get_reference_titles, copy.pipe(texts))) == expected
    assert "jnius" not in sys.modules


def test_a_saved_pipeline_is_moved_and_pointed_at_another_index(index_directory, indexes, tmp_path):
    make_nlp(index_directory).to_disk(tmp_path / "saved")
    shutil.rmtree(index_directory)
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    assert get_reference_titles(spacy.load(moved)("Sampa")) == ["São Paulo"]
    setting = "components.reference_retriever.sources.wiki.path"
    other = spacy.load(moved, config={setting: str(indexes / "beir")})
    assert (get_reference_titles(other("Sampa")), get_reference_titles(other("Brazil"))) == (
        [],
        ["São Paulo"],
    )
    with pytest.raises(ValueError, match="no index at"):
        spacy.load(moved, config={setting: str(tmp_path / "typo")})


@pytest.fixture
def mirror(indexes, tmp_path, monkeypatch):
    """Replace pyserini's catalog of indexes with a tiny archive on loopback, and yield its path."""
    archive = tmp_path / "tiny.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(indexes / "beir", "tiny")
    http = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    entry = {
        "urls": [f"http://127.0.0.1:{http.server_port}/{archive.name}"],
        "filename": archive.name,
        "md5": hashlib.md5(archive.read_bytes()).hexdigest(),
    }
    # The module is replaced, not patched: importing pyserini 2's downloads the real catalog.
    (tmp_path / "server.py").write_text(f"""
import runpy, sys, types
catalog = sys.modules["pyserini.prebuilt_index_info"] = types.ModuleType("prebuilt_index_info")
catalog.TF_INDEX_INFO = { {PREBUILT: entry} }
for kind in ("IMPACT", "LUCENE_HNSW", "LUCENE_FLAT", "FAISS"):
    setattr(catalog, kind + "_INDEX_INFO", dict())
runpy.run_path({str(java._SERVER_SCRIPT)!r}, run_name="__main__")
""")
    # The server that searches is started first, so that only downloads run this script.
    LuceneSource(indexes / "beir").open()
    monkeypatch.setattr(java, "_SERVER_SCRIPT", tmp_path / "server.py")
    monkeypatch.setenv("PYSERINI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with http:
        threading.Thread(target=http.serve_forever, args=[0.02], daemon=True).start()
        yield archive
        http.shutdown()


def test_a_prebuilt_index_is_checked_downloaded_once_and_bundled(mirror, tmp_path):
    archive_bytes = mirror.read_bytes()
    mirror.write_bytes(archive_bytes[::-1])
    with pytest.raises(ValueError, match=r"Couldn't get the prebuilt.*checksum"):
        search_titles(Path(f"prebuilt:{PREBUILT}"), "Mercury")
    mirror.write_bytes(archive_bytes)
    assert search_titles(Path(f"prebuilt:{PREBUILT}"), "Mercury") == [
        "Mercury",
        "Mercury (element)",
    ]
    mirror.unlink()
    make_nlp(f"prebuilt:{PREBUILT}").to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "cache")
    assert get_reference_titles(spacy.load(tmp_path / "saved")("Brazil")) == ["São Paulo"]


def test_an_unknown_prebuilt_index_is_named(mirror):
    with pytest.raises(ValueError, match="'hotpot': pyserini has no BM25 index"):
        search_titles(Path("prebuilt:hotpot"), "Mercury")


def test_jvm_startup_failure_reports_the_cause(monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
    with pytest.raises(ValueError, match="NoSuchOption"):
        java.Server().call("download", "none")
