"""Reading CSV and TSV as spreadsheets, scripts and people write them. Every cell is a string."""

import csv
import logging
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

from .errors import MAX_CHARS, ErrorHandler, InvalidRecordError
from .files import File
from .header import (
    HEADER_LINES,
    Row,
    make_header_row,
    make_records,
    score_header,
    warn_of_skipped_title,
)
from .text import Line, find_line_error, read_raw_lines

_MAX_HEADER_CHARS = 20_000
_MAX_QUOTE_WARNINGS = 10
_DELIMITERS = ",;\t|"
_DELIMITER_HINT = re.compile(r'"?sep=([^"])"?[,;\t]*[\r\n]*', re.IGNORECASE)
_DOS_END_OF_FILE = "\x1a"
_INCH_MARK = re.compile(r'\d"')

logger = logging.getLogger(__name__)


def read_delimited(
    path: File,
    names: Collection[str],
    default_delimiter: str,
    on_error: ErrorHandler,
    encoding: str,
    header: Sequence[str] = (),
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the location and record of each row.

    `names` identify the header and the delimiter, unless the file has none and `header` is given.
    """
    # The limit is process-wide, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARS))
    lines = read_raw_lines(path, encoding)
    head = list(islice(lines, HEADER_LINES))
    delimiters = default_delimiter + _DELIMITERS.replace(default_delimiter, "")
    if head and (hint := _DELIMITER_HINT.fullmatch(head[0][1])):
        head, delimiters = head[1:], hint[1]
    if not any(line.strip() for _, line in head):
        head = list(islice((line for line in lines if line[1].strip()), HEADER_LINES))
        if not head:
            return
    if header:
        first_line = next(line for _, line in head if line.strip())[:_MAX_HEADER_CHARS]
        delimiter = max(delimiters, key=lambda d: min(first_line.count(d), len(header) - 1))
        start = next(index for index, (_, line) in enumerate(head) if line.strip())
    else:
        start, delimiter = _find_header(head, delimiters, names)
    if any(line.strip(f'{delimiter} "\r\n') for _, line in head[:start]):
        warn_of_skipped_title(head[start][0])
    parser = _RowParser(chain(head[start:], lines), delimiter, encoding)
    rows = parser.read_rows(on_error)
    if header:
        first_rows = list(islice(rows, 1))
        rows = chain([make_header_row(header, first_rows)], first_rows, rows)
    yield from make_records(rows, on_error)


def _find_header(head: list[Line], delimiters: str, names: Collection[str]) -> tuple[int, str]:
    """Return the index of the line, and the delimiter, with the best `score_header`."""
    lines = [line[:_MAX_HEADER_CHARS].rstrip("\r\n") + "\n" for _, line in head]

    def score_candidate(candidate: tuple[int, str]) -> tuple[int, int]:
        start, delimiter = candidate
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        return score_header(next(reader), names)

    return max(((i, d) for i in range(len(head)) for d in delimiters), key=score_candidate)


class _RowParser:
    """Parses lines into rows, starting at the header, and resumes after a malformed row."""

    def __init__(self, lines: Iterator[Line], delimiter: str, encoding: str) -> None:
        self._lines, self._delimiter, self._encoding = lines, delimiter, encoding
        self._pushed_back: deque[Line] = deque()
        self._row_lines: list[Line] = []
        self._width = self._warning_count = 0
        self._is_padded = False
        self._padded_quote = re.compile(rf'(?:^|{re.escape(delimiter)}) +"')

    def read_rows(self, on_error: ErrorHandler) -> Iterator[Row]:
        """Yield each row with the location of its first line."""
        while line := self._read_line():
            try:
                cells = self._parse_row(line)
            except InvalidRecordError as error:
                if not self._width:
                    raise
                on_error(error)
            else:
                self._width = self._width or len(cells)
                yield line[0], cells

    def _read_line(self) -> Line | None:
        return self._pushed_back.popleft() if self._pushed_back else next(self._lines, None)

    def _feed_lines(self, line: Line | None) -> Iterator[str]:
        self._row_lines.clear()
        while line:
            self._row_lines.append(line)
            yield line[1]
            line = self._read_line()

    def _push_back_lines(self) -> None:
        """Return all lines of the row but its first, which a stray quote made it consume."""
        self._pushed_back.extendleft(reversed(self._row_lines[1:]))
        del self._row_lines[1:]

    def _parse_row(self, first_line: Line) -> list[str]:
        location, text = first_line[0], first_line[1].rstrip("\r\n")
        if text == _DOS_END_OF_FILE:
            return []
        if not self._width:
            self._is_padded = f"{self._delimiter} " in text
        # Otherwise leading spaces belong to the cell, and offsets into it count them.
        skip_spaces = self._is_padded or bool(self._padded_quote.search(text))
        reader = csv.reader(
            self._feed_lines(first_line),
            delimiter=self._delimiter,
            skipinitialspace=skip_spaces,
            strict=True,
        )
        try:
            cells, syntax_error = next(reader), None
        except csv.Error as error:
            cells, syntax_error = [], error
            self._push_back_lines()
        # Many programs write TSV with no quoting, and then a quote is literal.
        if self._delimiter == "\t" and text.count("\t") + 1 == self._width != len(cells):
            cells, syntax_error = text.split("\t"), None
            self._push_back_lines()
        for line in self._row_lines:
            if line_error := find_line_error(*line, self._encoding):
                raise line_error
        if syntax_error:
            reason = (
                "a quote mark isn't closed at the end of its cell, or the cell is over "
                f"the limit of {MAX_CHARS:,} characters ({syntax_error}). "
                'Close it, and write a quote mark inside a quoted cell as "".'
            )
            raise InvalidRecordError(location, reason, text)
        if len(self._row_lines) > 1:
            self._check_merged_rows()
        elif self._width == 1 < len(cells):
            # A one-column header doesn't determine the delimiter, so the line is one cell.
            return [text]
        return cells

    def _check_merged_rows(self) -> None:
        """Report a multi-line row whose lines could each be a row, joined by stray quotes."""
        lines = [text for _, text in self._row_lines if text.strip()]
        delimiter, expected_count = self._delimiter, self._width - 1
        if not self._width or lines[0].count(delimiter) < expected_count:
            return
        message = (
            f"{self._row_lines[0][0]} to {self._row_lines[-1][0].rpartition(', ')[2]}: these "
            f"{len(self._row_lines)} lines may be one row with a quoted cell, or several rows "
            "with stray quote marks."
        )
        if delimiter == "\t" and all("\t" in line for line in lines):
            raise ValueError(f"{message} Save the file as CSV or JSON Lines.")
        has_inch_mark = bool(_INCH_MARK.search(lines[-1]))
        # In prose, a space follows a comma or a semicolon.
        ignores_spaced = not (has_inch_mark or self._is_padded)
        counts = (
            line.count(delimiter) - ignores_spaced * line.count(f"{delimiter} ") for line in lines
        )
        if (expected_count or has_inch_mark) and all(n >= expected_count for n in counts):
            self._warning_count += 1
            if self._warning_count <= _MAX_QUOTE_WARNINGS:
                logger.warning(
                    '%s Reading them as one row. To separate them, quote the cells and write " '
                    'as "".%s',
                    message,
                    " Further cases are not reported."
                    * (self._warning_count == _MAX_QUOTE_WARNINGS),
                )
