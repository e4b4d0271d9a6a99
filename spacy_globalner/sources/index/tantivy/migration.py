"""Reading the entries of a format 1 index, which stored only their text, title and URL."""

import json
from collections import defaultdict
from collections.abc import Iterator

from tantivy import DocAddress, Query, Searcher

from ...analysis.html import strip_html
from ...analysis.names import SPELLING
from ...entry import Entry
from .documents import ID, make_key_query


def parse_legacy_entry(content: bytes) -> Entry:
    """Decode a stored entry, which has no id or aliases."""
    text, title, url = json.loads(content)
    return Entry(title, strip_html(text), url=url)


def read_legacy_entries(searcher: Searcher) -> Iterator[Entry]:
    """Yield all entries, with their ids and aliases recovered from the term dictionary."""
    ids, names = _invert_keys(searcher, ID), _invert_keys(searcher, SPELLING)
    hits = searcher.search(Query.all_query(), max(searcher.num_docs, 1), count=False).hits
    for position in sorted(_get_position(address) for _, address in hits):
        entry = parse_legacy_entry(searcher.doc(DocAddress(*position))["entry"][0])
        aliases = [
            name for name in names.pop(position, ()) if name != " ".join(entry.title.split())
        ]
        yield entry._replace(aliases=tuple(aliases), id="".join(ids.pop(position, ())))


def _invert_keys(searcher: Searcher, key_type: str) -> dict[tuple[int, int], list[str]]:
    values = defaultdict(list)
    for key, _ in searcher.terms_with_prefix("keys", key_type):
        limit = max(searcher.doc_freq("keys", key), 1)
        for _, address in searcher.search(make_key_query(key), limit, count=False).hits:
            values[_get_position(address)].append(key[1:])
    return values


def _get_position(address: DocAddress) -> tuple[int, int]:
    return address.segment_ord, address.doc
