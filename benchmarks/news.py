"""Train and score rows of results/news.json. It needs `spacy project run news-convert`.

Usage: python -m benchmarks.news SEED [ROW...]

Trained pipelines are cached in training/news-rows.
"""

import sys
from collections import defaultdict
from pathlib import Path

import spacy
from spacy.cli.train import train
from spacy.scorer import get_ner_prf
from spacy.training import Corpus, Example
from spacy.vocab import Vocab

from spacy_globalner.training.corpus import read_corpus, write_corpus

from .record import add_seed, get_percent_scores

COMMAND = "for each SEED: python -m benchmarks.news SEED"
WORK_DIRECTORY = Path("training/news-rows")

NO_SEMANTIC = {"components.doc_attention.semantic": False}
NO_ME = {"components.doc_attention.me_informed": False}
NO_WINDOWS = {
    "components.globalner_encoder.pack_sentences": False,
    "components.globalner_encoder.window": 160,
}
ROWS = {
    "bilstm-sentence": ("bilstm", NO_SEMANTIC | NO_ME),
    "bilstm-semantic-only": ("bilstm", NO_ME),
    "bilstm-me-only": ("bilstm", NO_SEMANTIC),
    "bilstm-meid": ("bilstm", {}),
    "transformer-sentence": ("documents", NO_SEMANTIC | NO_ME | NO_WINDOWS),
    "transformer-windows": ("documents", NO_SEMANTIC | NO_ME),
    "transformer-document": ("documents", {}),
}


def load_or_train(row, seed):
    directory = WORK_DIRECTORY / f"{row}-{seed}"
    if not (directory / "finished").exists():
        config, settings = ROWS[row]
        # model-last is scored, so evaluation during training needs only one dev Doc.
        write_corpus(
            read_corpus(Path("corpus/news/dev.spacy"), Vocab())[:1], directory / "dev.spacy"
        )
        paths = {"paths.train": "corpus/news/train.spacy", "paths.dev": f"{directory}/dev.spacy"}
        train(
            f"configs/{config}.cfg", directory, overrides={**paths, **settings, "system.seed": seed}
        )
        (directory / "finished").touch()
    return spacy.load(directory / "model-last")


def compute_inconsistency(docs):
    """Compute the percentage of names repeated within a Doc that have more than one label."""
    types = defaultdict(list)
    for doc_index, doc in enumerate(docs):
        for entity in doc.ents:
            types[doc_index, entity.text.casefold()].append(entity.label_)
    repeated = [labels for labels in types.values() if len(labels) > 1]
    return round(100 * sum(len(set(labels)) > 1 for labels in repeated) / len(repeated), 2)


def measure_row(row, seed):
    nlp, values, gold = load_or_train(row, seed), {}, {}
    for split in ("dev", "test"):
        examples = list(Corpus(f"corpus/news/{split}.spacy")(nlp))
        golds = [example.reference for example in examples]
        docs = list(nlp.pipe(example.predicted for example in examples))
        values |= get_percent_scores(split, get_ner_prf(map(Example, docs, golds)))
        values[f"{split}_inconsistent"], gold[split] = (
            compute_inconsistency(docs),
            compute_inconsistency(golds),
        )
    add_seed("news", seed, {row: values}, command=COMMAND, gold_inconsistent=gold)


if __name__ == "__main__":
    for row in sys.argv[2:] or ROWS:
        measure_row(row, int(sys.argv[1]))
