"""Training targets and scores from the `kb_id` of gold entities."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ...annotations import get_annotated_labels
from ...segmentation import Segmentation
from .features import Group
from .matches import Entity, EntityIndex

# spaCy's `kb_id` for an entity that has no entry.
NIL = "NIL"


def has_links(doc: Doc) -> bool:
    return any(entity.kb_id for entity in doc.ents)


def get_gold_entities(
    example: Example, segmentation: Segmentation, skip_labels: Container[str]
) -> EntityIndex:
    """Return the gold entities, as ranges of the predicted Doc's words."""
    entities = []
    for gold in example.reference.ents:
        for span in example.get_aligned_spans_y2x([gold]):
            start, end = segmentation.get_word_range(span.start, span.end)
            is_name = gold.label_ not in skip_labels
            entities.append(Entity(start, end, gold.label_, gold.kb_id_, is_name=is_name))
    return EntityIndex(entities)


def assign_targets(
    example: Example, segmentation: Segmentation, gold: EntityIndex, groups: Iterable[Group]
) -> Iterator[tuple[Group, Sequence[bool]]]:
    """Yield each group that the gold Doc decides, and whether each of its matches is right.

    A Doc with no `kb_id` may not have been linked, so it says nothing about its entities.
    """
    is_linked = has_links(example.reference)
    is_complete = is_linked or get_annotated_labels(example.reference) is None
    tags = example.get_aligned_ner()
    for group in groups:
        start, end = group.matches[0][:2]
        is_outside = tags[segmentation.tokens[start]] == "O"
        if is_linked if gold.find_overlapping(start, end) else is_complete and is_outside:
            entity = gold.find_exact(start, end)
            yield group, [entity is not None and entity.kb_id == m.kb_id for m in group.matches]


def score_links(examples: Iterable[Example], **kwargs: Any) -> dict[str, float | None]:
    """Score (span, kb_id) pairs. The scores are None if no gold entity has a `kb_id`."""
    examples = list(examples)
    score = PRFScore()
    for example in examples:
        predicted, gold = _get_links(example.predicted), _get_links(example.reference)
        if not has_links(example.reference):
            unknown = {(entity.start_char, entity.end_char) for entity in example.reference.ents}
            predicted = {link for link in predicted if link[:2] not in unknown}
        score.score_set(predicted, gold)
    is_linked = any(has_links(example.reference) for example in examples)
    return {f"nel_micro_{k}": value if is_linked else None for k, value in score.to_dict().items()}


def _get_links(doc: Doc) -> set[tuple[int, int, str]]:
    return {(e.start_char, e.end_char, e.kb_id_) for e in doc.ents if e.kb_id_ not in ("", NIL)}
