"""Reading Parquet in batches of rows."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from .columns import find_columns
from .files import File, open_seekable

_BATCH_ROWS = 1024
_BUFFER_BYTES = 1 << 20


@contextmanager
def open_parquet(path: File) -> Iterator[pq.ParquetFile]:
    """Open `path` for streaming. By default pyarrow buffers a row group, which may be the file."""
    with open_seekable(path) as file:
        yield pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)


def read_parquet(path: File, names: Collection[str] | None) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the location and record of each row. Given `names`, other bulk columns are None."""
    try:
        with open_parquet(path) as table:
            empty_record = dict.fromkeys(table.schema_arrow.names)
            if len(empty_record) < len(table.schema_arrow):
                raise ValueError(f"{path}: the columns {table.schema_arrow.names} repeat a name.")
            columns = None
            if names is not None:
                columns = [f.name for f in table.schema_arrow if not _is_bulk_data(f.type)]
                columns = list(dict.fromkeys(columns + find_columns(empty_record, names))) or None
            batches = table.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False)
            rows = (row for batch in batches for row in _convert_batch(batch))
            for number, row in enumerate(rows, 1):
                yield f"{path}, row {number}", empty_record | row
    except (FileNotFoundError, PermissionError):
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is truncated, corrupt or not Parquet: {error}") from None


def _is_bulk_data(data_type: pa.DataType) -> bool:
    """Check for bytes or a list of numbers at any depth, as in images and embeddings."""
    if pa.types.is_struct(data_type):
        return any(_is_bulk_data(field.type) for field in data_type)
    if pa.types.is_nested(data_type) and hasattr(data_type, "value_type"):
        item_type = data_type.value_type
        is_number = pa.types.is_floating(item_type) or pa.types.is_integer(item_type)
        return is_number or _is_bulk_data(item_type)
    return str(data_type).startswith(("binary", "large_binary", "fixed_size_binary"))


def _convert_batch(batch: pa.RecordBatch) -> list[dict[str, Any]]:
    """Convert to Python values, whose times have microseconds. Finer times become strings."""
    columns = []
    for column in batch.columns:
        try:
            columns.append(column.cast(_replace_nanoseconds(column.type, None)))
        except pa.ArrowInvalid:
            columns.append(column.cast(_replace_nanoseconds(column.type, pa.string())))
    return pa.RecordBatch.from_arrays(columns, batch.schema.names).to_pylist()


def _replace_nanoseconds(data_type: pa.DataType, replacement: pa.DataType | None) -> pa.DataType:
    """Replace nanosecond types at any depth with `replacement`, or with microsecond types."""
    if "[ns" not in str(data_type):
        return data_type
    if pa.types.is_struct(data_type):
        return pa.struct(f.with_type(_replace_nanoseconds(f.type, replacement)) for f in data_type)
    if pa.types.is_map(data_type):
        item_types = (data_type.key_type, data_type.item_type)
        return pa.map_(*(_replace_nanoseconds(item, replacement) for item in item_types))
    if hasattr(data_type, "value_type"):
        value_type = _replace_nanoseconds(data_type.value_type, replacement)
        return value_type if pa.types.is_dictionary(data_type) else pa.large_list(value_type)
    if replacement is not None:
        return replacement
    if pa.types.is_timestamp(data_type):
        return pa.timestamp("us", data_type.tz)
    return pa.duration("us") if pa.types.is_duration(data_type) else pa.time64("us")
