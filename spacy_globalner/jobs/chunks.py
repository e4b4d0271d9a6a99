"""Splitting the input into chunks, the unit of tagging and of checkpointing."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..io.errors import InvalidRecordError
from .inputs import Input, Record

CHUNK_RECORDS = 256
CHUNK_CHARACTERS = 100_000
# This many invalid records, at the start or later in a row, mean that the format is wrong.
MAX_INITIAL_ERRORS = 1000
MAX_CONSECUTIVE_ERRORS = 100_000

Rejection = dict[str, Any]


class Position(NamedTuple):
    """The number of chunks read so far, and a digest of their content."""

    chunk_count: int = 0
    digest: str = ""


class Chunk(NamedTuple):
    """Valid records by their number in the input, rejected ones, and the position after them."""

    records: dict[int, Record]
    rejections: list[Rejection]
    end: Position


class ChunkResult(NamedTuple):
    """A chunk's serialized results, its rejected records, and its counts for the summary."""

    results: bytes
    rejections: list[Rejection]
    counts: Counter[str]
    end: Position


class CheckpointMismatchError(ValueError):
    """An unfinished job can't be resumed. The message continues "An unfinished job ..."."""

    @classmethod
    def for_input(cls) -> "CheckpointMismatchError":
        """Make the error for input that differs from the checkpoint's."""
        return cls("was started on other input")


def make_rejection(number: int, error: InvalidRecordError) -> Rejection:
    """Make the line of OUTPUT.rejected.jsonl for the record `number`."""
    return {
        "number": number,
        "place": error.location,
        "reason": error.reason,
        "record": error.content,
    }


def read_chunks(source: Input, start: Position) -> Iterator[Chunk]:
    """Yield the chunks after `start`, after checking that those before it are unchanged."""
    end = Position()
    for records, rejections in _split_records(source):
        content = [end.digest, [(n, r.fields) for n, r in records.items()], len(rejections)]
        digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
        end = Position(end.chunk_count + 1, digest)
        if end.chunk_count > start.chunk_count:
            yield Chunk(records, rejections, end)
        elif end.chunk_count == start.chunk_count and end != start:
            raise CheckpointMismatchError.for_input()
    if end.chunk_count < start.chunk_count:
        raise CheckpointMismatchError.for_input()


def _split_records(source: Input) -> Iterator[tuple[dict[int, Record], list[Rejection]]]:
    records: dict[int, Record] = {}
    rejections: list[Rejection] = []
    number = character_count = 0
    has_valid_record = False

    def make_format_error() -> ValueError:
        return InvalidRecordError(rejections[0]["place"], rejections[0]["reason"])

    def reject_record(error: InvalidRecordError) -> None:
        nonlocal number
        number += 1
        rejections.append(make_rejection(number, error))
        if len(rejections) == (MAX_CONSECUTIVE_ERRORS if has_valid_record else MAX_INITIAL_ERRORS):
            raise make_format_error()

    for record in source.read(reject_record):
        number += 1
        character_count += len(record.text)
        has_valid_record = True
        records[number] = record
        if len(records) + len(rejections) >= CHUNK_RECORDS or character_count >= CHUNK_CHARACTERS:
            yield records, rejections
            records, rejections, character_count = {}, [], 0
    if rejections and not has_valid_record:
        raise make_format_error()
    if records or rejections:
        yield records, rejections
