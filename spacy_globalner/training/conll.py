"""CoNLL columns to Docs. Tags may be IOB1, IOB2, BIOES or BILUO; "_" marks an unannotated word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..io.errors import InvalidRecordError
from ..io.files import File
from ..io.text import DEFAULT_ENCODING, read_lines

_TAG = re.compile(r"[O_]|[BIESLU]-\S.*")
_NUMBER = re.compile(r"\d+(?:(?:[-.:]|E\+)\d+)*", re.ASCII)
_UNANNOTATED = "_"
_DOCUMENT_MARKERS = ("-DOCSTART-", "# newdoc")
_METADATA = re.compile(r"# [^\t]*=|# id ")

Sentence = list[tuple[str, str]]


class _Row(NamedTuple):
    location: str
    line: str
    fields: list[str]


def read_conll(
    path: File,
    vocab: Vocab,
    *,
    word_column: int | None = None,
    tag_column: int | None = None,
    one_document: bool = False,
    encoding: str = DEFAULT_ENCODING,
) -> Iterator[Doc]:
    """Yield one Doc for each document that the file marks, or else for each sentence.

    path: A file with one word per line, in columns separated by tabs or spaces.
    vocab: The vocabulary of the Docs.
    word_column: Counted from 1. By default the first, or the second after a token number.
    tag_column: Counted from 1, or back from -1. By default the last.
    one_document: Treat a file without document markers as one document.
    encoding: The file's encoding.
    """
    documents = _read_documents(path, encoding)
    sentences = [sentence for document in documents for sentence in document]
    rows = [row for sentence in sentences for row in sentence]
    if not rows:
        return
    if word_column is None:
        word_column = _detect_word_column(sentences)
        if word_column == 2 and tag_column is None:
            _check_single_tag_column(rows)
    if tag_column is None:
        tag_column = -1
    parsed = [
        [[_parse_row(row, word_column, tag_column) for row in sentence] for sentence in document]
        for document in documents
    ]
    if min(word_column, tag_column) < 0:
        _check_column_counts(rows)
    if all(tag == _UNANNOTATED for document in parsed for pairs in document for _, tag in pairs):
        raise InvalidRecordError(
            rows[0].location, f'column {tag_column} is "_" on every line. Set --tag-column.'
        )
    if len(parsed) == 1 and not one_document:
        parsed = [[sentence] for sentence in parsed[0]]
    for document in parsed:
        words = ([pair for pair in sentence if pair[0]] for sentence in document)
        if nonempty := list(filter(None, words)):
            yield make_doc(nonempty, vocab)


def _read_documents(path: File, encoding: str) -> list[list[list[_Row]]]:
    """Return the rows of each sentence of each document, without comments."""
    documents: list[list[list[_Row]]] = [[[]]]
    for location, line in read_lines(path, encoding=encoding):
        line = line.rstrip(" \t")
        if line.startswith(_DOCUMENT_MARKERS):
            documents.append([[]])
        elif not line.strip():
            documents[-1].append([])
        else:
            is_tabbed = "\t" in line
            fields = [field.strip(" ") for field in line.split("\t" if is_tabbed else " ")]
            row = _Row(location, line, fields if is_tabbed else list(filter(None, fields)))
            if not _is_comment(row):
                documents[-1][-1].append(row)
    return [list(filter(None, document)) for document in documents]


def _is_comment(row: _Row) -> bool:
    """Tell a comment from a row whose word is "#"."""
    if not row.line.startswith("# "):
        return False
    return bool(_METADATA.match(row.line)) or not any(map(_TAG.fullmatch, row.fields[1:]))


def _detect_word_column(sentences: Sequence[Sequence[_Row]]) -> int:
    """Return 2 if the first column numbers the tokens, and 1 if it can hold words."""
    rows = [row for sentence in sentences for row in sentence]
    if any(len(row.fields) < 3 for row in rows):
        return 1
    pairs = [(a.fields, b.fields) for sentence in sentences for a, b in pairwise(sentence)]
    is_numeric = [bool(_NUMBER.fullmatch(row.fields[0])) for row in rows]
    is_token_number = (
        all(row.fields[0].isdecimal() and len(row.fields[0]) < 12 for row in rows)
        and all(int(b[0]) == int(a[0]) + 1 for a, b in pairs)
        and not all(_NUMBER.fullmatch(row.fields[1]) for row in rows)
    )
    if is_token_number:
        return 2
    is_sentence_id = all(a[0] == b[0] for a, b in pairs) and any(a[1] != b[1] for a, b in pairs)
    if is_sentence_id or sum(is_numeric) > len(rows) / 2:
        raise InvalidRecordError(
            rows[0].location,
            f"column 1 holds ids or offsets such as {rows[0].fields[0]!r}, not words. "
            "Set --word-column.",
        )
    return 1


def _check_single_tag_column(rows: Sequence[_Row]) -> None:
    """In numbered formats, a tag column after the first one holds nested entities."""
    columns = zip(*(row.fields[2:] for row in rows), strict=False)
    numbers = [
        number
        for number, values in enumerate(map(set, columns), 3)
        if all(map(_TAG.fullmatch, values)) and values != {_UNANNOTATED}
    ]
    if len(numbers) > 1:
        raise InvalidRecordError(
            rows[0].location, f"columns {numbers} all hold tags. Choose one with --tag-column."
        )


def _check_column_counts(rows: Sequence[_Row]) -> None:
    """Reject a row with an unusual column count, which would lose part of its word or its tag."""
    counts = Counter(len(row.fields) for row in rows)
    expected = max(sorted(counts), key=counts.__getitem__)
    for row in rows:
        if len(row.fields) != expected:
            raise InvalidRecordError(
                row.location,
                f"expected {expected} columns as on other lines, got {len(row.fields)}: "
                f"{row.line[:80]!r}. Put each word on its own line, or set --tag-column.",
            )


def _parse_row(row: _Row, word_column: int, tag_column: int) -> tuple[str, str]:
    count = len(row.fields)
    word, tag = (
        column - 1 if column > 0 else count + column for column in (word_column, tag_column)
    )
    if word != tag and 0 <= word < count and 0 <= tag < count and _TAG.fullmatch(row.fields[tag]):
        return row.fields[word], row.fields[tag]
    raise InvalidRecordError(
        row.location,
        f"expected a word in column {word_column} and a tag such as O or B-PER in column "
        f"{tag_column}, got {row.line[:80]!r}. For other columns, set --word-column and "
        "--tag-column.",
    )


def make_doc(sentences: list[Sentence], vocab: Vocab) -> Doc:
    """Build a gold Doc from (word, tag) pairs.

    A blank-line token separates the sentences, as spaCy passes only the tokens to the pipeline.
    """
    sentences = [*([*sentence, ("\n\n", "O")] for sentence in sentences[:-1]), sentences[-1]]
    rows = [row for sentence in sentences for row in sentence]
    starts = [i == 0 for sentence in sentences for i in range(len(sentence))]
    # With unknown spaces, spaCy trains and evaluates on these words instead of retokenizing.
    doc = Doc(vocab, words=[word for word, _ in rows], sent_starts=list(starts))
    entities: list[tuple[int, int, str]] = []
    open_label = ""
    for i, (_, tag) in enumerate(rows):
        prefix, _, label = tag.partition("-")
        if label:
            continues = prefix in "IEL" and label == open_label and not starts[i]
            entities.append((entities.pop()[0] if continues else i, i + 1, label))
        open_label = label if prefix in "BI" else ""
    doc.set_ents(
        [Span(doc, *entity) for entity in entities],
        missing=[doc[i : i + 1] for i, (_, tag) in enumerate(rows) if tag == _UNANNOTATED],
    )
    return doc
