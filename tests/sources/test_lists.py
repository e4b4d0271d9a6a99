"""Plain lists: names with ids, labels, tickers and other columns."""

import datetime
import json

import numpy
import openpyxl
import pytest

from spacy_globalner.sources.collection import Columns, Entry, parse_rows, read_collection


@pytest.fixture
def read_file(tmp_path):
    def read_file(name, content, encoding="utf-8", label="", **columns):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding))
        return list(read_collection(path, Columns(**columns), encoding=encoding, label=label))

    return read_file


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("names.txt", "\ufeffOslo\r\n\r\n Holm, Berg & Co \r\n"),
        ("names.txt", "Name\nOslo\nHolm, Berg & Co"),
        ("names.csv", "name\nOslo\nHolm, Berg & Co"),
        ("names.csv", 'Vessel Name\nOslo\n"Holm, Berg & Co"'),
        ("names.jsonl", '{"label": "Oslo"}\n{"label": "Holm, Berg & Co"}'),
    ],
)
def test_names_alone_are_a_collection(read_file, name, content):
    assert read_file(name, content) == [Entry("Oslo", ""), Entry("Holm, Berg & Co", "")]


@pytest.mark.parametrize("columns", [{}, {"id": "Symbol"}])
def test_a_ticker_is_an_alias_and_the_default_id(read_file, columns):
    content = 'Symbol,Security Name,Sector\nWRN,"Wren, Inc. - Common Stock",Appliances\n'
    [entry] = read_file("listing.csv", content, label="ORG", **columns)
    assert entry[:6] == ("Wren, Inc. - Common Stock", "", ("WRN",), "", "WRN", "ORG")
    assert entry.description == entry.attributes["Sector"] == "Appliances"


@pytest.mark.parametrize("header", ["compound,label", "text,label"])
def test_an_entity_label_is_never_the_title(read_file, header):
    with pytest.raises(ValueError, match="--title-column"):
        read_file("c.csv", f"{header}\naspirin,DRUG")


def test_an_id_column_takes_precedence_over_tickers():
    [entry] = parse_rows([{"id": 4, "name": "Wren", "tickers": "WRN, WRN.B", "aka": ("Wren Co",)}])
    assert (entry.id, entry.aliases) == ("4", ("Wren Co", "WRN", "WRN.B"))


def test_the_label_option_fills_only_empty_labels(read_file):
    entries = read_file("c.csv", "name,kind\nWren,WORK_OF_ART\nHolm,\n", label="ORG")
    assert [(entry.label, entry.description) for entry in entries] == [
        ("ORG", "WORK_OF_ART"),
        ("ORG", "org"),
    ]
    entries = read_file("c.csv", "name,label\nWren,WORK_OF_ART\nHolm,\n", label="ORG")
    assert [(entry.label, entry.description) for entry in entries] == [
        ("WORK_OF_ART", "work of art"),
        ("ORG", "org"),
    ]


def test_entity_ruler_patterns_are_titles(read_file, caplog):
    patterns = [
        {"label": "ORG", "pattern": "Holt & Varga", "id": "hv"},
        {"label": "PRODUCT", "pattern": [{"LOWER": "copper"}, {"lower": "wren"}]},
        {"label": "CODE", "pattern": [{"TEXT": {"REGEX": "^X"}}]},
    ]
    assert read_file("patterns.jsonl", "\n".join(map(json.dumps, patterns))) == [
        Entry("Holt & Varga", "", id="hv", label="ORG"),
        Entry("copper wren", "", label="PRODUCT"),
    ]
    assert "line 3: a token pattern" in caplog.text
    assert read_file("c.csv", "label,pattern,description\nORG,Holt,A firm.") == [
        Entry("Holt", "A firm.", label="ORG")
    ]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ('<div style="color: red"><p>A <b>firm</b>.</p><p>R&amp;D</p></div>', "A firm. R&D"),
        ("<style>p {margin: 0}</style>A firm.", "A firm."),
        ("Holds a List<String> if a<b. </s>", "Holds a List<String> if a<b. </s>"),
    ],
)
def test_html_in_a_description_is_stripped(description, expected):
    assert next(parse_rows([{"name": "Holt", "description": description}])).text == expected


def test_other_columns_become_json_attributes():
    row = {
        "name": "Wren",
        "since": datetime.date(2020, 1, 2),
        "price": numpy.float32(1.5),
        "stock": 0,
        "serial": 2**70,
        "sizes": ("S", {"cm": 3}),
        "missing": float("nan"),
        "image": b"\xff",
        "embedding": numpy.zeros(64),
    }
    assert next(parse_rows([row])).attributes == {
        "since": "2020-01-02",
        "price": 1.5,
        "stock": 0,
        "serial": str(2**70),
        "sizes": ["S", {"cm": 3}],
    }


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_excel_text_exports_are_read_with_their_encoding(read_file, encoding):
    assert read_file("c.txt", "id\tname\r\n1\tTromsø\r\n", encoding) == [
        Entry("Tromsø", "", id="1")
    ]


def test_a_workbook_is_a_collection(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["ID", "Name", "Price"], [7, "Wren", 1.5], [8, 1984, None]):
        workbook.active.append(row)
    workbook.save(tmp_path / "c.xlsx")
    assert list(read_collection(tmp_path / "c.xlsx")) == [
        Entry("Wren", "", id="7", attributes={"Price": 1.5}),
        Entry("1984", "", id="8"),
    ]


def test_a_row_of_another_type_is_rejected():
    with pytest.raises(ValueError, match="Row 2: expected a dict or a name, got tuple"):
        list(parse_rows(["Oslo", ("Lima", "A city.")]))
