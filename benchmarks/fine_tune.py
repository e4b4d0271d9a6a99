"""Fine-tune on 300 BC5CDR sentences, and score what is learnt and lost: results/fine_tune.json.

Usage: python -m benchmarks.fine_tune [--size SIZE] [--seed SEED] [--dev]

It needs assets/linking/bc5cdr-*.tsv and `news-convert`. The seed also draws the sentences.
With --dev, it scores samples of the dev splits and records nothing.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import spacy
import torch
from spacy.tokens import Span
from spacy.vocab import Vocab

import spacy_globalner
from spacy_globalner.training.corpus import read_corpus, write_corpus

from .english import score_spans
from .english_sets import tag_words
from .new_names import check_cases, read_cases
from .record import add_seed

TRAIN_SENTENCES = 300
DEV_SENTENCES = 400
DEV_ARTICLES = 15
LABEL = "CHEMICAL"


def read_chemicals(split):
    docs = read_corpus(Path(f"assets/linking/bc5cdr-{split}.tsv"), Vocab())
    for doc in docs:
        doc.set_ents([Span(doc, entity.start, entity.end, LABEL) for entity in doc.ents])
    return docs


def read_scoring_sets(is_dev):
    """Return the gold Docs for the new label, and those for the old labels."""
    if not is_dev:
        return read_chemicals("test"), read_corpus(Path("corpus/news/test.spacy"), Vocab())
    rng = random.Random(0)
    news = read_corpus(Path("corpus/news/dev.spacy"), Vocab())
    return rng.sample(read_chemicals("devel"), DEV_SENTENCES), rng.sample(news, DEV_ARTICLES)


def run_fine_tuning(directory, size, seed):
    """Run the command with its defaults. Return the tuned pipeline and the seconds taken."""
    train_path, output = directory / "train.spacy", directory / "tuned"
    write_corpus(random.Random(seed).sample(read_chemicals("train"), TRAIN_SENTENCES), train_path)
    command = [sys.executable, "-m", "spacy_globalner", "fine-tune", train_path, "-o", output]
    start = time.perf_counter()
    subprocess.run([*command, "--size", size, "--seed", str(seed)], check=True)
    seconds = time.perf_counter() - start
    return spacy.load(output), seconds


def score_references(nlp, split):
    """Attach an entry for each invented and misleading name, and score their labels and links.

    Each invented name should link to its entry, and no other span to any.
    """
    invented, misleading = read_cases("invented", split), read_cases("misleading", split)
    cases = invented + misleading
    entries = [
        {"id": str(index), "title": case["title"], "text": case["description"]}
        for index, case in enumerate(cases)
    ]
    spacy_globalner.attach_indexes(nlp, entries)
    sentences = [case["sentence"] for case in cases]
    docs = nlp.pipe(sentence.replace("[", "").replace("]", "") for sentence in sentences)
    predicted = {
        (index, entity.start_char, entity.end_char, entity.kb_id_)
        for index, doc in enumerate(docs)
        for entity in doc.ents
        if entity.kb_id_
    }
    expected = {
        (index, sentence.index("["), sentence.index("]") - 1, str(index))
        for index, sentence in enumerate(sentences[: len(invented)])
    }
    return {
        "taught_names": round(100 * mean(check_cases(nlp, invented)), 1),
        "link_f1": round(200 * len(predicted & expected) / (len(predicted) + len(expected)), 2),
    }


def score_tuned(tuned, original, is_dev):
    chemicals, news = read_scoring_sets(is_dev)
    split = "dev" if is_dev else "test"
    scores = score_spans(tag_words(tuned, chemicals), chemicals, {LABEL: LABEL})
    tagged_news = tag_words(tuned, news)
    row = {
        **{f"{split}_{key}": scores[key] for key in ("f1", "precision", "recall")},
        "news_f1_before": score_spans(tag_words(original, news), news)["f1"],
        "news_f1_after": score_spans(tagged_news, news)["f1"],
        "news_chemical_count": sum(e.label_ == LABEL for doc in tagged_news for e in doc.ents),
    }
    # This comes last, because it attaches entries to the pipelines.
    for stage, nlp in (("before", original), ("after", tuned)):
        row |= {f"{key}_{stage}": value for key, value in score_references(nlp, split).items()}
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=["base", "small"], default="base")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        tuned, seconds = run_fine_tuning(Path(directory), arguments.size, arguments.seed)
    row = score_tuned(tuned, spacy_globalner.load(size=arguments.size), arguments.dev)
    row |= {"seconds": round(seconds), "threads": torch.get_num_threads()}
    print(row)
    if not arguments.dev:
        add_seed(
            "fine_tune",
            arguments.seed,
            {arguments.size: row},
            command="python -m benchmarks.fine_tune --size SIZE --seed SEED",
            train_sentences=TRAIN_SENTENCES,
        )


if __name__ == "__main__":
    main()
