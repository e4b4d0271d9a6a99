"""The progress logger of `spacy train`."""

import io
import re

import spacy

from spacy_globalner.training import logger


def test_a_log_file_gets_progress_and_time_left_between_evaluations(monkeypatch):
    monkeypatch.setattr(logger, "LOG_INTERVAL_SECONDS", 0)
    nlp = spacy.blank("en")
    nlp.config["training"]["max_steps"] = 9
    stdout, stderr = io.StringIO(), io.StringIO()
    set_up_logger = spacy.registry.loggers.get("spacy-globalner.ProgressLogger.v1")()
    log_step, finalize = set_up_logger(nlp, stdout, stderr)
    log_step({"epoch": 0, "step": 0, "losses": {}, "other_scores": {}, "score": 0.25})
    log_step(None)
    assert re.search(r"2/10 \[\d\d:\d\d<\d\d:\d\d", stderr.getvalue())
    assert "0.25" in stdout.getvalue()
    finalize()
