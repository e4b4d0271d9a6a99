"""The evidence page: entities with their links and references, as self-contained HTML."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

from markupsafe import Markup
from spacy.tokens import Doc

from ..annotations import doc_to_record
from .environment import environment

Record = Mapping[str, Any]

_BUFFER_SIZE = 1 << 22


@dataclass
class _Summary:
    """Counts over all records. The keys of `entries` are (title, id, source)."""

    text_count: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    entries: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def add_record(self, record: Record) -> None:
        self.text_count += 1
        for entity in record["entities"]:
            self.labels[entity["label"]] += 1
            if kb_id := entity.get("kb_id"):
                entry = entity.get("entry") or {}
                self.entries[entry.get("title", ""), kb_id, entry.get("source", "")] += 1


def stream_html(records: Iterable[Record], *, page: bool = True) -> Iterator[str]:
    """Yield the evidence page in chunks, in memory that doesn't grow with the number of texts.

    records: The results of `doc_to_record`. They are iterated once.
    page: Whether to yield a complete HTML document, rather than a fragment to embed.
    """
    summary = _Summary()
    article = environment.get_template("evidence_article.html")
    # The summary comes first on the page, but is complete only after the last record.
    with SpooledTemporaryFile(
        _BUFFER_SIZE, "w+", encoding="utf-8", errors="surrogatepass", newline=""
    ) as articles:
        for record in records:
            summary.add_record(record)
            vetoed = _group_vetoed_candidates(record)
            articles.write(article.render(record=record, number=summary.text_count, vetoed=vetoed))
        articles.seek(0)
        chunks = map(Markup, iter(partial(articles.read, _BUFFER_SIZE), ""))
        template = environment.get_template("evidence.html")
        yield from template.generate(summary=summary, articles=chunks, page=page)


def _group_vetoed_candidates(record: Record) -> dict[tuple[int, int], list[Record]]:
    """Group the candidates that weren't linked by their character offsets, best score first."""
    candidates_by_span = defaultdict(list)
    candidates = record.get("candidates", ())
    for candidate in sorted(candidates, key=lambda c: (c["start"], c["end"], -c["score"])):
        if not candidate["is_linked"]:
            candidates_by_span[candidate["start"], candidate["end"]].append(candidate)
    return dict(candidates_by_span)


@dataclass
class Report:
    """An evidence page. A notebook displays it, and `str()` returns the HTML document."""

    records: list[dict[str, Any]] = field(repr=False)

    def __str__(self) -> str:
        return "".join(stream_html(self.records))

    def _repr_html_(self) -> str:
        return "".join(stream_html(self.records, page=False))


def render(docs: Doc | Iterable[Doc]) -> Report:
    """Render entities with their confidences, links, vetoed candidates and references.

    docs: One processed Doc, or any number of them.
    RETURNS: A report that a notebook displays, and that `str()` converts to an HTML document.
    """
    records = []
    for doc in [docs] if isinstance(docs, Doc) else docs:
        if not isinstance(doc, Doc):
            raise TypeError(f"`render` takes Docs, not {type(doc).__name__}. Pass it nlp(text).")
        records.append(doc_to_record(doc, include_candidates=True))
    return Report(records)
