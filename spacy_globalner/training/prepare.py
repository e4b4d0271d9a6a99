"""Retrieving a training corpus's references once, independently of its labels."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations import MENTIONS, Reference, get_references, set_references
from ..pipeline.reranker import MentionReranker
from ..pipeline.retriever import ReferenceRetriever
from ..segmentation import Segmentation
from ..sources.analysis.terms import make_match_key
from .candidates import CandidateRules
from .examples import copy_text

# A shorter sentence, such as a name alone, can occur in a reference that isn't a copy of it.
_MIN_COPY_WORDS = 6


def has_sources(nlp: Language) -> bool:
    """Check whether the pipeline has a `reference_retriever` with a source."""
    return any(isinstance(pipe, ReferenceRetriever) and pipe.sources for _, pipe in nlp.pipeline)


def prepare_references(nlp: Language, golds: Sequence[Doc]) -> Iterator[Doc]:
    """Set references on the gold Docs, using the pipeline's retriever and reranker.

    The pipeline may be untrained. It sees unannotated copies of the Docs, whose candidate
    mentions have no score, so each is queried.
    """
    pipes = [pipe for _, pipe in nlp.pipeline]
    retrievers = [pipe for pipe in pipes if isinstance(pipe, ReferenceRetriever)]
    if not has_sources(nlp):
        raise ValueError(
            "The config has no `reference_retriever` with a source. Set --paths.index, or train "
            "without references on the output of `globalner convert`."
        )
    rerankers = [pipe for pipe in pipes if isinstance(pipe, MentionReranker)]
    for reranker in rerankers:
        if not reranker.encoder.network.is_loaded:
            reranker.encoder.initialize(list)

    docs = [copy_text(nlp, gold) for gold in golds]
    rules = CandidateRules(docs)
    for batch in minibatch(zip(docs, golds, strict=True), nlp.batch_size):
        copies = [doc for doc, _ in batch]
        for doc in copies:
            doc.spans[MENTIONS] = rules(doc)
        for retriever in retrievers:
            for doc, retrieval in zip(copies, retriever.predict(copies), strict=True):
                if retrieval.failures:
                    raise ValueError(
                        f"Sources failed, so references are missing: {retrieval.failures}. "
                        "Retry when they are available."
                    )
                set_references(doc, _remove_self_matches(doc, retrieval.references))
        for reranker in rerankers:
            reranker.set_annotations(copies, reranker.predict(copies))
        for doc, gold in batch:
            set_references(gold, get_references(doc))
            yield gold


def _remove_self_matches(doc: Doc, references: list[Reference]) -> list[Reference]:
    """Remove hits that repeat their sentence, as happens if the corpus is in the collection."""
    segmentation = Segmentation(doc)
    passages = [
        segmentation.words[passage.start : passage.end] for passage in segmentation.passages
    ]
    starts = [segmentation.offsets[passage.start] for passage in segmentation.passages]
    keys = [make_match_key(" ".join(words)) for words in passages]
    kept = []
    for reference in references:
        i = bisect_right(starts, reference.start) - 1
        key = make_match_key(reference.text)
        if not (keys[i] == key or (len(passages[i]) >= _MIN_COPY_WORDS and keys[i] in key)):
            kept.append(reference)
    return kept
