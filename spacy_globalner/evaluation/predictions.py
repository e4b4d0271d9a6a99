"""Predictions for a gold corpus, from a pipeline or from Docs that another system tagged."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_failed_sources
from .entities import Entity, align_predictions, check_same_texts

# Called with an iterable of Docs and a description, such as a progress bar's constructor.
Tracker = Callable[[Iterable[Doc], str], Iterable[Doc]]

_REFERENCE_FACTORIES = ("reference_retriever", "mention_reranker", "reference_linker")


class Predictions(NamedTuple):
    """One system's output for a gold corpus.

    entities: Its entities.
    entities_without_references: Those with retrieval and linking off. None if it has no sources.
    words_per_second: Its throughput. None if the predictions were read from a file.
    failed_sources: For each source that was unavailable, the number of texts affected.
    """

    entities: list[Entity]
    entities_without_references: list[Entity] | None = None
    words_per_second: float | None = None
    failed_sources: Mapping[str, int] = {}


def predict_entities(
    nlp: Language, golds: Sequence[Doc], *, track: Tracker | None = None
) -> Predictions:
    """Run `nlp` on the texts of `golds`, and again with references off if it has sources."""
    failed_sources: Counter[str] = Counter()

    def tag_texts(description: str, disable: list[str]) -> Iterator[Doc]:
        docs = nlp.pipe((_make_unannotated_doc(nlp, gold) for gold in golds), disable=disable)
        for doc in track(docs, description) if track else docs:
            failed_sources.update(get_failed_sources(doc).keys())
            yield doc

    start_time = time.perf_counter()
    entities = align_predictions(tag_texts("Tagging", []), golds)
    words_per_second = sum(map(len, golds)) / (time.perf_counter() - start_time)
    without_references = None
    names = [n for n in nlp.pipe_names if nlp.get_pipe_meta(n).factory in _REFERENCE_FACTORIES]
    if any(getattr(nlp.get_pipe(name), "sources", None) for name in names):
        without_references = align_predictions(tag_texts("Without references", names), golds)
    return Predictions(entities, without_references, words_per_second, dict(failed_sources))


def collect_predictions(
    docs: Sequence[Doc], golds: Sequence[Doc], *, name: str = "docs"
) -> Predictions:
    """Take the entities of `docs`, which must have the texts of `golds` in the same order.

    name: What an error message calls `docs`, such as their file name.
    """
    try:
        check_same_texts(docs, golds)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    failed_sources = Counter(source for doc in docs for source in get_failed_sources(doc))
    return Predictions(align_predictions(docs, golds), failed_sources=dict(failed_sources))


def _make_unannotated_doc(nlp: Language, gold: Doc) -> Doc:
    """Build a new Doc from the text alone, tokenized as `spacy evaluate` would tokenize it."""
    if not gold.has_unknown_spaces:
        return nlp.make_doc(gold.text)
    spaces = [bool(token.whitespace_) for token in gold]
    return Doc(nlp.vocab, words=[token.text for token in gold], spaces=spaces)
