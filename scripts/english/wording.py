"""Sampling from wording.yml and categories.yml."""

import random
from functools import cache
from pathlib import Path

import srsly

WORDING = srsly.read_yaml(Path(__file__).with_name("wording.yml"))
CATEGORIES = srsly.read_yaml(Path(__file__).with_name("categories.yml"))
CATEGORY_BY_TYPE = {
    corpus_type: name
    for name, category in CATEGORIES.items()
    for corpus_type in category["corpus_types"].split()
}


@cache
def split_items(text, separator=","):
    return [item.strip() for item in text.split(separator)]


def sample_item(*keys, separator=","):
    """Draw one item of the list at this path in wording.yml."""
    text = WORDING
    for key in keys:
        text = text[key]
    return random.choice(split_items(text, separator))


def sample_template(*keys):
    return sample_item(*keys, separator="|")


def sample_category_item(category, key):
    return random.choice(split_items(CATEGORIES[category][key]))


def sample_weighted(weights):
    """Draw a key of `weights`, with a probability proportional to its value."""
    return random.choices(list(weights), list(weights.values()))[0]


def get_label(category):
    return CATEGORIES[category]["label"]
