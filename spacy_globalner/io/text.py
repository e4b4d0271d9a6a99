"""Decoding text files, with errors that name the file and the line."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

from .errors import MAX_CHARS, ErrorHandler, InvalidRecordError, make_length_error, raise_error
from .files import File, open_bytes

DEFAULT_ENCODING = "utf-8"

# A location for messages, such as "in.txt, line 3", and the line's text.
Line = tuple[str, str]

# How a file starts when UTF-16 is decoded as another encoding, or UTF-8's BOM as Windows-1252.
_MISDECODED_START = re.compile("\udcff\udcfe|\udcfe\udcff|\xff\xfe|\xfe\xff|\xef\xbb\xbf|.?\0")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def check_encoding(encoding: str) -> None:
    """Raise ValueError unless `encoding` names a text encoding."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(
            f"Unknown --encoding {encoding!r}. Examples are utf-8, utf-16 and windows-1252."
        ) from None


def replace_surrogates(text: str) -> str:
    """Replace each lone surrogate, which JSON allows and tokenizers reject, with one "?"."""
    return text.encode(errors="replace").decode()


def read_lines(
    path: File, on_error: ErrorHandler = raise_error, *, encoding: str = DEFAULT_ENCODING
) -> Iterator[Line]:
    """Yield the location and text of each line, without its line ending."""
    return check_lines(read_raw_lines(path, encoding), on_error, encoding)


def read_text(path: File, *, encoding: str = DEFAULT_ENCODING) -> str:
    """Return a whole file of at most MAX_CHARS characters, with its lines joined by LF."""
    lines, length = [], -1
    for location, line in read_lines(path, encoding=encoding):
        length += len(line) + 1
        if length > MAX_CHARS:
            raise make_length_error(location, "text")
        if "\0" in line:
            raise make_encoding_error(location, encoding, "it has zero bytes")
        lines.append(line)
    return "\n".join(lines)


def read_raw_lines(path: File, encoding: str) -> Iterator[Line]:
    """Yield the lines of `path` as `decode_lines` does."""
    with open_bytes(path) as file:
        yield from decode_lines(file, str(path), encoding)


def decode_lines(file: IO[bytes], name: str, encoding: str) -> Iterator[Line]:
    """Yield lines with their endings, for `find_line_error` to check.

    Undecodable bytes become surrogates, and a line is truncated just past MAX_CHARS.
    """
    is_continuation = False
    for number, line in decode_blocks(file, name, encoding, MAX_CHARS + 2):
        if not is_continuation:
            yield f"{name}, line {number}", line
        is_continuation = not line.endswith(("\n", "\r"))


def decode_blocks(
    file: IO[bytes], name: str, encoding: str, max_length: int
) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, splitting a line that is longer than `max_length`."""
    number, is_line_start = 1, True
    check_encoding(encoding)
    with io.TextIOWrapper(file, encoding, "surrogateescape", newline="") as text:
        try:
            for block in iter(partial(text.readline, max_length), ""):
                if is_line_start and number == 1 and _MISDECODED_START.match(block):
                    raise make_encoding_error(f"{name}, line 1", encoding, "judging by its start")
                # Concatenated files have a byte-order mark at the start of each part.
                yield number, block.removeprefix("\ufeff") if is_line_start else block
                is_line_start = block.endswith(("\n", "\r"))
                number += is_line_start
        except UnicodeError as error:  # UTF-16's errors can't be escaped.
            raise make_encoding_error(name, encoding, str(error)) from None


def check_lines(lines: Iterable[Line], on_error: ErrorHandler, encoding: str) -> Iterator[Line]:
    """Yield the valid lines without their endings, and report the others to `on_error`."""
    for location, line in lines:
        if error := find_line_error(location, line, encoding):
            on_error(error)
        else:
            yield location, line.rstrip("\r\n")


def find_line_error(location: str, line: str, encoding: str) -> InvalidRecordError | None:
    """Return the error for a line that is too long or has undecodable bytes."""
    line = line.rstrip("\r\n")
    if len(line) > MAX_CHARS:
        return make_length_error(location, "line")
    if not line.isascii() and (match := _ESCAPED_BYTE.search(line)):
        content = line.encode(errors="surrogateescape").decode(errors="backslashreplace")
        return make_encoding_error(
            location, encoding, f"byte 0x{ord(match[0]) & 0xFF:02x}", content
        )
    return None


def make_encoding_error(
    location: str, encoding: str, detail: str, content: str | None = None
) -> InvalidRecordError:
    """Make the error for text that is not in `encoding`."""
    reason = (
        f"not {codecs.lookup(encoding).name.upper()} text ({detail}). Pass the file's encoding as "
        '--encoding: utf-16 for Excel\'s "Unicode Text", windows-1252 for its Western "CSV", '
        'utf-8 for "CSV UTF-8".'
    )
    return InvalidRecordError(location, reason, content)
