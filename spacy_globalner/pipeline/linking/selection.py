"""Chooses non-overlapping links among scored matches."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from .context import TaggedText
from .matches import USER_LIST, Entity, EntityIndex, Match

# A link may cut through a predicted entity only if its confidence is below this.
_MIN_PROTECTED_CONFIDENCE = 0.6
# An entry whose odds are within this factor of the best one's is tied with it.
_TIE_ODDS_RATIO = 2.0
# A link or a reference that is less probable than this changes no label.
MIN_RELABELLING_SCORE = 0.5
# How many words beyond a reference a first-pass entity may extend.
_MAX_MARGIN = 4

_Range = tuple[int, int]


def is_eligible(match: Match, entities: EntityIndex) -> bool:
    """Check whether the entities that `match` overlaps would allow it as a link."""
    return all(_allows_match(e, match) for e in entities.find_overlapping(match.start, match.end))


def _allows_match(entity: Entity, match: Match) -> bool:
    if entity.is_fixed:
        is_same_span = entity[:2] == match[:2]
        return is_same_span and bool(entity.label) and entity.kb_id in ("", match.kb_id)
    is_covered = match.start <= entity.start and entity.end <= match.end
    # An amount may contain a listed name, as in "500 mg metformin" and "$ AAPL".
    return is_covered or not entity.is_name or entity.confidence < _MIN_PROTECTED_CONFIDENCE


def select_links(
    matches: Iterable[Match], entities: EntityIndex, words: Sequence[str], threshold: float
) -> list[Match]:
    """Return each span's link or tie, in text order. Longer spans win overlaps."""
    best: dict[_Range, Match] = {}
    for senses in group_senses(matches):
        span = senses[0][:2]
        choice = _select_sense(senses, entities.find_exact(*span), threshold)
        if choice is not None:
            best[span] = min(best.get(span, choice), choice, key=lambda m: (m.priority, -m.score))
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


def find_misled_entities(
    text: TaggedText,
    matches: Iterable[Match],
    first_labels: Mapping[int, str],
    referenced: set[tuple[int, int, str]],
) -> Iterator[Entity]:
    """Yield the first-pass entity wherever a list's entry changed it but isn't what is meant.

    first_labels: The first-pass label of each token.
    referenced: The character offsets and the source of each reference that the tagger encoded.
    """
    totals: dict[_Range, float] = {}
    for senses in group_senses(matches):
        start, end, _, _, source, priority, *_ = senses[0]
        if (
            priority == USER_LIST
            and (*text.segmentation.get_char_offsets(start, end), source) in referenced
        ):
            totals[start, end] = max(totals.get((start, end), 0), sum(s.score for s in senses))
    covered_end = 0
    for span, total in sorted(totals.items()):
        first = total < MIN_RELABELLING_SCORE and _find_first_entity(text, first_labels, *span)
        if first and first.start >= covered_end:
            current = text.entities.find_overlapping(first.start, first.end)
            is_changed = [entity[:3] for entity in current] != [first[:3]] * bool(first.label)
            if is_changed and all(
                not e.is_fixed and first.start <= e.start and e.end <= first.end for e in current
            ):
                covered_end = first.end
                yield first


def _find_first_entity(
    text: TaggedText, first_labels: Mapping[int, str], start: int, end: int
) -> Entity | None:
    """Return the first-pass entity around a range, which has no label if there was none."""
    tokens = text.segmentation.tokens
    if not any(token in first_labels for token in tokens[start:end]):
        return Entity(start, end, "")
    entities = [
        Entity(*span, label, confidence=confidence)
        for span in product(range(start - _MAX_MARGIN, start + 1), range(end, end + _MAX_MARGIN))
        for label, confidence in [text.first_pass.get(span, ("", 0.0))]
        if label and all(first_labels.get(token) == label for token in tokens[slice(*span)])
    ]
    return max(entities, key=lambda entity: entity.confidence, default=None)


def group_senses(matches: Iterable[Match]) -> Iterable[list[Match]]:
    """Group `matches` by span and source, each group by descending score."""
    groups: dict[tuple[int, int, str], list[Match]] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        groups.setdefault((match.start, match.end, match.source), []).append(match)
    return groups.values()


def _select_sense(senses: Sequence[Match], entity: Entity | None, threshold: float) -> Match | None:
    """Return the best of `senses` if it reaches `threshold`, or a tie if several together do."""
    if entity is not None and entity.kb_id:
        # An id that another component set needs no confirmation.
        return next((sense for sense in senses if sense.kb_id == entity.kb_id), None)
    best = senses[0].score
    tied = [s for s in senses if _TIE_ODDS_RATIO * s.score * (1 - best) >= best * (1 - s.score)]
    total = min(1.0, sum(sense.score for sense in tied))
    if total < threshold or (
        len(tied) > 1 and best < threshold and senses[0].priority != USER_LIST
    ):
        return None
    if len(tied) == 1:
        return senses[0]
    has_one_label = len({sense.entry.label for sense in tied}) == 1
    entry = senses[0].entry if has_one_label else senses[0].entry._replace(label="")
    return senses[0]._replace(entry=entry, score=total, is_tie=True)
