"""Document attention in bounded memory, for a Doc with more than CHUNK_WORDS words."""

from collections.abc import Sequence

import numpy
import torch
from torch import Tensor

from ...nn.meid import DocumentHead
from .encoding import CHUNK_WORDS, EncodedBatch, split_into_chunks
from .occurrences import make_word_ids
from .tagging_state import LatestStates


def attend_in_chunks(
    head: DocumentHead, batch: EncodedBatch, states: LatestStates, nearest: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the emissions, keys and weights of `head.attend`, without copying all `states`.

    A word attends only to its own occurrences, so each chunk holds all occurrences of some words.
    """
    device = batch.hidden_states.device
    classes = _classify_words(head, states, batch.sentence_lengths)
    group_ids, form_ids = make_word_ids(batch)
    order = group_ids.argsort(kind="stable")
    group_sizes = numpy.unique(group_ids, return_counts=True)[1]
    outputs: list[Tensor] = []
    start = 0
    for chunk in split_into_chunks(group_sizes.tolist()):
        sizes = group_sizes[chunk]
        words = order[start : start + sizes.sum()]
        start += len(words)
        indices, groups, forms = (
            torch.as_tensor(values, device=device)
            for values in (words, numpy.repeat(numpy.arange(len(sizes)), sizes), form_ids[words])
        )
        chunk_classes = None if classes is None else classes[indices]
        attended = head.attend(
            states.gather(words), groups, forms, (), nearest=nearest, classes=chunk_classes
        )
        parts = attended.emissions, indices[attended.keys], attended.weights
        outputs = outputs or [part.new_empty(batch.word_count, part.shape[1]) for part in parts]
        for output, part in zip(outputs, parts, strict=True):
            output[indices] = part
    emissions, keys, weights = outputs
    return emissions, keys, weights


def _classify_words(
    head: DocumentHead, states: LatestStates, sentence_lengths: Sequence[int]
) -> Tensor | None:
    """Run the multi-token classifier on chunks that overlap by its context of one word."""
    if head.classifier is None:
        return None
    boundaries = numpy.cumsum(sentence_lengths)
    parts = []
    for start in range(0, boundaries[-1], CHUNK_WORDS):
        left, right = max(start - 1, 0), min(start + CHUNK_WORDS + 1, boundaries[-1])
        inner = boundaries[(left < boundaries) & (boundaries < right)]
        lengths = numpy.diff(inner, prepend=left, append=right).tolist()
        logits = head.classifier(states.gather(numpy.arange(left, right)), lengths)
        parts.append(logits[start - left :][:CHUNK_WORDS])
    return torch.cat(parts)
