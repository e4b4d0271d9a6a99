"""Building and updating the embedded index (tantivy)."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from tantivy import Document, Index, Query, Searcher

from ...analysis.navigation import ArticleFilter
from ...entry import Entry, deserialize_entry, serialize_entry
from .. import store
from ..engine import open_index_data, write_documents
from .deletions import Deletions
from .documents import KIND, SCHEMA, list_identity_keys, make_document, read_entries
from .migration import read_legacy_entries

_COMPARED_ENTRY_COUNT = 1000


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

    `Deletions` selects the old entries to delete. tantivy only marks deleted documents, so the
    index is rewritten if there are any, or if its format is old.
    """
    store.read_manifest(directory, KIND)
    with store.stage_index(directory, KIND) as manifest, TemporaryFile(dir=manifest.data) as spool:
        with store.open_manifest(directory, KIND) as previous:
            searcher = open_index_data(previous.data).searcher()
            spot = previous.metadata["spot"]
        is_encyclopedia = previous.metadata.get("encyclopedia", not spot)
        deletions = Deletions(remove)
        articles = ArticleFilter(entries, keep_lists=keep_lists, is_encyclopedia=is_encyclopedia)
        written = 0
        for entry in articles:
            deletions.add_entry(entry)
            spool.write(serialize_entry(entry) + b"\n")
            written += 1
        spool.seek(0)
        kept_entries: Iterable[Entry] = ()
        if (
            remove
            or previous.format < store.FORMAT
            or _has_any_key(searcher, deletions.list_keys())
        ):
            deleted_rows = deletions.select_rows(_read_stored_entries(searcher, previous))
            old_entries = enumerate(_read_stored_entries(searcher, previous))
            kept_entries = (entry for row, entry in old_entries if row not in deleted_rows)
        else:
            for file in store.list_index_files(directory)[1:]:
                shutil.copyfile(file, manifest.data / file.name)
            manifest.metadata.update(previous.metadata)
        all_entries = chain(kept_entries, map(deserialize_entry, spool))
        documents = _make_documents(all_entries, manifest.metadata, lambda: spot)
        write_documents(SCHEMA, manifest.data, documents)
        manifest.metadata.update(spot=spot, encyclopedia=is_encyclopedia)
    deleted = searcher.num_docs + written - manifest.metadata["entry_count"]
    return IndexStats(written, deleted, articles.skipped_count, spot)


def has_most_entries(entries: Iterable[Entry], directory: Path) -> bool:
    """Check whether `entries` has over half of a sample of the index in `directory`."""

    def identify_entry(entry: Entry) -> str:
        return "".join(list_identity_keys(entry)) or entry.text

    try:
        with store.open_manifest(directory, KIND) as manifest:
            old_entries = _read_stored_entries(open_index_data(manifest.data).searcher(), manifest)
            missing = set(map(identify_entry, islice(old_entries, _COMPARED_ENTRY_COUNT)))
    except store.CorruptIndexError:
        return True  # It has no readable entry to lose.
    sample_size = len(missing)
    for entry in entries:
        missing.discard(identify_entry(entry))
        if 2 * len(missing) < max(sample_size, 1):
            return True
    return False


def _read_stored_entries(searcher: Searcher, manifest: store.IndexManifest) -> Iterator[Entry]:
    return read_legacy_entries(searcher) if manifest.format == 1 else read_entries(searcher)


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


def _has_any_key(searcher: Searcher, keys: Iterable[str]) -> bool:
    query = Query.term_set_query(SCHEMA, "keys", list(keys))
    return bool(searcher.search(query, 1, count=False).hits)
