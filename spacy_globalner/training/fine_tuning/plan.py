"""Choosing the dev split, the number of steps and the config of a fine-tuning run."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config_from_str
from thinc.api import Config

from ..configs import read_template

_DEV_FRACTION = 0.1
_MAX_DEV_DOCS = 500
_MIN_STEPS = 100
# A small corpus is repeated up to _MAX_EPOCHS times, to reach this many tokens.
_TARGET_WORDS = 24_000
_MIN_EPOCHS, _MAX_EPOCHS = 3, 20


def hold_out_dev(docs: Sequence[Doc], seed: int) -> tuple[list[Doc], list[Doc]]:
    """Return a train and a dev split that share no text. Each label stays in the train split."""
    docs_by_text = defaultdict(list)
    for doc in docs:
        docs_by_text[doc.text].append(doc)
    groups = list(docs_by_text.values())
    random.Random(seed).shuffle(groups)
    dev_count = min(_MAX_DEV_DOCS, math.ceil(_DEV_FRACTION * len(groups)))
    remaining = Counter(entity.label_ for doc in docs for entity in doc.ents)
    train: list[Doc] = []
    dev: list[Doc] = []
    for group in groups:
        counts = Counter(entity.label_ for doc in group for entity in doc.ents)
        # The first held-out text has an entity, so that the dev score is defined.
        is_eligible = (dev or counts) and all(remaining[label] > counts[label] for label in counts)
        if dev_count and is_eligible:
            dev += group
            remaining -= counts
            dev_count -= 1
        else:
            train += group
    if not dev:
        raise ValueError(
            f"Can't hold out a dev set from {len(groups)} distinct texts without losing a label. "
            "Annotate more texts, or pass --dev."
        )
    return train, dev


def choose_step_count(word_count: int, batch_words: int, rehearsal_fraction: float) -> int:
    """Return the number of updates for a corpus of `word_count` tokens."""
    epochs = min(_MAX_EPOCHS, max(_MIN_EPOCHS, _TARGET_WORDS / word_count))
    return max(_MIN_STEPS, round(epochs * word_count / (1 - rehearsal_fraction) / batch_words))


def make_config(source: Language, *, word_count: int, steps: int | None) -> Config:
    """Adapt fine-tune.cfg to the components of `source`, all of which are sourced."""
    config = load_config_from_str(read_template("fine-tune"))
    adapter = config["nlp"]["after_pipeline_creation"]
    config["nlp"] = {**config["nlp"], **source.config["nlp"], "after_pipeline_creation": adapter}
    config["components"] = {name: {"source": "${paths.model}"} for name in source.component_names}
    if source.vocab.vectors.size:
        config["initialize"]["vectors"] = "${paths.model}"
    training = config["training"]
    training["frozen_components"] = [
        name
        for name, pipe in source.components
        if not type(pipe).__module__.startswith("spacy_globalner.")
    ]
    training["max_steps"] = steps or choose_step_count(
        word_count, training["batcher"]["words"], config["corpora"]["train"]["fraction"]
    )
    schedule = training["optimizer"]["learn_rate"]
    schedule["total_steps"] = training["max_steps"]
    schedule["warmup_steps"] = min(schedule["warmup_steps"], training["max_steps"] // 5)
    return config
