"""The sentences in which an evaluation's errors occur."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from ..evaluation.entities import Entity

_MAX_CONTEXT_TOKENS = 40


class Excerpt(NamedTuple):
    """A sentence, split around a span. `text_number` counts the corpus's texts from 1."""

    text_number: int
    before: str
    text: str
    after: str


class ExcerptExtractor:
    """Extracts entities' text and sentences from the gold Docs."""

    def __init__(self, golds: Sequence[Doc]) -> None:
        self._golds = golds
        self._boundaries: dict[int, list[int]] = {}

    def get_text(self, entity: Entity) -> str:
        return self._golds[entity.doc_index][entity.start : entity.end].text

    def extract_sentence(self, entities: Iterable[Entity | None]) -> Excerpt:
        """Return the sentence around overlapping `entities`, truncated if it is very long."""
        doc_indices, starts, ends = zip(*(e.location for e in entities if e), strict=True)
        doc_index, start, end = doc_indices[0], min(starts), max(ends)
        doc, boundaries = self._golds[doc_index], self._get_boundaries(doc_index)
        sentence_start = boundaries[bisect_right(boundaries, start) - 1]
        sentence_end = boundaries[bisect_right(boundaries, end - 1)]
        left = max(sentence_start, start - _MAX_CONTEXT_TOKENS)
        right = min(sentence_end, end + _MAX_CONTEXT_TOKENS)
        before = "… " * (left > sentence_start) + doc[left:start].text_with_ws
        after = doc[end - 1].whitespace_ + doc[end:right].text + " …" * (right < sentence_end)
        return Excerpt(doc_index + 1, before.lstrip(), doc[start:end].text, after.rstrip())

    def _get_boundaries(self, doc_index: int) -> list[int]:
        """Return the token index of each sentence's start, followed by the Doc's length."""
        if doc_index not in self._boundaries:
            doc = self._golds[doc_index]
            if doc.has_annotation("SENT_START"):
                is_start = [bool(token.is_sent_start) for token in doc]
            else:
                [is_start] = Sentencizer().predict([doc])
            starts = [index for index in range(1, len(doc)) if is_start[index]]
            self._boundaries[doc_index] = [0, *starts, len(doc)]
        return self._boundaries[doc_index]
