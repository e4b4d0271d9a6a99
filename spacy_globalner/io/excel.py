"""Reading and writing Excel workbooks with openpyxl."""

import logging
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell

from .errors import ErrorHandler, InvalidRecordError
from .files import File, open_seekable
from .header import (
    HEADER_LINES,
    Row,
    make_header_row,
    make_records,
    score_header,
    warn_of_skipped_title,
)
from .sheets import SheetReader, UnsavedFormula

# Excel's limits.
MAX_SHEET_ROWS = 1_048_576
MAX_CELL_CHARS = 32_767

# XML can't hold most of these and normalizes CR, so the format writes them as _xHHHH_.
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CONTINUATION = re.compile(r"(.+) \(continued \d+\)")
# SyntaxError is the base class of the XML parsers' errors.
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, EOFError, OSError)

logger = logging.getLogger(__name__)


def read_excel(
    path: File, names: Collection[str], on_error: ErrorHandler, header: Sequence[str] = ()
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the rows of each visible sheet whose header has one of `names`.

    If none has, or if the table has no header and `header` gives one, read the first sheet.
    A formula gives the value that was saved with it.
    """
    with open_seekable(path) as file:
        try:
            with closing(SheetReader(file, str(path))) as reader:
                sheets = reader.read_sheets()
                yield from _read_tables(path, sheets, names, on_error, header)
        except _READ_ERRORS as error:
            raise ValueError(
                f"{path} is truncated, corrupt, encrypted or not an .xlsx workbook: {error}"
            ) from None


def _read_tables(
    path: File,
    sheets: Iterable[tuple[str, Iterator[Row]]],
    names: Collection[str],
    on_error: ErrorHandler,
    header: Sequence[str],
) -> Iterator[tuple[str, dict[str, Any]]]:
    tables = []
    for title, rows in sheets:
        if head := list(islice(rows, HEADER_LINES)):
            scores = [(0, 0)] if header else [score_header(cells, names) for _, cells in head]
            head = [make_header_row(header, head), *head] if header else head
            tables.append((title, max(scores)[0], scores.index(max(scores)), head, rows))
    has_known_header = any(match_count for _, match_count, *_ in tables)
    for index, (title, match_count, start, head, rows) in enumerate(tables):
        if not match_count and (has_known_header or index):
            logger.warning("%s: skipping sheet %r, which has no expected column.", path, title)
            continue
        if start:
            warn_of_skipped_title(head[start][0])
        # A sheet omits trailing empty cells.
        padding = [None] * len(head[start][1])
        padded_rows = (
            (location, cells + padding[len(cells) :])
            for location, cells in chain(head[start:], rows)
        )
        for location, record in make_records(padded_rows, on_error):
            if unsaved := next((c for c in record.values() if isinstance(c, UnsavedFormula)), None):
                content = {name: str(value) for name, value in record.items() if value is not None}
                on_error(InvalidRecordError(location, unsaved.error, content))
            else:
                yield location, _join_continuations(record)


def _join_continuations(record: dict[str, Any]) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    for name, value in record.items():
        match = _CONTINUATION.fullmatch(name)
        if not match or match[1] not in joined:
            joined[name] = value
        elif value:
            joined[match[1]] = f"{joined[match[1]]}{value}"
    return joined


def write_excel(
    file: IO[bytes],
    get_records: Callable[[], Iterable[dict[str, Any]]],
    default_columns: Sequence[str],
) -> None:
    """Write the records from `get_records`, which is called twice. No string is a formula.

    A string past MAX_CELL_CHARS continues in the column "NAME (continued 2)", which `read_excel`
    joins again. Rows past MAX_SHEET_ROWS continue on a new sheet.
    """
    part_counts: dict[str, int] = {}
    for record in get_records():
        for name, value in record.items():
            part_counts[name] = max(part_counts.get(name, 1), len(_split_value(value)))
    header = [
        f"{name} (continued {number})" if number > 1 else name
        for name, count in part_counts.items()
        for number in range(1, count + 1)
    ]
    workbook = openpyxl.Workbook(write_only=True)

    def add_sheet() -> Any:
        sheet = workbook.create_sheet(f"Sheet{len(workbook.worksheets) + 1}")
        sheet.freeze_panes = "A2"
        sheet.append([_make_cell(sheet, name) for name in header or default_columns])
        return sheet

    sheet = add_sheet()
    for index, record in enumerate(get_records()):
        if index and not index % (MAX_SHEET_ROWS - 1):
            sheet = add_sheet()
        cells = []
        for name, count in part_counts.items():
            parts = _split_value(record.get(name))
            cells += [_make_cell(sheet, part) for part in parts] + [None] * (count - len(parts))
        sheet.append(cells)
    workbook.save(file)


def _split_value(value: Any) -> list[Any]:
    """Split a string into parts that each fit in a cell. openpyxl would truncate it silently."""
    # Excel counts UTF-16 code units, and openpyxl counts the escapes.
    if not isinstance(value, str) or len(_escape_text(value).encode("utf-16")) < 2 * MAX_CELL_CHARS:
        return [value]
    middle = len(value) // 2
    return _split_value(value[:middle]) + _split_value(value[middle:])


def _escape_text(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _make_cell(sheet: Any, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _escape_text(value))
    cell.data_type = "s"
    return cell
