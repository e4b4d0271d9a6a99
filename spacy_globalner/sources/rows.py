"""Converting the records of a table to entries."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from ..io.cells import get_cell_value, parse_list_cell, parse_text_cell
from ..io.numbers import find_decimal_mark, parse_number
from ..io.text import replace_surrogates
from .analysis.html import strip_html
from .columns import ColumnMapping, Columns, map_columns
from .entry import Entry
from .title_column import AmbiguousTitleError, is_title_candidate

# Indexing a name takes memory that is quadratic in its length.
MAX_NAME_CHARS = 1000
HEADER_HINT = "If the table has no header, name its columns in order, as in `--header id,name`."

# How many rows are inspected to choose the title column and the decimal mark.
_SAMPLE_ROWS = 100
# What OFAC, database dumps and spreadsheets write for an empty cell.
_NULL_MARKERS = frozenset({"-0-", "\\N", "#N/A", "<NA>"})
# These may be a name, but are no id, label, URL or alias.
_NULL_WORDS = _NULL_MARKERS | {
    "N/A",
    "n/a",
    "NULL",
    "null",
    "None",
    "NaN",
    "nan",
    "-",
    "\u2013",
    "\u2014",
}
# How exports keep a spreadsheet from dropping the zeros of 007.
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_ROUNDED_NUMBER = re.compile(r"\d[.,]\d+E\+\d\d")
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
        self._sample: list[Mapping[str, Any]] = []
        self._decimal_marks: dict[str, str | None] = {}

    def parse(self, records: Iterable[tuple[str, Mapping[str, Any] | Entry]]) -> Iterator[Entry]:
        """Yield an entry for each (location, record) pair of `records` that has any content."""
        records = (pair for pair in records if pair[1])
        head = list(islice(records, _SAMPLE_ROWS))
        if not head:
            logger.warning("%s has no rows.", self._table_name)
            return
        self._sample = [record for _, record in head if not isinstance(record, Entry)]
        get_mapping = lru_cache(maxsize=1024)(self._map_header)
        header: tuple[str, ...] = ()
        for self._location, record in chain(head, records):
            if isinstance(record, Entry):
                entry = self._normalize_entry(record)
            else:
                header = tuple(record)
                entry = self._make_entry(record, get_mapping(header))
            if not (entry.title or entry.text or entry.aliases):
                self._warn("no title or text, so the row was skipped.")
                continue
            if not entry.title and self._columns.title != "":
                self._warn("no title, so only full-text search can find the entry.")
            self._check_entry(entry)
            yield entry
        if self._missing_fields:
            raise self._make_column_error(min(self._missing_fields), header)
        for message, (location, count) in self._warnings.items():
            logger.warning("%s%s: %s", location, f", and {count - 1:,} more" * (count > 1), message)

    def _get_sample_values(self, column: str) -> list[str]:
        cells = (record.get(column) for record in self._sample)
        texts = (str(cell).strip() for cell in cells if cell is not None)
        return [text for text in texts if text and text not in _NULL_MARKERS]

    def _complete_header(self, header: tuple[str, ...]) -> list[str]:
        """Add the name columns that a JSON record omits, so that no lesser one replaces them."""
        own_candidates = set(filter(is_title_candidate, header))
        related_columns = {
            column: None
            for record in self._sample
            if not own_candidates.isdisjoint(record)
            for column in record
        }
        kept_columns = (c for c in related_columns if c in header or is_title_candidate(c))
        return list(dict.fromkeys([*kept_columns, *header]))

    def _map_header(self, header: tuple[str, ...]) -> ColumnMapping:
        try:
            mapping = map_columns(
                self._complete_header(header), self._columns, self._get_sample_values
            )
        except AmbiguousTitleError as error:
            raise ValueError(
                f"{self._get_header_location()}: {error} Select one with `globalner index "
                "--title-column`, or rename it to `name` and give the other another name."
            ) from None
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

    def _normalize_entry(self, entry: Entry) -> Entry:
        record = entry._asdict()
        fields = {field: [field] for field in Columns._fields}
        normalized = self._make_entry(record, ColumnMapping(fields, [], [], []))
        return normalized._replace(
            attributes=_convert_attributes(entry.attributes, entry.attributes)
        )

    def _make_entry(self, record: Mapping[str, Any], mapping: ColumnMapping) -> Entry:
        attributes = _convert_attributes(record, mapping.attributes)
        texts = {
            field: " ".join(filter(None, (self._parse_text(record, c, field) for c in columns)))
            for field, columns in mapping.fields.items()
            if field not in ("aliases", "popularity")
        }
        metadata = attributes.get("metadata")
        if self._columns.url is None and not texts.get("url") and isinstance(metadata, dict):
            # BEIR's location for it.
            texts["url"] = parse_text_cell(metadata.pop("url", None), "url", self._location)
            if not metadata:
                del attributes["metadata"]
        alias_columns = mapping.fields.get("aliases", ())
        aliases = tuple(a for c in alias_columns for a in self._parse_aliases(record[c], c))
        if tickers := self._parse_tickers(record, mapping.tickers):
            aliases = tuple(dict.fromkeys([*aliases, *tickers]))
            if self._columns.id is None:
                texts.setdefault("id", tickers[0])
        if "text" not in texts and self._columns.text is None:
            self._warn_of_descriptions(attributes)
        title, text = texts.pop("title", ""), strip_html(texts.pop("text", ""))
        popularity = None
        for column in mapping.fields.get("popularity", ()):
            popularity = self._parse_popularity(get_cell_value(record[column]), column)
        return Entry(title, text, aliases, attributes=attributes, popularity=popularity, **texts)

    def _parse_text(self, record: Mapping[str, Any], column: str, field: str) -> str:
        value = record.get(column)
        if isinstance(value, list) and field == "title" and column.lower() == "pattern":
            value = self._join_token_pattern(value)
        elif isinstance(value, float) and field == "id" and value.is_integer():
            value = int(value)  # pandas makes floats of integers with missing values.
        text = parse_text_cell(value, column, self._location)
        if text.startswith("=") and (match := _TEXT_FORMULA.fullmatch(text)):
            text = match[1]
        return (
            "" if text in (_NULL_MARKERS if field in ("title", "text") else _NULL_WORDS) else text
        )

    def _parse_aliases(self, value: Any, column: str) -> Iterable[str]:
        if isinstance(value, str) and "," in value and not set(value) & set("[|;\n"):
            self._warn("a comma doesn't separate aliases. To give several, use | or ;.")
        aliases = parse_list_cell(value, column, self._location)
        return () if len(aliases) == 1 and aliases[0] in _NULL_WORDS else aliases

    def _parse_popularity(self, value: Any, column: str) -> float | None:
        text = str(_convert_to_json(value))
        if not text or text in _NULL_WORDS or text == "NA":
            return None
        if not isinstance(value, str):
            decimal_mark: str | None = "."
        elif column in self._decimal_marks:
            decimal_mark = self._decimal_marks[column]
        else:
            decimal_mark = find_decimal_mark(self._get_sample_values(column))
            self._decimal_marks[column] = decimal_mark
        if (number := parse_number(text, decimal_mark)) is not None:
            return number
        if self._columns.popularity:
            raise ValueError(
                f"{self._location}: `{column}` must be a number from 0, got {text[:60]!r}."
            )
        self._warn(f"`{column}` is not a number from 0, so the entry has no popularity.")
        return None

    def _check_entry(self, entry: Entry) -> None:
        for name in (entry.title, *entry.aliases):
            if len(name) > MAX_NAME_CHARS:
                raise ValueError(
                    f"{self._location}: the name or alias {name[:40]!r}... has {len(name):,} "
                    f"characters; the limit is {MAX_NAME_CHARS:,}. Separate aliases with | or ;, "
                    "and put long text in the description."
                )
        if _ROUNDED_NUMBER.fullmatch(entry.id):
            raise ValueError(
                f"{self._location}: the id {entry.id} has lost digits to a spreadsheet's "
                "scientific notation. Format the column as text, and export it again."
            )

    def _parse_tickers(self, record: Mapping[str, Any], columns: list[str]) -> list[str]:
        cells = (c for name in columns for c in parse_list_cell(record[name], name, self._location))
        tickers = (ticker.strip() for cell in cells for ticker in cell.split(","))
        return [ticker for ticker in tickers if ticker and ticker not in _NULL_WORDS]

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

    def _get_header_location(self) -> str:
        return f"{self._table_name}, header" if self._has_header else self._location

    def _make_column_error(self, field: str, header: tuple[str, ...]) -> ValueError:
        hint = f" {HEADER_HINT}" * self._has_header
        hint += " Save a list with no header as a .txt file." * (len(header) == 1)
        return ValueError(
            f"{self._get_header_location()}: no `{getattr(self._columns, field) or field}` among "
            f"the fields {list(header)}. Rename the column, or select it with `globalner index "
            f"--{field}-column`; an empty name means that there is none.{hint}"
        )

    def _warn(self, message: str) -> None:
        first_location, count = self._warnings.get(message, (self._location, 0))
        self._warnings[message] = first_location, count + 1


def _convert_attributes(record: Mapping[str, Any], columns: Iterable[str]) -> dict[str, Any]:
    values = ((name, _convert_to_json(get_cell_value(record.get(name)))) for name in columns)
    return {name: value for name, value in values if value not in (None, "", [], {})}


def _convert_to_json(value: Any) -> Any:
    """Convert a cell to a JSON value. Binary data, embeddings and null markers become None."""
    if isinstance(value, str):
        text = (value if value.isascii() else replace_surrogates(value)).strip()
        return None if text in _NULL_MARKERS else text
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
