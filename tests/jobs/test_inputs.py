"""The input formats of `globalner tag`, and invalid records."""

import datetime
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from spacy.tokens import Doc, DocBin

from ..util import parse_json_lines
from .util import read_jsonl


def test_a_directory_gives_its_text_files_whole_and_a_docbin_its_own_tokens(tag, ruler):
    Path("in/b").mkdir(parents=True)
    Path("in/a.txt").write_bytes(b"Mira called .\r\nVisit Lima")
    Path("in/ansi.txt").write_bytes(b"Visit\nM\xe1laga")
    Path("in/b/c.csv").write_text("id,text\n1,Visit Lima")
    DocBin(docs=[Doc(ruler.vocab, words=["Visit", "Lima,Oslo"])]).to_disk("in/d.spacy")
    assert tag("in", "-o", "out.spacy") == 3
    whole, row, doc = DocBin().from_disk("out.spacy").get_docs(ruler.vocab)
    assert (whole.text, row.text, len(doc)) == ("Mira called .\nVisit Lima", "Visit Lima", 2)
    assert whole.user_data["globalner.record.v1"] == {"file": "a.txt"}
    assert read_jsonl("out.spacy.rejected.jsonl")[0]["place"].endswith("ansi.txt, line 2")


@pytest.mark.parametrize(
    ("name", "header", "valid", "invalid", "reason"),
    [
        ("in.txt", b"", b"Visit Lima", b"M\xe1laga", "not UTF-8"),
        ("in.txt", b"", b"Visit Lima", b"a " * 1_000_001, "the limit is 2,000,000"),
        ("in.txt", b"", b"Visit Lima", b"a" * 20_000_005, "over the limit"),
        ("in.jsonl", b"", b'{"text": "Visit Lima"}', b'{"text": "a', "not valid JSON"),
        ("in.jsonl", b"", b'{"text": "Visit Lima"}', b'{"text": "\xe1"}', "not UTF-8"),
        ("in.jsonl", b"", b'{"text": "Visit Lima"}', b'{"text": null}', "no string `text`"),
        ("in.jsonl", b"", b'{"text": "Visit Lima"}', b"7", "expected an object"),
        ("in.csv", b"id,text\n", b"1,Visit Lima", b"2,a,b", "this row has 3"),
        ("in.csv", b"id,text\n", b"1,Visit Lima", b'2,"a', "quote mark isn't closed"),
        ("in.csv", b"id,text\n", b"1,Visit Lima", b'2,"a\n\xe1"', "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_record_is_rejected_and_the_job_continues(
    tag, name, header, valid, invalid, reason
):
    Path(name).write_bytes(header + b"\n".join([invalid, valid, valid, valid, valid]))
    assert tag(name, "-o", "out.jsonl") == 3
    assert [row["text"] for row in read_jsonl("out.jsonl")] == ["Visit Lima"] * 4
    [rejected] = read_jsonl("out.jsonl.rejected.jsonl")
    assert rejected["number"] == 1
    assert rejected["place"].startswith(f"{name}, line ")
    assert reason in rejected["reason"]

    Path(name).write_bytes(header + valid)
    assert tag(name, "-o", "out.jsonl", "--overwrite") == ""
    assert not Path("out.jsonl.rejected.jsonl").exists()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_no_line_of_utf16_passes_for_text(tag, encoding):
    Path("in.txt").write_text("Visit Lima\nMira called .\n", encoding)
    assert "in.txt, line 1: not UTF-8" in tag("in.txt")


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.txt", "Visit Málaga\r\n"),
        ("in.txt", "id\ttext\r\n1\tVisit Málaga\r\n"),
        ("in.txt", 'Text\r\n"Visit Málaga"\r\n'),
        ("in.csv", "id;text\r\n1;Visit Málaga\r\n"),
        ("in.md", "Visit Málaga"),
        ("in.jsonl", '{"text": "Visit Málaga"}'),
        ("in.json", '[{"text": "Visit Málaga"}]'),
    ],
)
def test_the_encoding_option_is_named_by_the_error_and_works(tag, name, content, encoding):
    Path(name).write_bytes(content.encode(encoding))
    assert "--encoding" in tag(name)
    [row] = parse_json_lines(tag(name, "--encoding", encoding))
    assert [(e["text"], e["start"]) for e in row["entities"]] == [("Málaga", 6)]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.md", "# Lima\n\nOslo\n", {"file": "a.md", "text": "# Lima\n\nOslo"}),
        ("a.html", "<p>\nOslo</p>", {"file": "a.html", "text": "<p>\nOslo</p>"}),
        ("a.txt", "id;text\n1;Oslo\n", {"id": "1", "text": "Oslo"}),
        ("a.txt", "id\ttext\n1\tOslo\n", {"id": "1", "text": "Oslo"}),
        ("a.csv", 'id,text\r\n 1,"a\r\nb\rc"\r\n', {"id": " 1", "text": "a\r\nb\rc"}),
    ],
)
def test_a_file_reads_the_same_alone_and_in_a_directory(tag, name, content, expected):
    Path("in").mkdir()
    Path("in", name).write_bytes(content.encode())
    [row] = parse_json_lines(tag("in"))
    assert [row] == parse_json_lines(tag(f"in/{name}"))
    assert row == expected | {"entities": row["entities"]}


def test_typed_text_cells_are_read_as_text(tag):
    pq.write_table(pa.table({"text": ["Málaga".encode()]}), "in.parquet")
    assert parse_json_lines(tag("in.parquet"))[0]["entities"][0]["text"] == "Málaga"
    workbook = openpyxl.Workbook()
    for row in (["day", "text"], [datetime.date(2026, 1, 2), 1984], ["x", None]):
        workbook.active.append(row)
    workbook.save("in.xlsx")
    assert [(r["day"], r["text"]) for r in parse_json_lines(tag("in.xlsx"))] == [
        ("2026-01-02", "1984"),
        ("x", ""),
    ]
