"""Converting corpora to the files that `spacy train` reads."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.tokens import Doc

from ..annotations import set_annotated_labels
from .corpus import get_labels, write_corpus


def check_output(output: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Raise an error if writing `output` would replace an input, or a file without `overwrite`."""
    for path in inputs:
        if output.resolve() == path.resolve():
            raise ValueError(f"{output} is the input. Choose another --output.")
        if output.resolve().is_relative_to(path.resolve()):
            raise ValueError(f"{output} is inside the input {path}. Choose another --output.")
    if output.is_dir():
        raise ValueError(f"{output} is a directory. Set --output to a file name.")
    if output.is_file() and not overwrite:
        raise ValueError(f"{output} already exists. Pass --overwrite to replace it.")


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
