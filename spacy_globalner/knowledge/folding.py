"""Lookup keys that ignore case, accents, spaces and punctuation."""

import re
import string

from anyascii import anyascii

_WORD = re.compile(r"[^\W_]+")
_SHARP = re.compile(r"(?<=[a-z])#")
_NOT_ALPHANUMERIC = bytes(
    set(range(256)) - set((string.ascii_lowercase + string.digits).encode("ascii"))
)
_MAX_ACRONYM_LENGTH = 6


def fold_name(name: str) -> str:
    """Return the key of `name`: "São Paulo", "#SaoPaulo" and "@sao_paulo" all give "saopaulo".

    "&", "+" and a trailing "#" are spelled out, so that C, C++ and C# have different keys.
    """
    text = (name if name.isascii() else anyascii(name)).lower()
    if "#" in text:
        text = _SHARP.sub("sharp", text)
    text = text.replace("&", "and").replace("+", "plus")
    return text.encode("ascii").translate(None, _NOT_ALPHANUMERIC).decode("ascii")


def is_acronym(name: str) -> bool:
    """Return whether `name` is short and in upper case, as "WHO" and "U.S." are."""
    return name.isupper() and len(name.replace(".", "")) <= _MAX_ACRONYM_LENGTH


def is_single_word(name: str) -> bool:
    """Return whether `name` has no space or punctuation between its letters and digits."""
    return name.isalnum() or len(_WORD.findall(name)) < 2
