"""Convert the English Worldwide newswire corpus to train.spacy, dev.spacy and test.spacy.

Usage: python scripts/convert_worldwide.py CORPUS OUTPUT

CORPUS/splits.tsv gives each article's file name and split. The corpus comes with no such file, so
the first run draws one at random.
"""

import random
import sys
from pathlib import Path

from spacy.vocab import Vocab

from spacy_globalner.io.text import read_lines
from spacy_globalner.training.conll import read_conll
from spacy_globalner.training.corpus import write_corpus

SIZES = {"train": 300, "dev": 60, "test": 100}


def draw_splits(articles):
    assignments = [split for split, size in SIZES.items() for _ in range(size)]
    names = random.Random(0).sample(
        sorted(path.name for path in articles.glob("*.tsv")), len(assignments)
    )
    return "".join(f"{name}\t{split}\n" for name, split in zip(names, assignments, strict=True))


def main(corpus, output):
    articles, splits_path = corpus / "processed_annotated", corpus / "splits.tsv"
    if not splits_path.exists():
        splits_path.write_text(draw_splits(articles), "utf-8")
    rows = [line.split("\t") for _, line in read_lines(splits_path) if line.strip()]
    vocab = Vocab()
    for split in SIZES:
        # Later columns hold nested entities.
        docs = [
            doc
            for name in (name for name, article_split in rows if article_split == split)
            for doc in read_conll(articles / name, vocab, tag_column=2, one_document=True)
        ]
        write_corpus(docs, output / f"{split}.spacy")
        print(f"Wrote {len(docs)} articles to {output / split}.spacy")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
