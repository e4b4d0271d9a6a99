"""Sanitization: remove search operators from queries, and markup from results."""

import unicodedata

import regex

from ...io.text import replace_surrogates
from ..analysis.html import extract_text

MAX_WORDS = 50  # Brave's limit, the lowest.
MAX_SNIPPET_LENGTH = 2000

# Phrases, wildcards, fields, groups and ranges, which apply anywhere in a word.
_SYNTAX = regex.compile(r'["“”„«»*?~^|\\:<>()\[\]{}\p{Cc}\p{Cs}]|\.{2,}|&{2,}')
# Symbols at a word's start are commands (!g, -not, #tag), and DuckDuckGo takes "g!" for one too.
_WORD = regex.compile(r"\.?[\p{L}\p{N}](?:\S*[^\s!])?")
_OPERATORS = {"AND", "OR", "NOT", "AROUND", "NEAR"}


def sanitize_query(text: str, max_length: int) -> str:
    """Return the words of `text`, such that no service parses any as an operator.

    Symbols inside a name are kept, as in "AC/DC", "P!nk" and "C++".
    """
    words = _WORD.findall(_SYNTAX.sub(" ", unicodedata.normalize("NFKC", text)))
    query = " ".join(word.lower() if word in _OPERATORS else word for word in words[:MAX_WORDS])
    if len(query) > max_length:
        query = query[: max_length + 1].rsplit(" ", 1)[0][:max_length]
    return query


def strip_markup(html: str) -> str:
    """Return the plain text of a title or snippet, truncated to MAX_SNIPPET_LENGTH."""
    return extract_text(replace_surrogates(html[:MAX_SNIPPET_LENGTH]))


def sanitize_url(url: str) -> str:
    """Return `url` if it is HTTP(S) and otherwise "", since references are rendered as links."""
    return replace_surrogates(url) if url.lower().startswith(("http://", "https://")) else ""
