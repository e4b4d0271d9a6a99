"""A rewritten text that maps each of its characters back to the source text."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

# What markup is replaced with: Unicode's paragraph separator, and a tab between table cells.
BLOCK_BREAK = "\u2029"
CELL_BREAK = "\t"


class Edit(NamedTuple):
    """The replacement of characters `start` to `end` with at most one character."""

    start: int
    end: int
    replacement: str = ""


def keep_ranges(start: int, end: int, ranges: Iterable[tuple[int, int]]) -> list[Edit]:
    """Replace characters `start` to `end` with breaks, except for the sorted `ranges`."""
    bounds = iter([start, *chain.from_iterable(ranges), end])
    return [Edit(i, j, BLOCK_BREAK) for i, j in zip(bounds, bounds, strict=True) if i < j]


class PlainText:
    """A text, and the source offsets of its characters. The methods return a new instance."""

    def __init__(self, text: str, source_offsets: NDArray | None = None) -> None:
        """Wrap `text`. Without `source_offsets`, it is the source text itself."""
        self.text = text
        self.is_modified = source_offsets is not None
        if source_offsets is not None:
            self.source_offsets = source_offsets

    @cached_property
    def source_offsets(self) -> NDArray:
        """The source start and end offset of each character: (2, len(text))."""
        starts = numpy.arange(len(self.text), dtype=numpy.int32)
        return numpy.stack([starts, starts + 1])

    def apply_edits(self, edits: Iterable[Edit]) -> "PlainText":
        """Apply non-empty, non-overlapping `edits`, given in any order."""
        edits = sorted(edits)
        if not edits:
            return self
        offsets = self.source_offsets.copy()
        is_kept = numpy.ones(len(self.text), dtype=bool)
        parts: list[str] = []
        position = 0
        for start, end, replacement in edits:
            parts += self.text[position:start], replacement
            is_kept[start + len(replacement) : end] = False
            offsets[1, start] = offsets[1, end - 1]
            position = end
        return PlainText("".join(parts) + self.text[position:], offsets[:, is_kept])

    def insert_spaces(self, positions: Sequence[int]) -> "PlainText":
        """Insert a space with an empty source range before each of the sorted `positions`."""
        if not positions:
            return self
        ranges = zip([0, *positions], [*positions, len(self.text)], strict=True)
        offsets = self.source_offsets
        return PlainText(
            " ".join([self.text[start:end] for start, end in ranges]),
            numpy.insert(offsets, positions, offsets[0, positions], axis=1),
        )

    def find_positions(self, source_offsets: NDArray) -> NDArray:
        """Find the position in `text` of the first character at or after each source offset."""
        return numpy.searchsorted(self.source_offsets[0], source_offsets)
