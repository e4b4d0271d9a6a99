"""Name keys: equal for spellings that differ in case, accents, spacing or "&" against "and".

Unlike a match key, a name key keeps the symbols that distinguish names: "C++" from "C#", and
"1.5" from "15".
"""

import re
from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import accumulate
from typing import Any

import regex

from .terms import SPACED_CHARACTER, make_match_key

_DECIMAL_POINT = r"(?<=\d)\.(?=\d)"
_SYMBOLS = r"(?:\+\+|[+#](?!\w))?"
_TOKEN = regex.compile(
    rf"(?:{SPACED_CHARACTER}(?:[{SPACED_CHARACTER}\p{{M}}]+|{_DECIMAL_POINT})*"
    rf"|[\p{{L}}\p{{N}}]\p{{M}}*){_SYMBOLS}",
    regex.V1,
)
_ASCII_TOKEN = re.compile(rf"[A-Za-z0-9]+(?:{_DECIMAL_POINT}[A-Za-z0-9]+)*{_SYMBOLS}")


def split_tokens(text: str) -> list[str]:
    """Split `text` into runs of letters and digits, with their significant symbols."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def find_tokens(text: str) -> Iterator[Any]:
    """Yield a regular expression match for each token that `split_tokens` returns."""
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).finditer(text)


@lru_cache(50_000)
def make_token_key(token: str) -> str:
    """Fold the case and accents of one token."""
    if token.isascii():
        return token.lower()
    stem = token.rstrip("+#")
    return ".".join(map(make_match_key, stem.split("."))) + token[len(stem) :]


def extend_name_key(key: str, token_key: str) -> str:
    """Append `token_key` to a name key. An inner "and" is dropped, as "&" is."""
    if not key:
        return token_key
    if token_key == "and":
        return key
    return (
        f"{key}-{token_key}" if key[-1].isdigit() and token_key[:1].isdigit() else key + token_key
    )


def make_name_key(text: str) -> str:
    """Return the name key of `text`, which is empty if it has no letter or digit."""
    return reduce(extend_name_key, map(make_token_key, split_tokens(text)), "")


def make_prefix_keys(text: str) -> list[str]:
    """Return the name key of the first token of `text`, of the first two, and so on."""
    return list(accumulate(map(make_token_key, split_tokens(text)), extend_name_key))
