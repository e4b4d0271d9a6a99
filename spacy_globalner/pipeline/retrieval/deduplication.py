"""Removal of references that have the same content for the same span."""

from collections.abc import Iterable

from ...annotations import Reference
from ...sources.analysis.terms import make_match_key


def deduplicate_references(references: Iterable[Reference]) -> list[Reference]:
    """Keep the first of the references that have equal content and overlapping spans.

    A name that occurs twice in a passage keeps its references at both occurrences.
    """
    references = list(references)
    if len(references) < 2:
        return references
    kept_by_key: dict[str, list[Reference]] = {}
    kept = []
    for reference in references:
        equal = kept_by_key.setdefault(make_match_key(reference.content), [])
        if not any(other.start < reference.end and reference.start < other.end for other in equal):
            equal.append(reference)
            kept.append(reference)
    return kept
