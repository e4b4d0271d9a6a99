"""Grouping of the detector's mentions by passage."""

from bisect import bisect_right
from typing import NamedTuple

from spacy.tokens import Doc

from ...annotations import MENTIONS
from ...segmentation import Passage, Segmentation


class Mention(NamedTuple):
    """A range of words. A span without a score gets 0, so it is always low-confidence."""

    start: int
    end: int
    score: float
    label: str


def group_mentions_by_passage(doc: Doc, segmentation: Segmentation) -> dict[Passage, list[Mention]]:
    """Map every passage to the mentions that start in it, by descending score."""
    mentions: dict[Passage, list[Mention]] = {passage: [] for passage in segmentation.passages}
    if spans := list(doc.spans.get(MENTIONS, ())):
        passages = list(mentions)
        starts = [passage.start for passage in passages]
        scores = list(doc.spans[MENTIONS].attrs.get("scores", ()))
        scores += [0.0] * (len(spans) - len(scores))
        for span, score in sorted(zip(spans, scores, strict=False), key=lambda pair: -pair[1]):
            start, end = segmentation.get_word_range(span.start, span.end)
            if start < end:
                passage = passages[bisect_right(starts, start) - 1]
                mentions[passage].append(Mention(start, end, score, span.label_))
    return mentions
