"""OntoNotes 5 in the CoNLL-2012 layout, where entities are brackets such as `(GPE*` and `*)`."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..io.text import DEFAULT_ENCODING, read_lines
from .conll import Sentence, make_doc

_DOCUMENT, _WORD, _ENTITY = 0, 3, 10
_BRACKETS = re.compile(r"(?:\((?P<label>[^()*]+))?\*?(?P<closes>\))?")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"/.": ".", "/?": "?", "/-": "-"}


def read_ontonotes(
    path: Path, vocab: Vocab, genres: Collection[str] = (), *, encoding: str = DEFAULT_ENCODING
) -> Iterator[Doc]:
    """Yield one Doc for each document in a file, or in a directory of `*gold_conll` files.

    A genre, such as "nw", is the prefix of a document's id. With none given, all are read.
    """
    files = sorted(path.rglob("*gold_conll")) if path.is_dir() else [path]
    if not files:
        raise ValueError(
            f"{path} has no *gold_conll file. If it has *_skel files, which lack the words, "
            "run the release's skeleton2conll script first."
        )
    for file in files:
        for name, sentences in groupby(_read_sentences(file, encoding), key=lambda pair: pair[0]):
            if not genres or name.partition("/")[0] in genres:
                yield make_doc([sentence for _, sentence in sentences], vocab)


def _read_sentences(path: Path, encoding: str) -> Iterator[tuple[str, Sentence]]:
    """Yield each sentence's document id and its words with IOB2 tags."""
    rows = ((location, line.split()) for location, line in read_lines(path, encoding=encoding))
    for is_text, block in groupby(rows, key=lambda row: bool(row[1]) and row[1][0][0] != "#"):
        if not is_text:
            continue
        sentence, inside = [], ""
        for location, fields in block:
            brackets = _BRACKETS.fullmatch(fields[_ENTITY]) if len(fields) > _ENTITY else None
            if brackets is None:
                raise ValueError(
                    f"{location}: expected the columns of CoNLL-2012, with an entity bracket "
                    f"such as (GPE* in the 11th, got {' '.join(fields)[:80]!r}."
                )
            label = brackets["label"]
            if (label and inside) or (brackets["closes"] and not (label or inside)):
                raise ValueError(f"{location}: the entity brackets are unbalanced.")
            tag = f"B-{label}" if label else f"I-{inside}" if inside else "O"
            sentence.append((_ESCAPES.get(fields[_WORD], fields[_WORD]), tag))
            inside = "" if brackets["closes"] else label or inside
        if inside:
            raise ValueError(f"{location}: the sentence ends inside an entity.")
        yield fields[_DOCUMENT], sentence
