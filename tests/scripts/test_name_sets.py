"""The benchmark's sentences stay apart from the templates of the synthetic training examples."""

import re
from difflib import SequenceMatcher
from pathlib import Path

import pytest

from scripts.english.wording import WORDING, split_items
from spacy_globalner.training.fine_tuning.general_text import read_english_data

NAMES = Path(__file__).parents[2] / "benchmarks/names"
# The fraction of two sentences' words that match in order. All names count as the same word.
MAX_SIMILARITY = 0.65


def split_words(sentence):
    return re.findall(r"[\w']+|\{\}", re.sub(r"\[[^]]*\]", "{}", sentence).lower())


@pytest.mark.parametrize("name", ["invented", "nasdaq"])
def test_no_sentence_resembles_a_training_template(name):
    texts = [text for key, text in WORDING.items() if "templates" in key]
    texts.append(read_english_data()[0]["references"]["sentences"].replace("NAME", "{}"))
    templates = {item: split_words(item) for text in texts for item in split_items(text, "|")}
    _, *rows = (NAMES / f"{name}.tsv").read_text("utf-8").splitlines()
    assert templates and rows
    similar_pairs = []
    for sentence in (row.split("\t")[-1] for row in rows):
        matcher = SequenceMatcher(b=split_words(sentence))
        for template, words in templates.items():
            matcher.set_seq1(words)
            if matcher.quick_ratio() > MAX_SIMILARITY and matcher.ratio() > MAX_SIMILARITY:
                similar_pairs.append((sentence, template))
    assert not similar_pairs
