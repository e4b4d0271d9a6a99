"""Which column is the name, and how ids, null markers and popularity are read."""

import datetime
import zipfile

import openpyxl
import pytest

from spacy_globalner.jobs.inputs import Input
from spacy_globalner.sources.collection import Columns, Entry, parse_rows, read_collection


@pytest.fixture
def read_csv(tmp_path):
    def read_csv(content, header=(), **columns):
        (tmp_path / "list.csv").write_text(content, "utf-8")
        return list(read_collection(tmp_path / "list.csv", Columns(**columns), header=header))

    return read_csv


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id,first_name,last_name,company\n1,Ingrid,Holm,Siemens", "Ingrid Holm"),
        ("Title,Surname,Given Name,Middle Name\nCEO,Holm,Ingrid,M.", "Ingrid M. Holm"),
        ("Company Name,Employee First Name,Employee Last Name\nAcme,Ingrid,Holm", "Ingrid Holm"),
        ("name,surname\nIngrid,Holm", "Ingrid Holm"),
        ("name,surname\nIngrid Holm,Holm", "Ingrid Holm"),
        ("name,first_name,last_name\nI. Holm,Ingrid,Holm", "I. Holm"),
        ("id,name,title\n1,Ingrid Holm,Sales Manager", "Ingrid Holm"),
        ("title,name\nDr,Ingrid Holm", "Ingrid Holm"),
        ("title,name\nManager,Ingrid Holm\nManager,Tomas Berg", "Ingrid Holm"),
        ("Employee Name,Title,Company\nIngrid Holm,Manager,Acme", "Ingrid Holm"),
        ("company,person\nAcme,Ingrid Holm", "Ingrid Holm"),
        ("name,company\nIngrid Holm,Acme\nIngrid Holm,Siemens", "Ingrid Holm"),
        ("Headphone Name,Brand,Year\nWren 2,sony,2022", "Wren 2"),
        ("Brand Name,Item Name\nsony,Wren 2", "Wren 2"),
        ("Series Name,Item Name\nBirds,Wren 2\nBirds,Wren 3", "Wren 2"),
        ("Title,Author Name\nDune,Frank Herbert", "Dune"),
        ("company,title\nAce,Dune\nAce,Neuromancer", "Dune"),
        ("name,title\n,Dune", "Dune"),
        ("CompanyName,Contact First Name,Contact Last Name\nAcme,Ingrid,Holm", "Acme"),
        ("isin,country,company,ceo\nNO001,Norway,Acme,Ingrid Holm", "Acme"),
        ("brand,country\nAcme,Norway", "Acme"),
    ],
)
def test_the_title_is_the_name_of_the_rows_subject(read_csv, content, expected):
    assert read_csv(content)[0].title == expected


@pytest.mark.parametrize(
    "content",
    [
        "Brand,Model\nSony,WH-1000XM5",
        "employee,company\nIngrid Holm,Acme",
        "company,employee\nAcme,Ingrid Holm\nAcme,Tomas Berg",
        "title,name\nSales Manager,Ingrid Holm",
        "Vessel Name,Port Name\nWren,Oslo",
        "product_name,first_name,last_name\nWren,Ingrid,Holm",
    ],
)
def test_an_ambiguous_title_is_an_error(read_csv, content):
    with pytest.raises(ValueError, match=r"header: either `.+` or `.+` may .*--title-column"):
        read_csv(content)


def test_a_record_without_its_name_is_not_titled_by_a_property():
    rows = [{"name": "Ingrid Holm", "company": "Acme"}, {"company": "Siemens", "text": "A clerk."}]
    assert [entry.title for entry in parse_rows(rows)] == ["Ingrid Holm", ""]


def test_the_title_option_joins_columns(read_csv):
    [entry] = read_csv("Nachname,Vorname\nHolm,Ingrid", title="Vorname+Nachname")
    assert entry.title == "Ingrid Holm"


def test_an_entry_is_unchanged_by_its_attributes():
    entry = Entry("Dune", "", attributes={"name": "Frank Herbert", "views": "9"}, popularity=2.0)
    assert list(parse_rows([entry])) == [entry]


def test_every_alias_column_is_read(read_csv):
    [entry] = read_csv("name,alias 1,alias 2,synonyms\nWren,A,B,C|D")
    assert entry.aliases == ("A", "B", "C", "D")


def test_null_markers_are_empty_and_text_formulas_are_text(read_csv):
    content = 'id,name,label,aliases,note\n"=""007""",None,NULL,N/A,\\N'
    assert read_csv(content) == [Entry("None", "", id="007")]


@pytest.mark.parametrize("row", [{"name": "word " * 32_000}, {"name": "a", "aka": ["a " * 501]}])
def test_a_long_name_or_alias_is_rejected(row):
    with pytest.raises(ValueError, match=r"Row 1: the name or alias .* the limit is 1,000"):
        list(parse_rows([row]))


HEADERLESS = '36,"WREN, LTD.",-0- ,-0- ,"x"\r\n37,"HOLM, Ingrid","individual",-0- ,-0- \r\n\x1a'


@pytest.mark.parametrize("content", [HEADERLESS, "36,Wren\n37,Holm"])
def test_a_table_with_no_header_gets_an_error_that_names_the_option(read_csv, content):
    with pytest.raises(ValueError, match="--header id,name"):
        read_csv(content)


@pytest.mark.parametrize("header", ["id,name,type", ["id", "name", "type", "title", ""]])
def test_the_header_option_names_the_columns(read_csv, header):
    assert read_csv(HEADERLESS, header) == [
        Entry("WREN, LTD.", "", id="36"),
        Entry("HOLM, Ingrid", "", id="37", attributes={"type": "individual"}),
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "987", "", "n/a"], [1234, 987, None, None]),
        (["1.234", "2.345.678", "1.234,5"], [1234, 2_345_678, 1234.5]),
        (["1.234", "0.5"], [1.234, 0.5]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["12 000", "12\u202f000", "12'000", "1,23,456"], [12_000, 12_000, 12_000, 123_456]),
        (
            ["1.250M", "12k", "$3 billion", "~40%", "1e3", "10K+"],
            [1.25e6, 12e3, 3e9, 0.4, 1e3, 1e4],
        ),
        (["high", "-1", "1,2,3", "1e999"], [None] * 4),
    ],
)
def test_popularity_is_read_as_people_write_numbers(cells, expected):
    entries = list(parse_rows({"name": "Oslo", "Population": cell} for cell in cells))
    assert [entry.popularity for entry in entries] == expected
    assert entries[0].attributes == {"Population": cells[0]}


def test_popularity_may_be_a_number_or_a_named_column(read_csv):
    assert next(parse_rows([{"name": "Oslo", "views": 1.234}])).popularity == 1.234
    content = "id,name,label,aliases,mention_count,document_count\n1,Oslo,GPE,Christiania,7,3"
    [entry] = read_csv(content)
    assert (entry[:6], entry.popularity) == (("Oslo", "", ("Christiania",), "", "1", "GPE"), 7)
    assert read_csv(content, popularity="document_count")[0].popularity == 3
    assert read_csv(content, popularity="")[0].popularity is None
    with pytest.raises(ValueError, match="line 2: `label` must be a number from 0, got 'GPE'"):
        read_csv(content, popularity="label")


def save_workbook(path, value, number_format="General"):
    workbook = openpyxl.Workbook()
    for row in (["id", "name", "text"], [1, "Holm", "a"], [value, "Wren", "b"]):
        workbook.active.append(row)
    workbook.active["A3"].number_format = number_format
    workbook.save(path / "list.xlsx")
    return path / "list.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (1234, r"00000\-0000", "00000-1234"),
        (12, '"SKU-"0000', "SKU-0012"),
        (12, r"\A000", "A012"),
        (5551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-1234"),
        (2125551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(212) 555-1234"),
        (123456, "000", "123456"),
        (250.1, "000.00", "250.10"),
        (1234567, "#,##0", "1,234,567"),
        (0.125, "0%", "13%"),
        (123456789012, "0.00E+00", "123456789012"),
        (True, "General", "TRUE"),
        (datetime.date(2026, 9, 2), "d-mmm", "2-Sep"),
    ],
)
def test_a_spreadsheet_id_is_what_the_cell_shows(tmp_path, value, number_format, expected):
    assert list(read_collection(save_workbook(tmp_path, value, number_format)))[1].id == expected


@pytest.mark.parametrize(
    ("number_format", "expected"), [(r"00000\-0000", "00000-1234"), ('"$"#,##0.00', 1234)]
)
def test_other_columns_keep_codes_as_text_and_amounts_as_numbers(tmp_path, number_format, expected):
    path = save_workbook(tmp_path, 1234, number_format)
    assert list(Input(path).read())[1].fields["id"] == expected
    assert list(read_collection(path, Columns(id="")))[1].attributes == {"id": expected}


@pytest.mark.parametrize(
    ("value", "message"),
    [("=A2+1", "no saved value"), ("#REF!", "shows the error"), (1.2345e17, "lost digits")],
)
def test_a_spreadsheet_id_with_no_value_is_an_error(tmp_path, value, message):
    with pytest.raises(ValueError, match=f"row 3: .*cell A3 .*{message}"):
        list(read_collection(save_workbook(tmp_path, value)))


@pytest.mark.parametrize(
    ("saved_value", "is_calculated", "expected"),
    [("2", False, "2"), ("0", True, "0"), ("0", False, None)],
)
def test_a_formula_gives_its_saved_value(tmp_path, saved_value, is_calculated, expected):
    path = tmp_path / "saved.xlsx"
    with (
        zipfile.ZipFile(save_workbook(tmp_path, "=A2+1")) as source,
        zipfile.ZipFile(path, "w") as archive,
    ):
        for name in source.namelist():
            content = source.read(name).decode()
            for empty_value in ("<v></v>", "<v />", "<v/>"):
                content = content.replace(empty_value, f"<v>{saved_value}</v>")
            archive.writestr(name, content.replace('fullCalcOnLoad="1"', "", is_calculated))
    errors = []
    records = list(Input(path).read(errors.append))
    assert [str(record.fields["id"]) for record in records[1:]] == [expected] * bool(expected)
    assert ["cell A3" in error.reason for error in errors] == [True] * (not expected)
