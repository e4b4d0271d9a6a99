"""The train and dev splits, which are read from the user's own files and never copied."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...io.text import DEFAULT_ENCODING
from ..corpus import get_labels, read_corpus
from ..examples import copy_text
from ..labels import add_labels
from ..splitting import split_doc
from .plan import hold_out_dev

_MAX_DOC_TOKENS = 256


class LabelledData(NamedTuple):
    """The section `[data]` of fine-tune.cfg.

    train: The path of labelled data, in any format of `read_corpus`.
    dev: The path of the data to score on, or None to hold out a part of `train`.
    seed: The random seed for holding out.
    word_column, tag_column, encoding: As for `read_corpus`.
    """

    train: str | None
    dev: str | None = None
    seed: int = 0
    word_column: int | None = None
    tag_column: int | None = None
    encoding: str = DEFAULT_ENCODING

    def read_splits(self, nlp: Language, *, quiet: bool = True) -> tuple[list[Doc], list[Doc]]:
        """Return the train and dev Docs. A run reads them repeatedly, so `quiet` hides warnings."""
        if self.train is None:
            raise ValueError("Fine-tuning requires labelled data, got null. Set --paths.train.")
        logger = logging.getLogger("spacy_globalner")
        level = logger.level
        logger.setLevel(logging.ERROR if quiet else level)
        try:
            docs = self._read_docs(self.train, nlp)
            train = [part for doc in docs for part in split_doc(doc, _MAX_DOC_TOKENS)]
            if self.dev is None:
                return hold_out_dev(train, self.seed)
            return train, self._read_docs(self.dev, nlp)
        finally:
            logger.setLevel(level)

    def read_dev_examples(self, nlp: Language) -> Iterator[Example]:
        """Yield an Example for each Doc of the dev split."""
        for gold in self.read_splits(nlp)[1]:
            yield Example(copy_text(nlp, gold), gold)

    def add_train_labels(self, nlp: Language) -> Language:
        """Add the labels of the train split to the tagging heads of `nlp`."""
        add_labels(nlp, get_labels(self.read_splits(nlp)[0]))
        return nlp

    def _read_docs(self, path: str, nlp: Language) -> list[Doc]:
        docs = read_corpus(
            Path(path),
            nlp.vocab,
            word_column=self.word_column,
            tag_column=self.tag_column,
            encoding=self.encoding,
            tokenizer=nlp.make_doc,
        )
        if not get_labels(docs):
            raise ValueError(f"{path} has no entities.")
        return [doc for doc in docs if len(doc)]
