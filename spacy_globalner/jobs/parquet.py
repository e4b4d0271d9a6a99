"""Writing result rows as Parquet."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq
from spacy.util import minibatch

from ..annotations import ENTITY_SCHEMA, ENTRY_SCHEMA
from ..io.files import get_file_type
from ..io.parquet import open_parquet
from ..io.text import replace_surrogates
from .inputs import Input, find_text_column
from .rows import MENTION_COLUMNS, Row, read_rows, rename_conflicts

_BATCH_ROWS = 4096
_SCALAR_TYPES = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


class _InferredColumns:
    """Infers columns from rows. One with nested or mixed values holds JSON text."""

    def __init__(self, declared: dict[str, type]) -> None:
        self._types = {name: {value_type} for name, value_type in declared.items()}

    def add_row(self, row: Row) -> None:
        for name, value in row.items():
            types = self._types.setdefault(name, set())
            if value is not None:
                types.add(object if isinstance(value, int) and abs(value) >= 2**63 else type(value))

    def _get_scalar_type(self, name: str) -> pa.DataType | None:
        first, *others = self._types[name] or {str}
        return None if others else _SCALAR_TYPES.get(first)

    def make_fields(self) -> list[pa.Field]:
        return [pa.field(name, self._get_scalar_type(name) or pa.string()) for name in self._types]

    def convert_value(self, name: str, value: Any) -> Any:
        if value is not None and self._get_scalar_type(name) is None:
            value = json.dumps(value, ensure_ascii=False)
        return replace_surrogates(value) if isinstance(value, str) else value


def write_parquet(
    results: Path, file: IO[bytes], source: Input, rejections: Path, *, per_entity: bool
) -> None:
    """Write `results`. Columns of a Parquet `source` are copied from it, and keep their types."""
    result_names = (*(MENTION_COLUMNS if per_entity else ["entities"]), "failed_sources")
    copied_fields = _get_copied_fields(source, result_names, per_entity)
    known_names = {*result_names, *(field.name for field in copied_fields.values())}
    own_columns, entry_columns = _InferredColumns({}), _InferredColumns(ENTRY_SCHEMA)
    for row in read_rows(results):
        own_columns.add_row({name: row[name] for name in row if name not in known_names})
        for entity in [row] if per_entity else row["entities"]:
            entry_columns.add_row(entity["entry"] or {})
    if not (per_entity or copied_fields or own_columns.make_fields()):
        own_columns.add_row({source.text_column: ""})
    own_fields = own_columns.make_fields()
    result_schema = _make_result_schema(result_names, pa.struct(entry_columns.make_fields()))
    schema = pa.schema([*copied_fields.values(), *own_fields, *result_schema])

    if per_entity:
        numbers: Iterator[int] = (row["record_number"] for row in read_rows(results))
    else:
        rejected_numbers = {row["number"] for row in read_rows(rejections)}
        numbers = (number for number in count(1) if number not in rejected_numbers)
    copier = _RowCopier(source, list(copied_fields))
    with pq.ParquetWriter(file, schema) as writer:
        for rows in minibatch(read_rows(results), _BATCH_ROWS):
            arrays = copier.take_rows(next(numbers) for _ in rows) if copied_fields else []
            for field in own_fields:
                values = [own_columns.convert_value(field.name, r.get(field.name)) for r in rows]
                arrays.append(pa.array(values, field.type))
            for entity in rows if per_entity else (e for row in rows for e in row["entities"]):
                if entry := entity["entry"]:
                    entity["entry"] = {k: entry_columns.convert_value(k, entry[k]) for k in entry}
            arrays += pa.RecordBatch.from_pylist(rows, result_schema).columns
            writer.write_batch(pa.record_batch(arrays, schema=schema))


def _make_result_schema(names: Iterable[str], entry_type: pa.DataType) -> pa.Schema:
    def convert_type(declared: Any) -> pa.DataType:
        if isinstance(declared, list):
            return pa.list_(pa.struct((name, convert_type(t)) for name, t in declared[0].items()))
        return entry_type if declared is dict else _SCALAR_TYPES[declared]

    declared_types = ENTITY_SCHEMA | {
        "entities": [ENTITY_SCHEMA],
        "record_number": int,
        "mention": str,
        "context": str,
        "link_status": str,
    }
    types = {name: convert_type(declared) for name, declared in declared_types.items()}
    types["failed_sources"] = pa.map_(pa.string(), pa.string())
    return pa.schema((name, types[name]) for name in names)


def _get_copied_fields(
    source: Input, result_names: tuple[str, ...], per_entity: bool
) -> dict[str, pa.Field]:
    """Map input columns to output fields, if all input files are Parquet of one schema."""
    schema = None
    for _, path in source.list_files():
        if source.is_stream or source.format or get_file_type(path) != ".parquet":
            return {}
        with open_parquet(path) as table:
            if schema is not None and table.schema_arrow != schema:
                return {}
            schema = table.schema_arrow
    fields = {field.name: field for field in schema or ()}
    if per_entity:
        fields.pop(find_text_column(fields, source.text_column), None)
    new_names = rename_conflicts(fields, result_names)
    return {
        name: field.with_name(new_name)
        for (name, field), new_name in zip(fields.items(), new_names, strict=True)
    }


class _RowCopier:
    """Copies rows from the input's Parquet files, by non-decreasing record number."""

    def __init__(self, source: Input, names: list[str]) -> None:
        self._batches = self._read_batches(source, names)
        self._columns: list[pa.Array] = []
        self._start = self._end = 1

    @staticmethod
    def _read_batches(source: Input, names: list[str]) -> Iterator[pa.RecordBatch]:
        for _, path in source.list_files():
            with open_parquet(path) as table:
                yield from (batch.select(names) for batch in table.iter_batches(_BATCH_ROWS))

    def take_rows(self, numbers: Iterable[int]) -> list[pa.Array]:
        # Each run is [columns, offset, length]. Arrow can't `take` or `filter` view types.
        runs: list[list[Any]] = []
        for number in numbers:
            while number >= self._end:
                batch = next(self._batches)
                self._columns = batch.columns
                self._start, self._end = self._end, self._end + len(batch)
            offset = number - self._start
            if runs and runs[-1][0] is self._columns and sum(runs[-1][1:]) == offset:
                runs[-1][2] += 1
            else:
                runs.append([self._columns, offset, 1])
        return [
            pa.concat_arrays([columns[i].slice(offset, length) for columns, offset, length in runs])
            for i in range(len(self._columns))
        ]
