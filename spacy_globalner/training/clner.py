"""The search results that CLNER (Wang et al. 2021) recorded for each sentence of a corpus.

A block has the sentence as `word<TAB>tag`, then `<EOS> B-X`, then the results as `word B-X`.
"""

from collections.abc import Iterator
from pathlib import Path

from ..io.text import read_lines
from ..sources.protocol import Hit, Query

_SENTENCE_ENDS = frozenset([".", "!", "?", "..."])
_MIN_WORDS, _MAX_WORDS = 8, 60


def read_clner(path: Path) -> Iterator[tuple[Query, list[Hit]]]:
    """Yield each sentence and its results. The sentence's tags are never read."""
    sentence: list[str] = []
    results: list[str] = []
    ended = False
    for location, line in read_lines(path):
        if not line.strip():
            # A blank line can occur among the results, so only the next sentence ends them.
            ended = True
        elif "\t" in line:
            if ended and sentence:
                yield Query(" ".join(sentence), "sentence"), _split_results(results)
                sentence, results = [], []
            ended = False
            sentence.append(line.partition("\t")[0])
        elif not line.endswith("B-X"):
            raise ValueError(
                f"{location}: expected `word<TAB>tag` or `word B-X`, got {line[:60]!r}."
            )
        elif line != "<EOS> B-X":
            results.extend(line.removesuffix("B-X").split())
    if sentence:
        yield Query(" ".join(sentence), "sentence"), _split_results(results)


def _split_results(words: list[str]) -> list[Hit]:
    """Split the concatenated results at sentence ends."""
    parts: list[list[str]] = [[]]
    for word in words:
        last = parts[-1]
        if len(last) >= _MAX_WORDS or (len(last) >= _MIN_WORDS and last[-1] in _SENTENCE_ENDS):
            parts.append([])
        parts[-1].append(word)
    return [Hit(" ".join(part)) for part in parts if part]
