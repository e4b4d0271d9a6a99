"""Tagging one chunk."""

from collections import Counter
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import get_confidence, get_failed_sources
from ..io.errors import InvalidRecordError
from ..pipeline.linker import ReferenceLinker
from ..pipeline.retriever import ReferenceRetriever
from .chunks import Chunk, ChunkResult, Rejection, make_rejection
from .inputs import Record
from .outputs import OutputFormat, TaggedRecord

# The prefix of the counts of texts for which a source was unavailable.
FAILED_SOURCE_PREFIX = "failed:"


class _SourceError(ValueError):
    """A source failed, from a corrupt index or a wrong key. No record is the cause."""


def _raise_source_error(name: str, pipe: Any, docs: list[Doc], error: Exception) -> None:
    raise _SourceError(str(error)) from error


def _remove_entities_below(doc: Doc, min_confidence: float) -> None:
    confidences = ((entity, get_confidence(entity)) for entity in doc.ents)
    kept = [entity for entity, value in confidences if value is None or value >= min_confidence]
    if len(kept) < len(doc.ents):
        doc.set_ents(kept, default="outside")


class Worker:
    """Tags chunks with `nlp`, and serializes them for `output_format`.

    Entities below `min_confidence` are removed. The linker adds them by its own threshold.
    """

    def __init__(
        self, nlp: Language, output_format: OutputFormat, min_confidence: float | None = None
    ) -> None:
        self._min_confidence = min_confidence
        self._nlp = nlp
        self._output_format = output_format
        self._retrievers = [p for _, p in nlp.pipeline if isinstance(p, ReferenceRetriever)]
        for _, pipe in nlp.pipeline:
            if isinstance(pipe, ReferenceRetriever | ReferenceLinker):
                pipe.set_error_handler(_raise_source_error)

    def __call__(self, chunk: Chunk) -> ChunkResult:
        counts: Counter[str] = Counter()
        rejections = list(chunk.rejections)
        previous_counts = self._count_queries()
        results = self._tag_records(chunk.records, counts, rejections)
        counts.update(self._count_queries() - previous_counts, rejected=len(rejections))
        rejections.sort(key=lambda rejection: rejection["number"])
        return ChunkResult(results, rejections, counts, chunk.end)

    def _tag_records(
        self, records: dict[int, Record], counts: Counter[str], rejections: list[Rejection]
    ) -> bytes:
        """Tag `records` as a batch. If that fails, retry each alone and reject those that fail."""
        try:
            return self._tag_batch(records, counts)
        except (_SourceError, OSError, MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:
            if len(records) > 1:
                results = [
                    self._tag_records({n: r}, counts, rejections) for n, r in records.items()
                ]
                if not counts["documents"]:
                    raise
                return b"".join(results)
            [(number, record)] = records.items()
            reason = f"tagging failed ({type(error).__name__}: {error})."
            record_error = InvalidRecordError(record.location, reason, record.fields)
            rejections.append(make_rejection(number, record_error))
            return b""

    def _tag_batch(self, records: dict[int, Record], counts: Counter[str]) -> bytes:
        # Outside a memory zone, the vocabulary keeps every word that it has seen.
        with self._nlp.memory_zone():
            inputs = (
                Doc(self._nlp.vocab).from_bytes(r.doc_bytes) if r.doc_bytes else r.text
                for r in records.values()
            )
            docs = list(self._nlp.pipe(inputs))
            if self._min_confidence is not None:
                for doc in docs:
                    _remove_entities_below(doc, self._min_confidence)
            results = self._output_format.serialize(
                [
                    TaggedRecord(number, record.fields, doc)
                    for (number, record), doc in zip(records.items(), docs, strict=True)
                ]
            )
            counts.update(documents=len(docs), entities=sum(len(doc.ents) for doc in docs))
            counts.update(
                FAILED_SOURCE_PREFIX + name for doc in docs for name in get_failed_sources(doc)
            )
        return results

    def _count_queries(self) -> Counter[str]:
        hits = sum(retriever.cache.hits for retriever in self._retrievers)
        misses = sum(retriever.cache.misses for retriever in self._retrievers)
        # These keys are stored in the journal.
        return Counter(look_ups=hits + misses, cache_hits=hits)
