"""The in-memory form of a training text: a list of labelled segments."""

import re
from dataclasses import dataclass
from functools import lru_cache

import spacy

from spacy_globalner import Reference

LABELS = [
    *("CARDINAL", "DATE", "EVENT", "FAC", "GPE", "LANGUAGE", "LAW", "LOC", "MONEY", "NORP"),
    *("ORDINAL", "ORG", "PERCENT", "PERSON", "PRODUCT", "QUANTITY", "TIME", "WORK_OF_ART"),
]
# PLACE is a gold label that allows any of these.
PLACE_LABELS = ("GPE", "LOC", "FAC")
NAME_LABELS = ("PERSON", "ORG", *PLACE_LABELS, "PRODUCT", "WORK_OF_ART", "EVENT")

# The token that stands for a layout break in a Doc.
LAYOUT_BREAK = "\n\n"

ENGLISH = spacy.blank("en")
_INLINE_ENTITY = re.compile(r"\[([^]:]+):([A-Z_]+)\]")


@dataclass(slots=True)
class Segment:
    """An entity, or words outside entities (`label` is ""), or unannotated words (None).

    A segment with no words is a layout break.
    """

    words: list[str]
    label: str | None = ""
    category: str = ""
    references: tuple[Reference, ...] = ()

    @property
    def text(self):
        return " ".join(self.words)


def make_break():
    return Segment([])


@lru_cache(500_000)
def _tokenize_word(word):
    return (word,) if word.isalpha() else tuple(token.text for token in ENGLISH.make_doc(word))


def tokenize(text):
    return [part for word in text.split() for part in _tokenize_word(word)]


def make_plain_segments(text):
    return [Segment([word]) for word in tokenize(text)]


def fill_template(template, *mentions):
    """Replace each "{}" by a segment. The template writes other entities as [text:LABEL]."""
    segments = []
    for part, mention in zip(template.split("{}"), [*mentions, None], strict=True):
        pieces = _INLINE_ENTITY.split(part)
        segments += make_plain_segments(pieces[0])
        for text, label, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            segments += [Segment(tokenize(text), label), *make_plain_segments(rest)]
        segments += [mention] if mention else []
    return segments
