"""Conversion of an Example's gold entities to a mask of allowed tags."""

from collections.abc import Mapping, Sequence

import numpy
import torch
from spacy.attrs import ENT_IOB, ORTH
from spacy.tokens import Span
from spacy.training import Example
from torch import Tensor

from ...annotations import get_annotated_labels
from ...nn.biluo import OUTSIDE, count_tags, encode_span
from ...segmentation import Segmentation

_IOB_OUTSIDE = 2

LabelGroups = Mapping[str, Sequence[str]]


def make_tag_mask(
    example: Example,
    segmentation: Segmentation,
    label_ids: Mapping[str, int],
    label_count: int,
    label_groups: LabelGroups,
) -> Tensor:
    """Build (words, tags). `label_ids` maps each entity type of the corpus to the head's label.

    A gold label that is only a key of `label_groups` allows each of that group's types.

    Any tag is allowed at a word that is unannotated, that a gold entity covers only in part, or
    whose gold entity crosses a sentence boundary. If the gold Doc has `annotated_labels`, a word
    outside its entities may still be in an entity of another type.
    """
    outside_tags = numpy.zeros(count_tags(label_count), dtype=bool)
    outside_tags[OUTSIDE] = True
    if (annotated_labels := get_annotated_labels(example.reference)) is not None:
        unannotated = [label_ids[name] for name in label_ids.keys() - set(annotated_labels)]
        outside_tags[OUTSIDE + 1 :].reshape(label_count, -1)[unannotated] = True

    is_outside, entities = _align_gold(example)
    mask = outside_tags | ~is_outside[segmentation.tokens, None]
    for entity in entities:
        label = entity.label_
        allowed_types = [label] if label in label_ids else label_groups.get(label, [label])
        if unknown_types := [name for name in allowed_types if name not in label_ids]:
            raise ValueError(
                f"The corpus has the label {unknown_types[0]!r}, which isn't among "
                f"{sorted(label_ids)}. Call `add_label` on each component with labels first."
            )
        start, end = segmentation.get_word_range(entity.start, entity.end)
        if start < end and segmentation.is_within_sentence(start, end):
            mask[start:end] = False
            for name in allowed_types:
                mask[range(start, end), encode_span(end - start, label_ids[name])] = True
    return torch.from_numpy(mask)


def find_entity_words(example: Example, segmentation: Segmentation) -> Tensor:
    """Return (2, words): whether each word is outside all gold entities, and whether inside one."""
    is_outside, entities = _align_gold(example)
    is_entity = numpy.zeros_like(is_outside)
    for entity in entities:
        is_entity[entity.start : entity.end] = True
    return torch.from_numpy(numpy.stack([is_outside, is_entity])[:, segmentation.tokens])


def count_misaligned(example: Example) -> int:
    """Count the gold entities that start or end inside a predicted token."""
    return len(example.reference.ents) - len(_align_gold(example)[1])


def _align_gold(example: Example) -> tuple[numpy.ndarray, Sequence[Span]]:
    """Return which predicted tokens are outside all entities, and the alignable gold entities."""
    gold = example.reference
    is_outside = gold.to_array(ENT_IOB) == _IOB_OUTSIDE
    if numpy.array_equal(gold.to_array(ORTH), example.predicted.to_array(ORTH)):
        return is_outside, gold.ents
    alignment = example.alignment.x2y
    token_count = len(example.predicted)
    predicted_indices = numpy.repeat(numpy.arange(token_count), alignment.lengths)
    aligned_outside = numpy.ones(token_count, dtype=bool)
    aligned_outside[predicted_indices[~is_outside[alignment.data]]] = False
    return aligned_outside, example.get_aligned_spans_y2x(gold.ents)
