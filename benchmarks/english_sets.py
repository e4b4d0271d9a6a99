"""The corpora on which English taggers are scored, in a common label scheme."""

import json
import random
from itertools import groupby
from pathlib import Path

import pyarrow.parquet
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_globalner.training.corpus import read_corpus

EWT_COLUMNS = {"word_column": 2, "tag_column": 3}
SETS = {
    "news": ("corpus/news/test.spacy", {}),
    "web": ("assets/uner-en-ewt/en_ewt-ud-dev.iob2", EWT_COLUMNS),
    "tweets": ("assets/wnut17/emerging.test.annotated", {}),
}
# EWT's dev split is the one that is scored, so its test split serves for choosing settings.
DEV_SETS = {
    "news": ("corpus/news/dev.spacy", {}),
    "web": ("assets/uner-en-ewt/en_ewt-ud-test.iob2", EWT_COLUMNS),
    "tweets": ("assets/wnut17/emerging.dev.conll", {}),
}


def make_label_map(**names_by_label):
    return {name: label for label, names in names_by_label.items() for name in names.split()}


LABELS = make_label_map(
    PERSON="PERSON Person PER person",
    ORG="ORG Organization corporation group",
    LOC="LOC GPE FAC Location Facility location",
)
VALUE_LABELS = make_label_map(DATE="DATE Date", MONEY="MONEY Money", NORP="NORP")
WORK_LABELS = make_label_map(
    PRODUCT="PRODUCT product programlang",
    WORK_OF_ART="WORK_OF_ART art creative-work book poem song album",
)
WORK_AND_EVENT_LABELS = WORK_LABELS | make_label_map(EVENT="EVENT event")


def read_set(source):
    path, columns = source
    return read_corpus(Path(path), Vocab(), **columns)


def read_crossner(split, count):
    """Return a seeded sample of `count` sentences of all five domains."""
    paths = sorted(Path("assets/crossner").glob(f"*/{split}.txt"))
    return random.Random(0).sample([doc for path in paths for doc in read_set((path, {}))], count)


def read_fewnerd(split, count):
    """Return a seeded sample of `count` sentences, with coarse labels."""
    table = pyarrow.parquet.read_table(f"assets/fewnerd/{split}.parquet")
    features = json.loads(table.schema.metadata[b"huggingface"])["info"]["features"]
    types = features["fine_ner_tags"]["feature"]["names"]
    vocab, docs = Vocab(), []
    for row in table.take(random.Random(0).sample(range(len(table)), count)).to_pylist():
        doc, spans, start = Doc(vocab, words=row["tokens"]), [], 0
        for tag, run in groupby(row["fine_ner_tags"]):
            end = start + len(list(run))
            spans += [Span(doc, start, end, types[tag].partition("-")[0])] if tag else []
            start = end
        doc.ents = spans
        docs.append(doc)
    return docs


def tag_words(nlp, golds):
    """Tag the gold Docs' words. The pipeline sees none of their annotations."""
    docs = (Doc(nlp.vocab, words=[token.text for token in gold]) for gold in golds)
    return list(nlp.pipe(docs, batch_size=16))


def get_spans(docs, labels=LABELS):
    """Map (doc, start, end, label) to confidence, without a leading "the" or a trailing "'s"."""
    spans = {}
    for index, doc in enumerate(docs):
        for entity in doc.ents:
            start, end = entity.start, entity.end
            start += len(entity) > 1 and entity[0].text.lower() == "the"
            for size in (1, 2):
                ending = "".join(token.text for token in entity[-size:])
                end -= size * (end - start > size and ending in ("'s", "\u2019s"))
            if entity.label_ in labels:
                spans[index, start, end, labels[entity.label_]] = entity._.confidence
    return spans
