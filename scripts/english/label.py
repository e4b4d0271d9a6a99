"""Add a pipeline's `predicted` spans to records.

Usage: python -m scripts.english.label PIPELINE RECORDS OUTPUT [--max-words N] [--gpu-id N]
"""

import random
from collections import Counter
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc

from spacy_globalner.cli.progress import make_progress_bar
from spacy_globalner.pipeline.shared.devices import require_gpu

from .records import BREAK, read_records, write_records
from .segments import LAYOUT_BREAK


def label_records(nlp, records):
    texts = ([LAYOUT_BREAK if word == BREAK else word for word in r["words"]] for r in records)
    docs = nlp.pipe(Doc(nlp.vocab, words=words) for words in texts)
    for record, doc in zip(make_progress_bar(records, "Labelling", "texts"), docs, strict=True):
        yield record | {"predicted": [[e.start, e.end, e.label_] for e in doc.ents]}


def sample_records(records, max_words):
    """Draw at most `max_words` words from each source."""
    word_counts = Counter()
    for record in random.Random(0).sample(records, len(records)):
        word_counts[record["source"]] += len(record["words"])
        if word_counts[record["source"]] <= max_words:
            yield record


def main(
    pipeline: str, records: Path, output: Path, max_words: int | None = None, gpu_id: int = -1
):
    selected = list(read_records(records))
    if max_words:
        selected = list(sample_records(selected, max_words))
    if gpu_id >= 0:
        require_gpu(gpu_id)
    nlp = spacy.load(pipeline, exclude=["tagger", "parser", "attribute_ruler", "lemmatizer"])
    write_records(label_records(nlp, selected), output)


if __name__ == "__main__":
    typer.run(main)
