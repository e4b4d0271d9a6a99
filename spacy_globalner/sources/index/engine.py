"""Opening, writing and querying tantivy indexes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tantivy import Document, Index, IndexWriter, Occur, Query, Schema

_HEAP_BYTES = 256_000_000


def open_index_data(data: Path) -> Index:
    """Open the tantivy index in `data`, which may be read-only."""
    if os.access(data, os.W_OK) or not data.exists():
        index = Index.open(str(data))
        index.config_reader(reload_policy="manual")
        return index
    # tantivy creates a lock file even to read. Once it has mapped the data it needs no path.
    with TemporaryDirectory() as link_directory:
        for file in data.iterdir():
            if file.suffix != ".lock":
                Path(link_directory, file.name).symlink_to(file.absolute())
        return open_index_data(Path(link_directory))


def write_documents(schema: Schema, data: Path | None, documents: Iterable[Document]) -> Index:
    """Add `documents` to the index in `data`, or with None to a new one in memory.

    After an error the index may hold some of them, so `data` should be a staging directory.
    """
    index = Index(schema, path=None if data is None else str(data))
    index.config_reader(reload_policy="manual")
    writer = index.writer(_HEAP_BYTES, num_threads=1)
    try:
        for document in documents:
            try:
                writer.add_document(document)
            except ValueError as error:
                # If the indexing thread has died, only `commit` reports the cause.
                _commit(writer, data)
                raise OSError(f"Can't write the index in {data}: {error}") from None
        _commit(writer, data)
    finally:
        with suppress(ValueError):
            writer.wait_merging_threads()
    index.reload()
    return index


def make_terms_query(schema: Schema, occur: Occur, terms: Iterable[str]) -> Query:
    """Make a BM25 query for `terms` on the field `words`."""
    return Query.boolean_query(
        [(occur, Query.term_query(schema, "words", term, "freq")) for term in terms]
    )


def _commit(writer: IndexWriter, data: Path | None) -> None:
    try:
        writer.commit()
    except ValueError as error:
        raise OSError(f"Can't write the index in {data}: {error}") from None
