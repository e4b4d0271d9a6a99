"""The analyzer: terms that ignore case, accents and punctuation."""

import re
import unicodedata

import regex

_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
# Letters that Unicode normalization doesn't decompose.
_FOLDED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
_UNDECOMPOSED = re.compile(f"[{''.join(_FOLDED)}]")
_ASCII_SEPARATORS = {code: code if chr(code).isalnum() else 32 for code in range(128)}
# In scripts without spaces each character is a term, so that a phrase query can find any word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
SPACED_CHARACTER = rf"[\p{{L}}\p{{N}}--{_UNSPACED}]"
_TERM = regex.compile(
    rf"{SPACED_CHARACTER}[{SPACED_CHARACTER}\p{{M}}]*|[\p{{L}}\p{{N}}]\p{{M}}*", regex.V1
)


def analyze_text(text: str) -> list[str]:
    """Split `text` into runs of letters and digits, in lower case and without accents."""
    if text.isascii():
        return text.lower().translate(_ASCII_SEPARATORS).split()
    return [term for word in text.split() for term in _analyze_word(word)]


def make_match_key(text: str) -> str:
    """Return a key that is independent of how `text` was tokenized."""
    return "".join(analyze_text(text))


def _analyze_word(word: str) -> list[str]:
    if word.isascii():
        return analyze_text(word)
    # Symbols are dropped before normalization, or "Wren™" would become "wrentm".
    folded = unicodedata.normalize("NFKD", " ".join(_TERM.findall(word))).casefold()
    folded = _UNDECOMPOSED.sub(lambda match: _FOLDED[match[0]], _ACCENTS.sub("", folded))
    return _TERM.findall(folded)
