"""Changes to the output of a loaded pipeline. They are recorded in its config, and so are saved."""

from collections.abc import Iterable

from spacy.language import Language

from .pipeline.base.ner_pipe import NerPipe, check_min_confidence
from .pipeline.label_filter import LabelFilter
from .pipeline.linker import ReferenceLinker
from .pipeline.retained_ner import RetainedNer


def limit_labels(nlp: Language, labels: Iterable[str]) -> None:
    """Remove the entities with other labels from the output of `nlp`, with a `label_filter`.

    nlp: The pipeline. Attach indexes first, because their entries can have labels of their own.
    labels: The labels to keep. An unknown one raises a ValueError.
    """
    labels = [labels] if isinstance(labels, str) else list(labels)
    last_name = _find_components(nlp, NerPipe, ReferenceLinker)[-1]
    known: set[str] = set()
    for _, pipe in nlp.components:
        if isinstance(pipe, NerPipe | RetainedNer):
            known.update(pipe.labels)
        elif isinstance(pipe, ReferenceLinker):
            known.update(pipe.entry_labels)
    if not labels or not known.issuperset(labels):
        unknown = [label for label in labels if label not in known]
        problem = f"has the unknown label {', '.join(map(repr, unknown))}" if labels else "is empty"
        raise ValueError(f"`labels` {problem}. Choose from: {', '.join(sorted(known))}.")
    for name, pipe in nlp.components:
        if isinstance(pipe, LabelFilter):
            nlp.remove_pipe(name)
        elif isinstance(pipe, RetainedNer):
            pipe.retained_labels = tuple(label for label in pipe.labels if label in labels)
            nlp.get_pipe_config(name)["labels"] = list(pipe.labels)
    nlp.add_pipe(LabelFilter.factory, after=last_name, config={"labels": labels})


def set_min_confidence(nlp: Language, min_confidence: float) -> None:
    """Set `min_confidence`, which must be above 0 and at most 1, on each NER component of `nlp`."""
    check_min_confidence(min_confidence)
    for name in _find_components(nlp, NerPipe):
        nlp.get_pipe(name).min_confidence = min_confidence  # type: ignore[attr-defined]
        nlp.get_pipe_config(name)["min_confidence"] = min_confidence


def enable_wikipedia(nlp: Language) -> None:
    """Make `nlp` also link to the built-in knowledge base, adding a linker if it has none."""
    last_name = _find_components(nlp, NerPipe, ReferenceLinker)[-1]
    if not any(isinstance(pipe, ReferenceLinker) for _, pipe in nlp.components):
        nlp.add_pipe(ReferenceLinker.factory, after=last_name)
    for name in _find_components(nlp, ReferenceLinker):
        nlp.get_pipe(name).wikipedia = True  # type: ignore[attr-defined]
        nlp.get_pipe_config(name)["wikipedia"] = True


def _find_components(nlp: Language, *types: type) -> list[str]:
    names = [name for name, pipe in nlp.components if isinstance(pipe, types)]
    if not names:
        raise ValueError("The pipeline has no `context_tagger` or `doc_attention` to configure.")
    return names
