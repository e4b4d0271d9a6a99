"""Score the English pipelines on labelled sentences rewritten in other formats.

Usage: python -m benchmarks.formats {dev,test} [--sizes base small] [--words N]

The pipelines tag raw text, and entities are compared by character offsets and coarse label. Each
row has a size's scores by format. `scaling` has the CPU seconds for inputs that take spaCy's
tokenizer quadratic time, and for repeated markup. Only a `test` run writes results/formats.json.
"""

import argparse
import json
import random
import time

import spacy_globalner
from spacy_globalner.segmentation import Segmentation

from .english_sets import DEV_SETS, SETS, get_spans, read_set
from .format_rendering import RENDERERS, detokenize, join_parts
from .record import write_results

SEED = 0
SENTENCES_PER_TEXT = 4
# For each input: the repeated unit, and the number of characters at the smallest scale.
SCALING_INPUTS = {
    "rule": ("=", 20_000),
    "brackets": ("(", 2_000),
    "json": ('{"name":"Ingrid Holm","city":"Oslo","homepage":"https://example.com/ih"},', 200_000),
    "html": ('<li><a href="/x">Ingrid Holm</a>, born in <b>Oslo</b>.[1]</li>', 20_000),
    "lines": ("Maria Gonzalez\nAcme Corp\n12 Baker Street\n", 20_000),
    "table": ("|Ingrid Holm|Oslo|\nAnna\tSiemens\n", 20_000),
}


def read_sentences(source):
    """Yield each sentence of a corpus as Words, with the entities that have a coarse label."""
    for doc_index, doc in enumerate(read_set(source)):
        entities = {
            i: ((doc_index, start), label)
            for _, start, end, label in get_spans([doc])
            for i in range(start, end)
        }
        for sentence in doc.sents if doc.has_annotation("SENT_START") else [doc]:
            if tokens := [token for token in sentence if token.text.strip()]:
                yield detokenize([t.text for t in tokens], [entities.get(t.i) for t in tokens])


def sample_texts(sets, word_count):
    """Sample groups of consecutive sentences with an entity: about `word_count` words a corpus."""
    for source in sets.values():
        sentences = list(read_sentences(source))
        starts = list(range(0, len(sentences), SENTENCES_PER_TEXT))
        random.Random(SEED).shuffle(starts)
        remaining_count = word_count
        for start in starts:
            group = sentences[start : start + SENTENCES_PER_TEXT]
            if remaining_count > 0 and any(word.entity for words in group for word in words):
                remaining_count -= sum(map(len, group))
                yield group


def score_format(nlp, groups, render):
    rng = random.Random(SEED)
    examples = [join_parts(render(group, rng)) for group in groups]
    correct_count = predicted_count = gold_count = 0
    for doc, gold in nlp.pipe(examples, as_tuples=True):
        predicted = {
            (doc[start:end].start_char, doc[start:end].end_char, label)
            for _, start, end, label in get_spans([doc])
        }
        correct_count += len(predicted & gold)
        predicted_count += len(predicted)
        gold_count += len(gold)
    return {
        "f1": round(200 * correct_count / (predicted_count + gold_count), 2),
        "precision": round(100 * correct_count / predicted_count, 2),
        "recall": round(100 * correct_count / gold_count, 2),
        "entities": gold_count,
    }


def measure_scaling(nlp):
    """Time tokenization and segmentation at 1 and 10 times each input's size."""
    rows = {}
    for name, (unit, length) in SCALING_INPUTS.items():
        texts = [unit * (scale * length // len(unit)) for scale in (1, 10)]
        seconds = []
        for text in texts:
            start = time.process_time()
            Segmentation(nlp.make_doc(text))
            seconds.append(round(time.process_time() - start, 4))
        rows[name] = {"characters": list(map(len, texts)), "seconds": seconds}
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--sizes", nargs="+", default=["base", "small"])
    parser.add_argument("--words", type=int, default=3000, help="The sample size for each corpus.")
    args = parser.parse_args()

    groups = list(sample_texts(SETS if args.split == "test" else DEV_SETS, args.words))
    rows = {}
    for size in args.sizes:
        nlp = spacy_globalner.load(size=size)
        rows[size] = {}
        for name, render in RENDERERS.items():
            rows[size][name] = score_format(nlp, groups, render)
            print(size, name, json.dumps(rows[size][name]), flush=True)
    scaling = measure_scaling(nlp)
    print(json.dumps(scaling))
    if args.split == "test":
        word_count = sum(len(words) for group in groups for words in group)
        write_results("formats", rows, words=word_count, seed=SEED, scaling=scaling)


if __name__ == "__main__":
    main()
