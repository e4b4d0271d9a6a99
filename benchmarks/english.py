"""Score the shipped pipelines and the baselines: results/english.json.

Usage: python -m benchmarks.english [SYSTEM]...

It needs the project's assets, `news-convert`, `default-index` and `en_core_web_trf`.
"""

import sys

from filelock import FileLock

from spacy_globalner.evaluation.calibration import (
    compute_calibration_bins,
    compute_calibration_error,
)

from . import english_sets as sets
from .record import get_lock_path, read_results, write_results
from .systems import SYSTEMS

FEWNERD_SENTENCES = 1000
CROSSNER_SENTENCES = 300


def score_spans(docs, golds, labels=sets.LABELS):
    predicted, expected = sets.get_spans(docs, labels), sets.get_spans(golds, labels)
    correct_count = len(predicted.keys() & expected.keys())
    return {
        "f1": round(200 * correct_count / (len(predicted) + len(expected)), 2),
        "precision": round(100 * correct_count / max(len(predicted), 1), 2),
        "recall": round(100 * correct_count / len(expected), 2),
        "gold_count": len(expected),
    }


def score_calibration(docs, golds):
    """Return the error and the bins' (size, mean confidence, precision), if there are any."""
    predicted, expected = sets.get_spans(docs), sets.get_spans(golds)
    if None in predicted.values():
        return {}
    outcomes = list(predicted.values()), [span in expected for span in predicted]
    return {
        "calibration_error": round(compute_calibration_error(*outcomes), 4),
        "bins": [
            [row.prediction_count, round(row.mean_confidence, 4), round(row.precision, 4)]
            for row in compute_calibration_bins(*outcomes)
        ],
    }


def score_system(nlp):
    """Yield the name and the scores of each cell in a system's row."""
    for name, source in sets.SETS.items():
        golds = sets.read_set(source)
        docs = sets.tag_words(nlp, golds)
        yield name, score_spans(docs, golds) | score_calibration(docs, golds)
        if name == "news":
            for label in ("DATE", "MONEY", "NORP"):
                labels = {key: value for key, value in sets.VALUE_LABELS.items() if value == label}
                yield f"news_{label.lower()}", score_spans(docs, golds, labels)
        if name == "tweets":
            yield "wnut17_works", score_spans(docs, golds, sets.WORK_LABELS)
    for name, golds, labels in [
        ("fewnerd_works", sets.read_fewnerd("test", FEWNERD_SENTENCES), sets.WORK_AND_EVENT_LABELS),
        ("crossner_works", sets.read_crossner("test", CROSSNER_SENTENCES), sets.WORK_LABELS),
    ]:
        yield name, score_spans(sets.tag_words(nlp, golds), golds, labels)


def record_system(system):
    row = dict(score_system(SYSTEMS[system]()))
    print(system, {name: (cell["f1"], cell.get("calibration_error")) for name, cell in row.items()})
    with FileLock(get_lock_path("english")):
        rows = read_results("english")["rows"] | {system: row}
        rows = {name: rows[name] for name in SYSTEMS if name in rows}
        sample_sizes = {"fewnerd": FEWNERD_SENTENCES, "crossner": CROSSNER_SENTENCES}
        write_results(
            "english", rows, command="python -m benchmarks.english", sampled_sentences=sample_sizes
        )


if __name__ == "__main__":
    for argument in sys.argv[1:] or SYSTEMS:
        record_system(argument)
