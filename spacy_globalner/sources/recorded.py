"""Search results that were recorded once, and are replayed from a file.

The file is JSON Lines: `{"format": 1}`, and then `{"query", "kind", "hits"}` for each query.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..io.atomic import atomic_write
from ..io.json_values import parse_records
from ..io.text import read_lines
from ..io.versions import check_version
from .analysis.terms import make_match_key
from .file_source import FileSource
from .protocol import Hit, Query

FORMAT = 1


def write_recording(results: Iterable[tuple[Query, Sequence[Hit]]], path: Path) -> int:
    """Write `results` to `path`, and return the number of queries."""
    count = 0
    with atomic_write(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        print(json.dumps({"format": FORMAT}), file=file)
        for query, hits in results:
            fields = [{key: value for key, value in hit._asdict().items() if value} for hit in hits]
            record = {"query": query.text, "kind": query.kind, "hits": fields}
            print(json.dumps(record, ensure_ascii=False), file=file)
            count += 1
    return count


class RecordedSource(FileSource[dict[Query, list[Hit]]]):
    """Replays the hits of the recorded query with the same kind, letters and digits."""

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        """Return the recorded hits for each of `queries`, or none if it wasn't recorded."""
        recording = self.open()
        return [recording.get(_normalize_query(query), []) for query in queries]

    def _open(self, location: Path) -> dict[Query, list[Hit]]:
        if not location.is_file():
            raise ValueError(f"There is no file of recorded results at {location}.")
        records = parse_records(read_lines(location))
        _, header = next(records, ("", {}))
        if "format" not in header:
            raise ValueError(f'{location} must start with the line {{"format": {FORMAT}}}.')
        check_version(header["format"], FORMAT, str(location))
        recording: dict[Query, list[Hit]] = {}
        for record_location, record in records:
            try:
                key = _normalize_query(Query(record["query"], record["kind"]))
                hits = [Hit(**fields) for fields in record["hits"]]
            except (KeyError, TypeError) as error:
                raise ValueError(
                    f"{record_location}: expected `query`, `kind` and `hits` ({error})."
                ) from None
            if key.text and hits:
                recording.setdefault(key, hits)
        return recording


def _normalize_query(query: Query) -> Query:
    return Query(make_match_key(query.text), query.kind)
