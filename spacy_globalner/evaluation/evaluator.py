"""The full evaluation of a system's predictions against one gold corpus."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..annotations import get_annotated_labels
from . import scoring
from .entities import Entity, collect_gold_entities
from .errors import Change, Outcome, classify_outcomes, compare_outcomes
from .labels import infer_label_map
from .predictions import Predictions


class Evaluation(NamedTuple):
    """One system's results.

    name: The pipeline or the predictions file.
    scores: JSON-ready scores, which include the entity keys of `spacy evaluate`.
    errors: Every error, in corpus order.
    fixed, broken: The errors that references removed, and those that they introduced.
    """

    name: str
    scores: dict[str, Any]
    errors: list[Outcome]
    fixed: list[Change]
    broken: list[Change]


class Evaluator:
    """Scores predictions against a gold corpus, in that corpus's label scheme."""

    def __init__(
        self,
        golds: Sequence[Doc],
        *,
        label_map: Mapping[str, str] | None = None,
        labels: Collection[str] | None = None,
        infer_labels: bool = True,
    ) -> None:
        """Collect the gold entities, and check that there are any to score.

        golds: The annotated Docs.
        label_map: Labels to rename, in both the gold and the predictions.
        labels: The only labels to score, after renaming. By default, all of them.
        infer_labels: Whether to also rename predicted labels to gold labels of the same type.
        """
        self.golds = golds
        self._label_map = dict(label_map or {})
        self._labels = labels
        self._infer_labels = infer_labels
        entities = _rename_labels(collect_gold_entities(golds), self._label_map)
        self._gold_labels = {entity.label for entity in entities}
        if not entities:
            raise ValueError("The gold corpus has no entities, so there is nothing to score.")
        if unknown := sorted(set(labels or ()) - self._gold_labels):
            raise ValueError(
                f"The gold corpus has no entities labelled {', '.join(unknown)}. "
                f"Its labels are {', '.join(sorted(self._gold_labels))}."
            )
        self._gold = self._select_labels(entities)
        self._annotated_labels = [self._get_annotated_labels(gold) for gold in golds]

    def evaluate(self, name: str, predictions: Predictions) -> Evaluation:
        """Score `predictions`, list their errors, and compare them with references off."""
        without_references = predictions.entities_without_references
        label_map = self._make_label_map([*predictions.entities, *(without_references or ())])
        scored, unscored = self._split_predictions(predictions.entities, label_map)
        outcomes = classify_outcomes(scored, self._gold, unscored=unscored)
        errors = [outcome for outcome in outcomes if outcome.kind != "correct"]
        scores = {
            "model": name,
            **self._score(scored, unscored),
            "speed": predictions.words_per_second,
            "label_map": label_map,
            "gold_counts": dict(Counter(entity.label for entity in self._gold).most_common()),
            "predicted_counts": dict(Counter(entity.label for entity in scored).most_common()),
            "unannotated_counts": dict(Counter(entity.label for entity in unscored).most_common()),
            "error_counts": dict(Counter(error.kind for error in errors).most_common()),
            "links": scoring.score_links([*scored, *self._select_gold_spans(unscored)], self._gold),
            "thresholds": scoring.score_thresholds(scored, self._gold),
            "calibration": scoring.score_calibration(scored, self._gold),
            "failed_sources": predictions.failed_sources,
            "without_references": None,
        }
        if without_references is None:
            return Evaluation(name, scores, errors, [], [])
        scored, unscored = self._split_predictions(without_references, label_map)
        fixed, broken = compare_outcomes(
            classify_outcomes(scored, self._gold, unscored=unscored), outcomes
        )
        scores["without_references"] = self._score(scored, unscored) | {
            "fixed": list(map(self._change_to_record, fixed)),
            "broken": list(map(self._change_to_record, broken)),
        }
        return Evaluation(name, scores, errors, fixed, broken)

    def _score(self, scored: list[Entity], unscored: list[Entity]) -> dict[str, Any]:
        """Score all predictions as spaCy does, and again only those of annotated labels."""
        interval = scoring.bootstrap_f1_interval(scored, self._gold, len(self.golds))
        annotated = scoring.score_entities(scored, self._gold) | {"ents_f_interval": interval}
        return scoring.score_entities([*scored, *unscored], self._gold) | {"gold_labels": annotated}

    def _get_annotated_labels(self, gold: Doc) -> Collection[str]:
        labels = get_annotated_labels(gold)
        if labels is None:
            return self._gold_labels
        labels += [entity.label_ for entity in gold.ents]
        return {self._label_map.get(label, label) for label in labels}

    def _make_label_map(self, entities: list[Entity]) -> dict[str, str]:
        """Compose the explicit and the inferred mapping, for the labels of `entities`."""
        renamed = {e.label: self._label_map.get(e.label, e.label) for e in entities}
        inferred = {}
        if self._infer_labels:
            inferred = infer_label_map(set(renamed.values()), self._gold_labels)
        targets = {
            label: target if label in self._label_map else inferred.get(label, label)
            for label, target in sorted(renamed.items())
        }
        return {label: target for label, target in targets.items() if label != target}

    def _split_predictions(
        self, entities: list[Entity], label_map: Mapping[str, str]
    ) -> tuple[list[Entity], list[Entity]]:
        """Rename labels, and separate the predictions whose label their text doesn't annotate."""
        scored: list[Entity] = []
        unscored: list[Entity] = []
        for entity in self._select_labels(_rename_labels(entities, label_map)):
            is_annotated = entity.label in self._annotated_labels[entity.doc_index]
            (scored if is_annotated else unscored).append(entity)
        return scored, unscored

    def _select_labels(self, entities: list[Entity]) -> list[Entity]:
        return [e for e in entities if not self._labels or e.label in self._labels]

    def _select_gold_spans(self, entities: list[Entity]) -> list[Entity]:
        locations = {entity.location for entity in self._gold}
        return [entity for entity in entities if entity.location in locations]

    def _change_to_record(self, change: Change) -> dict[str, Any]:
        return {
            "gold": self._entity_to_record(change.gold) if change.gold else None,
            "without_references": list(map(self._entity_to_record, change.without_references)),
            "with_references": list(map(self._entity_to_record, change.with_references)),
        }

    def _entity_to_record(self, entity: Entity) -> dict[str, Any]:
        span = self.golds[entity.doc_index][entity.start : entity.end]
        return {
            "text_number": entity.doc_index + 1,
            "text": span.text,
            "label": entity.label,
            "start": span.start_char,
            "end": span.end_char,
        }


def _rename_labels(entities: Iterable[Entity], label_map: Mapping[str, str]) -> list[Entity]:
    return [e._replace(label=label_map.get(e.label, e.label)) for e in entities]
