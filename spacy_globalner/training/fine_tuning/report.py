"""The scores that a fine-tuning run ends with."""

from collections.abc import Collection, Sequence
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span

from ..examples import copy_text
from ..prepare import has_sources
from .rehearsal import predict_without_references


def make_report(
    nlp: Language,
    dev: Sequence[Doc],
    labels: Collection[str],
    old_labels: Collection[str],
    dev_before: Sequence[Doc],
    general_before: Sequence[Doc],
) -> dict[str, Any]:
    """Score the tuned `nlp` on `labels`, and its agreement on `old_labels`.

    `dev_before` and `general_before` hold the starting pipeline's predictions, without references.
    """
    predictions = dev_after = predict_without_references(nlp, dev)
    if has_sources(nlp):
        predictions = list(nlp.pipe(copy_text(nlp, gold) for gold in dev))
    for before, gold in zip(dev_before, dev, strict=True):
        _remove_relabelled_entities(before, gold)
    general_after = predict_without_references(nlp, general_before)
    return {
        "dev_texts": len(dev),
        "dev": score_labels(predictions, dev, labels),
        "agreement_dev": score_labels(dev_after, dev_before, old_labels),
        "agreement_general": score_labels(general_after, general_before, old_labels),
    }


def _remove_relabelled_entities(predicted: Doc, gold: Doc) -> None:
    """Remove the predictions that overlap a gold entity, as fine-tuning is meant to change them."""
    predicted.set_ents(
        [e for e in predicted.ents if not any(token.ent_type for token in _get_tokens(gold, e))]
    )


def _get_tokens(doc: Doc, entity: Span) -> Span:
    return doc.char_span(entity.start_char, entity.end_char, alignment_mode="expand") or doc[:0]


def score_labels(
    predictions: Sequence[Doc], golds: Sequence[Doc], labels: Collection[str]
) -> dict[str, Any]:
    """Score the entities that have one of `labels`, under the keys of `spacy evaluate`.

    As there, a prediction on unannotated tokens is ignored.
    """
    scores = {label: PRFScore() for label in sorted(labels)}
    for predicted, gold in zip(predictions, golds, strict=True):
        expected = {(e.start_char, e.end_char, e.label_) for e in gold.ents}
        actual = {
            (e.start_char, e.end_char, e.label_)
            for e in predicted.ents
            if all(token.ent_iob for token in _get_tokens(gold, e))
        }
        for label in {entity[2] for entity in expected | actual} & scores.keys():
            scores[label].score_set(
                {entity for entity in actual if entity[2] == label},
                {entity for entity in expected if entity[2] == label},
            )
    total = sum(scores.values(), PRFScore())
    return {
        **{f"ents_{key}": value for key, value in total.to_dict().items()},
        "ents_per_type": {
            label: {**score.to_dict(), "count": score.tp + score.fn}
            for label, score in scores.items()
        },
    }


def format_report(report: dict[str, Any]) -> str:
    """Return the report of `fine_tune` as text for a terminal."""
    lines = [f"Scores on {report['dev_texts']:,} dev texts:", *_format_table(report["dev"])]
    for key, name in (
        ("agreement_general", "held-out general text"),
        ("agreement_dev", "the dev texts"),
    ):
        if count := sum(row["count"] for row in report[key]["ents_per_type"].values()):
            lines.append(
                f"Agreement with the starting pipeline on the old labels in {name}: "
                f"{100 * report[key]['ents_f']:.1f} F1 over {count:,} entities"
            )
    for old, new in report["replaced_labels"].items():
        lines.append(f"Your data labels {old} entities as {new}, so {old} was not rehearsed.")
    return "\n".join(lines)


def _format_table(scores: dict[str, Any]) -> list[str]:
    rows = scores["ents_per_type"]
    width = max(map(len, ["Label", *rows]))
    lines = [f"  {'Label':<{width}}  Precision  Recall     F1  Entities"]
    for label, row in rows.items():
        precision, recall, f1 = (100 * row[key] for key in "prf")
        lines.append(f"  {label:<{width}}{precision:11.1f}{recall:8.1f}{f1:7.1f}{row['count']:10,}")
    return lines
