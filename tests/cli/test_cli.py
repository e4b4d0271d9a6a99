import datetime
import json
import os
import pty
import sys
from importlib.metadata import version

import pyarrow.parquet
import pytest
import typer

from spacy_globalner.cli.app import app
from spacy_globalner.cli.progress import show_status

from ..util import parse_json_lines, run_python


def test_tag_reads_text_as_windows_saves_it(globalner, trained_path, tmp_path):
    (tmp_path / "in.txt").write_bytes("\ufeffVisit Lima\r\n\r\nok ☀️☀️ ask Tomas Berg".encode())
    first, second = parse_json_lines(globalner("tag", "in.txt", "--model", trained_path))
    assert first["text"] == "Visit Lima"
    assert first["entities"][0]["references"][0]["text"] == "a city"
    assert second["entities"][-1]["end"] > len("ok ☀️☀️")
    assert all(second["text"][e["start"] : e["end"]] == e["text"] for e in second["entities"])


def test_tag_keeps_the_fields_and_order_of_jsonl(globalner, trained_path, tmp_path):
    texts = ["Visit Lima", "", "half an emoji \ud83d"] * 400
    records = [{"id": i, "text": text} for i, text in enumerate(texts)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(r) + "\n" for r in records))
    globalner("tag", "in.jsonl", "-m", trained_path, "--output", "out/tagged.jsonl")
    tagged = parse_json_lines((tmp_path / "out/tagged.jsonl").read_text("utf-8"))
    assert [{"id": r["id"], "text": r["text"]} for r in tagged] == records
    assert [len(r["entities"]) for r in tagged[-3:-1]] == [1, 0]


def test_tag_keeps_the_columns_of_tables(globalner, trained_path, tmp_path):
    (tmp_path / "in.csv").write_bytes(
        '\ufeffPosts;\r\nid;Text\r\n007;Visit Lima\r\n;\r\n8;"a;\nb"\r\n'.encode()
    )
    first, second = parse_json_lines(globalner("tag", "in.csv", "-m", trained_path))
    assert (first["id"], first["entities"][0]["text"], second["Text"]) == ("007", "Lima", "a;\nb")

    (tmp_path / "one.csv").write_text('text\nMira, in Oslo\n"a; b"\n')
    texts = [
        record["text"]
        for record in parse_json_lines(globalner("tag", "one.csv", "-m", trained_path))
    ]
    assert texts == ["Mira, in Oslo", "a; b"]

    row = {"text": "", "day": datetime.date(2026, 1, 2), "x": [float("nan")], "raw": b"\x00\xfb"}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), tmp_path / "in.parquet")
    assert parse_json_lines(globalner("tag", "in.parquet", "-m", trained_path)) == [
        {"text": "", "day": "2026-01-02", "x": [None], "raw": "APs=", "entities": []}
    ]


def test_tag_reads_a_pipe(trained_path):
    arguments = ["tag", "-", "--model", trained_path, "--format", "jsonl"]
    result = run_python("-m", "spacy_globalner", *arguments, input='{"text": "Visit Lima"}\n')
    assert parse_json_lines(result.stdout)[0]["entities"][0]["label"] == "LOC"


def test_tag_takes_other_indexes(globalner, trained_path, tmp_path):
    (tmp_path / "in.txt").write_text("Visit Lima")
    for name in ("river", "company"):
        (tmp_path / "c.jsonl").write_text(json.dumps({"title": "Lima", "text": f"a {name}"}))
        assert "Indexed 1 entries" in globalner("index", "c.jsonl", "--output", name)
    [record] = parse_json_lines(
        globalner("tag", "in.txt", "-m", trained_path, "-r", "river", "-r", "x=company")
    )
    sources = {r["source"]: r["text"] for r in record["entities"][0]["references"]}
    assert sources == {"catalogue": "a river", "x": "a company"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "no file missing.txt"),
        (["bad.jsonl", "-o", "bad.jsonl", "--overwrite"], "is the input"),
        (["bad.jsonl", "-o", "old.jsonl"], "Pass --overwrite"),
        (["old.jsonl", "-o", "bad.jsonl", "--overwrite"], "old.jsonl, line 1: not valid JSON"),
        ([".", "-o", "new.jsonl"], "is inside the input"),
        (["bad.jsonl", "-o", "."], "is a directory"),
        (["bad.jsonl", "--references", "nowhere"], "no index at"),
        (["table.csv"], "table.csv, line 2: no string `text` among the fields ['a', 'b']"),
        (["book.xlsx"], "not an .xlsx workbook"),
        (["book.xls"], "Can't read .xls"),
        (["table.csv", "--text-column", "body"], "no string `body`"),
        (["table.csv", "--encoding", "ebcdic-9"], "Unknown --encoding"),
        (["bad.jsonl", "-o", "new.docx"], "Can't write .docx"),
        (["bad.jsonl", "-o", "old.jsonl/new.csv"], "not a writable directory"),
        (["bad.jsonl", "-o", "new.html", "--per-entity"], "--per-entity needs"),
        (["bad.jsonl", "-r", "table.csv", "-o", "table.csv", "--overwrite"], "is the input"),
        (["bad.jsonl", "--size", "small"], "can't be used with --model"),
        (["bad.jsonl", "--labels", ","], "at least one label"),
        (["bad.jsonl", "--min-confidence", "80"], "at most 1, got 80"),
    ],
)
def test_tag_reports_usage_errors_before_loading_the_model(globalner, tmp_path, arguments, message):
    files = {"bad.jsonl": '{"text": "a"}\n{"body": "b"}', "old.jsonl": "old"}
    files |= {"table.csv": "a,b\n1,2", "book.xlsx": "", "book.xls": ""}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    error = globalner("tag", *arguments, "--model", "no-such-model")
    assert error.startswith("Error: ")
    assert message in error
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def get_evidence(output):
    return [
        [(r["source"], r["text"]) for e in record["entities"] for r in e["references"]]
        for record in parse_json_lines(output)
    ]


def test_index_takes_columns_and_changes(globalner, trained_path, tmp_path):
    (tmp_path / "in.txt").write_text("Visit Lima")
    (tmp_path / "old.csv").write_text("code;place;what\n7;Lima;a river\n8;List of rivers;Some.\n")
    (tmp_path / "new.tsv").write_text("id\ttitle\ttext\n7\tLima\ta company\n")
    columns = ["--title-column", "place", "--text-column", "what", "--id-column", "code"]
    for arguments, message, expected in [
        (["old.csv", *columns], "Indexed 2", [("catalogue", "a river")]),
        (["new.tsv", "--update"], "Replaced or removed 1", [("catalogue", "a company")]),
        (["--remove", "7"], "Replaced or removed 1", []),
    ]:
        assert message in globalner("index", *arguments, "--output", "index")
        assert get_evidence(globalner("tag", "in.txt", "-m", trained_path, "-r", "index")) == [
            expected
        ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a collection"),
        (["--remove", "Lima"], "no index at"),
        (["c.csv", "--update", "--engine", "lucene"], "neither --engine lucene"),
        (["c.csv", "--checksum", "0"], "are for `globalner index wikipedia`"),
    ],
)
def test_index_refuses_options_that_would_do_nothing(globalner, arguments, message):
    assert message in globalner("index", *arguments, "--output", "index")


def test_tag_retrieves_from_a_corpus(globalner, trained_path, tmp_path):
    texts = ["Visit Lima", "Lima is a city . Visit Lima", "Mira called ."]
    (tmp_path / "in.txt").write_text("\n".join(texts))
    stdout = globalner("index-corpus", "in.txt", "--output", "mine")
    assert "Indexed 3 documents" in stdout
    tagged = globalner("tag", "in.txt", "-m", trained_path, "-r", "corpus=mine")
    assert any(
        source == "corpus" and "is a city" in text for source, text in get_evidence(tagged)[0]
    )
    assert globalner("tag", "in.txt", "-m", trained_path, "--corpus") == tagged
    (tmp_path / "in.txt").write_text("")
    assert globalner("tag", "in.txt", "-m", trained_path, "--corpus") == ""


def test_tag_takes_a_list_file_labels_and_a_threshold(globalner, trained_path, tmp_path):
    (tmp_path / "in.txt").write_text("Mira lives in Oslo .")
    (tmp_path / "list.csv").write_text("name,description\nOslo,a river\n")

    def find_entities(*options):
        [record] = parse_json_lines(globalner("tag", "in.txt", "-m", trained_path, *options))
        return {entity["text"]: entity for entity in record["entities"]}

    assert "a river" in find_entities("-r", "list.csv")["Oslo"]["references"][0]["text"]
    assert list(find_entities("--labels", "LOC, ORG")) == ["Oslo"]
    assert "CITY" in globalner("tag", "in.txt", "-m", trained_path, "--labels", "CITY")
    # The training sentences have a confidence of 1, and this one is new.
    (tmp_path / "in.txt").write_text("Holm and Copper Berg at New Lima , Zealand Wren so Tomas")
    entities = find_entities("--min-confidence", 0.001)
    confident = find_entities("--min-confidence", 1)
    assert len(confident) < len(entities)
    assert all(entity["confidence"] == 1 for entity in confident.values())


@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["tag", "missing.txt"]])
def test_help_version_and_usage_errors_import_nothing_heavy(arguments):
    result = run_python("-X", "importtime", "-m", "spacy_globalner", *arguments, check=False)
    modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in modules
    assert not modules & {"spacy", "torch", "numpy", "pyarrow", "tantivy", "httpx2", "sklearn"}


def test_version_and_help(globalner):
    assert globalner("--version").split() == ["spacy-globalner", version("spacy-globalner")]
    for command in ([], *([name] for name in typer.main.get_command(app).commands)):
        help_text = globalner(*command, "--help")
        assert "Example" in help_text, command
        assert "<bool>" not in help_text


@pytest.mark.parametrize("terminal_type", ["xterm", "dumb"])
def test_a_terminal_shows_the_status(monkeypatch, terminal_type):
    monkeypatch.setenv("TERM", terminal_type)
    controller, terminal = pty.openpty()
    with os.fdopen(terminal, "w") as stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        with show_status("Loading the pipeline"):
            pass
        print("end", file=stderr, flush=True)
        output = b""
        while b"end" not in output:
            output += os.read(controller, 4096)
    os.close(controller)
    assert b"Loading the pipeline" in output
