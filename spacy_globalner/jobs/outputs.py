"""The output formats. Results are lines of JSON or of DocBins until the job converts them."""

import base64
import shutil
from pathlib import Path
from typing import IO, Any, NamedTuple

from spacy.tokens import Doc, DocBin

from ..annotations import doc_to_record, truncate_annotations
from ..io.files import COMPRESSED, get_file_type, wrap_compression
from .inputs import FIELDS_KEY, Input, find_text_column
from .rows import (
    MENTION_COLUMNS,
    Row,
    format_json_line,
    make_mention_rows,
    make_record_row,
    read_rows,
)
from .spreadsheets import DELIMITERS, write_delimited, write_workbook

_HTML_TYPES = (".html", ".htm")
_CONVERTED_TYPES = (*_HTML_TYPES, *DELIMITERS, ".xlsx", ".parquet", ".spacy")


class TaggedRecord(NamedTuple):
    """A record's number in the input, its fields, and its annotated Doc."""

    number: int
    fields: dict[str, Any]
    doc: Doc


class OutputFormat(NamedTuple):
    """How results are serialized and converted.

    file_name: The name of the output, which determines the format. "" for JSON Lines.
    text_column: The input's column that holds the text.
    per_entity: Whether a row is a mention and not a record.
    for_terminal: Whether rows are shown as tables, and so need `text` and no other field.
    """

    file_name: str
    text_column: str
    per_entity: bool = False
    for_terminal: bool = False

    @property
    def file_type(self) -> str:
        return get_file_type(Path(self.file_name))

    @property
    def needs_conversion(self) -> bool:
        """Whether the output differs from the serialized results."""
        is_compressed = Path(self.file_name).suffix.lower() in COMPRESSED
        return is_compressed or self.file_type in _CONVERTED_TYPES

    def serialize(self, records: list[TaggedRecord]) -> bytes:
        """Return the lines that `records` add to the results."""
        if self.file_type == ".spacy":
            return self._serialize_docs(records)
        rows: list[Row] = []
        is_html = self.file_type in _HTML_TYPES
        for number, fields, doc in records:
            annotations = doc_to_record(doc, include_candidates=is_html)
            if is_html or self.for_terminal:
                rows.append(annotations)
            elif self.per_entity:
                rows += make_mention_rows(number, fields, annotations, self.text_column)
            else:
                rows.append(make_record_row(fields, annotations))
        return b"".join(map(format_json_line, rows))

    def _serialize_docs(self, records: list[TaggedRecord]) -> bytes:
        doc_bin = DocBin(store_user_data=True)
        for _, fields, doc in records:
            other_fields = dict(fields)
            if self.text_column == "text":
                other_fields.pop("text", None)
            if other_fields:
                doc.user_data[FIELDS_KEY] = other_fields
            truncate_annotations(doc)
            doc_bin.add(doc)
        return base64.b64encode(doc_bin.to_bytes()) + b"\n"

    def convert(self, results: Path, destination: Path, source: Input, rejections: Path) -> None:
        """Write the file `destination` from the serialized `results` of `source`."""
        columns = MENTION_COLUMNS if self.per_entity else (self.text_column, "entities")
        with destination.open("wb") as raw, wrap_compression(raw, "wb", self.file_name) as file:
            if self.file_type in _HTML_TYPES:
                self._write_html(results, file)
            elif self.file_type in DELIMITERS:
                write_delimited(
                    results,
                    file,
                    delimiter=DELIMITERS[self.file_type],
                    default_columns=columns,
                    text_column=None if self.per_entity else self.text_column,
                )
            elif self.file_type == ".xlsx":
                write_workbook(results, file, default_columns=columns)
            elif self.file_type == ".parquet":
                from .parquet import write_parquet

                write_parquet(results, file, source, rejections, per_entity=self.per_entity)
            elif self.file_type == ".spacy":
                _write_docbin(results, file)
            else:
                with results.open("rb") as lines:
                    shutil.copyfileobj(lines, file)

    def _write_html(self, results: Path, file: IO[bytes]) -> None:
        from ..report.page import stream_html

        # The rows of a migrated job have the input's own name for `text`.
        records = (r | {"text": r[find_text_column(r, "text") or ""]} for r in read_rows(results))
        file.writelines(block.encode(errors="replace") for block in stream_html(records))


def _write_docbin(results: Path, file: IO[bytes]) -> None:
    doc_bin = DocBin(store_user_data=True)
    with results.open("rb") as lines:
        for line in lines:
            doc_bin.merge(DocBin(store_user_data=True).from_bytes(base64.b64decode(line)))
    file.write(doc_bin.to_bytes())
