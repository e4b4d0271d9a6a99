"""Adding the labels of a new corpus to a trained pipeline."""

from collections.abc import Iterable
from pathlib import Path

import torch
from spacy.language import Language
from torch import nn

from ..nn.biluo import OUTSIDE, count_tags
from ..nn.head import TaggingHead
from ..pipeline.base.crf_pipe import CrfPipe
from .corpus import get_labels, read_corpus

# A new tag starts as a copy of O with this much lower a logit.
_NEW_TAG_MARGIN = 5.0


def add_corpus_labels(nlp: Language, *, corpus: str | None) -> Language:
    """Add each label of the corpus at the path `corpus` to the pipeline's tagging heads."""
    if corpus is None:
        raise ValueError("AddLabels.v1 requires a `corpus`, got null. Set --paths.train.")
    add_labels(nlp, get_labels(read_corpus(Path(corpus), nlp.vocab, tokenizer=nlp.make_doc)))
    return nlp


def add_labels(nlp: Language, labels: Iterable[str]) -> None:
    labels = list(labels)
    for _, pipe in nlp.components:
        if isinstance(pipe, CrfPipe):
            old_label_count = len(pipe.labels)
            for label in labels:
                pipe.add_label(label)
            if 0 < old_label_count < len(pipe.labels):
                _initialize_new_tags(pipe.network, count_tags(old_label_count))


@torch.no_grad()
def _initialize_new_tags(head: TaggingHead, first_tag: int) -> None:
    """Start the tags from `first_tag` on just below O, which most new entities are tagged as.

    With random rows, the encoder would have to overcome a trained O logit, and would drift far.
    """
    for name in ("linear", "output"):
        layer = getattr(head, name, None)
        if isinstance(layer, nn.Linear):
            layer.weight[first_tag:] = layer.weight[OUTSIDE]
    head.linear.bias[first_tag:] = head.linear.bias[OUTSIDE] - _NEW_TAG_MARGIN
