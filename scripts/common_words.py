"""Write the list of common words that name spotting uses, the most frequent first.

    python scripts/common_words.py WIKINEWS.jsonl.zip SQUAD.json.xz OUTPUT.txt

Only lower-case occurrences count, so names are left out. A word counts once per paragraph.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy_globalner.io.directories import walk
from spacy_globalner.io.files import JSONL, open_bytes
from spacy_globalner.io.json_values import read_json

WORD_COUNT = 20_000


def read_paragraphs(wikinews_path: Path, squad_path: Path) -> Iterator[str]:
    for _, file in walk(wikinews_path, JSONL):
        for _, article in read_json(file):
            if article["lang"] == "en":
                yield from article["text"]
    with open_bytes(squad_path) as squad_file:
        for article in json.load(squad_file)["data"]:
            yield from (paragraph["context"] for paragraph in article["paragraphs"])


if __name__ == "__main__":
    wikinews_path, squad_path, output_path = map(Path, sys.argv[1:])
    counts: Counter[str] = Counter()
    for paragraph in read_paragraphs(wikinews_path, squad_path):
        counts.update(set(re.findall(r"\b[a-z]+\b", paragraph)))
    words = sorted(counts, key=lambda word: (-counts[word], word))[:WORD_COUNT]
    output_path.write_text("\n".join(words) + "\n", encoding="ascii")
