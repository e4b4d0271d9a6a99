"""Converting the records of a table to entries."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ..io.cells import parse_list_cell, parse_text_cell
from ..io.text import replace_surrogates
from .analysis.html import strip_html
from .columns import ColumnMapping, Columns, map_columns
from .entry import Entry

# A longer list of floats is an embedding, which is no use as an attribute.
_MAX_VECTOR_LENGTH = 16
_MIN_DESCRIPTION_SPACES = 7
# A column without a header, such as the index that pandas writes.
_UNNAMED_COLUMN = re.compile(r"column \d+|Unnamed: \d+|__index_level_\d+__")
_LITERAL_TOKEN_KEYS = ("ORTH", "TEXT", "LOWER", "NORM")

logger = logging.getLogger(__name__)


class RowParser:
    """Converts one table's records to entries, and reports each kind of warning once.

    table_name: The table's name in messages.
    columns: The column for each field.
    has_header: Whether all records have the same columns. JSON records may omit some.
    """

    def __init__(self, table_name: str, columns: Columns, *, has_header: bool) -> None:
        self._table_name = table_name
        self._columns = columns
        self._has_header = has_header
        self._missing_fields = {field for field, name in columns._asdict().items() if name}
        self._warnings: dict[str, tuple[str, int]] = {}
        self._location = ""

    def parse(self, records: Iterable[tuple[str, Mapping[str, Any]]]) -> Iterator[Entry]:
        """Yield an entry for each (location, record) pair of `records` that has any content."""
        get_mapping = lru_cache(maxsize=1024)(self._map_header)
        header: tuple[str, ...] = ()
        for location, record in records:
            if not record:
                continue
            self._location, header = location, tuple(record)
            entry = self._make_entry(record, get_mapping(header))
            if not (entry.title or entry.text or entry.aliases):
                self._warn("no title or text, so the row was skipped.")
                continue
            if not entry.title and self._columns.title != "":
                self._warn("no title, so only full-text search can find the entry.")
            yield entry
        if not header:
            logger.warning("%s has no rows.", self._table_name)
        elif self._missing_fields:
            raise self._make_column_error(min(self._missing_fields), header)
        for message, (location, count) in self._warnings.items():
            logger.warning("%s%s: %s", location, f", and {count - 1:,} more" * (count > 1), message)

    def _map_header(self, header: tuple[str, ...]) -> ColumnMapping:
        mapping = map_columns(header, self._columns)
        for message in mapping.warnings:
            self._warn(message)
        self._missing_fields -= mapping.fields.keys()
        if self._missing_fields and self._has_header:
            raise self._make_column_error(min(self._missing_fields), header)
        # Passages need no title, but an unassigned column or the label may well be it.
        has_content = mapping.fields.keys() & {"text", "aliases"}
        needs_title = mapping.attributes or "label" in mapping.fields or not has_content
        if "title" not in mapping.fields and self._columns.title != "" and needs_title:
            raise self._make_column_error("title", header)
        return mapping._replace(
            attributes=[name for name in mapping.attributes if not _UNNAMED_COLUMN.fullmatch(name)]
        )

    def _make_entry(self, record: Mapping[str, Any], mapping: ColumnMapping) -> Entry:
        location = self._location
        values = {field: record[column] for field, column in mapping.fields.items()}
        attributes = {
            name: value
            for name in mapping.attributes
            if (value := _convert_to_json(record[name])) not in (None, "", [], {})
        }
        if isinstance(values.get("title"), list) and mapping.fields["title"].lower() == "pattern":
            values["title"] = self._join_token_pattern(values["title"])
        metadata = attributes.get("metadata")
        if self._columns.url is None and not values.get("url") and isinstance(metadata, dict):
            values["url"] = metadata.pop("url", None)  # BEIR's location for it.
            if not metadata:
                del attributes["metadata"]
        if isinstance(values.get("id"), float) and values["id"].is_integer():
            values["id"] = int(values["id"])  # pandas makes floats of integers with missing values.
        aliases = self._parse_aliases(values.pop("aliases", None), mapping.fields.get("aliases"))
        if tickers := self._parse_tickers(record, mapping.tickers):
            aliases = tuple(dict.fromkeys([*aliases, *tickers]))
            if self._columns.id is None:
                values.setdefault("id", tickers[0])
        texts = {
            field: parse_text_cell(value, mapping.fields.get(field, field), location)
            for field, value in values.items()
        }
        if "text" not in texts and self._columns.text is None:
            self._warn_of_descriptions(attributes)
        title, text = texts.pop("title", ""), strip_html(texts.pop("text", ""))
        return Entry(title, text, aliases, attributes=attributes, **texts)

    def _parse_aliases(self, value: Any, column: str | None) -> tuple[str, ...]:
        if isinstance(value, str) and "," in value and not set(value) & set("[|;\n"):
            self._warn("a comma doesn't separate aliases. To give several, use | or ;.")
        value = list(value) if isinstance(value, tuple) else value
        return () if value is None else parse_list_cell(value, column, self._location)

    def _parse_tickers(self, record: Mapping[str, Any], columns: list[str]) -> list[str]:
        cells = (c for name in columns for c in parse_list_cell(record[name], name, self._location))
        return [ticker for cell in cells for ticker in map(str.strip, cell.split(",")) if ticker]

    def _join_token_pattern(self, pattern: list[Any]) -> str:
        """Return the text of an EntityRuler token pattern, or "" unless it is a literal."""
        words = [
            value
            for token in pattern
            if isinstance(token, dict) and len(token) == 1
            for key, value in token.items()
            if key.upper() in _LITERAL_TOKEN_KEYS and isinstance(value, str)
        ]
        if len(words) < len(pattern):
            self._warn("a token pattern is a name only if each token is one literal string.")
            return ""
        return " ".join(words)

    def _warn_of_descriptions(self, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            if isinstance(value, str) and value.count(" ") >= _MIN_DESCRIPTION_SPACES:
                self._warn(f"if `{name}` is the description, select it with --text-column.")

    def _make_column_error(self, field: str, header: tuple[str, ...]) -> ValueError:
        location = f"{self._table_name}, header" if self._has_header else self._location
        hint = " Save a list with no header as a .txt file." if len(header) == 1 else ""
        return ValueError(
            f"{location}: no `{getattr(self._columns, field) or field}` among the fields "
            f"{list(header)}. Rename the column, or select it with `globalner index "
            f"--{field}-column`; an empty name means that there is none.{hint}"
        )

    def _warn(self, message: str) -> None:
        first_location, count = self._warnings.get(message, (self._location, 0))
        self._warnings[message] = first_location, count + 1


def _convert_to_json(value: Any) -> Any:
    """Convert a cell to a JSON value. Binary data, embeddings and NaN become None."""
    if isinstance(value, str):
        return (value if value.isascii() else replace_surrogates(value)).strip()
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, bytes):
        return None
    if isinstance(value, int):
        # A Doc is serialized with msgpack, whose integers have 64 bits.
        return value if abs(value) < 2**63 else str(value)
    if isinstance(value, Mapping):
        return {str(key): _convert_to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        is_vector = len(value) > _MAX_VECTOR_LENGTH and isinstance(value[0], float)
        return None if is_vector else [_convert_to_json(item) for item in value]
    if hasattr(value, "tolist"):  # NumPy arrays and scalars.
        return _convert_to_json(value.tolist())
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
