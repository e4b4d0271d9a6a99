"""The tables of an evaluation as formatted strings, shared by the terminal and the HTML page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

Scores = Mapping[str, Any]

ERROR_TITLES = {
    "missed": "Missed",
    "spurious": "Spurious",
    "label": "Wrong label",
    "boundary": "Wrong boundary",
    "link": "Wrong link",
}
_PRF_HEADERS = ["Precision", "Recall", "F1"]


class ScoreTable(NamedTuple):
    """A table whose first column is text and whose other columns are numbers."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    notes: Sequence[str] = ()
    footer: Sequence[str] = ()


def make_comparison_table(all_scores: Sequence[Scores]) -> ScoreTable:
    """Make one row for each system, over the gold's labels."""
    columns = {
        "95% interval": [_format_interval(s["gold_labels"]) for s in all_scores],
        "Link accuracy": [
            s["links"] and _format_percent(s["links"]["accuracy"]) for s in all_scores
        ],
        "Words/s": [s["speed"] and f"{s['speed']:,.0f}" for s in all_scores],
    }
    columns = {header: cells for header, cells in columns.items() if any(cells)}
    rows = [
        [scores["model"], *_format_prf(scores["gold_labels"], "ents_")]
        + [cells[index] or "" for cells in columns.values()]
        for index, scores in enumerate(all_scores)
    ]
    return ScoreTable("Comparison", ["Model", *_PRF_HEADERS, *columns], rows)


def make_score_tables(scores: Scores) -> dict[str, ScoreTable]:
    """Make the tables that apply to one system's `Evaluation.scores`, by their key in it."""
    builders = {
        "gold_labels": _make_label_table,
        "links": _make_link_table,
        "without_references": _make_reference_table,
        "thresholds": _make_threshold_table,
        "calibration": _make_calibration_table,
    }
    return {key: build_table(scores) for key, build_table in builders.items() if scores[key]}


def _make_label_table(scores: Scores) -> ScoreTable:
    gold_counts, predicted_counts = scores["gold_counts"], scores["predicted_counts"]
    headers = ["Label", "Gold", "Predicted", *_PRF_HEADERS]
    per_type = scores["gold_labels"]["ents_per_type"]
    rows = [
        [
            label,
            f"{gold_counts.get(label, 0):,}",
            f"{predicted_counts.get(label, 0):,}",
            *_format_prf(per_type[label]),
        ]
        for label in gold_counts | predicted_counts
    ]
    footer = ["Total", f"{sum(gold_counts.values()):,}", f"{sum(predicted_counts.values()):,}"]
    footer += _format_prf(scores["gold_labels"], "ents_")
    return ScoreTable("Entities", headers, rows, list(_make_label_notes(scores)), footer)


def _make_label_notes(scores: Scores) -> Iterator[str]:
    for source, count in scores["failed_sources"].items():
        yield f"The source '{source}' was unavailable for {count:,} of the texts."
    if interval := _format_interval(scores["gold_labels"]):
        yield f"95% confidence interval of F1: {interval}."
    if error_counts := scores["error_counts"]:
        counts = {ERROR_TITLES[kind].lower(): count for kind, count in error_counts.items()}
        yield f"Errors: {_format_counts(counts)}."
    if label_map := scores["label_map"]:
        renamed = ", ".join(f"{label} as {target}" for label, target in label_map.items())
        yield f"Predicted labels were renamed: {renamed}."
    if missing := [
        label for label in scores["gold_counts"] if label not in scores["predicted_counts"]
    ]:
        yield (
            f"Never predicted, so all counted as errors: {', '.join(missing)}. "
            "Rename labels with --map, or select some with --labels."
        )
    if unannotated_counts := scores["unannotated_counts"]:
        precision, _, f1 = _format_prf(scores, "ents_")
        yield (
            f"Not counted, as the gold lacks their labels: {_format_counts(unannotated_counts)}. "
            f"With these as errors, as spaCy's own scorer counts them, precision is {precision} "
            f"and F1 is {f1}."
        )


def _make_link_table(scores: Scores) -> ScoreTable:
    links = scores["links"]
    row = ["Ids", f"{links['gold_count']:,}", f"{links['predicted_count']:,}"]
    row += [_format_percent(links[key]) for key in ("accuracy", "precision", "f")]
    note = "Accuracy is the percentage of gold ids that were predicted at the exact span."
    headers = ["", "Gold", "Predicted", "Accuracy", "Precision", "F1"]
    return ScoreTable("Links", headers, [row], [note])


def _make_reference_table(scores: Scores) -> ScoreTable:
    without = scores["without_references"]
    off, on = without["gold_labels"], scores["gold_labels"]

    def format_row(name: str, f1_off: float, f1_on: float) -> list[str]:
        return [
            name,
            _format_percent(f1_off),
            _format_percent(f1_on),
            f"{100 * (f1_on - f1_off):+.2f}",
        ]

    rows = [
        format_row(label, off["ents_per_type"][label]["f"], on["ents_per_type"][label]["f"])
        for label in scores["gold_counts"]
    ]
    note = f"References fixed {len(without['fixed']):,} and broke {len(without['broken']):,}."
    footer = format_row("Total", off["ents_f"], on["ents_f"])
    return ScoreTable("References", ["Label", "F1 off", "F1 on", "Change"], rows, [note], footer)


def _make_threshold_table(scores: Scores) -> ScoreTable:
    rows = [
        [f"{row['min_confidence']:.2f}", f"{row['predicted_count']:,}", *_format_prf(row)]
        for row in scores["thresholds"]
    ]
    note = "Each row keeps only the entities with at least that confidence."
    return ScoreTable("Thresholds", ["Confidence", "Predicted", *_PRF_HEADERS], rows, [note])


def _make_calibration_table(scores: Scores) -> ScoreTable:
    calibration = scores["calibration"]
    rows = [
        [
            f"{row['lower']:.1f} to {row['upper']:.1f}",
            f"{row['prediction_count']:,}",
            _format_percent(row["mean_confidence"]),
            _format_percent(row["precision"]),
        ]
        for row in calibration["bins"]
    ]
    note = (
        f"Expected calibration error: {calibration['error']:.3f}. "
        "It is 0 if mean confidence equals precision in every row."
    )
    headers = ["Confidence", "Predicted", "Mean confidence", "Precision"]
    return ScoreTable("Calibration", headers, rows, [note])


def _format_prf(scores: Scores, prefix: str = "") -> list[str]:
    return [_format_percent(scores[prefix + key]) for key in "prf"]


def _format_interval(scores: Scores) -> str:
    return " to ".join(f"{100 * bound:.1f}" for bound in scores["ents_f_interval"] or ())


def _format_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _format_percent(value: float) -> str:
    return f"{100 * value:.2f}"
