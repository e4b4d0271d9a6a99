"""Loading a job's pipeline."""

import math
from typing import Any

import spacy
from spacy.language import Language

from .. import english
from ..io.errors import InvalidRecordError
from ..pipeline.base.ner_pipe import NerPipe
from ..pipeline.shared.devices import require_gpu
from ..references import attach_indexes
from ..settings import enable_wikipedia, limit_labels, set_min_confidence
from .spec import PipelineSpec


def load_pipeline(spec: PipelineSpec, config: dict[str, Any] | None = None) -> Language:
    """Load the pipeline that `spec` describes, with the overrides in `config`."""
    if spec.gpu_id >= 0:
        require_gpu(spec.gpu_id)
    settings: dict[str, Any] = {"config": config or {}}
    if spec.model:
        nlp = spacy.load(spec.model, **settings)
    else:
        settings |= {"size": spec.size} if spec.size else {}
        nlp = english.load(**settings)
    if spec.wikipedia:
        enable_wikipedia(nlp)
    if spec.references:
        try:
            attach_indexes(nlp, spec.references)
        except InvalidRecordError as error:
            raise ValueError(
                f"--references {error} Options for reading a list belong to `globalner index`, "
                "whose output --references also takes."
            ) from None
    if spec.labels is not None:
        limit_labels(nlp, spec.labels)
    if spec.min_confidence is not None:
        # The Worker applies a higher threshold as a filter, so that confidences don't change.
        taggers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, NerPipe)]
        thresholds = [pipe.get_decoding_settings().min_confidence or 0.0 for pipe in taggers]
        if spec.min_confidence < max(thresholds, default=math.inf):
            set_min_confidence(nlp, spec.min_confidence)
    return nlp
