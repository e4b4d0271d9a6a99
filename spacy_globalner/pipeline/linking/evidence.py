"""Restricts each entity's references to those that are about that entity."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spacy.tokens import Doc

from ...annotations import Reference, get_references, get_references_in_range, set_references
from ...io.truncation import MAX_FIELD_CHARS
from ...segmentation import Segmentation
from .candidates import contains_name
from .matches import Match


def update_references(
    doc: Doc, segmentation: Segmentation, links: Iterable[Match], matches: Iterable[Match]
) -> None:
    """Add each link's entry, and drop other entries and references for a part of an entity."""
    links_by_range = {segmentation.get_char_offsets(m.start, m.end): m for m in links}
    matches_by_range = defaultdict(list)
    for match in matches:
        matches_by_range[segmentation.get_char_offsets(match.start, match.end)].append(match)
    linked: list[Reference] = []
    unrelated: set[Reference] = set()
    for entity in doc.ents:
        start, end = entity.start_char, entity.end_char
        link = links_by_range.get((start, end))
        citations = []
        for reference in get_references_in_range(doc, start, end):
            rivals = matches_by_range[start, end] + matches_by_range[reference.start, reference.end]
            is_partial = reference.start > start or reference.end < end
            if link is not None and _is_reference_to_entry(reference, link, rivals):
                citations.append(reference)
            elif any(_is_reference_to_entry(reference, rival, ()) for rival in rivals) or (
                is_partial and not contains_name(reference.content, entity.text)
            ):
                unrelated.add(reference)
        if link is not None:
            entry = link.entry
            description = (entry.description or entry.title)[:MAX_FIELD_CHARS]
            fields = (description, entry.title, entry.url, link.source)
            linked += citations or [Reference(*fields, entity.text, link.score, start, end)]
    if linked or unrelated:
        kept = [reference for reference in get_references(doc) if reference not in unrelated]
        set_references(doc, dict.fromkeys([*linked, *kept]))


def _is_reference_to_entry(reference: Reference, match: Match, rivals: Sequence[Match]) -> bool:
    """Check whether `reference` is the entry of `match`, and not a namesake among `rivals`."""
    entry = match.entry
    if (reference.source, reference.title) != (match.source, entry.title):
        return False
    has_namesake = any(
        rival.entry.title == entry.title and not rival.has_same_entry(match) for rival in rivals
    )
    # The reference may be a snippet of the entry.
    return not has_namesake or contains_name(f"{entry.title} {entry.description}", reference.text)
