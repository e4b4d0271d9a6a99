"""Extraction of the snippet of a reference that concerns each name."""

from collections.abc import Iterator

from ...annotations import Reference
from ...sources.analysis.snippets import SnippetExtractor


def extract_snippets(
    extractor: SnippetExtractor, reference: Reference, names: dict[tuple[int, int], str]
) -> Iterator[Reference]:
    """Yield a snippet for each of `names` that `reference` covers and contains, or its beginning.

    `names` maps the character range of each name in the passage to its text.
    """
    target = reference.start, reference.end
    covered = [target]
    if target not in names:
        covered = [(s, e) for s, e in names if reference.start <= s and e <= reference.end]
    for index, snippet in extractor.extract(reference.text, [names[r] for r in covered]):
        yield Reference(snippet, *reference[1:6], *(target if index is None else covered[index]))
