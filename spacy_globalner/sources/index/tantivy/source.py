"""The sources that retrieve from the embedded index (tantivy)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tantivy import Occur
from tantivy import Query as TantivyQuery

from ...analysis.candidates import find_entity_candidates, find_list_candidates
from ...analysis.matching import select_rarest_terms
from ...analysis.name_matching import match_mention
from ...analysis.navigation import ArticleFilter
from ...analysis.spotting import find_name_spans
from ...analysis.terms import analyze_text
from ...collection import read_collection
from ...entry import Entry
from ...file_source import FileSource
from ...protocol import Candidate, Hit, Query, TermStatistics
from .. import store
from ..engine import make_terms_query
from .documents import KIND, SCHEMA, read_entries
from .indexing import write_articles
from .reader import IndexReader, index_in_memory, open_index

# A sentence is searched by its rarest terms: the common ones take the time and add little.
_SENTENCE_TERMS = 8


class IndexSource(FileSource[IndexReader]):
    """Retrieves from an index as it was when first opened.

    path: A directory that `globalner index` built, or a collection file to index in memory.
    mention_hits: The maximum number of hits for a mention.
    sentence_hits: The maximum number of hits for a sentence.
    bundle: Whether saving the pipeline copies the index into it.
    """

    def __init__(
        self, path: Path, *, mention_hits: int = 3, sentence_hits: int = 3, bundle: bool = True
    ) -> None:
        super().__init__(path, bundle=bundle)
        self.limits = {"mention": mention_hits, "sentence": sentence_hits}

    def __getstate__(self) -> dict[str, Any]:
        """Include the entries of an in-memory index, whose file another process may not have."""
        state, reader = super().__getstate__(), self._opened
        if reader is not None and reader.in_memory:
            state["_snapshot"] = list(read_entries(reader.searcher)), reader.metadata["spot"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        snapshot = state.pop("_snapshot", None)
        self.__dict__.update(state)
        if snapshot is not None:
            self._opened = index_in_memory(snapshot[0], spot=snapshot[1])

    @property
    def spots_names(self) -> bool:
        """Whether names are found anywhere in a text. False for an encyclopedia."""
        return bool(self.open().metadata["spot"])

    @property
    def labels(self) -> frozenset[str]:
        """The entity labels that the entries have."""
        return frozenset(self.open().metadata.get("labels", ()))

    def search(self, queries: Sequence[Query]) -> list[list[Hit]]:
        """Return the hits for each of `queries`, best first."""
        reader = self.open()
        return [
            [Hit(entry.description, entry.title, entry.url, score) for score, entry in results]
            for results in (self._search(reader, query) for query in queries)
        ]

    def spot(self, text: str) -> list[tuple[int, int]]:
        """Return the character offsets of the whole names in `text`, and of their variants."""
        is_enabled = self.limits["mention"] and self.spots_names
        return find_name_spans(text, self.open()) if is_enabled else []

    def find_candidates(self, text: str, spans: Sequence[tuple[int, int]]) -> list[Candidate]:
        """Propose entries for the entity `spans` of `text`, and for the names spotted in it."""
        if self.spots_names:
            return find_list_candidates(text, spans, self.open())
        return find_entity_candidates(text, spans, self.open().match_name)

    def get_term_statistics(self) -> TermStatistics | None:
        """Return how often the list's names have each term, or None for an encyclopedia."""
        reader = self.open()
        statistics = TermStatistics(reader.searcher.num_docs, reader.count_entries)
        return statistics if self.spots_names else None

    def compute_fingerprint(self) -> str:
        """Return a hash of the entries, and of whether they are spotted."""
        metadata = self.open().metadata
        if "fingerprint" not in metadata:
            return super().compute_fingerprint()
        return f"{metadata['fingerprint']}-{int(metadata['spot'])}"

    def copy_data(self, destination: Path) -> None:
        """Write the index to the new directory `destination`."""
        reader = self.open()
        if not reader.in_memory:
            return super().copy_data(destination)
        articles = ArticleFilter(read_entries(reader.searcher), keep_lists=True)
        with store.stage_index(destination, KIND) as manifest:
            write_articles(articles, manifest.data, manifest.metadata, spot=self.spots_names)

    def _search(self, reader: IndexReader, query: Query) -> list[tuple[float, Entry]]:
        limit = self.limits[query.kind]
        if not limit:
            return []
        if query.kind == "mention":
            matches = match_mention(query.text, reader.match_name)[0]
            if matches or query.exact:
                return [(float(match.score), match.entry) for match in matches[:limit]]
        for text_query in _make_text_queries(query, reader):
            if results := reader.search_entries(text_query, limit):
                return results
        return []

    def _open(self, location: Path) -> IndexReader:
        if location.is_file():
            return index_in_memory(read_collection(location))
        return open_index(location)


class ListSource(IndexSource):
    """Retrieves from entries that were given in Python. The settings are those of `IndexSource`.

    A config can't hold the entries, so they come from `set_entries` or from a saved pipeline.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__(Path("list"), **settings)
        self._is_saved = False

    def set_entries(self, entries: Iterable[Entry], *, spot: bool = True) -> None:
        """Index `entries` in memory. `spot` is that of `build_index`."""
        self._opened = index_in_memory(entries, spot=spot)

    def set_location(self, location: Path) -> None:
        """Read the entries from the index at `location`."""
        super().set_location(location)
        self._is_saved = True

    def _open(self, location: Path) -> IndexReader:
        if not self._is_saved:
            raise ValueError(
                "A ListSource has no entries: they are saved with the pipeline only if `bundle` "
                "is true. Set the source to null in the config, and call `attach_indexes`."
            )
        return open_index(location)


def _make_text_queries(query: Query, reader: IndexReader) -> Iterator[TantivyQuery]:
    """Yield full-text queries, the strictest first."""
    terms = analyze_text(query.text)
    if query.kind == "sentence":
        get_frequency = partial(reader.searcher.doc_freq, "words")
        rarest_terms = select_rarest_terms(terms, get_frequency, _SENTENCE_TERMS)
        yield make_terms_query(SCHEMA, Occur.Should, rarest_terms)
        return
    if len(terms) > 1:
        yield TantivyQuery.phrase_query(SCHEMA, "words", list(terms))
    if terms:
        yield make_terms_query(SCHEMA, Occur.Must, terms)
