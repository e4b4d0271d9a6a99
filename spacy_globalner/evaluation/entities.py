"""Gold and predicted entities in one coordinate system: the tokens of the gold Docs."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.training import Alignment

from ..annotations import get_confidence, get_span_references
from ..pipeline.linking.targets import NIL, has_links


class Entity(NamedTuple):
    """An entity at `golds[doc_index][start:end]`.

    kb_id: Its entry's id, "" for no entry, or None if its gold text has no ids at all.
    confidence: The pipeline's confidence, or None if it gives none.
    reference: The text of its best reference, or "".
    """

    doc_index: int
    start: int
    end: int
    label: str
    kb_id: str | None = ""
    confidence: float | None = None
    reference: str = ""

    @property
    def location(self) -> tuple[int, int, int]:
        return self.doc_index, self.start, self.end


def collect_gold_entities(golds: Sequence[Doc]) -> list[Entity]:
    """Return the entities of `golds` in corpus order."""
    entities = []
    for doc_index, gold in enumerate(golds):
        is_linked = has_links(gold)
        for span in gold.ents:
            kb_id = _get_kb_id(span) if is_linked else None
            entities.append(Entity(doc_index, span.start, span.end, span.label_, kb_id))
    return entities


def align_predictions(docs: Iterable[Doc], golds: Sequence[Doc]) -> list[Entity]:
    """Project the entities of `docs` onto the tokens of `golds`, as spaCy's NER scorer does.

    A prediction that touches an unannotated gold token is neither right nor wrong, and is dropped.
    """
    return [
        entity
        for doc_index, (doc, gold) in enumerate(zip(docs, golds, strict=True))
        for entity in _align_doc(doc, gold, doc_index)
    ]


def check_same_texts(docs: Sequence[Doc], golds: Sequence[Doc]) -> None:
    """Raise a ValueError unless `docs` are predictions for the texts of `golds`, in order.

    Some systems rewrite a few words, such as quotes, so only most words have to be equal.
    """
    if len(docs) != len(golds):
        raise ValueError(f"There are {len(docs):,} predicted texts for {len(golds):,} gold texts.")
    changed_count = 0
    for number, (doc, gold) in enumerate(zip(docs, golds, strict=True), 1):
        if _has_same_characters(doc, gold):
            continue
        if len(doc) != len(gold):
            raise ValueError(
                f"Text {number} has {len(doc)} predicted words for {len(gold)} gold words: "
                f"{gold.text[:60]!r}."
            )
        changed_count += sum(a.text != b.text for a, b in zip(doc, gold, strict=True))
    if changed_count > sum(map(len, golds)) / 2:
        raise ValueError("Most predicted words differ from the gold words at the same position.")


def _align_doc(doc: Doc, gold: Doc, doc_index: int) -> Iterator[Entity]:
    if not doc.ents:
        return
    words, gold_words = [token.text for token in doc], [token.text for token in gold]
    alignment = None
    if words != gold_words and _has_same_characters(doc, gold):
        alignment = Alignment.from_strings(words, gold_words).x2y
    for span in doc.ents:
        indices = (
            range(span.start, span.end) if alignment is None else alignment[span.start : span.end]
        )
        if not len(indices):
            continue
        start, end = int(indices[0]), int(indices[-1]) + 1
        if all(token.ent_iob for token in gold[start:end]):
            reference = next((r.content for r in get_span_references(span)), "")
            kb_id, confidence = _get_kb_id(span), get_confidence(span)
            yield Entity(doc_index, start, end, span.label_, kb_id, confidence, reference)


def _has_same_characters(doc: Doc, gold: Doc) -> bool:
    return "".join(doc.text.split()) == "".join(gold.text.split())


def _get_kb_id(span: Span) -> str:
    return "" if span.kb_id_ == NIL else span.kb_id_
