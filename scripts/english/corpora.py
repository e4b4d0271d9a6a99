"""Convert the open corpora and the unlabelled text to one JSON Lines file.

Usage: python -m scripts.english.corpora ASSETS OUTPUT

A record has `source`, `words`, `gold` and `annotated_labels`. A gold span is [start, end, label,
category], in words. The label "?" means unknown, and "PLACE" is one of GPE, LOC and FAC.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

import pyarrow.parquet
from spacy.vocab import Vocab

from spacy_globalner.training.conll import read_conll

from .gum import read_gum
from .open_text import read_open_text
from .records import write_records
from .segments import LABELS, PLACE_LABELS
from .stack_overflow import read_stack_overflow
from .wording import CATEGORY_BY_TYPE, get_label

THREE_TYPES = ["PERSON", "ORG", *PLACE_LABELS]
FIVE_TYPES = [*THREE_TYPES, "PRODUCT", "WORK_OF_ART"]
# Corpus types that have no category in categories.yml.
OTHER_LABELS = {
    **dict.fromkeys(["LOC", "location", "location-other", "location-park", "OtherLOC"], "PLACE"),
    "product-game": "PRODUCT",
    "other-language": "LANGUAGE",
    "other-law": "LAW",
}
TREEBANK_WORDS = {"``": '"', "''": '"', "`": "'"}
NUMERIC_LABELS = {"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"}
MAX_RECORD_WORDS = 300


def make_gold_span(start, end, corpus_type):
    category = CATEGORY_BY_TYPE.get(corpus_type, "")
    label = get_label(category) if category else OTHER_LABELS.get(corpus_type)
    return [start, end, label or "?", category]


def join_sentences(sentences):
    """Join a document's (words, spans) into runs of 1 sentence up to MAX_RECORD_WORDS words."""
    words, spans, run_count = [], [], 0
    for number, (sentence_words, sentence_spans) in enumerate(sentences, 1):
        spans += [[s + len(words), e + len(words), *rest] for s, e, *rest in sentence_spans]
        words += sentence_words
        is_running_text = words[-1] in ".!?"
        limit = (1, MAX_RECORD_WORDS // 3, 1, MAX_RECORD_WORDS)[run_count % 4]
        if len(words) >= limit or not is_running_text or number == len(sentences):
            yield words, spans
            words, spans, run_count = [], [], run_count + 1


def read_conll_texts(path, **columns):
    for doc in read_conll(path, Vocab(), **columns):
        sentences = []
        for sentence in doc.sents:
            spans = [
                make_gold_span(e.start - sentence.start, e.end - sentence.start, e.label_)
                for e in sentence.ents
            ]
            sentences.append(([token.text for token in sentence if not token.is_space], spans))
        yield from join_sentences([sentence for sentence in sentences if sentence[0]])


def join_handles(words, spans):
    """BTC splits a handle from its "@" and labels both. WNUT17 labels neither: mark it unknown."""
    joined, new_indices = [], []
    for index, word in enumerate(words):
        if index and words[index - 1] == "@" and any(span[0] == index for span in spans):
            joined[-1] += word
        else:
            joined.append(word)
        new_indices.append(len(joined) - 1)
    by_start = {}
    for start, end, *rest in spans:
        start, end = new_indices[start], new_indices[end - 1] + 1
        by_start[start] = [start, end, *(["?", ""] if joined[start][0] == "@" else rest)]
    return joined, list(by_start.values())


def read_fewnerd(path):
    table = pyarrow.parquet.read_table(path, columns=["tokens", "fine_ner_tags"])
    metadata = json.loads(pyarrow.parquet.read_schema(path).metadata[b"huggingface"])
    types = metadata["info"]["features"]["fine_ner_tags"]["feature"]["names"]
    for words, tags in zip(*table.to_pydict().values(), strict=True):
        spans, start = [], 0
        for tag, run in groupby(tags):
            end = start + len(list(run))
            spans += [make_gold_span(start, end, types[tag])] if tag else []
            start = end
        if words and all(words):
            yield [TREEBANK_WORDS.get(word, word) for word in words], spans


def read_corpora(assets):
    """Yield (source, annotated labels, texts). No split that a benchmark scores is read."""
    yield "wnut17", FIVE_TYPES, read_conll_texts(assets / "wnut17/wnut17train.conll")
    for section in "abegh":
        texts = read_conll_texts(assets / f"btc/{section}.conll")
        yield "btc", THREE_TYPES, (join_handles(*text) for text in texts)
    ewt = assets / "uner-en-ewt/en_ewt-ud-train.iob2"
    yield "ewt", THREE_TYPES, read_conll_texts(ewt, word_column=2, tag_column=3)
    yield "wikigold", FIVE_TYPES, read_conll_texts(assets / "wikigold/wikigold.conll.txt")
    for split in ("train", "dev"):
        for path in sorted(assets.glob(f"crossner/*/{split}.txt")):
            yield "crossner", FIVE_TYPES, read_conll_texts(path)
    for path in sorted(assets.glob("multiconer/en-train*.conll")):
        yield "multiconer", FIVE_TYPES, read_conll_texts(path)
    for sentences in read_gum(assets / "gum"):
        yield "gum", FIVE_TYPES, join_sentences(sentences)
    # A model would take many of the identifiers in these posts for names.
    forum_labels = [label for label in LABELS if label not in NUMERIC_LABELS]
    for sentences in read_stack_overflow(assets / "stackoverflow"):
        yield "stackoverflow", forum_labels, join_sentences(sentences)
    fewnerd_labels = [*FIVE_TYPES, "EVENT", "LANGUAGE", "LAW"]
    yield "fewnerd", fewnerd_labels, read_fewnerd(assets / "fewnerd/train.parquet")
    for source, texts in read_open_text(assets, MAX_RECORD_WORDS):
        yield source, [], ((words, []) for words in texts)


def main(assets, output):
    if not ((assets / "gum").is_dir() and (assets / "amalgum").is_dir()):
        sys.exit("Error: GUM or AMALGUM is missing. Run `spacy project run default-download`.")
    records = (
        {"source": source, "words": words, "gold": spans, "annotated_labels": labels}
        for source, labels, texts in read_corpora(assets)
        for words, spans in texts
    )
    write_records(records, output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
