"""Precision, recall and F1 of entities and links. A match needs the exact span and label."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from .calibration import compute_calibration_bins, compute_calibration_error
from .entities import Entity, align_predictions, check_same_texts, collect_gold_entities

THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)

_RESAMPLE_COUNT = 1000
# A bootstrap over fewer texts gives a misleadingly narrow interval.
_MIN_BOOTSTRAP_TEXTS = 10


def score_docs(predicted: Sequence[Doc], golds: Sequence[Doc]) -> dict[str, Any]:
    """Score the entities of `predicted` against those of `golds`, Doc by Doc.

    RETURNS: The keys of `spacy evaluate`: `ents_p`, `ents_r`, `ents_f` and `ents_per_type`.
    """
    check_same_texts(predicted, golds)
    return score_entities(align_predictions(predicted, golds), collect_gold_entities(golds))


def match_predictions(predicted: Sequence[Entity], gold: Sequence[Entity]) -> list[bool]:
    """Return whether each prediction is correct. A gold entity matches only one prediction."""
    unmatched = {entity.location: entity.label for entity in gold}
    is_correct = []
    for entity in predicted:
        is_correct.append(unmatched.get(entity.location) == entity.label)
        if is_correct[-1]:
            del unmatched[entity.location]
    return is_correct


def score_entities(predicted: Sequence[Entity], gold: Sequence[Entity]) -> dict[str, Any]:
    """Compute micro-averaged and per-label scores, under the keys of `spacy evaluate`."""
    scores_by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for entity in gold:
        scores_by_label[entity.label].fn += 1
    for entity, is_correct in zip(predicted, match_predictions(predicted, gold), strict=True):
        scores_by_label[entity.label] += PRFScore(tp=1, fn=-1) if is_correct else PRFScore(fp=1)
    total = sum(scores_by_label.values(), PRFScore())
    return {
        **{f"ents_{key}": value for key, value in total.to_dict().items()},
        "ents_per_type": {label: score.to_dict() for label, score in scores_by_label.items()},
    }


def score_links(predicted: Sequence[Entity], gold: Sequence[Entity]) -> dict[str, Any] | None:
    """Score ids, whatever the labels. Return None if no gold entity has an id.

    `accuracy` is the fraction of gold ids that were predicted at the exact span, and `precision`
    the fraction of predicted ids that were correct.
    """
    gold_links = {(entity.location, entity.kb_id) for entity in gold if entity.kb_id}
    if not gold_links:
        return None
    unknown = {entity.location for entity in gold if entity.kb_id is None}
    links = {(e.location, e.kb_id) for e in predicted if e.kb_id and e.location not in unknown}
    score = PRFScore()
    score.score_set(links, gold_links)
    return {
        "accuracy": score.recall,
        "precision": score.precision,
        "f": score.fscore,
        "gold_count": len(gold_links),
        "predicted_count": len(links),
    }


def score_thresholds(predicted: Sequence[Entity], gold: Sequence[Entity]) -> list[dict[str, Any]]:
    """Score the predictions that reach each of THRESHOLDS. One with no confidence always does."""
    if all(entity.confidence is None for entity in predicted):
        return []
    rows = []
    for threshold in THRESHOLDS:
        kept = [e for e in predicted if e.confidence is None or e.confidence >= threshold]
        if not kept:
            break
        scores = score_entities(kept, gold)
        rows.append(
            {"min_confidence": threshold, "predicted_count": len(kept)}
            | {key: scores[f"ents_{key}"] for key in "prf"}
        )
    return rows


def score_calibration(predicted: Sequence[Entity], gold: Sequence[Entity]) -> dict[str, Any] | None:
    """Compute the calibration `error` and `bins`. Return None if there are no confidences."""
    pairs = [
        (entity.confidence, is_correct)
        for entity, is_correct in zip(predicted, match_predictions(predicted, gold), strict=True)
        if entity.confidence is not None
    ]
    if not pairs:
        return None
    confidences, outcomes = zip(*pairs, strict=True)
    return {
        "error": compute_calibration_error(confidences, outcomes),
        "bins": [row._asdict() for row in compute_calibration_bins(confidences, outcomes)],
    }


def bootstrap_f1_interval(
    predicted: Sequence[Entity], gold: Sequence[Entity], text_count: int
) -> list[float] | None:
    """Estimate a 95% confidence interval of F1 by resampling texts, or None if they are too few."""
    if text_count < _MIN_BOOTSTRAP_TEXTS:
        return None
    # F1 = 2 * correct / (predicted + gold)
    numerators, denominators = numpy.zeros((2, text_count))
    for entity, is_correct in zip(predicted, match_predictions(predicted, gold), strict=True):
        numerators[entity.doc_index] += 2 * is_correct
    for entity in (*predicted, *gold):
        denominators[entity.doc_index] += 1
    rng = numpy.random.default_rng(0)
    samples = (rng.integers(text_count, size=text_count) for _ in range(_RESAMPLE_COUNT))
    values = [numerators[s].sum() / total for s in samples if (total := denominators[s].sum())]
    return numpy.percentile(values, [2.5, 97.5]).tolist()
