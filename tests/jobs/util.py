"""Writers of input and readers of output for the tests of `globalner tag`."""

import csv
import json
from pathlib import Path

import openpyxl
import spacy
from spacy.tokens import DocBin

from ..util import parse_json_lines

TEXTS = ["ok ☀️☀️ ask Tomas Berg", "=SUM(A1) Visit Lima", "@Mira lives in Oslo .", ""]


def write_records(records, name="in.jsonl"):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))


def read_jsonl(name):
    return parse_json_lines(Path(name).read_text("utf-8"))


def _parse_json_cells(row):
    return row | {
        key: json.loads(row[key] or "null")
        for key in row.keys() & {"entities", "entry", "candidates"}
    }


def read_csv(name, **dialect):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(map(_parse_json_cells, csv.DictReader(file, **dialect)))


def read_xlsx(name):
    header, *rows = openpyxl.load_workbook(name).active.values
    return [
        _parse_json_cells({k: "" if v is None else v for k, v in zip(header, row, strict=True)})
        for row in rows
    ]


def read_docbin(name):
    docs = DocBin().from_disk(name).get_docs(spacy.vocab.Vocab())
    return [
        {**doc.user_data["globalner.record.v1"], "text": doc.text, "entities": doc._.entities}
        for doc in docs
    ]
