"""Writing result rows as CSV, TSV and .xlsx, in which no text becomes a formula."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from ..io.text import replace_surrogates
from .inputs import find_text_column
from .rows import Row, read_rows

DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t"}

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?([eE][+-]?\d+)?")
# Excel keeps 15 significant digits.
_MAX_EXCEL_INTEGER = 10**15


def write_delimited(
    results: Path,
    file: IO[bytes],
    *,
    delimiter: str,
    default_columns: Sequence[str],
    text_column: str | None,
) -> None:
    """Write CSV or TSV with a byte-order mark, without which Excel misreads UTF-8.

    Where `text_column` is escaped, the offsets in `entities` shift to match.
    """
    names = list({name: None for row in read_rows(results) for name in row} or default_columns)
    text_file = io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="")
    writer = csv.writer(text_file, delimiter=delimiter)
    writer.writerow(map(_format_delimited_cell, names))
    for row in read_rows(results):
        column = text_column and find_text_column(row, text_column)
        if column and _format_delimited_cell(row[column]) != row[column]:
            _shift_offsets(row["entities"])
        writer.writerow(_format_delimited_cell(row.get(name)) for name in names)
    text_file.detach()


def _format_delimited_cell(value: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from evaluating text as a formula."""
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value) else value


def unescape_delimited_cell(cell: str) -> str:
    """Remove the apostrophe that `write_delimited` puts before text that looks like a formula."""
    return cell[1:] if cell and _format_delimited_cell(cell[1:]) == cell else cell


def _shift_offsets(entities: list[Row]) -> None:
    for entity in entities:
        for item in (entity, *entity["references"], *entity["occurrences"]):
            item["start"] += 1
            item["end"] += 1


def write_workbook(results: Path, file: IO[bytes], *, default_columns: Sequence[str]) -> None:
    """Write .xlsx. A value that is too long for a cell continues in further columns."""
    from ..io.excel import write_excel

    def read_cells() -> Iterator[Row]:
        for row in read_rows(results):
            yield {replace_surrogates(k): _format_excel_cell(v) for k, v in row.items()}

    write_excel(file, read_cells, default_columns)


def _format_excel_cell(value: Any) -> Any:
    is_exact_number = isinstance(value, int | float) and abs(value) < _MAX_EXCEL_INTEGER
    if value is None or is_exact_number:
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return replace_surrogates(text)
