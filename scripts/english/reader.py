"""The registered functions of configs/english-*.cfg. Pass this file to `spacy train --code`."""

from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from spacy import registry
from spacy.tokens import Doc
from spacy.training import Example

from scripts.english.articles import Articles
from scripts.english.checkpoint import CheckpointWriter
from scripts.english.merge import merge_annotations
from scripts.english.records import read_records
from scripts.english.sampler import TextSampler
from scripts.english.segments import LABELS, LAYOUT_BREAK, Segment
from spacy_globalner.pipeline.reranker import MentionReranker
from spacy_globalner.training import segments as doc_segments

# One record in this many is held out, for the scores in the training log.
HELD_OUT_INTERVAL = 400
RERANKER_BATCH_SIZE = 64


@registry.readers("spacy-globalner.english.MixedCorpus.v1")
def make_mixed_corpus(
    records: str | None,
    wikipedia: str | None,
    source_weights: dict[str, float],
    article_rate: float,
):
    """An endless stream of real and synthetic Examples. It needs `max_epochs = -1`.

    records: The JSON Lines file from label.py.
    wikipedia: A collection of articles, or null for Examples without references.
    source_weights: Each source's share of the words. See TextSampler.
    article_rate: The fraction of real texts that get articles as references.
    """
    return partial(generate_examples, records, wikipedia, source_weights, article_rate)


@registry.readers("spacy-globalner.english.HeldOutCorpus.v1")
def make_held_out_corpus(records: str | None):
    """The records that MixedCorpus skips. Their labels are partly model-labelled."""
    return partial(read_held_out_examples, records)


@registry.misc("spacy-globalner.english.Labels.v1")
def get_labels():
    return list(LABELS)


@registry.callbacks("spacy-globalner.english.SaveCheckpoints.v1")
def make_checkpoint_writer(path: str | None, max_steps: int):
    return CheckpointWriter(path and Path(path), max_steps)


def make_example(segments, vocab):
    parts = [
        doc_segments.Segment(s.words or [LAYOUT_BREAK], s.label, s.references) for s in segments
    ]
    gold = doc_segments.segments_to_doc(parts, vocab, None)
    return Example(Doc(vocab, words=[word for part in parts for word in part.words]), gold)


def generate_examples(records, wikipedia, source_weights, article_rate, nlp):
    sampler = load_sampler(records, wikipedia, tuple(source_weights.items()), article_rate)
    rerankers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, MentionReranker)]
    while True:
        texts = [sampler.sample_text() for _ in range(RERANKER_BATCH_SIZE)]
        examples = [make_example(segments, nlp.vocab) for segments in texts]
        golds = [example.reference for example in examples]
        # The reranker cuts and selects the references, as it does at inference.
        for reranker in rerankers:
            reranker.set_annotations(golds, reranker.predict(golds))
        yield from examples


def read_held_out_examples(records, nlp):
    for record in islice(read_records(records), 0, None, HELD_OUT_INTERVAL):
        # The scorer has no partial labels, so it skips the words of a PLACE.
        segments = [
            Segment(s.words, None if s.label == "PLACE" else s.label)
            for s in merge_annotations(record)
        ]
        yield make_example(segments, nlp.vocab)


@lru_cache(1)
def load_sampler(records, wikipedia, source_weights, article_rate):
    """spaCy calls a reader once for each component, and once more for training."""
    training_records = (r for i, r in enumerate(read_records(records)) if i % HELD_OUT_INTERVAL)
    articles = load_articles(wikipedia) if wikipedia else None
    return TextSampler(training_records, dict(source_weights), articles, article_rate)


@lru_cache(1)
def load_articles(path):
    return Articles(Path(path))
