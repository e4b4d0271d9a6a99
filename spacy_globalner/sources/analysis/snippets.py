"""Extracting the words around a name from a reference."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .terms import make_match_key

_PARENTHETICAL = re.compile(r"\s\([^()]*\)")


class SnippetExtractor(NamedTuple):
    """Keeps `before` words before a name, and `after` words after it."""

    before: int
    after: int

    def extract(self, text: str, names: Sequence[str]) -> Iterator[tuple[int | None, str]]:
        """Yield the index of each of `names` in `text`, and a snippet of its first occurrence.

        A name that overlaps an earlier one is skipped. If none occurs, yield None and the start
        of `text`.
        """
        # Dates and pronunciations in brackets would displace what an entry says the name is.
        for version in dict.fromkeys([_PARENTHETICAL.sub("", text), text]):
            words = version.split()
            spans = _find_names(words, names)
            for index, (start, end) in spans.items():
                yield index, " ".join(words[max(0, start - self.before) : end + self.after])
            if spans:
                return
        yield None, " ".join(_PARENTHETICAL.sub("", text).split()[: self.before + 1 + self.after])


@lru_cache(20_000)
def _make_word_key(text: str) -> str:
    return make_match_key(text.removesuffix("'s").removesuffix("\u2019s") or text)


def _find_names(words: list[str], names: Sequence[str]) -> dict[int, tuple[int, int]]:
    """Find each name's first run of whole words, ignoring case, accents and punctuation."""
    keys = [_make_word_key(word) for word in words]
    joined = "".join(keys)
    offsets = [0, *accumulate(map(len, keys))]
    boundaries = set(offsets)
    spans: dict[int, tuple[int, int]] = {}
    for index, name in enumerate(names):
        key = _make_word_key(name)
        position = joined.find(key) if key else -1
        while position >= 0 and not (position in boundaries and position + len(key) in boundaries):
            position = joined.find(key, position + 1)
        if position >= 0:
            start, end = (
                bisect_left(offsets, position + 1) - 1,
                bisect_left(offsets, position + len(key)),
            )
            if not any(start < e and s < end for s, e in spans.values()):
                spans[index] = start, end
    return spans
