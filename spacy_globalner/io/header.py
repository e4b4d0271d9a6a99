"""Finding a table's header, and turning its rows into records."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from .columns import normalize_column_name
from .errors import ErrorHandler, HeaderError, InvalidRecordError

# How many lines at the top of a table are searched for its header.
HEADER_LINES = 30

Row = tuple[str, list[Any]]

logger = logging.getLogger(__name__)


def is_blank(cell: Any) -> bool:
    """Check whether a cell is None or only whitespace."""
    return cell is None or (isinstance(cell, str) and not cell.strip())


def score_header(cells: Iterable[Any], names: Collection[str]) -> tuple[int, int]:
    """Score a candidate header by how many `names` it has, then by having several cells."""
    keys = [normalize_column_name(str(cell)) for cell in cells if not is_blank(cell)]
    return len({*map(normalize_column_name, names)}.intersection(keys)), min(len(keys), 2)


def warn_of_skipped_title(location: str) -> None:
    """Log that the rows above the header at `location` were not read."""
    logger.warning("%s: using this row as the header, and skipping the text above.", location)


def make_header_row(header: Sequence[str], head: Sequence[Row]) -> Row:
    """Make a header for a table that has none. Further columns of its rows `head` are unnamed."""
    width = max(len(cells) for _, cells in head)
    names = [*header, *[""] * (width - len(header))]
    return head[0][0], [name.strip() or f"column {n}" for n, name in enumerate(names, 1)]


def make_records(rows: Iterable[Row], on_error: ErrorHandler) -> Iterator[tuple[str, dict]]:
    """Yield a record for each non-blank row after the first, which is the header."""
    rows = (row for row in rows if not all(map(is_blank, row[1])))
    location, header_cells = next(rows, ("", []))
    header = _make_header(header_cells, location)
    width, has_warned = len(header), False
    for location, cells in rows:
        if cells == header_cells:
            continue  # Concatenated files repeat their header.
        if not all(map(is_blank, cells[width:])) or len(cells) == 1 < width:
            reason = (
                f"the header has {width} columns, {header}, and this row has {len(cells)}. "
                "Quote a cell that contains the delimiter or a line break."
            )
            on_error(InvalidRecordError(location, reason, cells))
            continue
        if len(cells) < width and not has_warned:
            has_warned = True
            logger.warning(
                "%s: the row has %d of %d cells. Here and below, missing cells are read as empty.",
                location,
                len(cells),
                width,
            )
        yield location, dict(zip(header, cells + [""] * (width - len(cells)), strict=False))


def _make_header(cells: Iterable[Any], location: str) -> list[str]:
    names = ["" if cell is None else str(cell).strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    header = [name or f"column {number}" for number, name in enumerate(names, 1)]
    if duplicates := [name for name, count in Counter(header).items() if count > 1]:
        raise HeaderError(
            f"{location}: the header has {duplicates} more than once. Rename a column."
        )
    return header
