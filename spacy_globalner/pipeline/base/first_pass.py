"""First-pass entities, which a detector that shares the tagger's head decodes for the tagger."""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ...nn.head import TaggingHead
from ...segmentation import Segmentation
from ..shared.encoding import EncodedBatch, ScoredSpan
from .decoding import DecodingSettings, shift_spans


class FirstPass(NamedTuple):
    """The `entities` of one Doc, in word indices, and what they were decoded with."""

    segmentation: Segmentation
    head: TaggingHead
    settings: DecodingSettings
    entities: list[ScoredSpan]


# A Segmentation lives as long as its encoding, so a retokenized or finished Doc has no entry.
_stored: WeakKeyDictionary[Segmentation, tuple[TaggingHead, DecodingSettings, list[ScoredSpan]]] = (
    WeakKeyDictionary()
)


def split_first_pass(
    batch: EncodedBatch, head: TaggingHead, settings: DecodingSettings, entities: list[ScoredSpan]
) -> list[FirstPass]:
    """Split `entities`, which are sorted and in the word indices of `batch`, by Doc."""
    starts = [entity.start for entity in entities]
    bounds = pairwise(bisect_left(starts, offset) for offset in batch.word_offsets)
    return [
        FirstPass(encoding.segmentation, head, settings, shift_spans(entities[start:end], -offset))
        for encoding, offset, (start, end) in zip(
            batch.encodings, batch.word_offsets, bounds, strict=False
        )
    ]


def store_first_pass(first_pass: FirstPass) -> None:
    _stored[first_pass.segmentation] = first_pass[1:]


def get_first_entities(
    batch: EncodedBatch, head: TaggingHead, settings: DecodingSettings
) -> list[ScoredSpan] | None:
    """Return the entities of `batch`, or None unless all are stored for `head` and `settings`."""
    entities = []
    for encoding, offset in zip(batch.encodings, batch.word_offsets, strict=False):
        stored = _stored.get(encoding.segmentation)
        if stored is None or stored[:2] != (head, settings):
            return None
        entities += shift_spans(stored[2], offset)
    return entities
