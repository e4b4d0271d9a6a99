"""Splitting and packing of sentences into the encoder's input windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Passage(NamedTuple):
    """Words `start` to `end` of the sentence that spans words `first` to `last`."""

    start: int
    end: int
    first: int
    last: int


class Window(NamedTuple):
    """The encoder's input is words `left` to `right`, and its output words `start` to `end`."""

    left: int
    start: int
    end: int
    right: int


def make_sliding_windows(
    passage: Passage, piece_offsets: Sequence[int], max_pieces: int
) -> Iterator[Window]:
    """Cover `passage` with windows of at most `max_pieces` pieces.

    Word i starts at piece `piece_offsets[i]`, and has at most `max_pieces // 2` pieces. A window
    that ends inside the sentence overlaps its neighbour by a margin, so that a name on the
    boundary is encoded with context on both sides.
    """
    start, end, first, last = passage
    margin = max_pieces // 6

    def find_word_boundary(piece_limit: int) -> int:
        return bisect_right(piece_offsets, piece_limit, first, last + 1) - 1

    while start < end:
        left = bisect_left(piece_offsets, piece_offsets[start] - margin, first, start)
        piece_limit = piece_offsets[left] + max_pieces
        max_right = find_word_boundary(piece_limit)
        stop = end if max_right == last else min(end, find_word_boundary(piece_limit - margin))
        right = min(max_right, find_word_boundary(piece_offsets[stop] + margin))
        yield Window(left, start, stop, right)
        start = stop


def pack_windows(
    sentences: Sequence[tuple[int, int]],
    piece_offsets: Sequence[int],
    max_pieces: int,
    pack_sentences: bool = True,
) -> list[Window]:
    """Cover `sentences` with windows of at most `max_pieces` pieces, splitting longer sentences.

    Word i starts at piece `piece_offsets[i]`. With `pack_sentences`, consecutive sentences share a
    window if they fit.
    """
    groups: list[tuple[int, int]] = []
    for start, end in sentences:
        fits = groups and piece_offsets[end] - piece_offsets[groups[-1][0]] <= max_pieces
        if pack_sentences and fits:
            start = groups.pop()[0]
        groups.append((start, end))
    return [
        window
        for group in groups
        for window in make_sliding_windows(Passage(*group, *group), piece_offsets, max_pieces)
    ]
