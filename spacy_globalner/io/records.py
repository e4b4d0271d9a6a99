"""The reader of records, for every table format."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import PurePath
from typing import Any

from .columns import find_columns
from .delimited import read_delimited
from .directories import parse_partitions
from .errors import ErrorHandler, raise_error
from .files import JSONL, File, get_file_type
from .header import HEADER_LINES
from .json_values import read_json
from .text import DEFAULT_ENCODING, read_raw_lines

_DELIMITERS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}
# In prose, a space follows a comma or a semicolon.
_TIGHT_DELIMITER = re.compile(r"[,;|](?! )")

EXCEL = (".xlsx", ".xlsm")
# Spreadsheets also export tables as .txt: see `is_table`.
TABLES = (*JSONL, ".csv", ".tsv", ".tab", ".parquet", *EXCEL)


def is_table(path: File, *name_groups: Collection[str], encoding: str = DEFAULT_ENCODING) -> bool:
    """Check whether `path` has a type in TABLES, or is a delimited .txt file.

    A .txt file needs a header with a column from each of `name_groups`. Unless it has tabs, the
    header must be the first line.
    """
    file_type = get_file_type(path)
    # Reading a named pipe would consume it.
    if file_type != ".txt" or not path.is_file():
        return file_type in TABLES
    lines = [line for _, line in islice(read_raw_lines(path, encoding), HEADER_LINES)]
    headers = [line.split("\t") for line in lines if "\t" in line]
    if lines and (cells := _TIGHT_DELIMITER.split(lines[0]))[1:]:
        headers.append(cells)
    return any(all(find_columns(cells, names) for names in name_groups) for cells in headers)


def read_records(
    path: File,
    names: Collection[str],
    *,
    encoding: str = DEFAULT_ENCODING,
    header: Sequence[str] = (),
    relative_path: PurePath | None = None,
    skip_others: bool = False,
    on_error: ErrorHandler = raise_error,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the location and content of each record of a JSON, CSV, TSV, Parquet or Excel file.

    path: The file, which may be compressed.
    names: The columns that the caller expects. They distinguish a header from a title above it.
    encoding: The encoding of a text format.
    header: The names of the first columns of a CSV, TSV or Excel file that has no header.
    relative_path: The file's path from `walk`. Its Hive partitions become columns.
    skip_others: Whether Parquet's images and embeddings, unless in `names`, are read as None.
    on_error: Called with each invalid record, which is then skipped.
    """
    file_type = get_file_type(path)
    if header and file_type in (*JSONL, ".parquet"):
        raise ValueError(f"{path} names its own columns. --header is for CSV, TSV and Excel.")
    if file_type in JSONL:
        records = read_json(path, on_error, encoding=encoding)
    elif file_type in _DELIMITERS:
        records = read_delimited(path, names, _DELIMITERS[file_type], on_error, encoding, header)
    elif file_type == ".parquet":
        from .parquet import read_parquet

        records = read_parquet(path, names if skip_others else None)
    elif file_type in EXCEL:
        from .excel import read_excel

        records = read_excel(path, names, on_error, header)
    else:
        raise ValueError(f"Can't read {path}: a table's name must end in {', '.join(TABLES)}.")
    if partitions := parse_partitions(relative_path):
        return (
            (location, record | {k: v for k, v in partitions.items() if k not in record})
            for location, record in records
        )
    return records
