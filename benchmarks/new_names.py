"""Measure how often one entry teaches a name, and how often one misleads: results/new_names.json.

Usage: python -m benchmarks.new_names [SPLIT]

All entries of a file are in one index, as in a user's catalogue. Only `test` is recorded.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

import spacy_globalner
from spacy_globalner.english import SIZES

from .english_sets import LABELS
from .record import write_results
from .systems import BASELINE, SYSTEMS


def read_cases(name, split):
    with (Path(__file__).parent / "names" / f"{name}.tsv").open(encoding="utf-8") as file:
        cases = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [case for case in cases if case["split"] == split]


def check_cases(nlp, cases, disable=()):
    """Check that each bracketed span is exactly one entity of the label, or for O is in none."""
    texts = (case["sentence"].replace("[", "").replace("]", "") for case in cases)
    outcomes = []
    for case, doc in zip(cases, nlp.pipe(texts, disable=disable), strict=True):
        start, end = case["sentence"].index("["), case["sentence"].index("]") - 1
        predicted = [
            (entity.start_char, entity.end_char, LABELS.get(entity.label_, entity.label_))
            for entity in doc.ents
            if entity.start_char < end and start < entity.end_char
        ]
        outcomes.append(
            predicted == ([] if case["label"] == "O" else [(start, end, case["label"])])
        )
    return outcomes


def check_without_and_with_entries(nlp, cases):
    entries = [{"title": case["title"], "text": case["description"]} for case in cases]
    spacy_globalner.attach_indexes(nlp, entries)
    without_entries = check_cases(nlp, cases, ["reference_retriever", "reference_linker"])
    return without_entries, check_cases(nlp, cases)


def summarize_by_kind(cases, outcomes):
    groups = defaultdict(list)
    for case, outcome in zip(cases, outcomes, strict=True):
        for kind in ("all", case["kind"]):
            groups[kind].append(outcome)
    return {
        kind: {"cases": len(v), "percent": round(100 * mean(v), 1)} for kind, v in groups.items()
    }


def main(split="test"):
    invented, misleading = read_cases("invented", split), read_cases("misleading", split)
    rows = {}
    for size in SIZES:
        nlp = spacy_globalner.load(size=size)
        without_entry, with_entry = check_without_and_with_entries(nlp, invented)
        before, after = check_without_and_with_entries(nlp, misleading)
        correct = [i for i, outcome in enumerate(before) if outcome]
        rows[size] = summarize_by_kind(invented, with_entry)
        rows[f"{size}-no-index"] = summarize_by_kind(invented, without_entry)
        rows[f"{size}-misled"] = summarize_by_kind(
            [misleading[i] for i in correct], [not after[i] for i in correct]
        )
    rows[BASELINE] = summarize_by_kind(invented, check_cases(SYSTEMS[BASELINE](), invented))
    print(rows)
    if split == "test":
        write_results("new_names", rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
