"""Time the steps of `spacy train`, ours and the stock pipeline's, into results/training_speed.json.

Usage: python -m benchmarks.training_speed

It needs `news-convert` and `wnut17-prepare`, and an idle machine. Every row trains all layers
of roberta-base.
"""

import time
from functools import partial

import spacy
from spacy.cli.init_config import init_config
from spacy.training.initialize import init_nlp
from spacy.training.loop import create_train_batches, train_while_improving

from .record import write_results

WORD_COUNT = 5_000
CORPORA = {"tweets": "corpus/wnut17/prepared.spacy", "news": "corpus/news/train.spacy"}


def make_stock_config():
    """Return the config of `spacy init config --pipeline ner --gpu`: `transformer` and `ner`."""
    config = init_config(pipeline=["ner"], gpu=True)
    config["components"]["transformer"]["model"]["name"] = "FacebookAI/roberta-base"
    return config


def make_default_config(*, references):
    config = spacy.util.load_config("configs/default.cfg")
    config["components"]["reference_retriever"]["sources"] = {}
    if not references:
        config["components"]["context_tagger"]["reference_dropout"] = 1.0
    return config


ROWS = {
    "stock": (make_stock_config, CORPORA),
    "no-references": (partial(make_default_config, references=False), CORPORA),
    "references": (partial(make_default_config, references=True), ["tweets"]),
}


def measure_throughput(config, corpus, min_word_count):
    config["paths"] |= {"train": corpus, "dev": corpus}
    config["corpora"] = {
        split: {"@readers": "spacy.Corpus.v1", "path": corpus, "limit": 200}
        for split in ("train", "dev")
    }
    nlp = init_nlp(config)
    training = spacy.registry.resolve(nlp.config.interpolate()["training"])
    batches = create_train_batches(nlp, spacy.training.Corpus(corpus), training["batcher"], 0)
    steps = train_while_improving(
        nlp,
        training["optimizer"],
        batches,
        lambda: (0.0, {}),
        dropout=training["dropout"],
        accumulate_gradient=training["accumulate_gradient"],
        eval_frequency=10**9,
        patience=0,
        max_steps=0,
        exclude=[],
        annotating_components=[],
        before_update=None,
    )
    # The first step reads the corpus, and initializes the optimizer.
    next(steps)
    word_count, start = 0, time.perf_counter()
    while word_count < min_word_count:
        word_count += sum(map(len, next(steps)[0]))
    return round(word_count / (time.perf_counter() - start), 1)


def measure_rows(word_count):
    """Return each row's words per second on each corpus, over at least `word_count` words."""
    return {
        row: {name: measure_throughput(make_config(), CORPORA[name], word_count) for name in names}
        for row, (make_config, names) in ROWS.items()
    }


if __name__ == "__main__":
    write_results("training_speed", measure_rows(WORD_COUNT))
