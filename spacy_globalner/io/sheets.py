"""Reading the cells of an Excel workbook as the spreadsheet shows them."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from itertools import islice
from typing import IO, Any

import openpyxl
from openpyxl.cell.read_only import EmptyCell
from openpyxl.utils.escape import unescape

from .cells import FormattedCell
from .header import Row, is_blank
from .number_formats import format_date, format_number

# Excel keeps 15 significant digits.
_MAX_EXACT_NUMBER = 10**15

# Zero padding, or a literal between digits, or letters before them: 007, 01234-5678, SKU-12.
_CODE_FORMAT = re.compile(
    r"""(?:\[[^\]]*\])*+(?:00+$|[^,.%]*[0#](?:\\.|"[^"]*"|[- /)])++[0#][^,.%]*$"""
    r"""|(?:"[A-Za-z][^"]*"|\\[A-Za-z])[^,.%]*$)"""
)


class UnsavedFormula(FormattedCell):
    """A formula that no spreadsheet has calculated, as libraries write it."""


class SheetReader:
    """Reads the visible sheets of the workbook `file`, which messages call `name`."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self._workbooks = ExitStack()

    def close(self) -> None:
        self._workbooks.close()

    def read_sheets(self) -> Iterator[tuple[str, Iterator[Row]]]:
        """Yield the title and the non-empty rows of each visible sheet."""
        for sheet in self._load_workbook(data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                yield sheet.title, self._read_rows(sheet)

    def _load_workbook(self, *, data_only: bool) -> Any:
        with warnings.catch_warnings(action="ignore"):  # About styles and drawings.
            workbook = openpyxl.load_workbook(self._file, read_only=True, data_only=data_only)
        return self._workbooks.enter_context(closing(workbook))

    @cached_property
    def _formula_workbook(self) -> Any:
        """The workbook with formulas in place of their values. openpyxl can't give both."""
        return self._load_workbook(data_only=False)

    @cached_property
    def _is_zero_placeholder(self) -> bool:
        """Whether a formula's 0 may be no value: XlsxWriter saves 0 and requests a calculation."""
        # openpyxl reports `fullCalcOnLoad` as true also where it is absent.
        path = zipfile.Path(self._file, "xl/workbook.xml")
        return path.exists() and b'fullCalcOnLoad="1"' in path.read_bytes()

    def _may_be_unsaved(self, cell: Any) -> bool:
        if isinstance(cell, EmptyCell) or cell.data_type != "n":
            return False
        return cell.value is None or (cell.value == 0 and self._is_zero_placeholder)

    def _read_formula_rows(self, title: str) -> Iterator[Any]:
        yield from _iterate_rows(self._formula_workbook[title])

    def _read_rows(self, sheet: Any) -> Iterator[Row]:
        # The second pass advances only when a row needs it.
        formula_rows, formula_number = self._read_formula_rows(sheet.title), 0
        for number, row in enumerate(_iterate_rows(sheet), 1):
            cells = list(map(_convert_cell, row))
            if indices := [index for index, cell in enumerate(row) if self._may_be_unsaved(cell)]:
                formulas = next(islice(formula_rows, number - formula_number - 1, None))
                formula_number = number
                for index in (index for index in indices if formulas[index].data_type == "f"):
                    cells[index] = _make_unsaved_formula(formulas[index])
            while cells and is_blank(cells[-1]):
                cells.pop()
            if cells:
                yield f"{self._name}, sheet {sheet.title!r}, row {number}", cells


def _iterate_rows(sheet: Any) -> Iterator[Any]:
    # Some programs store wrong dimensions, which would hide rows and columns.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _make_unsaved_formula(cell: Any) -> UnsavedFormula:
    error = (
        f"cell {cell.coordinate} has a formula with no saved value. "
        "Open the workbook in a spreadsheet, recalculate it and save it."
    )
    return UnsavedFormula(None, str(cell.value), error)


def _convert_cell(cell: Any) -> Any:
    """Return the cell's value, as a FormattedCell if `str` wouldn't give what the cell shows."""
    value = cell.value
    if cell.data_type == "e" and value:
        return FormattedCell(value, value, f"cell {cell.coordinate} shows the error {value}.")
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, bool):
        return FormattedCell(value, str(value).upper())
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return FormattedCell(value.date(), format_date(value.date(), cell.number_format))
    if not isinstance(value, int | float):
        return value
    if isinstance(value, float) and abs(value) >= _MAX_EXACT_NUMBER:
        error = f"cell {cell.coordinate} is a number that has lost digits. Enter it as text."
        return FormattedCell(value, str(value), error)
    text = None if cell.number_format == "General" else format_number(value, cell.number_format)
    if text is None or text == str(value):
        return value
    return text if _CODE_FORMAT.match(cell.number_format) else FormattedCell(value, text)
