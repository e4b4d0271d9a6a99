"""`globalner entities`, on each output of `globalner tag`."""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest
import spacy
from spacy.language import Language

from spacy_globalner.annotations import set_entry
from spacy_globalner.jobs.journal import Journal
from spacy_globalner.sources.collection import read_collection

from ..util import parse_json_lines
from .util import read_jsonl, write_records

TEXTS = [
    "=1 Centers for Disease Control and Prevention (CDC) hired Ingrid Holm in 2024 .",
    "nothing",
    "Holm , Ingrid Holm and @Mira met in Oslo .",
    "INGRID HOLM left Oslo for the CDC .",
]
LABELS = {
    "ORG": ["Centers for Disease Control and Prevention", "CDC"],
    "PERSON": ["Ingrid Holm", "INGRID HOLM", "Holm", "@Mira"],
    "GPE": ["Oslo"],
    "DATE": ["2024"],
}
EXPECTED = [
    ("Ingrid Holm", ["Holm", "INGRID HOLM"], 4, 3, ""),
    ("Centers for Disease Control and Prevention", ["CDC"], 3, 2, ""),
    ("Oslo, Norway", ["Oslo"], 2, 2, "places"),
    ("@Mira", [], 1, 1, ""),
]


@Language.component("link_oslo")
def link_oslo(doc):
    for entity in doc.ents:
        if entity.text == "Oslo":
            entity[0].ent_kb_id_ = "007"
            set_entry(
                entity, {"id": "007", "title": "Oslo, Norway", "source": "places", "score": 1.0}
            )
    return doc


@pytest.fixture(scope="module")
def ruler():
    nlp = spacy.blank("en")
    patterns = [{"label": label, "pattern": name} for label in LABELS for name in LABELS[label]]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("link_oslo")
    return nlp


@pytest.fixture
def tag_texts(tag):
    # These fields have the names of the columns of the other layout.
    write_records({"body": text, "mention": "x", "start": 0, "entities": []} for text in TEXTS)
    return lambda *arguments: tag("in.jsonl", "--text-column", "body", *arguments)


def summarize_rows(output):
    keys = ("name", "aliases", "mention_count", "document_count", "source")
    return [tuple(row[key] for key in keys) for row in parse_json_lines(output)]


@pytest.mark.parametrize(
    "options",
    [
        *(f"out.{suffix}" for suffix in ("jsonl.gz", "csv", "xlsx", "parquet", "spacy", "log")),
        *(f"out.{suffix} --per-entity" for suffix in ("jsonl", "csv", "tsv", "xlsx", "parquet")),
    ],
)
def test_every_format_gives_the_same_table(globalner, tag_texts, options):
    name, *flags = options.split()
    tag_texts("-o", name, *flags)
    assert summarize_rows(globalner("entities", name)) == EXPECTED


def test_a_table_that_was_sorted_by_mention_gives_the_same_rows(globalner, tag_texts):
    tag_texts("-o", "out.csv", "--per-entity")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    with Path("sorted.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [header, *sorted(rows, key=lambda r: r[header.index("mention")])]
        )
    assert summarize_rows(globalner("entities", "sorted.csv")) == EXPECTED


def test_a_directory_is_read_without_its_rejected_records(globalner, tag_texts):
    tag_texts("-o", "out/a.jsonl", "--per-entity")
    shutil.copy("out/a.jsonl", "out/b.jsonl")
    write_records([{"number": 1, "reason": "invalid"}], "out/a.jsonl.rejected.jsonl")
    expected = [(name, aliases, 2 * m, 2 * d, source) for name, aliases, m, d, source in EXPECTED]
    assert summarize_rows(globalner("entities", "out")) == expected
    assert summarize_rows(globalner("entities", "out/a.jsonl", "out/b.jsonl")) == expected


@pytest.mark.parametrize("name", ["out.html", "out.spacy"])
def test_an_unfinished_job_is_read_up_to_its_checkpoint(globalner, tag_texts, monkeypatch, name):
    monkeypatch.setattr(Journal, "publish", lambda *_: None)
    tag_texts("-o", name)
    with Path(f".{name}.job/results").open("ab") as file:
        file.write(b'{"partial')
    assert summarize_rows(globalner("entities", f".{name}.job")) == EXPECTED


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "xlsx", "jsonl", "parquet"])
def test_the_table_is_a_valid_list(globalner, tag_texts, caplog, suffix):
    tag_texts("-o", "out.jsonl")
    rows = parse_json_lines(globalner("entities", "out.jsonl"))
    globalner("entities", "out.jsonl", "-o", f"entities.{suffix}")
    entries = list(read_collection(Path(f"entities.{suffix}")))
    assert [
        (e.id, e.title.lstrip("'"), e.label, list(e.aliases), e.popularity) for e in entries
    ] == [
        (row["id"], row["name"], row["label"], row["aliases"], row["mention_count"]) for row in rows
    ]
    assert rows[2]["id"] == "007"
    assert not caplog.records


def test_names_stay_text_in_spreadsheets(globalner):
    write_records([{"entities": [{"text": "=SUM(A1)", "label": "ORG", "start": 0}]}])
    for name in ("out.csv", "out.xlsx"):
        globalner("entities", "in.jsonl", "-o", name)
    assert ",'=SUM(A1)," in Path("out.csv").read_text("utf-8")
    cell = openpyxl.load_workbook("out.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")


def test_texts_with_no_names_give_an_empty_table(globalner):
    write_records([{"text": "nothing", "entities": []}])
    for name in ("out.csv", "out.parquet", "out.jsonl"):
        globalner("entities", "in.jsonl", "-o", name)
    assert Path("out.csv").read_text("utf-8-sig").startswith("id,name,label,aliases,mention_count,")
    assert read_jsonl("out.jsonl") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("out/a.jsonl -o out/a.jsonl --overwrite", "is the input"),
        ("out -o out/entities.csv", "is inside the input"),
        ("out -o in.jsonl", "Pass --overwrite"),
        ("out -o entities.html", "--output must end in"),
        ("missing.jsonl -o entities.csv", "There is no file missing.jsonl"),
        ("texts.jsonl -o entities.csv", "line 1: not a row that `globalner tag` writes"),
    ],
)
def test_invalid_arguments_change_no_file(globalner, tag_texts, arguments, message):
    tag_texts("-o", "out/a.jsonl")
    write_records([{"text": "Oslo"}], "texts.jsonl")

    def read_files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    expected = read_files()
    assert message in globalner("entities", *arguments.split())
    assert read_files() == expected
