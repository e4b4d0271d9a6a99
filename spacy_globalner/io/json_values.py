"""Reading JSON Lines, a JSON array, or a sequence of indented JSON objects."""

import json
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any

import ijson

from .errors import MAX_CHARS, ErrorHandler, InvalidRecordError, make_length_error, raise_error
from .files import File, open_bytes
from .text import DEFAULT_ENCODING, Line, decode_blocks, find_line_error, read_lines

_BLOCK_CHARS = 65_536
_MAX_DEPTH = 200
_REPEATED_KEY = "an object has the key {!r} more than once"

_Records = Iterator[tuple[str, dict[str, Any]]]


def _make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Reject a repeated key, of whose values a dict would keep only the last."""
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(_REPEATED_KEY.format(key))
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_make_object)


def read_json(
    path: File, on_error: ErrorHandler = raise_error, *, encoding: str = DEFAULT_ENCODING
) -> _Records:
    """Yield the location and value of each top-level object, or each object of an array."""
    with closing(_read_blocks(path, encoding)) as blocks:
        first_line = next(filter(None, (block.strip() for _, block in blocks)), "")
    if first_line.startswith("[") or first_line.endswith(("{", "[", ",")):
        return _read_values(path, on_error, encoding)
    return parse_records(read_lines(path, on_error, encoding=encoding), on_error)


def parse_records(lines: Iterable[Line], on_error: ErrorHandler = raise_error) -> _Records:
    """Yield the JSON object on each non-blank line."""
    for location, line in lines:
        if not line.strip():
            continue
        try:
            value = _DECODER.decode(line)
        except json.JSONDecodeError as error:
            reason = f"not valid JSON ({error.msg}, column {error.colno}). "
            reason += "Each line must hold one whole object."
        except (RecursionError, ValueError) as error:
            reason = f"the JSON can't be read ({error})."
        else:
            yield from _require_object(location, value, on_error)
            continue
        on_error(InvalidRecordError(location, reason, line))


def _require_object(location: str, value: Any, on_error: ErrorHandler) -> _Records:
    if isinstance(value, dict):
        yield location, value
    else:
        on_error(InvalidRecordError(location, 'expected an object such as {"text": "..."}.', value))


def _read_blocks(path: File, encoding: str) -> Generator[tuple[int, str], None, None]:
    """Yield numbered lines in blocks of bounded length: a whole array may be on one line."""
    with open_bytes(path) as file:
        yield from decode_blocks(file, str(path), encoding, _BLOCK_CHARS)


def _read_events(path: File, encoding: str) -> Iterator[tuple[int, int, str, Any]]:
    """Yield (line number, characters read, event, value) for each event of the parser."""
    events = ijson.sendable_list()
    # `ijson.items` would be shorter, but takes quadratic memory on deep nesting.
    parser = ijson.basic_parse_coro(events, use_float=True, multiple_values=True)
    line_number = position = 0
    try:
        for line_number, block in _read_blocks(path, encoding):
            if line_error := find_line_error(f"{path}, line {line_number}", block, encoding):
                raise line_error
            if block:
                parser.send(block.encode())
            position += len(block)
            # An empty event lets the caller detect an unterminated string.
            for event, value in events or [("", None)]:
                yield line_number, position, event, value
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise ValueError(f"{path}, line {line_number}: not valid JSON ({cause}).") from None
    # A trailing number is complete only once the parser is closed.
    for event, value in events:
        yield line_number, position, event, value


def _read_values(path: File, on_error: ErrorHandler, encoding: str) -> _Records:
    depth = record_count = start = 0
    location = f"{path}, line 1"
    key_sets: list[set[str]] = []
    for line_number, position, event, value in _read_events(path, encoding):
        if position - start > MAX_CHARS:
            raise make_length_error(location, "record")
        if not event or (not depth and event in ("start_array", "end_array")):
            continue
        if not depth:
            record_count += 1
            location, start = f"{path}, record {record_count}, line {line_number}", position
            builder = ijson.ObjectBuilder()
        builder.event(event, value)
        if event == "start_map":
            key_sets.append(set())
        elif event == "end_map":
            key_sets.pop()
        elif event == "map_key":
            if value in key_sets[-1]:
                raise ValueError(f"{location}: {_REPEATED_KEY.format(value)}.")
            key_sets[-1].add(value)
        depth += event.startswith("start_") - event.startswith("end_")
        if depth > _MAX_DEPTH:
            raise ValueError(f"{location}: the JSON is nested more than {_MAX_DEPTH} deep.")
        if not depth:
            yield from _require_object(location, builder.value, on_error)
