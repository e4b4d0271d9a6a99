"""Print each pipeline's F1 on the dev sets, for people, organizations and locations.

Usage: python -m scripts.english.evaluate PIPELINE...
"""

import sys
from statistics import mean

import spacy

from benchmarks.english import score_spans
from benchmarks.english_sets import DEV_SETS, read_set, tag_words


def main(pipelines):
    golds_by_set = {name: read_set(source) for name, source in DEV_SETS.items()}
    for pipeline in pipelines:
        nlp = spacy.load(pipeline)
        scores = {
            name: score_spans(tag_words(nlp, golds), golds)["f1"]
            for name, golds in golds_by_set.items()
        }
        print(pipeline, scores | {"mean": round(mean(scores.values()), 2)})


if __name__ == "__main__":
    main(sys.argv[1:])
