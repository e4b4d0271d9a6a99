"""The logger of `spacy train`: spaCy's table of scores, and a progress bar with the time left."""

import sys
from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from spacy.training.loggers import console_logger_v3
from tqdm import tqdm

LOG_INTERVAL_SECONDS = 15.0
_TERMINAL_INTERVAL_SECONDS = 0.1


def set_up_logger(
    nlp: Language, stdout: IO[str] = sys.stdout, stderr: IO[str] = sys.stderr
) -> tuple[Callable[[dict[str, Any] | None], None], Callable[[], None]]:
    """Return the functions that spaCy calls after each step and at the end of training.

    Unlike spaCy's own bar, this one is also written if `stderr` is a file or a pipe.
    """
    log_scores, close_table = console_logger_v3(progress_bar=None)(nlp, stdout, stderr)
    max_steps = nlp.config.interpolate()["training"]["max_steps"]
    progress_bar = tqdm(
        desc="Training",
        # spaCy counts steps from 0 to max_steps inclusive, and 0 means no limit.
        total=max_steps + 1 if max_steps else None,
        unit=" steps",
        file=stderr,
        mininterval=_TERMINAL_INTERVAL_SECONDS if stderr.isatty() else LOG_INTERVAL_SECONDS,
        miniters=1,
    )

    def log_step(info: dict[str, Any] | None) -> None:
        progress_bar.update()
        if info is not None:
            progress_bar.clear()
            log_scores(info)
            progress_bar.refresh()

    def finalize() -> None:
        progress_bar.close()
        close_table()

    return log_step, finalize
