import csv
import gzip
import io
import logging

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.io.cells import FormattedCell
from spacy_globalner.io.records import read_records


def read(path, **options):
    return [record for _, record in read_records(path, ["text"], **options)]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    texts=st.lists(st.text('a é,;"\r\n\U0001f600'), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_csv_cells_are_unchanged(tmp_path_factory, texts, delimiter, encoding):
    records = [{"id": str(index), "text": text} for index, text in enumerate(texts)]
    content = io.StringIO(newline="")
    writer = csv.DictWriter(content, ["id", "text"], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(records)
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    path.write_bytes(content.getvalue().encode(encoding))
    assert read(path, encoding=encoding.removesuffix("-sig")) == records


@pytest.mark.parametrize(
    ("content", "is_suspect"),
    [
        ('id,text\n1,"Big screen\n2,Lamp\n3,Monitor 27"\n', True),
        ('id,text,n\n1,"Big screen,4\n2,Lamp,5\n3,Monitor 27",6\n', True),
        ('id, text\n1, "Big screen\n2, Lamp\n3, Monitor"\n', True),
        ('text\n"Big screen\nLamp\nMonitor 27"\n', True),
        ('id,text\n1,"Dear Mira, hello\nThanks, and goodbye\nYours, Tomas"\n', False),
        ('text\n"Big screen\nLamp\nMonitor"\n', False),
    ],
)
def test_stray_quotes_that_merge_rows_are_reported(tmp_path, caplog, content, is_suspect):
    (tmp_path / "in.csv").write_text(content)
    with caplog.at_level(logging.WARNING):
        assert len(read(tmp_path / "in.csv")) == 1
    assert ("in.csv, line 2 to line 4" in caplog.text) == is_suspect


@pytest.mark.parametrize("actual", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_that_contradicts_the_encoding_is_an_error(tmp_path, actual):
    (tmp_path / "in.csv").write_text("text\nMálaga", actual)
    with pytest.raises(ValueError, match=r"line 1: not CP1252.*--encoding"):
        read(tmp_path / "in.csv", encoding="windows-1252")


def test_a_workbook_gives_the_rows_of_each_visible_table(tmp_path, caplog):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Exported on Monday"])
    for title in ("January", "Hidden", "February"):
        sheet = workbook.create_sheet(title)
        for row in (["Posts"], [], ["id", "text", "note"], [7, title], [], [8, "b", True]):
            sheet.append(row)
        sheet["A4"].number_format = "000"
    workbook["Hidden"].sheet_state = "hidden"
    workbook.save(tmp_path / "in.xlsx")
    (tmp_path / "in.xlsx.gz").write_bytes(gzip.compress((tmp_path / "in.xlsx").read_bytes()))
    last = {"id": 8, "text": "b", "note": FormattedCell(True, "TRUE")}
    assert (
        read(tmp_path / "in.xlsx")
        == read(tmp_path / "in.xlsx.gz")
        == [
            {"id": "007", "text": "January", "note": None},
            last,
            {"id": "007", "text": "February", "note": None},
            last,
        ]
    )
    assert "skipping sheet 'Sheet'" in caplog.text


def test_skip_others_skips_only_images_and_embeddings(tmp_path):
    kept = {"text": b"a", "tags": ["x"], "size": 1}
    row = kept | {"vector": [0.5], "image": {"bytes": b"\xff"}}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "in.parquet")
    assert read(tmp_path / "in.parquet") == [row]
    assert read(tmp_path / "in.parquet", skip_others=True) == [
        kept | {"vector": None, "image": None}
    ]
