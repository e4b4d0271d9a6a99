"""spaCy's training loop, with progress and checkpoints."""

import math
import time
from collections.abc import Callable
from itertools import chain, islice
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.training.loop import create_train_batches, train_while_improving
from spacy.util import resolve_dot_names
from thinc.api import fix_random_seed

from .checkpoint import Checkpoint
from .rehearsal import RehearsalCorpus
from .setup import freeze_lower_layers

_CHECKPOINTS_PER_RUN = 10
_MAX_CHECKPOINT_SECONDS = 120


def run_training(
    nlp: Language, checkpoint: Checkpoint, make_progress_bar: Callable[..., Any]
) -> RehearsalCorpus:
    """Make the updates that `spacy train` makes for the config of `nlp`, from `checkpoint` on.

    Return the reader of the training corpus.
    """
    config = nlp.config.interpolate()
    if checkpoint.step_count:
        checkpoint.restore(nlp)
        freeze_lower_layers(nlp, config["initialize"]["after_init"]["trained_layers"])
    fix_random_seed(config["training"]["seed"])
    training = registry.resolve(config["training"])
    [corpus] = resolve_dot_names(config, [training["train_corpus"]])
    corpus.make_progress_bar = make_progress_bar
    batches = create_train_batches(nlp, corpus, training["batcher"], training["max_epochs"])
    # The first batch waits for the teacher, which would distort the estimate of the time left.
    batches = chain([next(batches)], batches)
    for _ in range(checkpoint.step_count):
        training["optimizer"].step_schedules()
    # `spacy train` counts steps from 0 to max_steps inclusive.
    total = training["max_steps"] + 1
    updates = train_while_improving(
        nlp,
        training["optimizer"],
        islice(batches, checkpoint.step_count, total),
        _skip_evaluation,
        dropout=training["dropout"],
        eval_frequency=total,
        accumulate_gradient=training["accumulate_gradient"],
        patience=0,
        max_steps=0,
        exclude=training["frozen_components"],
        annotating_components=training["annotating_components"],
        before_update=None,
    )
    interval, saved_at = math.ceil(total / _CHECKPOINTS_PER_RUN), time.monotonic()
    progress = make_progress_bar(
        updates, "Training", "steps", total=total, initial=checkpoint.step_count
    )
    for step_count, _ in enumerate(progress, checkpoint.step_count + 1):
        if step_count % interval == 0 or time.monotonic() - saved_at > _MAX_CHECKPOINT_SECONDS:
            checkpoint.save(nlp, step_count)
            saved_at = time.monotonic()
    return corpus


def _skip_evaluation() -> tuple[float, dict[str, float]]:
    return 0.0, {}
