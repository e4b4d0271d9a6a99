"""Writing the entity table of `globalner entities`."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from ..aggregation.table import EntityRow
from ..io.atomic import atomic_write, is_special_file
from ..io.destinations import check_output_file
from ..io.files import JSONL, get_file_type, wrap_compression
from .rows import format_json_line
from .spreadsheets import DELIMITERS, write_delimited, write_workbook

_TABLE_TYPES = (*JSONL, *DELIMITERS, ".xlsx", ".parquet")


def check_table_output(output: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Raise ValueError unless the table can be written to `output` with no loss."""
    check_output_file(output, inputs, overwrite=overwrite)
    if get_file_type(output) not in _TABLE_TYPES and not is_special_file(output):
        raise ValueError(
            f"--output must end in .csv, .tsv, .xlsx, .jsonl or .parquet, got {output}."
        )


def write_table(rows: Sequence[EntityRow], output: Path) -> None:
    """Write `rows` atomically, in the format that the name of `output` implies."""
    file_type = get_file_type(output)
    with (
        atomic_write(output) as path,
        path.open("wb") as raw,
        wrap_compression(raw, "wb", output.name) as file,
    ):
        if file_type == ".parquet":
            _write_parquet(rows, file)
        elif file_type in (*DELIMITERS, ".xlsx"):
            _write_spreadsheet(rows, file, file_type)
        else:
            write_json_lines(rows, file)


def write_json_lines(rows: Sequence[EntityRow], file: IO[bytes]) -> None:
    file.writelines(format_json_line(row._asdict()) for row in rows)


def _write_spreadsheet(rows: Sequence[EntityRow], file: IO[bytes], file_type: str) -> None:
    with TemporaryDirectory() as directory:
        results, columns = Path(directory, "rows"), EntityRow._fields
        # An empty cell is easier to read and to filter than "[]".
        with results.open("wb") as lines:
            for row in rows:
                lines.write(format_json_line({k: v or None for k, v in row._asdict().items()}))
        if delimiter := DELIMITERS.get(file_type):
            write_delimited(
                results, file, delimiter=delimiter, default_columns=columns, text_column=None
            )
        else:
            write_workbook(results, file, default_columns=columns)


def _write_parquet(rows: Sequence[EntityRow], file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), int: pa.int64(), list[str]: pa.list_(pa.string())}
    schema = pa.schema((name, types[type_]) for name, type_ in EntityRow.__annotations__.items())
    columns = [[row[index] for row in rows] for index in range(len(schema))]
    pq.write_table(pa.table(columns, schema=schema), file)
