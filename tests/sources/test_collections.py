import bz2
import csv
import gzip
import io
import json
import lzma
import tracemalloc
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
import smart_open
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.io.errors import MAX_CHARS
from spacy_globalner.sources.collection import Columns, Entry, read_collection

LINE = json.dumps({"title": "Oslo", "text": "A city."}) + "\n"
OSLO, LIMA = Entry("Oslo", "A city."), Entry("Lima", "Big, and dry.")
CSV = 'title,text\nOslo,A city.\nLima,"Big, and dry."\n'
ROWS = [{"title": entry.title, "text": entry.text} for entry in (OSLO, LIMA)]


def encode_parquet(rows):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def encode_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def encode_delimited(rows, **dialect):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, rows[0], **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def short_id(value):
    return value[:30] if isinstance(value, str) else ""


@pytest.fixture
def read(tmp_path):
    def read(name, content, **columns):
        return list(read_collection(save(tmp_path / name, content), Columns(**columns)))

    return read


def test_a_directory_may_mix_formats_and_compression(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b"\xef\xbb\xbf" + f"{LINE}\n".replace("\n", "\r\n").encode())
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(LINE.replace("title", "Title").encode()))
    (tmp_path / "c.jsonl.xz").write_bytes(lzma.compress(LINE.replace("title", "name").encode()))
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("set/corpus.jsonl", LINE)
        archive.writestr("set/queries.jsonl", '{"text": "a question"}')
    with smart_open.open(tmp_path / "e.jsonl.zst", "w") as file:
        file.write(LINE)
    assert list(read_collection(tmp_path)) == [OSLO] * 5


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("c.csv", CSV.replace("\n", "\r")),
        ("c.csv", " TITLE ;Text\nOslo;A city.\nLima;Big, and dry."),
        ("c.csv", "sep=;\ntitle;text\nOslo;A city.\nLima;Big, and dry.\n"),
        ("c.csv", "Product Name|Description\nOslo|A city.\nLima|Big, and dry.\n"),
        ("c.csv", 'title, text\nOslo, A city.\nLima, "Big, and dry."\n'),
        ("c.csv", f'Cities, 2027\nDescription:,"ours\n,\n{CSV}'),
        ("c.csv", "\n" * 50 + CSV.replace("\n", "\n\n,\n")),
        ("c.csv", CSV.replace("\n", ",,\n")),
        ("c.csv", ',"Product\nname",text\n0,Oslo,A city.\n1,Lima,"Big, and dry."\n'),
        ("c.csv", CSV.replace("Lima", "\ufefftitle,text\nLima")),
        ("c.csv", CSV.replace("text", "text,url")),
        ("C.CSV.GZ", gzip.compress(CSV.encode())),
        ("c.csv.bz2", bz2.compress(CSV.encode())),
        ("c.zip", encode_zip({"c.csv": CSV, "__MACOSX/._c.csv": b"\0"})),
        ("c.tsv", encode_delimited(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL)),
        ("c.txt", encode_delimited(ROWS, delimiter="\t")),
        ("c.json", json.dumps(ROWS)),
        ("c.json", "\n".join(json.dumps([row]) for row in ROWS)),
        ("c.json", "".join(json.dumps(row, separators=(",\n", ":")) for row in ROWS)),
        ("c.json", "\ufeff\n" + json.dumps(ROWS, indent=2)),
        ("c.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
        ("c.jsonl", "".join(f"\ufeff{json.dumps(row)}\n{{}}\n" for row in ROWS)),
        ("c.parquet", encode_parquet([row | {"image": b"\xff", "vector": [0.5]} for row in ROWS])),
        ("c.parquet.gz", gzip.compress(encode_parquet(ROWS))),
        ("c.zip", encode_zip({"data/c.parquet": encode_parquet(ROWS)})),
    ],
    ids=short_id,
)
def test_a_table_reads_the_same_however_it_was_saved(read, name, content):
    assert read(name, content) == [OSLO, LIMA]


def test_cells_are_never_converted(read):
    long = "x" * 200_000
    content = f'sku,name,text\n007,NA,null\n1e3,None,"Two\r\n\r\nlines, ""quoted"""\n,#1,{long}'
    assert read("c.csv", content) == [
        Entry("NA", "null", id="007"),
        Entry("None", 'Two\r\n\r\nlines, "quoted"', id="1e3"),
        Entry("#1", long),
    ]


def test_quote_marks_in_a_tsv_without_quoting_are_text(read):
    rows = [
        ('"Weird Al" Yankovic', "A singer."),
        ('"Tis', 'A word of 3"'),
        ("Motto", '"Never closed'),
        ("Oslo", "A city."),
        ("Nail", '"Long" or "short"'),
        ("Last", '"Open'),
    ]
    content = "\n".join(map("\t".join, [("title", "text"), *rows]))
    assert read("c.tsv", content) == [Entry(*row) for row in rows]


@pytest.mark.parametrize("template", ["{}", "[{}]"])
def test_json_values_that_are_not_strings(read, template):
    record = r'{"_id": 7.0, "title": 1984, "text": "half \ud83d an emoji", "url": null}'
    assert read("c.json", template.format(record)) == [Entry("1984", "half ? an emoji", id="7")]


def test_nan_from_pandas_is_empty(read):
    assert read("c.jsonl", LINE.replace("}", ', "aliases": NaN, "url": NaN}')) == [OSLO]


@pytest.mark.parametrize(
    ("cell", "aliases"),
    [
        (["A|B", " C ", None, ""], ("A|B", "C")),
        ('["A;B", "C"]', ("A;B", "C")),
        ("""['A', "Quill's"]""", ("A", "Quill's")),
        ("['A' 'B']", ("A", "B")),
        ("A; B;", ("A", "B")),
        ("Steins;Gate | SG", ("Steins;Gate", "SG")),
        ("A\nB", ("A", "B")),
        ("Washington, D.C.", ("Washington, D.C.",)),
        ("[adult swim]", ("[adult swim]",)),
        ("[]", ()),
        ("", ()),
    ],
)
def test_alias_cells_are_split(read, cell, aliases):
    assert read("c.jsonl", json.dumps(ROWS[0] | {"aliases": cell}))[0].aliases == aliases


def test_beir_gives_ids_and_urls(read):
    record = {"_id": "12", **ROWS[0], "metadata": {"url": "https://x.test/12"}}
    files = {"set/corpus.jsonl": json.dumps(record), "set/qrels/dev.tsv": "query-id\tscore"}
    assert read("c.zip", encode_zip(files)) == [OSLO._replace(url="https://x.test/12", id="12")]


def test_named_columns_override_the_defaults(read):
    content = "Staff\nWho;Title;Also;Page;Nr;id\nMira;A singer.;M|Mi;https://x.test;01;9\n"
    entries = read("c.csv", content, title="who", text="title", aliases="Also", url="page", id="Nr")
    assert entries == [
        Entry("Mira", "A singer.", ("M", "Mi"), "https://x.test", "01", attributes={"id": "9"})
    ]


def test_an_empty_name_reads_no_column(read):
    assert read("c.csv", CSV, text="")[0] == Entry("Oslo", "", attributes={"text": "A city."})
    assert read("c.csv", CSV, title="")[0] == Entry("", "A city.", attributes={"title": "Oslo"})


@pytest.mark.parametrize(
    ("name", "content"),
    [("c.csv", CSV), ("c.jsonl", LINE), ("c.parquet", encode_parquet(ROWS))],
    ids=short_id,
)
@pytest.mark.parametrize("field", Columns._fields)
def test_a_named_column_that_is_absent_lists_those_present(read, name, content, field):
    with pytest.raises(ValueError, match=rf"no `nope` .*\['title', 'text'\].*--{field}-column"):
        read(name, content, **{field: "nope"})


def test_json_records_may_leave_out_a_named_column(read):
    content = LINE + json.dumps(ROWS[1] | {"nick": "L"})
    assert read("c.jsonl", content, aliases="nick") == [OSLO, LIMA._replace(aliases=("L",))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"Cities\n{CSV}", "line 2: using this row as the header"),
        ("name,id,sku\nWren,1,W-1", "used `id` as the id, and not `sku`"),
        ("title,text,url\nOslo,A city.\nLima,Dry.", "line 2: the row has 2 of 3 cells"),
        ('title,text,aka\nOslo,A city.,"A, B"', "line 2: a comma doesn't separate aliases"),
        ("id,title,text\n1,,\n2,,\n3,Oslo,", "line 2, and 1 more: no title or text"),
        ("text\nA city.", "line 2: no title"),
        ("title,text\n", "has no rows"),
        ("name,blurb\nOslo,A city by a fjord in the south of Norway.", "--text-column"),
    ],
    ids=short_id,
)
def test_an_ambiguous_or_skipped_row_is_logged_once(read, caplog, content, message):
    read("c.csv", content)
    assert len(caplog.messages) == 1
    assert message in caplog.text


@pytest.mark.parametrize("zipped", [False, True])
def test_each_text_file_in_a_directory_is_an_entry(tmp_path, zipped):
    files = {
        "St. Olav.txt": "\ufeffA king.\r\n\r\nA saint.\r\n",
        "export.txt": "Cities\ntitle\ttext\nOslo\tA city.\n",
        "towns/Tromsø.md.gz": gzip.compress(b"A\ttown."),
        ".git/HEAD": "ref",
        "Thumbs.db": b"\xff",
    }
    for name, content in ({"c.zip": encode_zip(files)} if zipped else files).items():
        save(tmp_path / name, content)
    assert list(read_collection(tmp_path / "c.zip" if zipped else tmp_path)) == [
        Entry("St. Olav", "A king.\n\nA saint.", id="St. Olav.txt"),
        OSLO,
        Entry("Tromsø", "A\ttown.", id="towns/Tromsø.md"),
    ]


def test_unknown_files_are_named_before_anything_is_read(tmp_path):
    save(tmp_path / "a.jsonl", LINE)
    save(tmp_path / "more/b.pdf", "")
    with pytest.raises(ValueError, match=r"can't be read: more/b\.pdf"):
        next(read_collection(tmp_path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.jsonl", f"{LINE}{{oops", "line 2: not valid JSON"),
        ("c.jsonl", '{"city": "Oslo"}', r"line 1: no `title` among the fields \['city'\]"),
        ("c.csv", "Oslo\nLima\n", r"\['Oslo'\].*no header as a .txt file"),
        ("c.jsonl", '{"title": ["a"], "text": "b"}', "line 1: `title` must be text"),
        ("c.jsonl", '{"name": "a", "name": "b"}', "line 1: .*the key 'name' more than once"),
        ("c.json", '[{"name": "a", "name": "b"}]', "line 1: .*the key 'name' more than once"),
        ("c.csv", "id,name\n1.23457E+11,Wren", r"line 2: the id 1.23457E\+11 has lost digits"),
        ("c.jsonl", "[1]", "line 1: expected an object"),
        ("c.jsonl", LINE + '{"a":' * 100_000, "line 2: the JSON can't be read"),
        ("c.json", "[" + '{"a":' * 1000, "line 1: the JSON is nested more than 200 deep"),
        ("c.jsonl", LINE.encode("utf-16"), "line 1: not .*--encoding"),
        (
            "c.jsonl",
            LINE.encode() * 999 + "Tromsø".encode("cp1252") + b".",
            "line 1000: not .*--encoding",
        ),
        ("c.json", f"[\n{LINE}{LINE}]", "line 3: not valid JSON"),
        ("c.json", f"[\n{LINE}", "line 2: not valid JSON"),
        ("c.json", f"[{LINE}]\n7", "line 3: expected an object"),
        ("c.json", json.dumps({"rows": ROWS}, indent=1), r"among the fields \['rows'\]"),
        ("c.csv", 'title,text\nOslo,"A city.\nLima,Dry.\n', "line 2: a quote mark isn't closed"),
        ("c.csv", CSV.replace("A city", '"A city'), "line 2: a quote mark isn't closed"),
        ("c.csv", CSV.replace('"', ""), "line 3: the header has 2 columns.* has 3"),
        ("c.csv", CSV.replace("A city", "A\ncity"), "line 3: the header has 2 columns.* has 1"),
        ("c.csv", "title,text,text\na,b,c", r"line 1: the header has \['text'\] more than once"),
        ("c.csv", "Ware;Kurztext\nOslo;A city.", r"no `title` .*\['Ware', 'Kurztext'\]"),
        ("c.csv", "city,text\nOslo,A city.", r"no `title` .*\['city', 'text'\]"),
        ("c.csv", "title,text,aka\na,b,['c", "line 2: `aka` starts like a list"),
        ("c.csv", CSV.encode("utf-16-le"), "line 1: not .*--encoding"),
        (
            "c.tsv",
            'title\ttext\nA\t"Open\n\nB\tOf 3"\n',
            "line 2 to line 4: these 3 lines may be one row",
        ),
        ("c.txt", "title\ttext\n".encode("utf-16"), "line 1: not .*--encoding"),
        ("c.jsonl.xz", lzma.compress(LINE.encode())[:40], "truncated"),
        ("c.csv.gz", CSV, "truncated or corrupt"),
        ("c.csv.zst", CSV, "truncated or corrupt"),
        ("c.parquet", encode_parquet(ROWS)[:-9], "truncated"),
        ("c.zip", b"PK", "truncated"),
        ("c.zip", encode_zip({}), "holds no files"),
        (
            "c.zip",
            encode_zip({"a.csv": CSV}).replace(b"Oslo", b"Olso"),
            r"c\.zip/a\.csv is truncated",
        ),
        ("c.zip", encode_zip({"a.txt": "A city.".encode("utf-16-le")}), "line 1: not .*--encoding"),
        ("c.docx", b"", r"Can't read .*c\.docx as a collection"),
    ],
    ids=short_id,
)
def test_bad_collections_name_the_cause(read, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("c.jsonl", "{", "x"),
        ("c.json", '[{"text": "', "x"),
        ("c.csv", 'title,text\na,"', "x" * 999 + "\n"),
        ("c.txt", "", "x" * 999 + "\n"),
    ],
    ids=short_id,
)
def test_input_over_the_limit_is_rejected(tmp_path, name, start, filler):
    save(tmp_path / name, start + filler * ((MAX_CHARS + 100_000) // len(filler)))
    with pytest.raises(ValueError, match=r"line \d+: .*limit of 10,000,000 characters"):
        list(read_collection(tmp_path))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("c.json", json.dumps),
        ("c.jsonl", lambda rows: "\n".join(map(json.dumps, rows))),
        ("c.csv", encode_delimited),
    ],
)
def test_memory_stays_flat(tmp_path, name, write):
    path = save(tmp_path / name, write([{"title": "Oslo", "text": "x" * 2000}] * 2000))
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_collection(path)) == 2000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


PIECES = [*"ab ,;|\"'\n[]#\\ø😀\u2028", "NA", "007", "sep=;"]
CELLS = st.lists(st.sampled_from(PIECES), max_size=6).map(lambda parts: "".join(parts).strip())
NAMES = CELLS.filter(bool)
ALIASES = st.lists(NAMES, max_size=2).map(tuple)
ENTRIES = st.tuples(NAMES, CELLS, ALIASES, CELLS, CELLS, CELLS).map(lambda row: Entry(*row))


@settings(max_examples=60, derandomize=True, database=None, deadline=None)
@given(st.lists(ENTRIES, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_entries_round_trip_through_each_format(tmp_path_factory, entries, line_end):
    rows = [
        dict(zip(Columns._fields[:6], entry, strict=False)) | {"aliases": list(entry.aliases)}
        for entry in entries
    ]
    flat = [row | {"aliases": json.dumps(row["aliases"])} for row in rows]
    files = {
        "c.jsonl": line_end.join(json.dumps(row, ensure_ascii=False) for row in rows),
        "c.json": json.dumps(rows, indent=1),
        "c.parquet": encode_parquet(rows),
        "comma.csv": encode_delimited(flat, lineterminator=line_end),
        "semicolon.csv": encode_delimited(rows, delimiter=";", quoting=csv.QUOTE_ALL),
        "c.tsv": encode_delimited(flat, delimiter="\t", lineterminator=line_end),
    }
    directory = tmp_path_factory.mktemp("round-trip")
    for name, content in files.items():
        assert list(read_collection(save(directory / name, content))) == entries, name
