"""A source over a Lucene index: one from `globalner index`, from Anserini, or a prebuilt one."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ....io.text import replace_surrogates
from ...analysis.candidates import find_entity_candidates
from ...file_source import FileSource
from ...protocol import Candidate, Hit, Query
from .. import store
from .anserini import AnseriniIndex
from .java import LuceneError, Server
from .native import NativeIndex

PREBUILT = "prebuilt:"

_ANALYZER_SETTINGS = ("language", "stemming", "stemmer", "stopwords")

LuceneIndex = NativeIndex | AnseriniIndex


class LuceneSource(FileSource[LuceneIndex]):
    """Searches a snapshot of a Lucene index, taken when it is first opened.

    path: The index's directory, or `prebuilt:NAME` for one of pyserini's prebuilt indexes.
    mention_hits: The maximum number of hits per mention query.
    sentence_hits: The maximum number of hits per sentence query.
    bundle: Whether a saved pipeline includes a copy of the index.
    analyzer: Arguments for pyserini's `get_lucene_analyzer`, for an index that Anserini built
        with a non-default analyzer.
    """

    def __init__(
        self,
        path: Path,
        *,
        mention_hits: int = 3,
        sentence_hits: int = 3,
        bundle: bool = True,
        analyzer: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(path, bundle=bundle)
        self.limits = {"mention": mention_hits, "sentence": sentence_hits}
        self.analyzer = dict(analyzer or {})
        if unknown := sorted(self.analyzer.keys() - _ANALYZER_SETTINGS):
            raise ValueError(f"`analyzer` takes {', '.join(_ANALYZER_SETTINGS)}, not {unknown}.")
        self._process_id = os.getpid()

    @property
    def labels(self) -> frozenset[str]:
        """The entity labels that the entries have."""
        return self.open().labels

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        """Return each query's hits, best first."""
        with self._use_index() as index:
            return [self._search_one(index, query) for query in queries]

    def find_candidates(self, text: str, spans: Sequence[tuple[int, int]]) -> list[Candidate]:
        """Propose entries for the entity `spans` of `text`. Lucene doesn't spot other names."""
        with self._use_index() as index:
            return find_entity_candidates(replace_surrogates(text), spans, index.match_name)

    @contextmanager
    def _use_index(self) -> Iterator[LuceneIndex]:
        """Open the index in this process, and name it in any error from Lucene."""
        if self._process_id != os.getpid():
            # A forked child has its own server, and a rebuild may have removed the parent's data.
            self._opened, self._process_id = None, os.getpid()
        index = self.open()
        try:
            yield index
        except LuceneError as error:
            raise ValueError(f"Lucene couldn't search {self.location}: {error}") from None

    def _search_one(self, index: LuceneIndex, query: Query) -> list[Hit]:
        text, limit = replace_surrogates(query.text), self.limits[query.kind]
        if not limit:
            return []
        if query.kind == "sentence":
            return index.search_sentence(text, limit)
        return index.search_name(text, limit, query.exact)

    def _open(self, location: Path) -> LuceneIndex:
        if location.name.startswith(PREBUILT):
            location = self.location = _download_prebuilt(location.name.removeprefix(PREBUILT))
        if store.get_index_kind(location) is None and any(location.glob("segments_*")):
            return AnseriniIndex(location, self.analyzer)
        return NativeIndex(location)


def _download_prebuilt(name: str) -> Path:
    # A separate server shows its progress bar, and doesn't block searches of other indexes.
    server = Server(quiet=False)
    try:
        return Path(server.call("download", name)).absolute()
    except LuceneError as error:
        raise ValueError(f"Couldn't get the prebuilt index {name!r}: {error}") from None
    finally:
        server.stop()
