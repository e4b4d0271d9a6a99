"""Converting corpora to the files that `spacy train` reads."""

from collections.abc import Sequence
from pathlib import Path

from spacy.tokens import Doc

from ..annotations import set_annotated_labels
from .corpus import get_labels, write_corpus


def write_converted(docs: Sequence[Doc], output: Path, *, partial: bool = False) -> str:
    """Write `docs` as a DocBin and return a summary.

    With `partial`, the Docs count as annotated only for the labels that occur in them.
    """
    labels = get_labels(docs)
    if partial:
        for doc in docs:
            set_annotated_labels(doc, labels)
    write_corpus(docs, output)
    entity_count = sum(len(doc.ents) for doc in docs)
    return f"Wrote {len(docs):,} texts with {entity_count:,} entities {labels} to {output}"
