"""Data augmentation, so that a model learns from context instead of memorizing names."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import get_annotated_labels
from .segments import Segment, doc_to_segments, segments_to_doc

# Handles and hashtags stay whole: "@Mira" tagged O doesn't imply that "Mira" in it is O.
_WORD_PARTS = re.compile(r"https?://\S+|[@#]?\w+|[^\w\s]")


class Augmenter(NamedTuple):
    """The probability of each augmentation, drawn for each example in each epoch.

    `swap_names` replaces each entity by another with its label, along with its references and id.
    `split_punctuation` splits words such as "it's" and "well-known", as some tokenizers do. An
    augmented example keeps its entities and references, and no other annotation.
    """

    swap_names: float = 0.0
    lower_case: float = 0.0
    split_punctuation: float = 0.0

    def apply(self, examples: Sequence[Example]) -> list[Example]:
        if not any(self):
            return list(examples)
        texts = [doc_to_segments(example.reference) for example in examples]
        entities_by_label = _collect_entities(texts)
        augmented = []
        for example, segments in zip(examples, texts, strict=True):
            swap, lower, split = (random.random() < probability for probability in self)
            if swap:
                segments = _swap_names(segments, entities_by_label)
            if lower:
                segments = [s._replace(words=[word.lower() for word in s.words]) for s in segments]
            if split:
                segments = [s._replace(words=split_punctuation(s.words)) for s in segments]
            if swap or lower or split:
                labels = get_annotated_labels(example.reference)
                gold = segments_to_doc(segments, example.reference.vocab, labels)
                example = Example(Doc(gold.vocab, words=[token.text for token in gold]), gold)
            augmented.append(example)
        return augmented


def _collect_entities(texts: Iterable[list[Segment]]) -> dict[str, list[Segment]]:
    """Group the entities by label, each with the references that no other segment shares."""
    entities_by_label = defaultdict(list)
    for segments in texts:
        for segment in segments:
            if segment.label:
                shared = {r for other in segments if other is not segment for r in other.references}
                own = [reference for reference in segment.references if reference not in shared]
                entities_by_label[segment.label].append(segment._replace(references=own))
    return entities_by_label


def _swap_names(
    segments: list[Segment], entities_by_label: dict[str, list[Segment]]
) -> list[Segment]:
    stale = {reference for segment in segments if segment.label for reference in segment.references}
    return [
        random.choice(entities_by_label[segment.label])
        if segment.label
        else segment._replace(references=[r for r in segment.references if r not in stale])
        for segment in segments
    ]


def split_punctuation(words: list[str]) -> list[str]:
    return [part for word in words for part in _WORD_PARTS.findall(word) or [word]]
