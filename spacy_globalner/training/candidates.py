"""Candidate mentions for training, from rules that don't use the labels.

References retrieved for gold entities would leak the labels: any span with a reference would be
an entity. These rules propose names and other words alike, as the detector will.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from spacy.tokens import Doc, Span

_MAX_WORDS = 6
# A word is rare if it occurs at most twice, or at most once in this many words.
_RARE_WORD_INTERVAL = 20_000


class CandidateRules:
    """Proposes runs of capitalised words, and runs of words that are rare in the corpus."""

    def __init__(self, docs: Iterable[Doc]) -> None:
        self._counts = Counter(token.lower for doc in docs for token in doc)
        self._max_rare_count = max(2, self._counts.total() // _RARE_WORD_INTERVAL)

    def __call__(self, doc: Doc) -> list[Span]:
        is_word = [token.text[0].isalnum() and not token.like_url for token in doc]
        capitalised = [is_word[token.i] and not token.text[0].islower() for token in doc]
        rare = [
            is_word[token.i] and self._counts[token.lower] <= self._max_rare_count for token in doc
        ]
        runs = dict.fromkeys([*_find_runs(capitalised), *_find_runs(rare)])
        return [
            doc[start:end]
            for start, end in runs
            if end - start <= _MAX_WORDS
            and not all(token.is_stop or token.like_num for token in doc[start:end])
        ]


def _find_runs(flags: list[bool]) -> Iterator[tuple[int, int]]:
    start = 0
    for flag, group in groupby(flags):
        end = start + len(list(group))
        if flag:
            yield start, end
        start = end
