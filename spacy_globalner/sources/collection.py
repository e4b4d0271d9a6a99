"""Reading a collection of entries: a table, a list of names, or a directory of files."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from ..io.cells import parse_text_cell
from ..io.columns import find_columns
from ..io.directories import walk
from ..io.errors import HeaderError
from ..io.files import JSONL, TEXTS, File, get_file_type, strip_compression_suffix
from ..io.header import HEADER_LINES
from ..io.records import TABLES, is_table, read_records
from ..io.text import DEFAULT_ENCODING, read_lines, read_text
from .columns import TICKER_NAMES, Columns
from .entry import CATEGORY_COLUMNS, Entry
from .rows import HEADER_HINT, RowParser

__all__ = ["Columns", "Entry", "Row", "parse_rows", "read_collection"]

Row = Mapping[str, Any] | str

logger = logging.getLogger(__name__)


def read_collection(
    path: Path,
    columns: Columns = Columns(),  # noqa: B008
    *,
    encoding: str = DEFAULT_ENCODING,
    label: str = "",
    header: str | Sequence[str] = (),
) -> Iterator[Entry]:
    """Yield the entries of a collection.

    path: A table, a .txt file with a name on each line, or a directory or .zip archive of tables
        and of text files that are one entry each.
    columns: The column for each field of an entry.
    encoding: The encoding of text formats.
    label: The label of entries that have none of their own.
    header: The names of the first columns of a table that has no header, as a list or separated
        by commas. A column with no name isn't read.
    """
    names = header.split(",") if header and isinstance(header, str) else header
    try:
        yield from _apply_label(_read_path(Path(path), columns, encoding, names), label)
    except HeaderError as error:
        raise ValueError(f"{error} {HEADER_HINT}") from None


def parse_rows(
    rows: Iterable[Row],
    columns: Columns = Columns(),  # noqa: B008
    *,
    label: str = "",
) -> Iterator[Entry]:
    """Convert `rows`, each a dict or a name, as `read_collection` converts a table's rows."""
    records = (_make_record(f"Row {number}", row) for number, row in enumerate(rows, 1))
    return _apply_label(RowParser("The list", columns, has_header=False).parse(records), label)


def _make_record(location: str, row: object) -> tuple[str, Mapping[str, Any] | Entry]:
    if isinstance(row, str):
        return location, Entry(row, "")
    if isinstance(row, Entry):
        return location, row
    if not isinstance(row, Mapping):
        raise ValueError(f"{location}: expected a dict or a name, got {type(row).__name__}.")
    return location, {str(column): value for column, value in row.items()}


def _apply_label(entries: Iterator[Entry], label: str) -> Iterator[Entry]:
    if not (label := label.strip()):
        return entries
    return (entry if entry.label else entry._replace(label=label) for entry in entries)


def _read_path(
    path: Path, columns: Columns, encoding: str, header: Sequence[str]
) -> Iterator[Entry]:
    if not path.exists():
        raise FileNotFoundError(f"There is no collection at {path}.")
    file_type = get_file_type(path)
    if path.is_dir() or file_type == ".zip":
        for relative_path, file in walk(path, (*TABLES, *TEXTS)):
            if _is_table(file, columns, encoding):
                yield from _read_table(file, columns, encoding, header, relative_path)
            else:
                yield _read_text_entry(file, relative_path, encoding)
    elif file_type in TABLES or (
        file_type == ".txt" and (header or _has_header(path, columns, encoding))
    ):
        yield from _read_table(path, columns, encoding, header)
    elif file_type == ".txt":
        names = ((location, line.strip()) for location, line in read_lines(path, encoding=encoding))
        records = ((location, {"title": name}) for location, name in names if name)
        yield from RowParser(str(path), columns, has_header=True).parse(records)
    else:
        raise ValueError(
            f"Can't read {path} as a collection. Give a table ({', '.join(TABLES)}), a .txt file "
            "with a name on each line, a .zip archive, or a directory of such tables and of text "
            "files that are one entry each."
        )


def _list_known_columns(columns: Columns, fields: Iterable[str]) -> list[str]:
    names = [name for field in fields for name in columns.list_names(field)]
    return [*names, *TICKER_NAMES, *CATEGORY_COLUMNS]


def _is_table(file: File, columns: Columns, encoding: str) -> bool:
    """Distinguish a spreadsheet's tab-delimited .txt export from a text that is one entry."""
    name_groups = [columns.list_names("title"), _list_known_columns(columns, Columns._fields[1:])]
    return is_table(file, *filter(None, name_groups), encoding=encoding)


def _has_header(path: Path, columns: Columns, encoding: str) -> bool:
    """Distinguish a .txt table from a list of names."""
    lines = [line for _, line in islice(read_lines(path, encoding=encoding), HEADER_LINES)]
    first_line = next(filter(str.strip, lines), "")
    title_names = [columns.title] if columns.title else ["name", "names", "title"]
    return any("\t" in line.strip() for line in lines) or bool(
        find_columns([first_line], title_names)
    )


def _read_table(
    file: File,
    columns: Columns,
    encoding: str,
    header: Sequence[str],
    relative_path: PurePosixPath | None = None,
) -> Iterator[Entry]:
    names = [*_list_known_columns(columns, Columns._fields), "metadata"]
    records = read_records(
        file, names, encoding=encoding, header=header, relative_path=relative_path, skip_others=True
    )
    return RowParser(str(file), columns, has_header=get_file_type(file) not in JSONL).parse(records)


def _read_text_entry(file: File, relative_path: PurePosixPath, encoding: str) -> Entry:
    text = "\n".join(map(str.rstrip, read_text(file, encoding=encoding).split("\n"))).strip()
    if not text:
        logger.warning("%s is empty, so its entry has only a title.", file)
    file_name = strip_compression_suffix(file)
    title = parse_text_cell(file_name.stem, None, str(file))
    entry_id = parse_text_cell(str(relative_path.parent / file_name.name), None, str(file))
    return Entry(title, text, id=entry_id)
