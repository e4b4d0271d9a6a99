"""Grouping sequences of pieces into batches with little or no padding."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, repeat

import numpy
import torch
from torch import Tensor


def group_by_length(
    lengths: Sequence[int], *, max_pieces: int, max_waste: int
) -> Iterator[list[int]]:
    """Yield the sequence indices of each padded batch, longest sequence first.

    A batch ends at `max_pieces` including padding, or when its padding would exceed `max_waste`,
    which is about the cost of starting another batch.
    """
    batch: list[int] = []
    waste = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if batch:
            width = lengths[batch[0]]
            waste += width - lengths[index]
            if waste > max_waste or width * (len(batch) + 1) > max_pieces:
                yield batch
                batch, waste = [], 0
        batch.append(index)
    if batch:
        yield batch


def group_unpadded(lengths: Sequence[int], *, max_pieces: int) -> Iterator[list[int]]:
    """Yield the indices of consecutive sequences whose lengths sum to at most `max_pieces`."""
    batch: list[int] = []
    piece_count = 0
    for index, length in enumerate(lengths):
        if batch and piece_count + length > max_pieces:
            yield batch
            batch, piece_count = [], 0
        batch.append(index)
        piece_count += length
    if batch:
        yield batch


def copy_to_device(tensor: Tensor, device: torch.device) -> Tensor:
    """Copy a CPU tensor to `device`. With CUDA, the call doesn't wait for queued kernels."""
    # A non-blocking copy to Apple's GPU can read `tensor` after it is freed.
    return tensor.to(device, non_blocking=device.type == "cuda")


def make_index_tensor(values: Iterable[int], device: torch.device) -> Tensor:
    """Build an int64 tensor. NumPy converts Python integers faster than `torch.tensor` does."""
    return copy_to_device(torch.from_numpy(numpy.fromiter(values, "int64")), device)


def get_flat_indices(
    output_indices: Iterable[Sequence[int]], widths: Iterable[int], device: torch.device
) -> Tensor:
    """Convert each sequence's `output_indices` to indices into the concatenated sequences."""
    pairs = zip(output_indices, accumulate(widths, initial=0), strict=False)
    return make_index_tensor([start + i for indices, start in pairs for i in indices], device)


def select_outputs(hidden_states: Tensor, output_indices: Iterable[Sequence[int]]) -> Tensor:
    """Select each sequence's `output_indices`: (sequences, pieces, width) to (outputs, width)."""
    widths = repeat(hidden_states.shape[1])
    indices = get_flat_indices(output_indices, widths, hidden_states.device)
    return hidden_states.flatten(0, 1)[indices]


def pad_rows(
    rows: Sequence[Sequence[int]], value: int, device: torch.device, width: int = 0
) -> Tensor:
    """Pad `rows` with `value` to `width`, or by default to the longest row: (rows, width)."""
    lengths = numpy.fromiter(map(len, rows), "int64")
    padded = numpy.full((len(rows), width or lengths.max()), value, "int64")
    is_filled = numpy.arange(padded.shape[1]) < lengths[:, None]
    padded[is_filled] = numpy.fromiter(chain.from_iterable(rows), "int64")
    return copy_to_device(torch.from_numpy(padded), device)
