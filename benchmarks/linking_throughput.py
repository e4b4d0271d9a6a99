"""The throughput that a list of a million described names costs, for `benchmarks.linking`."""

import random
import time
from pathlib import Path
from statistics import median

import spacy
from spacy.tokens import DocBin

import spacy_globalner
from spacy_globalner.sources.collection import read_collection

INDEX = Path("corpus/million-names")
LIST_SIZE = 1_000_000
WORD_COUNT = 8_000
ROUNDS = 3
DESCRIPTION_WORDS = 8


def generate_rows(count):
    """Yield distinct names of people and companies, made of Wikipedia's titles and leads."""
    articles = [
        (words, entry.text.partition(" is ")[2].split()[:DESCRIPTION_WORDS])
        for entry in read_collection(Path("assets/wikipedia"))
        if len(words := entry.title.split()) == 2 and " is " in entry.text
        if all(word.isalpha() and word.istitle() for word in words)
    ]
    rng, names = random.Random(0), set()
    while len(names) < count:
        (first, description), (second, _) = rng.choices(articles, k=2)
        suffix = rng.choice(["", "", "", "", " Inc.", " Ltd", " Holdings", " Group"])
        if (name := f"{first[0]} {second[1]}{suffix}") not in names:
            names.add(name)
            yield {"id": str(len(names)), "name": name, "description": " ".join(description)}


def measure_throughput(size, split):
    """Time news with and without the list, alternately. Each round has other articles."""
    if not INDEX.exists():
        spacy_globalner.build_index(generate_rows(LIST_SIZE), INDEX)
    docs = DocBin().from_disk(f"corpus/news/{split}.spacy").get_docs(spacy.blank("en").vocab)
    pipelines = [spacy_globalner.load(references=index, size=size) for index in (None, INDEX)]
    rates = [[], []]
    for _ in range(ROUNDS):
        texts = []
        while (word_count := sum(len(text.split()) for text in texts)) < WORD_COUNT:
            texts.append(next(docs).text)
        for nlp, values in zip(pipelines, rates, strict=True):
            nlp("Ingrid Holm warms up the pipeline. " * 12)
            start = time.perf_counter()
            list(nlp.pipe(texts))
            values.append(word_count / (time.perf_counter() - start))
    without_list, with_list = map(median, rates)
    return {
        size: {
            "no_list_words_per_second": round(without_list),
            "list_words_per_second": round(with_list),
            "cost_percent": round(100 * (1 - with_list / without_list), 1),
            "names": LIST_SIZE,
        }
    }
