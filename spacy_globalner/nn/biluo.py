"""The BILUO tag scheme. Tag 0 is O; label k has the four tags from 4k + 1."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

OUTSIDE = 0
BEGIN, INSIDE, LAST, UNIT = 1, 2, 3, 4


def count_tags(label_count: int) -> int:
    return 1 + 4 * label_count


def get_tag_slice(part: int) -> slice:
    """Select the tags of one `part`, such as BEGIN, in label order."""
    return slice(part, None, 4)


def encode_span(length: int, label: int) -> list[int]:
    parts = [UNIT] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), LAST]
    return [4 * label + part for part in parts]


def decode_spans(tags: Sequence[int]) -> Iterator[tuple[int, int, int]]:
    """Yield the (start, end, label) of each entity in a legal sequence of tags."""
    start = 0
    for i, tag in enumerate(tags):
        if tag != OUTSIDE:
            label, part = (tag - 1) // 4, (tag - 1) % 4 + 1
            if part in (BEGIN, UNIT):
                start = i
            if part in (LAST, UNIT):
                yield start, i + 1, label


def get_legal_transitions(label_count: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return masks of the legal first tags, transitions (tags, tags) and last tags."""
    tags = torch.arange(count_tags(label_count))
    label = (tags - 1) // 4
    part = torch.where(tags == OUTSIDE, OUTSIDE, (tags - 1) % 4 + 1)
    opens = (part != INSIDE) & (part != LAST)
    closes = (part != BEGIN) & (part != INSIDE)
    continues = ~closes[:, None] & ~opens & (label[:, None] == label)
    return opens, (closes[:, None] & opens) | continues, closes
