"""Reading and writing the JSON Lines files that the steps of the release build exchange."""

import json
from collections import Counter

import smart_open

from spacy_globalner.io.atomic import atomic_write

# A layout break among a record's words.
BREAK = "\n"


def read_records(path):
    with smart_open.open(path, encoding="utf-8") as file:
        yield from map(json.loads, file)


def write_records(records, path):
    word_counts = Counter()
    with atomic_write(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        for record in records:
            word_counts[record["source"]] += len(record["words"])
            print(json.dumps(record, ensure_ascii=False, separators=",:"), file=file)
    print(f"Wrote {path}. Words by source: {dict(word_counts)}")
