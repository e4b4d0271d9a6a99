"""Checkpoints from which an interrupted run resumes."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from ...io.atomic import atomic_write


class Checkpoint:
    """The weights of the trainable components after some steps. Optimizer state isn't kept.

    directory: Where the checkpoint is stored.
    fingerprint: Identifies the run's data, settings and starting weights.
    """

    def __init__(self, directory: Path, fingerprint: str) -> None:
        self.directory = directory
        self.fingerprint = fingerprint
        self._state_path = directory / "state.json"
        state: Any = srsly.read_json(self._state_path) if self._state_path.exists() else {}
        self.is_from_other_run = state.get("fingerprint", fingerprint) != fingerprint
        self.step_count: int = 0 if self.is_from_other_run else state.get("step_count", 0)

    def save(self, nlp: Language, step_count: int) -> None:
        """Write new weights, then point the state file at them, so a kill leaves a whole set."""
        previous_directory = self._get_weights_directory()
        self.step_count = step_count
        for name, pipe in _get_trainable_pipes(nlp):
            path = self._get_weights_directory() / name
            path.mkdir(parents=True, exist_ok=True)
            pipe.to_disk(path)
        with atomic_write(self._state_path) as path:
            srsly.write_json(path, {"fingerprint": self.fingerprint, "step_count": step_count})
        shutil.rmtree(previous_directory, ignore_errors=True)

    def restore(self, nlp: Language) -> None:
        for name, pipe in _get_trainable_pipes(nlp):
            pipe.from_disk(self._get_weights_directory() / name)

    def delete(self) -> None:
        self._state_path.unlink(missing_ok=True)
        shutil.rmtree(self.directory, ignore_errors=True)

    def _get_weights_directory(self) -> Path:
        return self.directory / f"step-{self.step_count}"


def _get_trainable_pipes(nlp: Language) -> Iterator[tuple[str, Any]]:
    frozen_names = nlp.config["training"]["frozen_components"]
    for name, pipe in nlp.pipeline:
        if name not in frozen_names and getattr(pipe, "is_trainable", False):
            yield name, pipe
