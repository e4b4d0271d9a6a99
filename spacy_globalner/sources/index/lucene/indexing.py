"""Build a Lucene index with the same name keys and terms as the embedded index."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...analysis.index_keys import make_index_keys
from ...analysis.terms import analyze_text
from ...entry import Entry, serialize_entry
from .. import store
from .java import LuceneError, RemoteProxy, find_java

KIND = "lucene"

_BATCH_SIZE = 1000


def build_lucene_index(entries: Iterable[Entry], directory: Path) -> int:
    """Index `entries` in `directory`, replacing any index there, and return their count."""
    find_java()
    with store.stage_index(directory, KIND) as manifest:
        writer = RemoteProxy("Writer", str(manifest.data.absolute()))
        try:
            entry_count, labels = _write_entries(entries, writer)
            if not entry_count:
                raise ValueError("The collection has no entries.")
            # A server that crashed and restarted has lost the earlier batches.
            if (written_count := writer.call("commit")) != entry_count:
                raise LuceneError(f"it contains {written_count} of {entry_count} entries")
            manifest.metadata.update(entry_count=entry_count, labels=sorted(labels - {""}))
        except LuceneError as error:
            raise ValueError(f"Lucene couldn't write the index at {directory}: {error}") from None
        finally:
            with suppress(ValueError):
                writer.call("close")
    return entry_count


def encode_key(key: str) -> str:
    """Make a name key one term. Lucene's analyzer doesn't split at a no-break space."""
    return "\u00a0".join(key.split())


def _write_entries(entries: Iterable[Entry], writer: RemoteProxy) -> tuple[int, set[str]]:
    """Send `entries` to `writer`, and return their count and their labels."""
    entry_count, labels, remaining = 0, set[str](), iter(entries)
    pending: Future[None] | None = None
    # Java indexes one batch while the next is read.
    with ThreadPoolExecutor(1) as executor:
        while batch := list(islice(remaining, _BATCH_SIZE)):
            rows = list(map(_make_row, batch))
            if pending:
                pending.result()
            pending = executor.submit(writer.call, "add", rows)
            entry_count += len(batch)
            labels.update(entry.label for entry in batch)
    if pending:
        pending.result()
    return entry_count, labels


def _make_row(entry: Entry) -> tuple[str, str, str]:
    """Return the fields `keys`, `contents` and `raw`."""
    keys = " ".join(map(encode_key, make_index_keys(entry)))
    # No query contains the term "|", so no phrase spans from a name into the text.
    contents = " | ".join(
        " ".join(analyze_text(text)) for text in (entry.title, *entry.aliases, entry.text)
    )
    return keys, contents, serialize_entry(entry).decode()
