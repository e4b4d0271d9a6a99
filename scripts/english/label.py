"""Add a model's `predicted` spans to records.

Usage: python scripts/english/label.py MODEL RECORDS OUTPUT [--max-words N] [--gpu-id N]

MODEL is a checkpoint from train.py, or a spaCy pipeline such as en_core_web_trf.
"""

import random
from bisect import bisect_right
from collections import Counter
from functools import partial
from pathlib import Path

import spacy
import typer
from batches import Batch
from model import load_checkpoint
from records import BREAK, read_records, write_records
from segments import Segment
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from torch.utils.data import DataLoader

BATCH_WORDS = 40_000


def make_batch(records, encoder):
    """Return the batch, each record's first word in it, and each word's index in its record."""
    batch, offsets, word_indices = Batch(), [], []
    for record in records:
        offsets.append(batch.word_count)
        word_indices += [i for i, word in enumerate(record["words"]) if word != BREAK]
        batch.add_text([Segment([] if w == BREAK else [w]) for w in record["words"]], encoder)
    return batch, offsets, word_indices


def label_with_checkpoint(path, records, gpu_id, worker_count):
    model = load_checkpoint(path)
    groups = list(minibatch_by_words(records, BATCH_WORDS, get_length=lambda r: len(r["words"])))
    collate = partial(make_batch, encoder=model.encoder)
    batches = iter(DataLoader(groups, None, num_workers=worker_count, collate_fn=collate))
    if gpu_id >= 0:
        model.to(f"cuda:{gpu_id}").encoder.precision = "bf16"
    for group, (batch, offsets, word_indices) in zip(groups, batches, strict=True):
        spans = [[] for _ in group]
        for start, end, label in model.predict_spans(batch):
            span = [word_indices[start], word_indices[end - 1] + 1, label]
            spans[bisect_right(offsets, start) - 1].append(span)
        yield from (record | {"predicted": s} for record, s in zip(group, spans, strict=True))


def label_with_pipeline(name, records, gpu_id):
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = spacy.load(name, exclude=["tagger", "parser", "attribute_ruler", "lemmatizer"])
    docs = nlp.pipe(Doc(nlp.vocab, words=record["words"]) for record in records)
    for record, doc in zip(records, docs, strict=True):
        yield record | {"predicted": [[e.start, e.end, e.label_] for e in doc.ents]}


def sample_records(records, max_words):
    """Draw at most `max_words` words from each source."""
    word_counts = Counter()
    for record in random.Random(0).sample(records, len(records)):
        word_counts[record["source"]] += len(record["words"])
        if word_counts[record["source"]] <= max_words:
            yield record


def main(
    model: str,
    records: Path,
    output: Path,
    max_words: int | None = None,
    gpu_id: int = -1,
    worker_count: int = 4,
):
    selected = list(read_records(records))
    if max_words:
        selected = list(sample_records(selected, max_words))
    if model.endswith(".safetensors"):
        write_records(label_with_checkpoint(model, selected, gpu_id, worker_count), output)
    else:
        write_records(label_with_pipeline(model, selected, gpu_id), output)


if __name__ == "__main__":
    typer.run(main)
