"""Reading the mentions of each document from the output of `globalner tag`."""

import base64
import json
import logging
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..aggregation.mentions import Mention, make_mention
from ..io.cells import parse_text_cell
from ..io.directories import walk
from ..io.errors import raise_error
from ..io.files import JSONL, File, get_file_type
from ..io.json_values import parse_records
from ..io.records import TABLES, read_records
from ..io.text import read_lines
from .journal import Journal, find_journal, is_rejected_name
from .rows import CONTEXT_CHARS, MENTION_COLUMNS, RECORD_COLUMNS, Row
from .spreadsheets import DELIMITERS, unescape_delimited_cell

if TYPE_CHECKING:
    from spacy.tokens import DocBin

_TAGGED_TYPES = (*TABLES, ".spacy")
_MENTION_KEYS = frozenset({"record_number", "mention", "label", "start"})

logger = logging.getLogger(__name__)


def read_tagged(path: Path, encoding: str) -> Iterator[list[Mention]]:
    """Yield the mentions of each document at `path`, in text order.

    path: An output of `tag`, a directory or .zip archive of them, or an unfinished job's directory.
    encoding: The encoding of text formats.
    """
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if journal := find_journal(path):
        yield from _read_journal(journal)
    elif path.is_dir() or get_file_type(path) == ".zip":
        for _, file in walk(path, _TAGGED_TYPES):
            if not is_rejected_name(file.name):
                yield from _read_file(file, encoding)
    else:
        yield from _read_file(path, encoding)


def _read_file(file: File, encoding: str) -> Iterator[list[Mention]]:
    file_type = get_file_type(file)
    if file_type == ".spacy":
        from ..training.corpus import read_docbin

        return _read_docs(read_docbin(file))
    if file_type in TABLES:
        records = read_records(file, [*RECORD_COLUMNS, *MENTION_COLUMNS], encoding=encoding)
    elif file_type in (".html", ".htm"):
        raise ValueError(f"Can't read the evidence page {file}. Run `tag` with a .jsonl --output.")
    else:
        # `tag` writes JSON Lines to a file of any other name.
        records = parse_records(read_lines(file, encoding=encoding), raise_error)
    return _read_rows(records, file_type)


def _read_journal(journal: Journal) -> Iterator[list[Mention]]:
    logger.warning("The job for %s is unfinished. Reading its results so far.", journal.output)
    lines = journal.read_results()
    if get_file_type(journal.output) == ".spacy":
        from spacy.tokens import DocBin

        for line in lines:
            yield from _read_docs(DocBin().from_bytes(base64.b64decode(line)))
    else:
        rows = enumerate(map(json.loads, lines), 1)
        yield from _read_rows(((f"{journal.results_path}, line {n}", r) for n, r in rows), ".jsonl")


def _read_docs(doc_bin: "DocBin") -> Iterator[list[Mention]]:
    from spacy.vocab import Vocab

    from ..annotations import doc_to_record

    return (_parse_record_row(doc_to_record(doc)) for doc in doc_bin.get_docs(Vocab()))


def _read_rows(records: Iterator[tuple[str, Row]], file_type: str) -> Iterator[list[Mention]]:
    if (first := next(records, None)) is None:
        return
    records, columns = chain([first], records), list(first[1])
    # The input's own fields come first, and may have the names of the other layout's columns.
    if _MENTION_KEYS.issubset(columns) and "entities" not in columns[columns.index("mention") :]:
        mentions = _parse_mention_rows(records, file_type)
        ordered = mentions if file_type in JSONL else _sort_mentions(mentions)
        for _, document in groupby(ordered, key=lambda item: item[0]):
            yield [mention for *_, mention in document]
        return
    for location, row in records:
        with _report_invalid_row(location):
            document_mentions = _parse_record_row(row)
        yield document_mentions


@contextmanager
def _report_invalid_row(location: str) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        reason = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise ValueError(f"{location}: not a row that `globalner tag` writes: {reason}.") from None


def _parse_json_cell(value: Any) -> Any:
    return json.loads(value or "null") if isinstance(value, str) else value


def _parse_record_row(row: Row) -> list[Mention]:
    entities = _parse_json_cell(row["entities"])
    if not entities:
        return []
    # The text's column may have any name.
    name, start = entities[0]["text"], entities[0]["start"]
    texts = (value for value in row.values() if isinstance(value, str))
    text = next((text for text in texts if text.startswith(name, start)), "")
    return [make_mention(entity, text, entity["start"]) for entity in entities]


def _parse_mention_rows(
    records: Iterable[tuple[str, Row]], file_type: str
) -> Iterator[tuple[int, int, Mention]]:
    """Yield the record number, the start and the mention of each row of --per-entity."""

    def parse_cell(value: Any) -> str:
        if not isinstance(value, str):
            return parse_text_cell(value, "mention", "the row")
        return unescape_delimited_cell(value) if file_type in DELIMITERS else value

    for location, row in records:
        with _report_invalid_row(location):
            number, start = (int(parse_cell(row[key])) for key in ("record_number", "start"))
            entity = {
                "text": parse_cell(row["mention"]),
                "label": parse_cell(row["label"]),
                "kb_id": parse_cell(row.get("kb_id")),
                **{key: _parse_json_cell(row.get(key)) for key in ("entry", "candidates")},
            }
            context = parse_cell(row.get("context"))
            mention = make_mention(entity, context, min(start, CONTEXT_CHARS))
        yield number, start, mention


def _sort_mentions(items: Iterable[tuple[int, int, Mention]]) -> Iterator[tuple[int, int, Mention]]:
    """Restore the order of a table that was sorted by another column, on disk if it is large."""
    # An empty name opens a private temporary database.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE mentions (number, start, mention)")
        rows = ((number, start, pickle.dumps(mention)) for number, start, mention in items)
        database.executemany("INSERT INTO mentions VALUES (?, ?, ?)", rows)
        for number, start, content in database.execute("SELECT * FROM mentions ORDER BY 1, 2"):
            yield number, start, pickle.loads(content)
