"""The output formats of `globalner tag`."""

import datetime
import decimal
import gzip
import json
import os
import random
import stat
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin, Span

from spacy_globalner.annotations import Reference, set_entry, set_references
from spacy_globalner.io import excel

from ..util import parse_json_lines
from .util import TEXTS, read_csv, read_docbin, read_jsonl, read_xlsx, write_records

READERS = {
    "out.jsonl": read_jsonl,
    "out.jsonl.gz": lambda name: parse_json_lines(
        gzip.decompress(Path(name).read_bytes()).decode()
    ),
    "out.CSV": read_csv,
    "out.tsv": lambda name: read_csv(name, delimiter="\t"),
    "out.parquet": lambda name: pq.read_table(name).to_pylist(),
    "out.xlsx": read_xlsx,
    "out.spacy": read_docbin,
}


@pytest.mark.parametrize("name", READERS)
def test_each_format_keeps_fields_order_and_offsets_and_reads_back(tag_trained, trained, name):
    write_records({"id": f"0{i}", "text": text} for i, text in enumerate(TEXTS))
    assert tag_trained("in.jsonl", "-o", name) == ""
    rows = READERS[name](name)
    assert [row["id"] for row in rows] == ["00", "01", "02", "03"]
    for row, text in zip(rows, TEXTS, strict=True):
        assert row["text"].removeprefix("'") == text
        assert [e["text"] for e in row["entities"]] == [e.text for e in trained(text).ents]
        assert all(row["text"][e["start"] : e["end"]] == e["text"] for e in row["entities"])
    assert rows[1]["entities"][-1]["references"][0]["text"] == "a city"
    assert [row["id"] for row in parse_json_lines(tag_trained(name))] == ["00", "01", "02", "03"]
    assert sorted(os.listdir()) == ["in.jsonl", name]  # noqa: PTH208


def test_no_cell_of_a_table_is_a_formula(tag_trained):
    write_records([{"=a": " =1+1", "b": "-5", "c": "-5+A1", "d": -2, "text": TEXTS[1]}])
    tag_trained("in.jsonl", "-o", "out.csv")
    [row] = read_csv("out.csv")
    assert list(row.items())[:4] == [("'=a", "' =1+1"), ("b", "-5"), ("c", "'-5+A1"), ("d", "-2")]
    [reference] = row["entities"][-1]["references"]
    assert row["text"][reference["start"] : reference["end"]] == "Lima"


def test_parquet_keeps_its_types_and_holds_any_json(tag):
    row = {"day": datetime.date(2026, 1, 2), "price": decimal.Decimal("1.10"), "raw": b"\xfb"}
    table = pa.Table.from_pylist([row | {"text": t} for t in ("a", None, "Visit Lima")])
    pq.write_table(table, "in.parquet")
    assert tag("in.parquet", "-o", "out.parquet") == 3
    written = pq.read_table("out.parquet")
    assert written.select(table.column_names) == table.take([0, 2])
    assert written["entities"][1][0]["text"].as_py() == "Lima"

    write_records([{"text": "", "n": 1, "x": 1, "big": 2**70}, {"text": "\ud83d", "x": {"a": []}}])
    tag("in.jsonl", "-o", "json.parquet")
    written = pq.read_table("json.parquet").to_pydict()
    assert (written["n"], written["x"]) == ([1, None], ["1", '{"a": []}'])
    assert written["big"] == [str(2**70), None]


@Language.component("link_lima")
def link_lima(doc):
    doc.ents = [
        Span(doc, t.i, t.i + 1, "LOC", kb_id="7" if t.text == "Lima" else "")
        for t in doc
        if t.text in ("Lima", "Oslo")
    ]
    for entity in doc.ents:
        set_entry(entity, ENTRY if entity.kb_id else None)
    return doc


ENTRY = {"id": "7", "title": "Lima", "source": "catalogue", "score": 0.5, "country": "Peru"}


@pytest.fixture
def tag_linked(run_tag):
    nlp = spacy.blank("en")
    nlp.add_pipe("link_lima")
    return lambda *arguments: run_tag(nlp, *arguments)


@pytest.mark.parametrize("name", READERS)
def test_each_format_has_links_and_keeps_the_records_own_entities(tag_linked, name):
    write_records([{"text": "Lima or Oslo", "entities": "gold", "input_entities": "older"}])
    assert tag_linked("in.jsonl", "-o", name) == ""
    [row] = READERS[name](name)
    assert [(e["kb_id"], e["entry"]) for e in row["entities"]] == [("7", ENTRY), ("", None)]
    if name == "out.spacy":
        [doc] = DocBin().from_disk(name).get_docs(spacy.vocab.Vocab())
        assert doc.user_data["globalner.record.v1"]["entities"] == "gold"
    else:
        assert (row["input_input_entities"], row["input_entities"]) == ("gold", "older")


@pytest.mark.parametrize("source", ["in.jsonl", "in.parquet"])
@pytest.mark.parametrize("name", ["out.jsonl", "out.CSV", "out.xlsx", "out.parquet"])
def test_per_entity_writes_a_row_for_each_mention(tag_linked, source, name):
    texts = ["=1 Lima or Oslo", "nothing", None, "so " * 100 + "Lima"]
    records = [{"label": f"own {i}", "body": text} for i, text in enumerate(texts)]
    write_records(records)
    pq.write_table(pa.Table.from_pylist(records), "in.parquet")
    assert tag_linked(source, "--text-column", "Body", "--per-entity", "-o", name) == 3
    rows = READERS[name](name)
    assert [(int(r["record_number"]), r["input_label"], r["label"], r["entry"]) for r in rows] == [
        (1, "own 0", "LOC", ENTRY),
        (1, "own 0", "LOC", None),
        (4, "own 3", "LOC", ENTRY),
    ]
    for row in rows:
        text = texts[int(row["record_number"]) - 1]
        assert text[int(row["start"]) : int(row["end"])] == row["mention"]
    assert (rows[2]["kb_id"], rows[2]["context"]) == ("7", texts[3][-104:])
    assert "body" not in rows[0]


@pytest.mark.parametrize("name", ["out.CSV", "out.xlsx", "out.parquet"])
@pytest.mark.parametrize("options", [[], ["--per-entity"]])
def test_empty_input_gives_a_table_with_no_rows(tag, name, options):
    write_records([])
    assert tag("in.jsonl", "-o", name, *options) == ""
    assert READERS[name](name) == []


def test_the_page_shows_the_text_column_and_links(tag_linked):
    write_records([{"text": "another column", "body": "<b> Lima"}])
    tag_linked("in.jsonl", "--text-column", "body", "-o", "out.html")
    page = Path("out.html").read_text("utf-8")
    assert "&lt;b&gt;" in page and "catalogue" in page and "another column" not in page


def test_a_workbook_holds_any_text_unchanged(tag, monkeypatch):
    monkeypatch.setattr(excel, "MAX_SHEET_ROWS", 3)
    texts = ["=1+1", "#N/A", " a\r\nb\x07 ", "\U0001f600 Lima " * 6000, "_x0041_"]
    records = [{"id": 10 ** (5 * i), "text": text} for i, text in enumerate(texts)]
    write_records(records)
    tag("in.jsonl", "-o", "out.xlsx")
    sheets = openpyxl.load_workbook("out.xlsx").worksheets
    assert [sheet.max_row for sheet in sheets] == [3, 3, 2]
    assert [sheets[0][cell].data_type for cell in ("A2", "B2", "B3")] == ["n", "s", "s"]
    rows = parse_json_lines(tag("out.xlsx"))
    assert [{"id": int(row["id"]), "text": row["text"]} for row in rows] == records
    assert json.loads(rows[3]["input_entities"]) == rows[3]["entities"]


def test_parquet_passes_through_views_nanoseconds_and_partitions(tag):
    nanoseconds = pa.timestamp("ns")
    table = pa.table(
        {
            "text": pa.array(["Lima", None, "Oslo"], pa.string_view()),
            "fine": pa.array([1, 2, 3], nanoseconds),
            "coarse": pa.array([[10**9]] * 3, pa.list_(nanoseconds)),
            "entities": [1, 2, 3],
        }
    )
    for partition in ("lang=en%2Fus", "lang=__HIVE_DEFAULT_PARTITION__"):
        Path("in", partition).mkdir(parents=True)
        pq.write_table(table, f"in/{partition}/part-0.parquet")
    for name in ("_common_metadata", "_metadata"):
        pq.write_metadata(table.schema, f"in/{name}")
    assert tag("in", "-o", "out.parquet") == tag("in", "-o", "out.jsonl") == 3
    written = pq.read_table("out.parquet")
    assert written["lang"].to_pylist() == [None, None, "en/us", "en/us"]
    assert written["input_entities"].to_pylist() == [1, 3] * 2
    assert written["text"].to_pylist() == ["Lima", "Oslo"] * 2
    assert written["fine"].combine_chunks() == pa.array([1, 3] * 2, nanoseconds)
    row = read_jsonl("out.jsonl")[-1]
    assert (row["fine"], row["coarse"]) == (
        "1970-01-01 00:00:00.000000003",
        ["1970-01-01T00:00:01"],
    )


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_overwrite_keeps_the_mode_and_the_symbolic_link(tag, name):
    write_records([{"text": "Lima"}, {"private": 1}])
    Path("target").touch(0o600)
    Path(name).symlink_to("target")
    assert tag("in.jsonl", "-o", name, "--overwrite") == 3
    assert Path(name).is_symlink() and "Lima" in Path("target").read_text("utf-8")
    for path in ("target", f"{name}.rejected.jsonl"):
        assert stat.S_IMODE(Path(path).stat().st_mode) == 0o600


# Random, so that no format can compress it.
LONG_TEXT = random.Random(0).randbytes(50_000).hex()


@Language.component("link_long_entry")
def link_long_entry(doc):
    for entity in link_lima(doc).ents:
        set_entry(entity, ENTRY | {"description": LONG_TEXT, "notes": [LONG_TEXT[::-1]]})
    set_references(
        doc, [Reference(LONG_TEXT, start=e.start_char, end=e.end_char) for e in doc.ents]
    )
    return doc


@pytest.mark.parametrize("name", [*READERS, "out.html"])
def test_no_format_repeats_long_fields_of_an_entry(run_tag, name):
    nlp = spacy.blank("en")
    nlp.add_pipe("link_long_entry")
    write_records([{"id": 1, "text": "Lima and Lima"}] * 5)
    assert run_tag(nlp, "in.jsonl", "-o", name) == ""
    assert Path(name).stat().st_size < len(LONG_TEXT)
    if name in READERS:
        entity = READERS[name](name)[-1]["entities"][-1]
        expected = LONG_TEXT[:1999] + "\u2026"
        assert entity["entry"]["description"] == entity["references"][0]["text"] == expected


def test_per_entity_writes_a_records_long_field_once(tag_linked):
    write_records([{"text": "Lima or Oslo", "page": LONG_TEXT}] * 2)
    rows = parse_json_lines(tag_linked("in.jsonl", "--per-entity"))
    assert [row["page"] for row in rows] == [LONG_TEXT, LONG_TEXT[:1999] + "\u2026"] * 2
