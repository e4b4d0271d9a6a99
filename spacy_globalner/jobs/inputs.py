"""Reading the texts that a command is given."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple

from ..io.cells import get_cell_value
from ..io.columns import find_columns
from ..io.directories import walk
from ..io.errors import MAX_CHARS, ErrorHandler, InvalidRecordError, raise_error
from ..io.files import TEXTS, File, get_file_type
from ..io.json_values import parse_records
from ..io.records import EXCEL, TABLES, is_table, read_records
from ..io.text import (
    DEFAULT_ENCODING,
    check_lines,
    decode_lines,
    read_lines,
    read_text,
    replace_surrogates,
)

Format = Literal["text", "jsonl"]

STDIN = Path("-")
DEFAULT_TEXT_COLUMN = "text"
# The key in a Doc's `user_data` for the other fields of its record.
FIELDS_KEY = "globalner.record.v1"
UNSUPPORTED_TYPES = (".xls", ".xlsb", ".ods", ".odt", ".doc", ".docx", ".pptx", ".rtf", ".pdf")

# Each of these files is one text, wherever it is.
_DOCUMENT_TYPES = (".md", ".markdown", ".rst", ".html", ".htm")
_DIRECTORY_TYPES = tuple(dict.fromkeys((*TABLES, *TEXTS, *_DOCUMENT_TYPES, ".spacy")))

# A location, the record's fields, and its serialized Doc if it has one.
_RawRecord = tuple[str, dict[str, Any], bytes | None]


class Record(NamedTuple):
    """A text, all fields of its record, and its serialized Doc if it came from a DocBin."""

    location: str
    text: str
    fields: dict[str, Any]
    doc_bytes: bytes | None = None


def find_text_column(fields: dict[str, Any], name: str) -> str | None:
    """Return the key of `fields` that matches the column `name`, or None."""
    return name if name in fields else next(iter(find_columns(fields, [name])), None)


class Input(NamedTuple):
    """A source of records.

    path: A file, a directory, a .zip archive, or STDIN.
    format: Overrides the format that a file's name implies.
    max_length: The maximum number of characters in a text.
    encoding: The encoding of text files.
    text_column: The column that holds the text.
    """

    path: Path
    format: Format | None = None
    max_length: int = MAX_CHARS
    encoding: str = DEFAULT_ENCODING
    text_column: str = DEFAULT_TEXT_COLUMN

    @property
    def is_stream(self) -> bool:
        """Whether the input can be read only once, and only by this process."""
        return self.path == STDIN or not (self.path.is_file() or self.path.is_dir())

    def list_files(self) -> Iterator[tuple[PurePath | None, File]]:
        """Yield each file with its path in the directory or archive, or with None."""
        if self.path.is_dir() or get_file_type(self.path) == ".zip":
            yield from walk(self.path, _DIRECTORY_TYPES)
        else:
            yield None, self.path

    def read(self, on_error: ErrorHandler = raise_error) -> Iterator[Record]:
        """Yield the valid records in order, and report the others to `on_error`."""
        for relative_path, file in self.list_files():
            for location, fields, doc_bytes in self._read_file(file, relative_path, on_error):
                column = find_text_column(fields, self.text_column)
                text = None if column is None else fields[column]
                if not isinstance(text, str):
                    reason = f"no string `{self.text_column}` among the fields {list(fields)}."
                    reason += " Name the column with --text-column." * (column is None)
                elif len(text) > self.max_length:
                    reason = (
                        f"the text has {len(text):,} characters; the limit is {self.max_length:,}."
                    )
                else:
                    yield Record(location, replace_surrogates(text), fields, doc_bytes)
                    continue
                on_error(InvalidRecordError(location, reason, fields))

    def _read_file(
        self, file: File, relative_path: PurePath | None, on_error: ErrorHandler
    ) -> Iterator[_RawRecord]:
        file_type = get_file_type(file)
        if file_type == ".spacy":
            return self._read_docs(file)
        if self.format:
            return self._read_lines(file, on_error)
        if file_type in UNSUPPORTED_TYPES:
            raise ValueError(
                f"Can't read {file_type} files. Save {file} as text, JSONL, CSV, Parquet or .xlsx."
            )
        if self._is_table(file, is_standalone=relative_path is None):
            return self._read_table(file, relative_path, on_error)
        if relative_path or file_type in _DOCUMENT_TYPES:
            return self._read_document(file, relative_path or PurePath(file.name), on_error)
        return self._read_lines(file, on_error)

    def _is_table(self, file: File, *, is_standalone: bool) -> bool:
        if is_standalone and get_file_type(file) == ".txt":
            if self.text_column != DEFAULT_TEXT_COLUMN:
                return True
            # A spreadsheet's export of a single column has no tab.
            if file.is_file():
                first_line = next(read_lines(file, lambda _: None, encoding=self.encoding), None)
                if first_line and first_line[1].lower() == self.text_column:
                    return True
        # The reader that follows reports a decoding error as the file's or the record's.
        with suppress(InvalidRecordError):
            return is_table(file, [self.text_column], encoding=self.encoding)
        return False

    def _read_table(
        self, file: File, relative_path: PurePath | None, on_error: ErrorHandler
    ) -> Iterator[_RawRecord]:
        file_type = get_file_type(file)
        for location, fields in read_records(
            file,
            [self.text_column],
            encoding=self.encoding,
            relative_path=relative_path,
            on_error=on_error,
        ):
            if file_type == ".parquet" or file_type in EXCEL:
                column = find_text_column(fields, self.text_column)
                if column is not None:
                    fields[column] = _convert_text_cell(fields[column], file_type)
                values = {name: get_cell_value(cell) for name, cell in fields.items()}
                fields = _get_json_adapter().dump_python(values, mode="json")
            yield location, fields, None

    def _read_lines(self, file: File, on_error: ErrorHandler) -> Iterator[_RawRecord]:
        if file == STDIN:
            raw_lines = decode_lines(sys.stdin.buffer, "stdin", self.encoding)
            lines = check_lines(raw_lines, on_error, self.encoding)
        else:
            lines = read_lines(file, on_error, encoding=self.encoding)
        if self.format == "jsonl":
            return ((*record, None) for record in parse_records(lines, on_error))
        return ((location, {"text": line}, None) for location, line in lines if line.strip())

    def _read_document(
        self, file: File, relative_path: PurePath, on_error: ErrorHandler
    ) -> Iterator[_RawRecord]:
        try:
            text = read_text(file, encoding=self.encoding)
        except InvalidRecordError as error:
            on_error(error)
        else:
            yield str(file), {"file": relative_path.as_posix(), self.text_column: text}, None

    def _read_docs(self, file: File) -> Iterator[_RawRecord]:
        from spacy.vocab import Vocab

        from ..training.corpus import read_docbin

        for number, doc in enumerate(read_docbin(file).get_docs(Vocab()), 1):
            fields = {**doc.user_data.get(FIELDS_KEY, {}), self.text_column: doc.text}
            yield f"{file}, Doc {number}", fields, doc.to_bytes()


def _convert_text_cell(value: Any, file_type: str) -> Any:
    """Return the text that a typed cell holds, or None if it holds none."""
    if file_type in EXCEL:
        return "" if value is None else str(value)
    if isinstance(value, bytes):  # Some programs write Parquet strings with no string annotation.
        with suppress(UnicodeDecodeError):
            return value.decode()
        return None
    return value


@cache
def _get_json_adapter() -> Any:
    """Return a converter for dates, decimals, bytes and NaN, which JSON lacks."""
    from pydantic import ConfigDict, TypeAdapter

    return TypeAdapter(dict[str, Any], config=ConfigDict(ser_json_bytes="base64"))
