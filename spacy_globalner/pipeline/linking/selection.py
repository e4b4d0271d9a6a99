"""Chooses non-overlapping links among scored matches."""

from collections.abc import Iterable, Sequence

from .matches import Entity, EntityIndex, Match

# A link may cut through a predicted entity only if its confidence is below this.
_MIN_PROTECTED_CONFIDENCE = 0.6
# These may contain a listed name, as in "500 mg metformin" and "$ AAPL".
_AMOUNT_LABELS = ("CARDINAL", "MONEY", "QUANTITY")
# Senses whose odds are within this factor of the best are tied, and the source's order decides.
_TIE_ODDS_RATIO = 1.5


def is_eligible(match: Match, entities: EntityIndex) -> bool:
    """Check whether the entities that `match` overlaps would allow it as a link."""
    return all(_allows_match(e, match) for e in entities.find_overlapping(match.start, match.end))


def _allows_match(entity: Entity, match: Match) -> bool:
    if entity.is_fixed:
        is_same_span = entity[:2] == match[:2]
        return is_same_span and bool(entity.label) and entity.kb_id in ("", match.kb_id)
    is_covered = match.start <= entity.start and entity.end <= match.end
    return (
        is_covered
        or entity.label in _AMOUNT_LABELS
        or entity.confidence < _MIN_PROTECTED_CONFIDENCE
    )


def select_links(
    matches: Iterable[Match], entities: EntityIndex, words: Sequence[str], threshold: float
) -> list[Match]:
    """Return the best accepted entry of each span, in text order. Longer spans win overlaps."""
    accepted: dict[tuple[int, int], list[Match]] = {}
    for match in matches:
        entity = entities.find_exact(match.start, match.end)
        # An id that another component set needs no confirmation.
        if match.score >= threshold or (entity is not None and entity.kb_id == match.kb_id):
            accepted.setdefault((match.start, match.end), []).append(match)
    best = {span: _select_sense(senses) for span, senses in accepted.items()}
    links = []
    linked_words: set[int] = set()
    for match in sorted(best.values(), key=lambda m: (m.start - m.end, m.priority, -m.score)):
        # Entities exclude a leading "the", even where the entry's title has one.
        bare = best.get((match.start + 1, match.end))
        if (
            bare is not None
            and words[match.start].lower() == "the"
            and bare.has_same_entry(match)
            and entities.find_exact(match.start, match.end) is None
        ):
            continue
        if linked_words.isdisjoint(range(match.start, match.end)):
            linked_words.update(range(match.start, match.end))
            links.append(match)
    return sorted(links, key=lambda link: link.start)


def _select_sense(senses: Sequence[Match]) -> Match:
    priority = min(sense.priority for sense in senses)
    senses = [sense for sense in senses if sense.priority == priority]
    best = max(sense.score for sense in senses)
    return next(s for s in senses if _TIE_ODDS_RATIO * s.score * (1 - best) >= best * (1 - s.score))
