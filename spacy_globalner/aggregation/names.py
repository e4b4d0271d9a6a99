"""Parsing a mention's text into normalized terms, according to its label."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from ..sources.analysis.normalization import Term, find_terms, normalize_name
from ..sources.analysis.variants import strip_legal_suffix
from ..sources.analysis.words import FUNCTION_WORDS


class NameKind(IntEnum):
    """The kinds of label whose names vary in different ways."""

    OTHER = 0
    PERSON = 1
    ORGANIZATION = 2
    PLACE = 3
    PRODUCT = 4
    NATIONALITY = 5
    NUMBER = 6


_LABELS = {
    NameKind.PERSON: "PER PERSON",
    NameKind.ORGANIZATION: "COMPANY CORPORATION ORG ORGANISATION ORGANIZATION",
    NameKind.PLACE: "GPE LOC LOCATION",
    NameKind.PRODUCT: "PRODUCT",
    NameKind.NATIONALITY: "NORP",
    NameKind.NUMBER: "CARDINAL DATE MONEY ORDINAL PERCENT QUANTITY TIME",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
_SHORT_SUFFIXES = {
    "limited": "ltd", "corporation": "corp", "incorporated": "inc", "company": "co", "and": "",
    "junior": "jr", "senior": "sr",
}  # fmt: skip
_GENERATION = re.compile(r",? (?:[JS]r\.?|Junior|Senior)$", re.IGNORECASE)
_CONTRACTION = re.compile("[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]+")
_DOTTED_ACRONYM = re.compile(r"\b(?:[A-Z]\.)+[A-Z]\b\.?")
# Different names in Chinese characters share a romanization.
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")


class Name(NamedTuple):
    """A parsed name.

    terms: Its normalized terms, without a leading article or the suffix.
    suffix: A company's legal form, or a person's "jr" or "sr".
    abbreviations: The terms that are written as abbreviations, such as "Univ." and "Mfg".
    acronyms: The terms in capitals, in a name that is not all capitals.
    """

    label: str
    kind: NameKind
    terms: tuple[str, ...]
    suffix: str = ""
    abbreviations: tuple[str, ...] = ()
    acronyms: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """The same string for names that differ in case, accents, punctuation and spacing."""
        # "Li Na" is not "Lina".
        is_full_name = self.kind is NameKind.PERSON and len(self.terms) > 1
        return f"{self.label}\0{join_terms(self.terms)}{' ' * is_full_name}\0{self.suffix}"

    @property
    def core(self) -> "Name":
        """The name without its middle names or its legal form."""
        if self.kind is NameKind.PERSON:
            return self._replace(terms=self.terms[:1] + self.terms[1:][-1:])
        return self._replace(suffix="")


def get_name_kind(label: str) -> NameKind:
    return _KINDS.get(label.upper(), NameKind.OTHER)


def join_terms(terms: tuple[str, ...]) -> str:
    """Concatenate `terms`, with a space after each number so that "1 12" differs from "11 2"."""
    return "".join(f"{term} " if term[-1:].isdigit() else term for term in terms)


@lru_cache(100_000)
def parse_name(text: str, label: str) -> Name:
    """Parse the mention `text`. A name with no terms, such as "!!!", is its own only term."""
    kind = get_name_kind(label)
    core, suffix = _split_suffix(text, kind)
    if kind is not NameKind.PERSON:
        core = _DOTTED_ACRONYM.sub(lambda match: match[0].replace(".", ""), core)
    elif core.count(",") == 1:
        core = " ".join(reversed(core.split(",")))
    terms = [] if _IDEOGRAPH.search(core) else _strip_article(list(find_terms(core)), core, kind)
    if not terms:
        return Name(label, kind, (text,))
    abbreviations, acronyms = [], []
    for term, start, end in terms:
        if len(term) > 1 and term.isalpha() and kind is not NameKind.PERSON:
            if core.startswith(".", end) or _CONTRACTION.fullmatch(core, start, end):
                abbreviations.append(term)
            elif core[start:end].isupper() and not core.isupper():
                acronyms.append(term)
    texts = tuple(term.text for term in terms)
    return Name(label, kind, texts, suffix, tuple(abbreviations), tuple(acronyms))


def _split_suffix(text: str, kind: NameKind) -> tuple[str, str]:
    core = text
    if kind is NameKind.PERSON:
        core = _GENERATION.sub("", text)
    elif kind in (NameKind.ORGANIZATION, NameKind.OTHER):
        core = strip_legal_suffix(text)
    terms = normalize_name(text[len(core) :])
    return core, "".join(_SHORT_SUFFIXES.get(term, term) for term in terms)


def _strip_article(terms: list[Term], text: str, kind: NameKind) -> list[Term]:
    if len(terms) < 2 or terms[0].text != "the":
        return terms
    # "The Who" is not "the WHO", and the title "The Rock" is not "Rock".
    is_title = kind is NameKind.OTHER and text[terms[0].start] == "T"
    is_needed = (is_title or terms[1].text in FUNCTION_WORDS) and not text[
        terms[1].start :
    ].isupper()
    return terms if is_needed and len(terms) == 2 else terms[1:]
