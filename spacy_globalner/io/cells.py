"""Converting a record's values to strings, or to tuples of strings."""

import ast
import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from .text import replace_surrogates

_STRING = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# How pandas writes a list to a CSV file. A NumPy array has no commas.
_PRINTED_LIST = re.compile(rf"\[\s*(?:{_STRING}[\s,]*)*\]")
_LIST_START = re.compile(r"""\[\s*["'\]]|\[\d.*,""")


@dataclass(frozen=True)
class FormattedCell:
    """A spreadsheet cell whose text differs from `str(value)`, such as 1.1 shown as "1.10".

    error: Why the cell can't serve as text, starting with its address, or "".
    """

    value: Any
    text: str
    error: str = ""

    def __str__(self) -> str:
        return self.text


def get_cell_value(cell: Any) -> Any:
    """Return the value of a FormattedCell, or any other `cell` itself."""
    return cell.value if isinstance(cell, FormattedCell) else cell


def parse_text_cell(value: Any, column: str | None, location: str) -> str:
    """Return `value` as a stripped string. `column` and `location` are for error messages."""
    if isinstance(value, str):
        return (value if value.isascii() else replace_surrogates(value)).strip()
    # pandas writes a missing value as NaN.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, (dict, list, tuple)):
        raise ValueError(f"{location}: `{column}` must be text, not a {type(value).__name__}.")
    if isinstance(value, FormattedCell) and value.error:
        raise ValueError(f"{location}: `{column}` can't be read: {value.error}")
    if isinstance(value, bytes):
        try:
            return value.decode().strip()
        except UnicodeDecodeError:
            raise ValueError(f"{location}: `{column}` is not UTF-8 text.") from None
    return str(value)


def parse_list_cell(value: Any, column: str | None, location: str) -> tuple[str, ...]:
    """Return the items of a list, of a JSON or Python list literal, or of text split at | or ;."""
    if not isinstance(value, list | tuple):
        text = parse_text_cell(value, column, location)
        if _LIST_START.match(text):
            value = _parse_list(text, column, location)
        else:
            # With bars, a semicolon can be part of a name.
            value = re.split(r"[|\n]" if "|" in text else r"[;\n]", text)
    return tuple(filter(None, (parse_text_cell(item, column, location) for item in value)))


def _parse_list(text: str, column: str | None, location: str) -> list[Any]:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    if _PRINTED_LIST.fullmatch(text):
        with suppress(ValueError, SyntaxError):
            return [ast.literal_eval(item) for item in re.findall(_STRING, text)]
    raise ValueError(
        f"{location}: `{column}` starts like a list, but is not a valid one: {text[:60]!r}. "
        'Write ["one", "two"] or one|two.'
    )
