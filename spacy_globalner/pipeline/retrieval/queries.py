"""Construction of the retriever's queries for a Doc."""

from bisect import bisect_right
from collections.abc import Container
from typing import NamedTuple

from spacy.tokens import Doc

from ...segmentation import Segmentation
from ...sources.protocol import Query, QueryKind, Spotter
from .mentions import group_mentions_by_passage


class Request(NamedTuple):
    """A query for the characters `start` to `end`, which start in the passage `passage_index`."""

    query: Query
    start: int
    end: int
    passage_index: int


class QueryBuilder:
    """Builds requests for ranges of one Doc.

    doc: The Doc.
    segmentation: Its segmentation.
    exact: The value of `Query.exact` for mention queries.
    """

    def __init__(self, doc: Doc, segmentation: Segmentation, *, exact: bool) -> None:
        self.doc = doc
        self._exact = exact
        self.segmentation = segmentation
        self._mentions = group_mentions_by_passage(doc, segmentation)
        self._passage_starts = [passage.start for passage in self._mentions]

    def request_low_confidence(
        self,
        threshold: float | None,
        *,
        mentions: bool,
        sentences: bool,
        skip_labels: Container[str],
    ) -> list[Request]:
        """Request the mentions that score under `threshold`, and the passages that have one."""
        requests = []
        for passage, candidates in self._mentions.items():
            selected = [
                m
                for m in candidates
                if m.label not in skip_labels and (threshold is None or m.score < threshold)
            ]
            if mentions:
                requests += [self._make_request("mention", m.start, m.end) for m in selected]
            if sentences and (selected or threshold is None):
                requests.append(self._make_request("sentence", passage.start, passage.end))
        return requests

    def request_spotted(self, source: Spotter) -> list[Request]:
        """Request the names that `source` spots, each expanded to whole words."""
        text, offsets = self.segmentation.text, self.segmentation.offsets
        requests = []
        for start, end in source.spot(text):
            first, last = bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1)
            if 0 <= first < last:
                request = self._make_request("mention", first, last)
                requests.append(request)
                # In "@Oslo_fan" or "Wren™", the name is only a part of the word.
                if (request.start, request.end) != (start, end):
                    name = " ".join(text[start:end].split())
                    requests.append(request._replace(query=request.query._replace(text=name)))
        return requests

    def _make_request(self, kind: QueryKind, start_word: int, end_word: int) -> Request:
        start, end = self.segmentation.get_char_offsets(start_word, end_word)
        passage_index = bisect_right(self._passage_starts, start_word) - 1
        text = self.segmentation.get_text(start_word, end_word)
        query = Query(text, kind, self._exact and kind == "mention")
        return Request(query, start, end, passage_index)
