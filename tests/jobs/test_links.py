"""Ties and --wikipedia in `globalner tag` and `globalner evaluate`, with the `small` pipeline."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import spacy
from spacy.tokens import DocBin

import spacy_globalner
from spacy_globalner.jobs.journal import Journal

from ..util import make_doc, parse_json_lines
from .util import read_csv, read_docbin, read_jsonl, read_xlsx, write_records

NAMESAKES = [{"id": "1", "name": "Zofia Wrzesniak"}, {"id": "2", "name": "Zofia Wrzesniak"}]
READERS = {
    "jsonl": read_jsonl,
    "csv": read_csv,
    "xlsx": read_xlsx,
    "parquet": lambda name: pq.read_table(name).to_pylist(),
    "spacy": read_docbin,
}


@pytest.fixture(scope="module")
def namesake_nlp():
    return spacy_globalner.load(NAMESAKES, size="small")


@pytest.mark.parametrize(
    ("suffix", "per_entity"),
    [(s, flag) for s in READERS for flag in (False, True) if (s, flag) != ("spacy", True)],
)
def test_every_format_has_a_ties_contenders(run_tag, globalner, namesake_nlp, suffix, per_entity):
    write_records([{"number": 1, "text": "Zofia Wrzesniak had lunch with Tomas Berg."}])
    name = f"out.{suffix}"
    run_tag(namesake_nlp, "in.jsonl", "-o", name, *["--per-entity"] * per_entity)
    rows = READERS[suffix](name)
    tied, unlisted = rows if per_entity else rows[0]["entities"]
    assert not tied["kb_id"]
    assert sorted(candidate["id"] for candidate in tied["candidates"]) == ["1", "2"]
    assert unlisted["candidates"] == []
    if per_entity:
        assert [row["link_status"] for row in rows] == ["tied", "unlinked"]
    table = parse_json_lines(globalner("entities", name))
    assert [(r["link_status"], r["candidates"]) for r in table] == [
        ("unlinked", []),
        ("tied", ["1", "2"]),
    ]


def test_the_entity_table_links_its_own_texts(globalner):
    texts = ["Zofia Wrzesniak joined Uralvest Ltd in 2024.", "Regulators fined Uralvest Limited."]
    Path("in.txt").write_text("\n".join(texts))
    globalner("tag", "in.txt", "--size", "small", "-o", "first.jsonl")
    globalner("entities", "first.jsonl", "-o", "entities.csv")
    globalner("tag", "in.txt", "--size", "small", "-r", "entities.csv", "-o", "second.jsonl")
    first, second = (
        parse_json_lines(globalner("entities", f"{n}.jsonl")) for n in ("first", "second")
    )
    assert [row["mention_count"] for row in first] == [2, 1]
    assert [row | {"link_status": "linked", "source": "catalogue"} for row in first] == second


def test_wikipedia_is_part_of_a_jobs_identity(globalner, monkeypatch):
    Path("in.txt").write_text("Angela Merkel met the voters.")
    arguments = ["tag", "in.txt", "--size", "small", "-o", "out.jsonl"]
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "publish", lambda *_: None)
        globalner(*arguments, "--wikipedia")
    assert "--wikipedia" in globalner(*arguments)
    globalner(*arguments, "--wikipedia")
    [entity] = read_jsonl("out.jsonl")[0]["entities"]
    assert (entity["kb_id"], entity["entry"]["source"]) == ("Angela Merkel", "wikipedia")


def test_wikipedia_adds_a_linker_to_a_model(globalner, trained_path):
    Path("in.txt").write_text("Mira lives in Oslo .")
    [row] = parse_json_lines(globalner("tag", "in.txt", "-m", trained_path, "--wikipedia"))
    assert "wikipedia" in {candidate["source"] for candidate in row["entities"][-1]["candidates"]}


def test_evaluate_links_to_wikipedia_with_the_pipelines_that_can(globalner):
    doc = make_doc(spacy.blank("en"), "They flew to [Norway|GPE|Norway] together.")
    DocBin(docs=[doc]).to_disk("gold.spacy")
    arguments = ["evaluate", "gold.spacy", "--wikipedia"]
    assert "none can use --wikipedia" in globalner(*arguments, "-m", "blank:en")
    globalner(*arguments, "--size", "small", "-o", "scores.json")
    assert json.loads(Path("scores.json").read_text("utf-8"))["links"]["f"] == 1.0
