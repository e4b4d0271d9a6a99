"""Split a teacher's Docs into train.spacy and dev.spacy, for the `distil` workflow.

Usage: python scripts/split_labelled.py DOCS DIRECTORY
"""

import random
import sys
from pathlib import Path

from spacy.vocab import Vocab

from spacy_globalner.training.corpus import read_corpus, write_corpus
from spacy_globalner.training.splitting import split_doc

# Long Docs are split first, so that a few of them still give a dev split.
MAX_TOKENS = 400
DEV_FRACTION = 0.02


def main(labelled_path, directory):
    labelled = read_corpus(labelled_path, Vocab())
    docs = [part for doc in labelled if len(doc) for part in split_doc(doc, MAX_TOKENS)]
    if len(docs) < 2:
        sys.exit(f"Error: {labelled_path} has too little text to train and score a student.")
    random.Random(0).shuffle(docs)
    dev_count = max(1, round(DEV_FRACTION * len(docs)))
    write_corpus(docs[:dev_count], directory / "dev.spacy")
    write_corpus(docs[dev_count:], directory / "train.spacy")
    print(f"Wrote {sum(map(len, docs[dev_count:])):,} words to train on.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
