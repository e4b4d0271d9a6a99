"""The taggers that benchmarks compare. Each value loads a pipeline."""

from functools import partial

import spacy

import spacy_globalner

WIKIPEDIA = "corpus/wikipedia"
BASELINE = "en_core_web_trf"
# Its entities need only `transformer` and `ner`.
BASELINE_OPTIONS = {"exclude": ["tagger", "parser", "attribute_ruler", "lemmatizer"]}

SYSTEMS = {
    "base": partial(spacy_globalner.load, WIKIPEDIA),
    "small": partial(spacy_globalner.load, WIKIPEDIA, size="small"),
    BASELINE: partial(spacy.load, BASELINE, **BASELINE_OPTIONS),
}
