"""The files that a loaded pipeline depends on, and hashes of their content."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path

from spacy.language import Language

from ..sources.file_source import FileSource
from .retriever import ReferenceRetriever


def list_pipeline_paths(nlp: Language) -> list[Path]:
    """List the directory that `nlp` was loaded from, and the data of its sources."""
    locations = [source.location for _, source in _list_file_sources(nlp)]
    return [*filter(None, [nlp.path]), *locations]


def get_source_fingerprints(nlp: Language) -> dict[str, str]:
    """Map the name of each file-based source of `nlp` to a hash of its content."""
    return {name: source.compute_fingerprint() for name, source in _list_file_sources(nlp)}


def compute_pipeline_fingerprint(nlp: Language) -> str:
    """Hash this package's version, and the config and files of `nlp` apart from its sources."""
    digest = hashlib.sha256(version("spacy-globalner").encode())
    digest.update(json.dumps([nlp.config.to_str(), nlp.meta], sort_keys=True).encode())
    names = [name for name, pipe in nlp.pipeline if not isinstance(pipe, ReferenceRetriever)]
    for name in ("tokenizer", "vocab", *names) if nlp.path else ():
        for path in sorted(filter(Path.is_file, [nlp.path / name, *(nlp.path / name).rglob("*")])):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _list_file_sources(nlp: Language) -> list[tuple[str, FileSource]]:
    retrievers = [pair for pair in nlp.components if isinstance(pair[1], ReferenceRetriever)]
    return [
        (f"{retriever_name}.{name}" if index else name, source)
        for index, (retriever_name, retriever) in enumerate(retrievers)
        for name, source in retriever.sources.items()  # type: ignore[attr-defined]
        if isinstance(source, FileSource)
    ]
