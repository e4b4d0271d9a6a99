"""`reference_retriever`: queries the sources for low-confidence and spotted mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import MENTIONS, Reference, set_failed_sources, set_references
from ..sources.bundle import load_sources, save_sources
from ..sources.cache import QueryCache, validate_results
from ..sources.protocol import AnySource, ContextSource, Outage, SearchResult, Spotter
from .base.component import Component, check_probability
from .retrieval.deduplication import deduplicate_references
from .retrieval.queries import QueryBuilder, Request
from .shared.saved_strings import install_string_filter

# spaCy imports every factory's module before it creates any pipeline.
install_string_filter()

DEFAULT_CONFIG = {
    "sources": {},
    "doubt_below": 0.95,
    "skip_labels": [],
    "mention_queries": True,
    "sentence_queries": False,
    "exact_names": False,
    "cache_size": 20_000,
}


@Language.factory(
    "reference_retriever",
    requires=["doc.spans"],
    assigns=["doc._.references", "doc._.failed_sources"],
    default_config=DEFAULT_CONFIG,
)
def make_retriever(
    nlp: Language,
    name: str,
    sources: dict[str, Any],
    doubt_below: float | None,
    skip_labels: list[str],
    mention_queries: bool,
    sentence_queries: bool,
    exact_names: bool,
    cache_size: int,
) -> "ReferenceRetriever":
    return ReferenceRetriever(
        nlp.vocab,
        name,
        # Overrides are merged into a saved config, so they remove a source by setting it to null.
        sources={key: source for key, source in sources.items() if source is not None},
        doubt_below=doubt_below,
        skip_labels=skip_labels,
        mention_queries=mention_queries,
        sentence_queries=sentence_queries,
        exact_names=exact_names,
        cache_size=cache_size,
    )


class Retrieval(NamedTuple):
    """A Doc's references, the error of each unavailable source, and the sources queried."""

    references: list[Reference]
    failures: dict[str, str]
    sources: Mapping[str, AnySource]


class ReferenceRetriever(Component):
    """Sets `doc._.references` and `doc._.failed_sources`.

    A source that spots its own names is also queried for those, whatever the detector predicted.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    sources: The sources, by name.
    doubt_below: Only mentions with a lower score are queried. None selects all mentions and
        sentences, which with both query types gives the paper's M + 1 queries per sentence.
    skip_labels: Mentions with these labels are never selected, though a source may spot them.
    mention_queries: Whether to query each selected or spotted mention.
    sentence_queries: Whether to query each sentence that has a selected mention.
    exact_names: Whether an index returns only entries with the mention as a title or alias.
    cache_size: The number of search results in the LRU cache.
    """

    factory = "reference_retriever"

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        sources: Mapping[str, AnySource],
        doubt_below: float | None,
        skip_labels: Iterable[str],
        mention_queries: bool,
        sentence_queries: bool,
        exact_names: bool,
        cache_size: int,
    ) -> None:
        super().__init__(vocab, name)
        for key, source in sources.items():
            if not isinstance(source, AnySource):
                raise ValueError(
                    f"The source '{key}' has no `search` method. Name a registered function, as in "
                    '{"@misc": "spacy-globalner.IndexSource.v1", "path": "my-index"}.'
                )
        if doubt_below is not None:
            check_probability("doubt_below", doubt_below)
        self._sources = dict(sources)
        self.doubt_below = doubt_below
        self.skip_labels = frozenset(skip_labels)
        self.mention_queries = mention_queries
        self.sentence_queries = sentence_queries
        self.exact_names = exact_names
        self.cache = QueryCache(cache_size)

    @property
    def sources(self) -> Mapping[str, AnySource]:
        return MappingProxyType(self._sources)

    def set_source(self, name: str, source: AnySource) -> None:
        """Add or replace the `source` called `name`. To be saved, it must be in the config too."""
        # A batch in another thread keeps the dict that it started with.
        self._sources = {**self._sources, name: source}
        self.cache.clear()

    def predict(self, docs: Sequence[Doc]) -> list[Retrieval]:
        """Query the sources for `docs`, without modifying them."""
        sources = self._sources
        builders = [
            QueryBuilder(doc, self._get_segmentation(doc), exact=self.exact_names) for doc in docs
        ]
        selected = [self._select_queries(builder) for builder in builders]
        responses: list[list[tuple[Request, str, SearchResult]]] = [[] for _ in docs]
        for name, source in sources.items():
            requests = selected
            if isinstance(source, Spotter) and self.mention_queries:
                requests = [
                    list(dict.fromkeys(builder.request_spotted(source) + others))
                    for builder, others in zip(builders, selected, strict=True)
                ]
            results = self._search_source(name, source, builders, requests)
            for rows, doc_requests, doc_results in zip(responses, requests, results, strict=True):
                rows += [(r, name, hits) for r, hits in zip(doc_requests, doc_results, strict=True)]
        return [Retrieval(*_merge_results(rows), sources) for rows in responses]

    def set_annotations(self, docs: Sequence[Doc], retrievals: list[Retrieval]) -> None:
        """Write the references and failures in `retrievals` to `docs`."""
        for doc, (references, failures, sources) in zip(docs, retrievals, strict=True):
            if failures or doc.user_data:
                set_failed_sources(doc, failures)
            if references or doc.user_data:
                set_references(doc, references)
            if self._encoder is not None and sources:
                state = self._encoder.get_tagging_state(doc)
                self._encoder.set_tagging_state(doc, state._replace(sources=sources))
        self._release_encodings(docs)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy the files of each source that has `bundle` set into the directory `path`."""
        save_sources(self._sources, Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Open the sources, using their copies in the directory `path`."""
        load_sources(self._sources, Path(path))
        self.cache.clear()
        return self

    def _select_queries(self, builder: QueryBuilder) -> list[Request]:
        needs_mentions = self.mention_queries or self.doubt_below is not None
        if needs_mentions and MENTIONS not in builder.doc.spans:
            raise ValueError(
                f"'{self.name}' needs doc.spans[{MENTIONS!r}]. Put a `mention_detector` before it."
            )
        return builder.request_low_confidence(
            self.doubt_below,
            mentions=self.mention_queries,
            sentences=self.sentence_queries,
            skip_labels=self.skip_labels,
        )

    def _search_source(
        self,
        name: str,
        source: AnySource,
        builders: list[QueryBuilder],
        requests: list[list[Request]],
    ) -> Iterator[list[SearchResult]]:
        """Yield the results of one source for each Doc."""
        if isinstance(source, ContextSource):
            for builder, doc_requests in zip(builders, requests, strict=True):
                queries = [(request.passage_index, request.query) for request in doc_requests]
                segmentation = builder.segmentation
                hits = source.search_from(segmentation.passage_texts, queries) if queries else []
                yield validate_results(name, hits, queries)
        else:
            results = self.cache.search(name, source, (r.query for rs in requests for r in rs))
            yield from ([results[r.query] for r in doc_requests] for doc_requests in requests)


def _merge_results(
    responses: list[tuple[Request, str, SearchResult]],
) -> tuple[list[Reference], dict[str, str]]:
    if not responses:
        return [], {}
    failures = {}
    by_passage: dict[int, list[Reference]] = defaultdict(list)
    # Mention queries sort first, so deduplication keeps their copy over a sentence query's.
    for (query, start, end, passage_index), name, result in sorted(
        responses, key=lambda response: response[0].query.kind
    ):
        if isinstance(result, Outage):
            failures[name] = str(result)
        else:
            by_passage[passage_index] += [
                Reference(hit.text, hit.title, hit.url, name, query.text, hit.score, start, end)
                for hit in result
            ]
    return [r for rows in by_passage.values() for r in deduplicate_references(rows)], failures
