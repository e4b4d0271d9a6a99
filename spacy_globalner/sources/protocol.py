"""The interfaces that a source of references implements."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from .entry import Entry

QueryKind = Literal["mention", "sentence"]


class Query(NamedTuple):
    """Plain words from the user's text, never query syntax.

    text: The mention or the sentence.
    kind: "mention" or "sentence".
    exact: Whether a source with named entries should return only the entries of this name.
    """

    text: str
    kind: QueryKind = "mention"
    exact: bool = False


class Hit(NamedTuple):
    """One search result.

    text: The passage, or an entry's description.
    title: The title of its page or entry.
    url: A link to it.
    score: The source's relevance score, comparable only among one query's hits.
    """

    text: str
    title: str = ""
    url: str = ""
    score: float = 0.0


class Candidate(NamedTuple):
    """An entry that a span of text may refer to.

    start, end: The span's character offsets.
    name: The title or alias that matched, as the collection writes it.
    entry: The entry.
    """

    start: int
    end: int
    name: str
    entry: Entry


class TermStatistics(NamedTuple):
    """The size of a list, and the number of its entries that have a term in one of their names."""

    entry_count: int
    count_entries: Callable[[str], int]


class Outage(Exception):
    """Returned, not raised, instead of a query's hits when a retry may succeed.

    The text is tagged without those hits, the Doc records the message, and nothing is cached.
    """


SearchResult = Sequence[Hit] | Outage


@runtime_checkable
class Source(Protocol):
    """A source whose results depend only on the query, and are therefore cached."""

    def search(self, queries: Sequence[Query]) -> Sequence[SearchResult]:
        """Return each query's hits, best first. They must not depend on the other `queries`."""
        ...


@runtime_checkable
class ContextSource(Protocol):
    """A source whose results depend on the document, and are therefore never cached."""

    def search_from(
        self, sentences: Sequence[str], queries: Sequence[tuple[int, Query]]
    ) -> Sequence[SearchResult]:
        """Return the hits for one document's (index into `sentences`, query) pairs."""
        ...


AnySource = Source | ContextSource


@runtime_checkable
class Spotter(Protocol):
    """A source that finds its own names in text. They are queried at any detector confidence."""

    def spot(self, text: str) -> Iterable[tuple[int, int]]:
        """Return the (start, end) character offsets of each of the source's names in `text`."""
        ...


@runtime_checkable
class CandidateSource(Protocol):
    """A local source that proposes entries for the linker to rank."""

    def find_candidates(self, text: str, spans: Sequence[tuple[int, int]]) -> list[Candidate]:
        """Return the candidates, in any order.

        text: The document's text.
        spans: The (start, end) character offsets of the tagger's entities. A source that spots
            also proposes its names anywhere else in `text`. Candidates may overlap.
        """
        ...
