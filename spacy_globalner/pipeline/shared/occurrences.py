"""Word ids for document attention, and the conversion of its weights to `Occurrence` evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy
from spacy.tokens import Doc, Span

from ...annotations import Occurrence
from ...segmentation import Segmentation
from .encoding import EncodedBatch

# An occurrence with a lower attention weight isn't reported.
MIN_WEIGHT = 0.02


def make_word_ids(batch: EncodedBatch) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Return the index of each word's first occurrence in its Doc: case-folded, then exact."""
    group_ids: list[int] = []
    form_ids: list[int] = []
    for encoding, offset in zip(batch.encodings, batch.word_offsets, strict=False):
        words = encoding.segmentation.words
        group_ids += map(dict[str, int]().setdefault, map(str.casefold, words), count(offset))
        form_ids += map(dict[str, int]().setdefault, words, count(offset))
    return numpy.array(group_ids, dtype="int64"), numpy.array(form_ids, dtype="int64")


def find_occurrences(
    doc: Doc,
    entities: Sequence[Span],
    segmentation: Segmentation,
    keys: numpy.ndarray,
    weights: numpy.ndarray,
) -> Iterator[list[Occurrence]]:
    """Yield the mean attention of each entity's words, by descending weight.

    `keys` and `weights` are (words, slots). A key inside an entity counts for the whole entity.
    """
    range_by_word: dict[int, tuple[int, int]] = {}
    for entity in entities:
        start, end = segmentation.get_word_range(entity.start, entity.end)
        pairs = zip(*(table[start:end].ravel().tolist() for table in (keys, weights)), strict=True)
        attended = [(key, weight) for key, weight in pairs if weight and not start <= key < end]
        if attended and not range_by_word:
            ranges = [segmentation.get_word_range(other.start, other.end) for other in doc.ents]
            range_by_word = {word: bounds for bounds in ranges for word in range(*bounds)}
        totals: defaultdict[tuple[int, int], float] = defaultdict(float)
        for key, weight in attended:
            totals[range_by_word.get(key, (key, key + 1))] += weight / (end - start)
        occurrences = []
        for word_range, weight in sorted(totals.items(), key=lambda item: -item[1]):
            if weight >= MIN_WEIGHT:
                first, last = segmentation.get_char_offsets(*word_range)
                occurrences.append(Occurrence(segmentation.text[first:last], first, last, weight))
        yield occurrences
