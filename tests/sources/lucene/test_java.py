"""The errors on a machine that can't run Lucene. These tests need no Java."""

import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest

from spacy_globalner import Query
from spacy_globalner.sources.entry import Entry
from spacy_globalner.sources.index.lucene import LuceneSource, build_lucene_index, find_java, java


@pytest.fixture(autouse=True)
def environment_without_java(monkeypatch, tmp_path):
    """Provide a pyserini module and an empty PATH."""
    pyserini = SimpleNamespace(__spec__=ModuleSpec("pyserini", None))
    monkeypatch.setitem(sys.modules, "pyserini", pyserini)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setattr(java, "_SERVERS", {})


def install_java(home, modules):
    (home / "bin").mkdir()
    (home / "bin/java").write_text(f"#!/bin/sh\necho '  java.home = /jdk' >&2\necho '{modules}'\n")
    (home / "bin/java").chmod(0o755)


def assert_rejected(tmp_path, message):
    with pytest.raises(ValueError, match=message):
        build_lucene_index([Entry("Oslo", "A city.")], tmp_path / "index")
    assert not (tmp_path / "index").exists()
    (tmp_path / "segments_1").touch()
    with pytest.raises(ValueError, match=message):
        LuceneSource(tmp_path).search([Query("Oslo")])


def test_no_pyserini(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyserini", None)
    assert_rejected(tmp_path, r"^Lucene needs pyserini.*spacy-globalner\[lucene\]")


def test_no_java(tmp_path, monkeypatch):
    assert_rejected(tmp_path, "^Lucene needs Java, and there is none on the PATH")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "typo"))
    assert_rejected(tmp_path, r"there is none in JAVA_HOME \(.*typo\)")


@pytest.mark.parametrize(
    ("modules", "message"),
    [
        ("java.base@17.0.9\njdk.incubator.vector@17.0.9", "21 or newer, and .* is Java 17"),
        ("", "21 or newer, and .* is older"),
        ("java.base@21.0.1", "needs the module jdk.incubator.vector"),
    ],
)
def test_unsupported_java(tmp_path, modules, message):
    install_java(tmp_path, modules)
    assert_rejected(tmp_path, message)


def test_java_on_the_path_reports_its_home(tmp_path):
    install_java(tmp_path, "java.base@21.0.1\njdk.incubator.vector@21.0.1")
    assert find_java().as_posix() == "/jdk"


def test_a_missing_index_and_an_unknown_setting_are_named(tmp_path):
    with pytest.raises(ValueError, match="no index at"):
        LuceneSource(tmp_path / "typo").open()
    with pytest.raises(ValueError, match=r"`analyzer` takes .* not \['stem'\]"):
        LuceneSource(tmp_path, analyzer={"stem": False})
