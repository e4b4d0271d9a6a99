"""Building a corpus index from texts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..segmentation import Segmentation
from ..sources.index.corpus.source import build_corpus


def index_texts(nlp: Language, texts: Iterable[str], directory: Path, **settings: Any) -> int:
    """Index the passages of `texts` with `build_corpus` and its `settings`. Return the count."""
    docs = map(nlp.make_doc, texts)
    passages = (Segmentation(doc).passage_texts for doc in docs)
    return build_corpus(passages, directory, **settings)
