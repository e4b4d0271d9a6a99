"""Loading the pipelines to evaluate."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language

from .. import english
from ..pipeline.shared.devices import require_gpu
from ..references import Indexes, attach_indexes
from ..settings import enable_wikipedia

_RETRIEVER_FACTORY = "reference_retriever"
_TAGGER_FACTORY = "context_tagger"


class Model(NamedTuple):
    """A pipeline's display name, and its package name or directory."""

    name: str
    location: str | Path

    def has_component(self, factory: str) -> bool:
        """Check the pipeline's config for a `factory`, without loading any weights."""
        if str(self.location).startswith("blank:"):
            return False
        directory = Path(self.location)
        if spacy.util.is_package(str(self.location)):
            package = spacy.util.get_package_path(str(self.location))
            meta = spacy.util.get_model_meta(package)
            directory = package / f"{meta['lang']}_{meta['name']}-{meta['version']}"
        if not (directory / "config.cfg").is_file():
            raise ValueError(
                f"{self.name} is neither an installed spaCy pipeline nor a pipeline directory."
            )
        components = spacy.util.load_config(directory / "config.cfg")["components"]
        return any(config.get("factory") == factory for config in components.values())

    def load(self, references: Indexes, gpu_id: int = -1, *, wikipedia: bool = False) -> Language:
        """Load the pipeline, and apply `references` and `wikipedia` if it can use them."""
        if gpu_id >= 0:
            require_gpu(gpu_id)
        nlp = spacy.load(self.location)
        if wikipedia and self.has_component(_TAGGER_FACTORY):
            enable_wikipedia(nlp)
        if references and self.has_component(_RETRIEVER_FACTORY):
            attach_indexes(nlp, references)
        return nlp


def resolve_models(
    sizes: Sequence[str], names: Sequence[str], *, has_references: bool, wikipedia: bool = False
) -> list[Model]:
    """Return the English pipelines of `sizes`, then those in `names`, after checking them all."""
    models = [Model(f"globalner {size}", english.get_pipeline_directory(size)) for size in sizes]
    # This package is loadable by name, but has no pipeline package's layout.
    directories = {"spacy_globalner": english.get_pipeline_directory("base")}
    models += [Model(name, directories.get(name, name)) for name in names]
    for option, factory, is_set in (
        ("--references", _RETRIEVER_FACTORY, has_references),
        ("--wikipedia", _TAGGER_FACTORY, wikipedia),
    ):
        if not sum(model.has_component(factory) for model in models) and is_set:
            raise ValueError(
                f"No pipeline to evaluate has a `{factory}`, so none can use {option}. "
                "Add the English pipeline with --size base."
            )
    return models
