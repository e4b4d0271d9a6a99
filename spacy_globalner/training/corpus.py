"""Reading labelled data in any supported format, and writing it as a DocBin."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training.corpus import walk_corpus
from spacy.vocab import Vocab

from ..io.atomic import atomic_write
from ..io.directories import walk
from ..io.files import JSONL, File, get_file_type, open_bytes
from ..io.records import read_records
from ..io.text import DEFAULT_ENCODING
from ..tokenization import enable_markup_tokenization
from .conll import read_conll
from .formats.exports import parse_exports

_EXPORT_TYPES = (*JSONL, ".csv")
_CONLL_TYPES = (".conll", ".conllu", ".iob", ".iob2", ".bio", ".tsv", ".txt")


def read_corpus(
    path: Path,
    vocab: Vocab,
    *,
    word_column: int | None = None,
    tag_column: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    tokenizer: Callable[[str], Doc] | None = None,
    is_predicted: bool = False,
) -> list[Doc]:
    """Read gold Docs from a DocBin, a CoNLL file, or a Prodigy, doccano or Label Studio export.

    path: A file, or a directory or .zip archive of files. A file that doesn't end in .spacy,
        .json, .jsonl, .ndjson or .csv is CoNLL.
    vocab: The vocabulary of the Docs.
    word_column, tag_column: The CoNLL columns, as for `read_conll`.
    encoding: The encoding of text files.
    tokenizer: Tokenizes the text of exports with `vocab`, such as `nlp.make_doc`. By default
        the tokenizer of the vocabulary's language, or of English.
    is_predicted: Whether to read the `entities` of `globalner tag` from a record that also has an
        annotator's labels.
    """
    if not path.exists():
        raise FileNotFoundError(f"There is no corpus at {path}.")
    read_columns = partial(
        read_conll, vocab=vocab, word_column=word_column, tag_column=tag_column, encoding=encoding
    )
    docs: list[Doc] = []
    records: list[tuple[str, dict[str, Any]]] = []
    for file in _list_files(path):
        file_type = get_file_type(file)
        if file_type == ".spacy":
            docs += read_docbin(file).get_docs(vocab)
        elif file_type in _EXPORT_TYPES:
            records += read_records(file, ["annotation_id"], encoding=encoding)
        else:
            docs += read_columns(file)
    if records:
        tokenizer = tokenizer or make_tokenizing_pipeline(vocab.lang or "en", vocab).tokenizer
        docs += parse_exports(records, tokenizer, is_predicted=is_predicted)
    if not docs:
        reason = ": all its tasks were rejected, skipped or not annotated" if records else ""
        raise ValueError(f"{path} holds no labelled text{reason}.")
    return docs


def make_tokenizing_pipeline(lang: str, vocab: Vocab | None = None) -> Language:
    """Return a blank pipeline that tokenizes the language `lang` as our trained pipelines do."""
    try:
        nlp = spacy.blank(lang, vocab=True if vocab is None else vocab)
    except ImportError as error:
        raise ValueError(f"Can't load a tokenizer for the language {lang!r}: {error}") from None
    enable_markup_tokenization(nlp)
    return nlp


def _list_files(path: Path) -> Iterator[File]:
    if path.is_dir() and any(path.rglob("*.spacy")):
        # Like `spacy train`, ignore any other files beside DocBins.
        yield from walk_corpus(path, ".spacy")
    elif path.is_dir() or get_file_type(path) == ".zip":
        yield from (file for _, file in walk(path, (".spacy", *_EXPORT_TYPES, *_CONLL_TYPES)))
    else:
        yield path


def read_docbin(path: File) -> DocBin:
    with open_bytes(path) as file:
        content = file.read()
    try:
        return DocBin().from_bytes(content)
    except ValueError:
        raise ValueError(f"{path} is not a DocBin, or is corrupt.") from None


def write_corpus(docs: Iterable[Doc], path: Path) -> None:
    """Write `docs`, with their references, to the DocBin `path`."""
    check_docbin_suffix(path)
    with atomic_write(path) as temporary_path:
        DocBin(docs=docs, store_user_data=True).to_disk(temporary_path)


def check_docbin_suffix(path: Path) -> None:
    if path.suffix != ".spacy":
        raise ValueError(f"spaCy reads only corpora whose names end in .spacy, got {path}.")


def get_labels(docs: Iterable[Doc]) -> list[str]:
    """Return the sorted entity labels of `docs`."""
    return sorted({entity.label_ for doc in docs for entity in doc.ents})
