"""The evidence page: entities with their links and references, as self-contained HTML."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any

from markupsafe import Markup
from spacy.tokens import Doc

from ..aggregation.mentions import find_contenders, get_link_status, make_mention
from ..aggregation.table import EntityTable
from ..annotations import doc_to_record
from .environment import environment

Record = Mapping[str, Any]

_BUFFER_SIZE = 1 << 22
_TOP_ROW_COUNT = 100


@dataclass
class _Summary:
    """Counts over all records."""

    text_count: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    link_statuses: Counter[str] = field(default_factory=Counter)

    def add_record(self, record: Record) -> None:
        self.text_count += 1
        self.labels.update(entity["label"] for entity in record["entities"])
        self.link_statuses.update(map(get_link_status, record["entities"]))


def stream_html(records: Iterable[Record], *, page: bool = True) -> Iterator[str]:
    """Yield the evidence page in chunks, in memory that grows only with the distinct names.

    records: The results of `doc_to_record`. They are iterated once.
    page: Whether to yield a complete HTML document, rather than a fragment to embed.
    """
    summary = _Summary()
    article = environment.get_template("evidence_article.html")
    # The summary comes first on the page, but is complete only after the last record.
    with (
        EntityTable() as table,
        SpooledTemporaryFile(
            _BUFFER_SIZE, "w+", encoding="utf-8", errors="surrogatepass", newline=""
        ) as articles,
    ):
        for record in records:
            summary.add_record(record)
            entities = record["entities"]
            table.add_document(make_mention(e, record["text"], e["start"]) for e in entities)
            ties = {entity["start"]: find_contenders(entity) for entity in entities}
            articles.write(
                article.render(
                    record=record,
                    number=summary.text_count,
                    ties=ties,
                    unlinked=_group_unlinked_candidates(record),
                )
            )
        rows = table.build_rows()
        articles.seek(0)
        chunks = map(Markup, iter(partial(articles.read, _BUFFER_SIZE), ""))
        template = environment.get_template("evidence.html")
        yield from template.generate(
            summary=summary,
            rows=rows[:_TOP_ROW_COUNT],
            row_count=len(rows),
            articles=chunks,
            page=page,
        )


def _group_unlinked_candidates(record: Record) -> dict[tuple[int, int], list[Record]]:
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
    """Render entities with their confidences, links, other candidates and references.

    docs: One processed Doc, or any number of them.
    RETURNS: A report that a notebook displays, and that `str()` converts to an HTML document.
    """
    records = []
    for doc in [docs] if isinstance(docs, Doc) else docs:
        if not isinstance(doc, Doc):
            raise TypeError(f"`render` takes Docs, not {type(doc).__name__}. Pass it nlp(text).")
        records.append(doc_to_record(doc, include_candidates=True))
    return Report(records)
