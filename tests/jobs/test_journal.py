"""Resuming `globalner tag` after a kill or a full disk."""

import fcntl
import json
import os
import resource
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import spacy

from spacy_globalner.io.locking import lock_file
from spacy_globalner.jobs.journal import Journal
from spacy_globalner.jobs.worker import Worker
from spacy_globalner.pipeline.provenance import compute_pipeline_fingerprint

from .util import read_docbin, read_jsonl, write_records


class Killed(BaseException):
    pass


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_job_that_stops_before_any_step_on_disk_resumes(tag, monkeypatch, name):
    write_records([*({"text": f"{i} Visit Lima"} for i in range(5)), {}, {"text": "Mira"}])
    tag("in.jsonl", "-o", name)
    files = [Path(name), Path(f"{name}.rejected.jsonl")]
    expected = [file.read_bytes() for file in files]

    def fail_after(function, countdown):
        def call(*args, **kwargs):
            if not next(countdown, 0):
                raise Killed
            return function(*args, **kwargs)

        return call

    for steps in range(100):
        for file in files:
            file.unlink()
        countdown = iter([1] * steps)
        with monkeypatch.context() as patch:
            for function in ("fsync", "replace"):
                patch.setattr(os, function, fail_after(getattr(os, function), countdown))
            try:
                tag("in.jsonl", "-o", name)
                break
            except Killed:
                pass
        assert tag("in.jsonl", "-o", name) == 3
        assert [file.read_bytes() for file in files] == expected
        assert not Journal(Path(name)).directory.exists()
    assert 10 < steps < 99


@pytest.fixture
def unfinished_job(tag):
    """A job that ran out of disk space after a few chunks."""
    write_records({"text": f"{i} and so on"} for i in range(30))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        error = tag("in.jsonl", "-o", "out.jsonl")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "There is no space for out.jsonl" in error
    assert not Path("out.jsonl").exists()


def test_after_a_full_disk_only_the_rest_is_tagged(tag, unfinished_job, monkeypatch):
    tagged, call = [], Worker.__call__
    monkeypatch.setattr(Worker, "__call__", lambda self, c: tagged.append(c) or call(self, c))
    tag("in.jsonl", "-o", "out.jsonl")
    assert [row["text"] for row in read_jsonl("out.jsonl")] == [f"{i} and so on" for i in range(30)]
    assert 0 < len(tagged) < 10


def test_an_unfinished_job_is_not_mixed_with_another(tag, unfinished_job, ruler, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(ruler.meta, "version", "9.0.0")
        assert "changed: the pipeline" in tag("in.jsonl", "-o", "out.jsonl")
    assert "changed: --per-entity" in tag("in.jsonl", "-o", "out.jsonl", "--per-entity")
    with lock_file(Path(".out.jsonl.job/lock")):
        assert "Another job is writing" in tag("in.jsonl", "-o", "out.jsonl")
    write_records({"text": f"{i} Visit Oslo"} for i in range(30))
    assert "on other input" in tag("in.jsonl", "-o", "out.jsonl")
    tag("in.jsonl", "-o", "out.jsonl", "--restart")
    assert [row["text"] for row in read_jsonl("out.jsonl")] == [
        f"{i} Visit Oslo" for i in range(30)
    ]


def test_a_job_is_not_resumed_over_a_changed_index(globalner, trained_path, monkeypatch):
    def build_index(description):
        write_records([{"title": "Lima", "text": description}], "list.jsonl")
        assert "Indexed" in globalner("index", "list.jsonl", "-o", "index")

    def kill(*args):
        raise Killed

    write_records([{"text": "Visit Lima"}])
    build_index("a city")
    for reference in ("index", "list.jsonl"):
        arguments = ["in.jsonl", "-m", trained_path, "-r", f"places={reference}"]
        arguments += ["-o", f"{reference}.out"]
        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Journal, "publish", kill)
            globalner("tag", *arguments)
        build_index("a river")
        assert "changed: the index 'places'." in globalner("tag", *arguments)
        build_index("a city")
        assert globalner("tag", *arguments) == ""


@pytest.mark.parametrize("name", ["tokenizer", "vocab/vectors", "entity_ruler/patterns.jsonl"])
def test_every_file_of_a_pipeline_is_in_its_fingerprint(ruler, tmp_path, name):
    ruler.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    fingerprint = compute_pipeline_fingerprint(nlp)
    (tmp_path / name).write_text("changed")
    assert compute_pipeline_fingerprint(nlp) != fingerprint


def test_the_job_directory_is_removed_where_an_open_file_cannot_be(tag, monkeypatch):
    """Simulate Windows, which refuses to delete the lock file while it is held."""
    unlink = os.unlink

    def unlink_unless_locked(path, **settings):
        if Path(path).name == "lock":
            with Path(".out.jsonl.job/lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        unlink(path, **settings)

    monkeypatch.setattr(os, "unlink", unlink_unless_locked)
    write_records([{"text": "Lima"}])
    assert tag("in.jsonl", "-o", "out.jsonl") == ""
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out.jsonl"]


def test_an_incomplete_job_of_0_4_0_needs_restart(tag):
    shutil.unpack_archive(Path(__file__).with_name("unfinished-0.4.0.zip"))
    files = {path: path.read_bytes() for path in Path(".out.jsonl.job").iterdir()}
    assert "--restart" in tag("in.csv", "-o", "out.jsonl")
    assert {path: path.read_bytes() for path in files} == files
    tag("in.csv", "-o", "out.jsonl", "--restart")
    assert {e["label"] for row in read_jsonl("out.jsonl") for e in row["entities"]} == {"LOC"}


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.spacy", "out.html"])
def test_a_job_that_0_4_0_tagged_completely_is_published(run_tag, ruler, name):
    """0.4.0 tagged the first two chunks with the label OLD, and rejected one record."""
    shutil.unpack_archive(Path(__file__).with_name("unfinished-0.4.0.zip"))
    Path("in.csv").write_bytes(b"".join(Path("in.csv").read_bytes().splitlines(True)[:7]))
    for path in Path().glob(".*.job/state.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"complete": True}))
    assert "changed: --per-entity" in run_tag(ruler, "in.csv", "-o", "out.jsonl", "--per-entity")
    assert run_tag(ruler, "in.csv", "-o", name) == 3
    assert [row["number"] for row in read_jsonl(f"{name}.rejected.jsonl")] == [2]
    if name == "out.html":
        assert "OLD" in Path(name).read_text("utf-8")
        return
    readers = {"out.jsonl": read_jsonl, "out.spacy": read_docbin}
    rows = readers.get(name, lambda name: pq.read_table(name).to_pylist())(name)
    assert [row["id"] for row in rows] == list("02345")
    entities = [entity for row in rows for entity in row["entities"]]
    assert [entity["label"] for entity in entities] == ["OLD"] * 5
    assert all((entity["kb_id"], entity["entry"]) == ("", None) for entity in entities)
