"""Error analysis: what was predicted for each gold entity, and what references changed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from .entities import Entity

Kind = Literal["correct", "missed", "spurious", "label", "boundary", "link"]


class Outcome(NamedTuple):
    """A gold entity with the predictions that overlap it, or one spurious prediction."""

    kind: Kind
    gold: Entity | None
    predicted: tuple[Entity, ...]

    @property
    def location(self) -> tuple[int, int, int]:
        return (self.gold or self.predicted[0]).location

    @property
    def is_entity_error(self) -> bool:
        """Whether the span or the label is wrong. A wrong link doesn't affect entity scores."""
        return self.kind not in ("correct", "link")


class Change(NamedTuple):
    """The predictions for one span with references off and on. `gold` is None for no entity."""

    gold: Entity | None
    without_references: tuple[Entity, ...]
    with_references: tuple[Entity, ...]


def classify_outcomes(
    predicted: Sequence[Entity], gold: Sequence[Entity], *, unscored: Sequence[Entity] = ()
) -> list[Outcome]:
    """Return an Outcome for each gold entity and each spurious prediction, in corpus order.

    unscored: Predictions of labels that the gold doesn't annotate. They can explain a miss, but
        are never spurious.
    """
    predictions_by_token = defaultdict(list)
    for entity in (*predicted, *unscored):
        for token in range(entity.start, entity.end):
            predictions_by_token[entity.doc_index, token].append(entity)
    outcomes = []
    for entity in gold:
        keys = [(entity.doc_index, token) for token in range(entity.start, entity.end)]
        overlapping = {p for key in keys for p in predictions_by_token.get(key, ())}
        ordered = tuple(sorted(overlapping, key=lambda p: (p.location, p.label)))
        outcomes.append(Outcome(_classify(entity, ordered), entity, ordered))
    explained = {entity for outcome in outcomes for entity in outcome.predicted}
    outcomes += [Outcome("spurious", None, (e,)) for e in predicted if e not in explained]
    return sorted(outcomes, key=lambda outcome: outcome.location)


def compare_outcomes(
    without_references: Sequence[Outcome], with_references: Sequence[Outcome]
) -> tuple[list[Change], list[Change]]:
    """Return the entity errors that references fixed, and those that they introduced."""
    before = {outcome.location: outcome for outcome in without_references}
    after = {outcome.location: outcome for outcome in with_references}
    fixed: list[Change] = []
    broken: list[Change] = []
    for location in sorted(before.keys() | after.keys()):
        # A span with no gold entity and no prediction is correct.
        old, new = (side.get(location, Outcome("correct", None, ())) for side in (before, after))
        if old.is_entity_error != new.is_entity_error:
            change = Change(old.gold, old.predicted, new.predicted)
            (fixed if old.is_entity_error else broken).append(change)
    return fixed, broken


def _classify(gold: Entity, overlapping: Sequence[Entity]) -> Kind:
    exact = [entity for entity in overlapping if entity.location == gold.location]
    for entity in exact:
        if entity.label == gold.label:
            return "correct" if gold.kb_id in (None, entity.kb_id) else "link"
    return "label" if exact else "boundary" if overlapping else "missed"
