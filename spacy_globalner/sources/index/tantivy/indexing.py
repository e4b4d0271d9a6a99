"""Building and updating the embedded index (tantivy)."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from tantivy import Document, Index, Query, Searcher

from ...analysis.navigation import ArticleFilter
from ...entry import Entry, deserialize_entry, serialize_entry
from .. import store
from ..engine import open_index_data, write_documents
from .documents import (
    ID,
    KIND,
    SCHEMA,
    TITLE,
    list_identity_keys,
    make_document,
    read_entries,
)
from .migration import read_legacy_entries


class IndexStats(NamedTuple):
    """The outcome of a build or an update.

    written: The number of entries added.
    deleted: The number of entries replaced or removed.
    skipped_count: The number of list and disambiguation pages skipped.
    spot: Whether the index spots its names in text.
    """

    written: int
    deleted: int
    skipped_count: int
    spot: bool


def build_index(
    entries: Iterable[Entry],
    directory: Path,
    *,
    spot: bool | None = None,
    keep_lists: bool = False,
    is_encyclopedia: bool = False,
) -> IndexStats:
    """Index `entries` in `directory`, replacing any index there.

    With `spot=None`, names are spotted unless the collection is an encyclopedia, in which nearly
    every word is a title. `keep_lists` and `is_encyclopedia` are those of `ArticleFilter`.
    """
    articles = ArticleFilter(entries, keep_lists=keep_lists, is_encyclopedia=is_encyclopedia)
    with store.stage_index(directory, KIND) as manifest:
        metadata = manifest.metadata
        write_articles(articles, manifest.data, metadata, spot=spot)
        if not metadata["entry_count"]:
            hint = " but list and disambiguation pages. Pass --keep-lists to index them"
            raise ValueError(f"The collection has no entries{hint * bool(articles.skipped_count)}.")
    return IndexStats(metadata["entry_count"], 0, articles.skipped_count, metadata["spot"])


def write_articles(
    articles: ArticleFilter, data: Path | None, metadata: dict[str, Any], *, spot: bool | None
) -> Index:
    """Write a new index in `data`, or with None in memory, and fill its manifest's `metadata`."""

    def should_spot() -> bool:
        return not articles.is_encyclopedia if spot is None else spot

    index = write_documents(SCHEMA, data, _make_documents(articles, metadata, should_spot))
    metadata.update(spot=should_spot(), encyclopedia=articles.is_encyclopedia)
    return index


def update_index(
    entries: Iterable[Entry],
    directory: Path,
    *,
    remove: Sequence[str] = (),
    keep_lists: bool = False,
) -> IndexStats:
    """Remove the entries with the ids or titles in `remove`, and add `entries`, atomically.

    A new entry replaces the old ones with its id or, if it has none, with its title. tantivy only
    marks deleted documents, so the index is rewritten if there are any, or if its format is old.
    """
    store.read_manifest(directory, KIND)
    with store.stage_index(directory, KIND) as manifest, TemporaryFile(dir=manifest.data) as spool:
        with store.open_manifest(directory, KIND) as previous:
            searcher = open_index_data(previous.data).searcher()
            spot = previous.metadata["spot"]
        is_encyclopedia = previous.metadata.get("encyclopedia", not spot)
        deleted_keys = _make_removal_keys(searcher, remove, directory)
        articles = ArticleFilter(entries, keep_lists=keep_lists, is_encyclopedia=is_encyclopedia)
        written = 0
        for entry in articles:
            deleted_keys.update(list_identity_keys(entry)[:1])
            spool.write(serialize_entry(entry) + b"\n")
            written += 1
        spool.seek(0)
        old_entries: Iterable[Entry] = ()
        if previous.format == 1:
            old_entries = read_legacy_entries(searcher)
        elif _has_any_key(searcher, deleted_keys):
            old_entries = read_entries(searcher)
        else:
            for file in store.list_index_files(directory)[1:]:
                shutil.copyfile(file, manifest.data / file.name)
            manifest.metadata.update(previous.metadata)
        kept_entries = (e for e in old_entries if deleted_keys.isdisjoint(list_identity_keys(e)))
        all_entries = chain(kept_entries, map(deserialize_entry, spool))
        documents = _make_documents(all_entries, manifest.metadata, lambda: spot)
        write_documents(SCHEMA, manifest.data, documents)
        manifest.metadata.update(spot=spot, encyclopedia=is_encyclopedia)
    deleted = searcher.num_docs + written - manifest.metadata["entry_count"]
    return IndexStats(written, deleted, articles.skipped_count, spot)


def _make_documents(
    entries: Iterable[Entry], metadata: dict[str, Any], should_spot: Callable[[], bool]
) -> Iterator[Document]:
    """Yield each entry's document, continuing the count, hash and labels in `metadata`."""
    row = metadata.get("entry_count", 0)
    digest = bytes.fromhex(metadata.get("fingerprint", ""))
    labels = set(metadata.get("labels", ()))
    for entry in entries:
        labels.add(entry.label)
        content = serialize_entry(entry)
        # A hash chain gives the same fingerprint for a build as for a series of updates.
        digest = hashlib.sha256(digest + content).digest()
        yield make_document(entry, content, row, spot=should_spot())
        row += 1
    metadata.update(entry_count=row, fingerprint=digest.hex(), labels=sorted(labels - {""}))


def _make_removal_keys(searcher: Searcher, names: Sequence[str], directory: Path) -> set[str]:
    for name in names:
        if not _has_any_key(searcher, [ID + name, TITLE + name]):
            raise ValueError(f"No entry in {directory} has the id or title {name!r}.")
    return {key_type + name for name in names for key_type in (ID, TITLE)}


def _has_any_key(searcher: Searcher, keys: Iterable[str]) -> bool:
    query = Query.term_set_query(SCHEMA, "keys", list(keys))
    return bool(searcher.search(query, 1, count=False).hits)
