"""Errors in single records, and the size limit for a record."""

from collections.abc import Callable
from typing import Any

# The limit for a line, a cell or a record. It bounds memory when a file has the wrong format.
MAX_CHARS = 10_000_000


class InvalidRecordError(ValueError):
    """An error in one record, after which the reader can continue."""

    def __init__(self, location: str, reason: str, content: Any = None) -> None:
        super().__init__(location, reason, content)
        self.location, self.reason, self.content = location, reason, content

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}"


class HeaderError(ValueError):
    """The row that was taken for a table's header is not a valid one."""


ErrorHandler = Callable[[InvalidRecordError], None]


def raise_error(error: InvalidRecordError) -> None:
    """Raise `error`. This is the readers' default ErrorHandler."""
    raise error


def make_length_error(location: str, unit: str) -> InvalidRecordError:
    """Make the error for a `unit`, such as "line", that exceeds MAX_CHARS."""
    return InvalidRecordError(
        location, f"the {unit} is over the limit of {MAX_CHARS:,} characters."
    )
