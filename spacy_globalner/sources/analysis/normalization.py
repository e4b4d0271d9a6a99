"""The terms by which names are compared: ASCII words in lower case, and numbers."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from anyascii import anyascii

_LETTERS = r"[\p{L}--\p{Greek}][\p{L}\p{M}--\p{Greek}]*"
# A word continues over an apostrophe, and over a hyphen at the end of a line.
_CONTINUATION = r"['\u2019](?![sS]\b)|\u00ad|-[ \t]*\r?\n[ \t]*(?=\p{Ll})"
_TERM = regex.compile(
    # A possessive is matched, so that its "s" is no term.
    r"(?<=\w)['\u2019][sS]\b"
    r"|(?P<number>\d+(?:[.,]\d+)*)(?:(?i:st|nd|rd|th)\b)?"
    rf"|(?P<word>{_LETTERS}(?:(?:{_CONTINUATION}){_LETTERS})*"
    r"|\p{Greek}[\p{Greek}\p{M}]*|&|\+|(?<=\w)#)",
    regex.V1,
)
_THOUSANDS_SEPARATOR = re.compile(r",(?=\d{3}\b)")
_NON_ALPHANUMERIC = re.compile(r"[^a-z0-9]")
_NUMERALS = (
    "one two three four five six seven eight nine ten",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    # "i", "v" and "x" are more often initials, so only the alignment equates them with numbers.
    "- ii iii iv - vi vii viii ix - xi xii xiii xiv xv xvi",
)
_REPLACEMENTS = {"&": "and", "+": "plus", "#": "sharp"} | {
    word: str(value) for words in _NUMERALS for value, word in enumerate(words.split(), 1)
}
# Spellings that transliterations exchange.
_DIGRAPHS = re.compile("ph|ck|[cgkdtszw]h|sch|tch|dj|dzh")
_DIGRAPH_SOUNDS = {"ph": "f", "sch": "s", "tch": "c", "dj": "j", "dzh": "j", "ck": "k"}
_SOUNDS = str.maketrans("cqzwfj", "kksvvg", "aeiouyh")
_REPEATS = re.compile(r"(.)\1+")


class Term(NamedTuple):
    """A normalized term, and its character offsets."""

    text: str
    start: int
    end: int


def find_terms(text: str) -> Iterator[Term]:
    """Yield the terms of `text`. Letters and digits are separate terms, as in "XM5"."""
    for match in _TERM.finditer(text):
        if written := match["word"] or match["number"]:
            yield Term(_normalize_term(written), *match.span())


@lru_cache(50_000)
def normalize_name(name: str) -> tuple[str, ...]:
    """Return the terms of `name`, without offsets."""
    return tuple(term.text for term in find_terms(name))


@lru_cache(50_000)
def make_sound_key(term: str) -> str:
    """Return a key of consonant classes, which "Hizballah" and "Hezbollah" share."""
    simplified = _DIGRAPHS.sub(lambda match: _DIGRAPH_SOUNDS.get(match[0], match[0][0]), term)
    return _REPEATS.sub(r"\1", simplified.translate(_SOUNDS))


@lru_cache(100_000)
def _normalize_term(written: str) -> str:
    if written[0].isdigit():
        return _THOUSANDS_SEPARATOR.sub("", anyascii(written))
    character_name = unicodedata.name(written, "") if len(written) == 1 else ""
    if character_name.startswith("GREEK"):
        return character_name.partition(" LETTER ")[2].partition(" ")[0].lower() or written
    term = _NON_ALPHANUMERIC.sub("", anyascii(written).lower()) or written
    return _REPLACEMENTS.get(term, term)
