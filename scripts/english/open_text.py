"""Readers of the unlabelled text. Each yields documents as lists of paragraphs."""

import json
import zipfile

import smart_open

from .records import BREAK
from .segments import tokenize

AMALGUM_GENRES = {"academic", "bio", "interview", "news", "voyage"}


def read_wikinews(directory):
    with zipfile.ZipFile(directory / "en_and_linked_multilingual_wikinews-v1.jsonl.zip") as archive:
        for row in map(json.loads, archive.open(archive.namelist()[0])):
            if row["lang"] == "en":
                yield [row["title"], *row["text"]]


def read_squad(directory):
    with smart_open.open(next(directory.glob("train-v1.1.json*")), encoding="utf-8") as file:
        articles = json.load(file)["data"]
    for article in articles:
        for paragraph in article["paragraphs"]:
            yield [paragraph["context"]]


def read_amalgum(directory):
    """Read the sentence comments of CoNLL-U files whose path names an openly licensed genre."""
    for path in sorted([*directory.rglob("*.conllu"), *directory.rglob("*.txt")]):
        if not AMALGUM_GENRES.isdisjoint({*path.parts, path.stem}):
            for document in path.read_text("utf-8").split("# newdoc")[1:]:
                yield [line[9:] for line in document.splitlines() if line.startswith("# text = ")]


def split_documents(documents, max_words):
    """Tokenize each document, and yield runs of paragraphs of about `max_words` words."""
    for paragraphs in documents:
        words = []
        for paragraph in filter(None, map(tokenize, paragraphs)):
            if words and len(words) + len(paragraph) > max_words:
                yield words
                words = []
            words += [BREAK, *paragraph] if words else paragraph
        if words:
            yield words


def read_open_text(assets, max_words):
    """Yield each source's name and its texts, as lists of words."""
    yield "wikinews", split_documents(read_wikinews(assets / "open-text"), max_words)
    yield "squad", split_documents(read_squad(assets / "open-text"), max_words)
    yield "amalgum", split_documents(read_amalgum(assets / "amalgum"), max_words)
