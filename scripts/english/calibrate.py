"""Fit a packaged pipeline's confidence map on the dev sets, and write it to its config.

Usage: python -m scripts.english.calibrate PIPELINE

The pipeline's `min_confidence` is mapped too, so its entities don't change.
"""

import random
import sys
from pathlib import Path

import numpy
import spacy

from benchmarks.english_sets import DEV_SETS, get_spans, read_set, tag_words
from spacy_globalner.evaluation.calibration import fit_calibration_map

# The Broad Twitter Corpus's section F is held out from training. WNUT17's dev split alone, which
# is all YouTube comments, is easier than most posts.
SOURCES = [*DEV_SETS.values(), ("assets/btc/f.conll", {})]
# Each set gets equal weight.
SAMPLE_SIZE = 5000
MAX_KNOTS = 7


def is_handle(doc, start):
    """The corpora disagree about handles, so the pipelines are not trained on them."""
    return doc[start].text.startswith("@") or (start > 0 and doc[start - 1].text == "@")


def main(directory):
    config = spacy.util.load_config(directory / "config.cfg")
    tagger = config["components"]["context_tagger"]
    if tagger["calibration"] is not None:
        sys.exit(f"Error: {directory} is already calibrated. Package it again first.")
    nlp = spacy.load(directory)
    outcomes = []
    for source in SOURCES:
        golds = read_set(source)
        expected, predicted = get_spans(golds), get_spans(tag_words(nlp, golds))
        pairs = [
            (confidence, span in expected)
            for span, confidence in predicted.items()
            if not is_handle(golds[span[0]], span[1])
        ]
        outcomes += random.Random(0).choices(pairs, k=SAMPLE_SIZE)
    knots = fit_calibration_map(*zip(*outcomes, strict=True), max_knots=MAX_KNOTS)
    tagger["calibration"] = knots
    tagger["min_confidence"] = round(
        float(numpy.interp(tagger["min_confidence"], *zip(*knots, strict=True))), 3
    )
    config.to_disk(directory / "config.cfg")
    print(f"calibration = {knots}, min_confidence = {tagger['min_confidence']}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
