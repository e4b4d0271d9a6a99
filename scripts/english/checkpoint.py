"""Checkpoints from which an interrupted stage resumes. Optimizer state isn't kept."""

import time

import safetensors.torch

from spacy_globalner.io.atomic import atomic_write
from spacy_globalner.training.weights import get_trainable_weights

INTERVAL_SECONDS = 60


class CheckpointWriter:
    """A `before_update` callback that saves the trainable weights to `path`, unless it is None."""

    def __init__(self, path, max_steps):
        self.path = path
        self.max_steps = max_steps
        self._save_time = time.monotonic()

    def __call__(self, nlp, progress):
        remaining_steps = self.max_steps - progress["step"]
        is_due = time.monotonic() - self._save_time >= INTERVAL_SECONDS
        if self.path and remaining_steps and is_due:
            with atomic_write(self.path) as path:
                metadata = {"remaining_steps": str(remaining_steps)}
                safetensors.torch.save_file(get_trainable_weights(nlp), path, metadata)
            self._save_time = time.monotonic()


def read_checkpoint(path):
    """Return the weights, and the number of steps that their stage has left."""
    with safetensors.safe_open(path, "pt") as file:
        remaining_steps = int(file.metadata()["remaining_steps"])
    return safetensors.torch.load_file(path), remaining_steps
