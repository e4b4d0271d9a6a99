"""The English pipelines that ship with the package."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from .pipeline.base.ner_pipe import NerPipe
from .pipeline.encoder import prepare_host
from .pipeline.shared.spacy_internals import pin_listeners
from .references import Indexes, attach_indexes
from .settings import enable_wikipedia, limit_labels

SIZES = ("base", "small")

_NER_FACTORIES = ("ner", "beam_ner")
# The end of the description of spaCy's own pipelines.
_COMPONENT_LIST = re.compile(r"\s*Components: [^.]*\.")


def get_pipeline_directory(size: str) -> Path:
    """Return the directory of the shipped pipeline of this `size`."""
    if size not in SIZES:
        raise ValueError(f"`size` must be {' or '.join(map(repr, SIZES))}, got {size!r}.")
    return Path(__file__).with_name("english_pipelines") / size


def load(
    references: Indexes | None = None,
    size: str = "base",
    labels: Iterable[str] | None = None,
    *,
    wikipedia: bool = False,
    **settings: Any,
) -> Language:
    """Load an English pipeline.

    references: The indexes or lists to retrieve from, in any form that `attach_indexes` accepts.
    size: "base" is the most accurate, and downloads its encoder from the Hugging Face hub on
        first use. "small" is the fastest, and needs no download.
    labels: The labels to output, or None for all.
    wikipedia: Whether to also link entities to the built-in knowledge base.
    settings: Arguments of `spacy.load`, such as `config` and `vocab`.
    """
    nlp = spacy.load(get_pipeline_directory(size), **settings)
    if wikipedia:
        enable_wikipedia(nlp)
    if references is not None:
        attach_indexes(nlp, references)
    if labels is not None:
        limit_labels(nlp, labels)
    return nlp


def add_to(
    nlp: Language,
    references: Indexes | None = None,
    size: str = "base",
    labels: Iterable[str] | None = None,
    *,
    wikipedia: bool = False,
    **settings: Any,
) -> Language:
    """Add the components of an English pipeline to `nlp`, and return `nlp`.

    They replace its `ner` component, or else go at the end. A `ner` with labels that they lack
    still predicts those, through a `retained_ner`. The other parameters are those of `load`.
    """
    if nlp.lang not in ("en", "xx"):
        raise ValueError(f"The shipped pipeline tags English, but `nlp.lang` is {nlp.lang!r}.")
    # Loading overwrites the name of the shared vectors.
    vectors_name = nlp.vocab.vectors.name
    source = load(references, size, wikipedia=wikipedia, vocab=nlp.vocab, **settings)
    nlp.vocab.vectors.name = vectors_name
    if duplicates := [name for name in source.component_names if name in nlp.component_names]:
        raise ValueError(f"The pipeline already has {', '.join(duplicates)}. Remove them first.")

    replaced = [n for n in nlp.component_names if nlp.get_pipe_meta(n).factory in _NER_FACTORIES]
    own_labels = {
        label for _, pipe in source.components if isinstance(pipe, NerPipe) for label in pipe.labels
    }
    # The additions are assembled in `source`, so that an invalid label leaves `nlp` unchanged.
    retained: dict[str, str] = {}
    for name in replaced:
        extra_labels = sorted(set(nlp.pipe_labels.get(name, ())) - own_labels)
        if extra_labels and name not in nlp.disabled:
            config: dict[str, Any] = {"component": name, "labels": extra_labels}
            source.add_pipe("retained_ner", f"retained_{name}", before=len(retained), config=config)
            retained[f"retained_{name}"] = name
    if labels is not None:
        limit_labels(source, labels)

    pin_listeners(nlp)
    before = replaced[0] if replaced else None
    for name in source.component_names:
        if name in retained:
            config = dict(source.get_pipe_config(name))
            nlp.add_pipe(config.pop("factory"), name, before=before, config=config)
        else:
            nlp.add_pipe(name, source=source, before=before)
    for name in replaced:
        if name in retained.values():
            nlp.disable_pipe(name)
        else:
            nlp.remove_pipe(name)
    prepare_host(nlp)
    _update_meta(nlp.meta, source.meta)
    return nlp


def _update_meta(meta: dict[str, Any], added: dict[str, Any]) -> None:
    """Credit the `added` pipeline in `meta`, and remove the scores that no longer apply."""
    meta["license"] = " AND ".join(dict.fromkeys(filter(None, [meta["license"], added["license"]])))
    description = _COMPONENT_LIST.sub("", meta["description"])
    meta["description"] = f"{description} Named entities are from spacy-globalner.".strip()
    credit = {"name": "spacy-globalner English pipeline", "license": added["license"]}
    meta["sources"] = [*meta.get("sources", ()), *added.get("sources", [credit])]
    if "performance" in meta:
        meta["performance"] = {
            key: score
            for key, score in meta["performance"].items()
            if not key.startswith("ents_") and key != "speed"
        }
