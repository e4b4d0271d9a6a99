"""Carries a link to the acronym that the text defines for it, and to later short forms."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...sources.analysis.variants import split_share_class, strip_legal_suffix
from .matches import Entity, EntityIndex, Match, MatchKey
from .selection import is_eligible

_PERSON_LABELS = frozenset({"PERSON", "PER"})
# "Wales" is not short for "New South Wales", nor "American" for "American Airlines".
_NO_SHORT_FORM_LABELS = frozenset({"GPE", "LOC", "NORP", "LANGUAGE"})
# Below this confidence, a short form's predicted label need not agree with its antecedent's.
_MIN_TRUSTED_CONFIDENCE = 0.7
_MAX_SHORT_FORM_WORDS = 4
_MAX_ACRONYM_CHARACTERS = 10
_QUOTES = frozenset("\"'\u201c\u201d\u2018\u2019")
_MAX_PARENTHESIS_WORDS = 7

Words = tuple[str, ...]


class _Antecedent(NamedTuple):
    """The latest name that contains a short form: its length in words, labels and link."""

    length: int
    labels: frozenset[str]
    link: Match | None


def link_acronyms(links: Sequence[Match], entities: EntityIndex, words: Words) -> list[Match]:
    """Add a link for each use of an acronym, from its definition "Linked Name (LN)" onwards."""
    definitions = {
        span[0]: (words[span[0] : span[1]], link)
        for link in links
        if (span := _find_acronym(link, words))
        # In "Unisys (US)", the parentheses hold a country and not an acronym.
        and (_is_location(entities, link[:2]) or not _is_location(entities, span))
    }
    if not definitions:
        return list(links)
    by_word = {i: link for link in links for i in range(link.start, link.end)}
    # The acronyms defined so far, by their first word.
    defined: dict[str, dict[Words, Match]] = {}
    for start, word in enumerate(words):
        if start in definitions:
            defined.setdefault(word, {}).update([definitions[start]])
        for acronym, link in defined.get(word, {}).items():
            end = start + len(acronym)
            use = link._replace(start=start, end=end)
            overlapping = filter(None, map(by_word.get, range(start, end)))
            if (
                words[start:end] == acronym
                and is_eligible(use, entities)
                and all(
                    other[:2] == use[:2] and other.priority >= use.priority for other in overlapping
                )
            ):
                by_word.update(dict.fromkeys(range(start, end), use))
    return [link for i, link in sorted(by_word.items()) if i == link.start]


def _is_location(entities: EntityIndex, span: tuple[int, int]) -> bool:
    entity = entities.find_exact(*span)
    return entity is not None and entity.label in _NO_SHORT_FORM_LABELS


def _find_acronym(link: Match, words: Words) -> tuple[int, int] | None:
    """Return the range of the acronym in the parentheses that follow `link`, if there is one."""
    following = words[link.end : link.end + _MAX_PARENTHESIS_WORDS]
    if following[:1] != ("(",):
        return None
    start = link.end + 1
    end = next((link.end + i for i, word in enumerate(following) if word in (")", ",", ";")), start)
    if end - start > 2 and words[start] in _QUOTES and words[end - 1] in _QUOTES:
        start, end = start + 1, end - 1
    is_acronym = _is_acronym("".join(words[start:end]), " ".join(words[link.start : link.end]))
    return (start, end) if is_acronym else None


def _is_acronym(short_form: str, long_form: str) -> bool:
    """Apply the test of Schwartz and Hearst (2003): the characters occur in order."""
    short = [character for character in short_form.lower() if character.isalnum()]
    long = [
        character for character in long_form.lower().removeprefix("the ") if character.isalnum()
    ]
    if not 2 <= len(short) <= min(_MAX_ACRONYM_CHARACTERS, len(long) - 1):
        return False
    initials = {long[0], next(filter(str.isalpha, long), "")}
    remaining = iter(long)
    return (
        any(map(str.isupper, short_form))
        and short[0] in initials
        and all(character in remaining for character in short)
    )


def link_short_forms(
    links: Sequence[Match], vetoed: Iterable[Match], entities: EntityIndex, words: Words
) -> list[Match]:
    """Give each name that repeats or shortens an earlier name the link of the latest such name."""
    if not links:
        return []
    vetoed_keys = {match.key for match in vetoed}
    antecedents: dict[Words, _Antecedent] = {}
    result = []
    for mention, own_link in _iterate_mentions(links, entities):
        form = tuple(word.casefold() for word in words[mention.start : mention.end])
        link = own_link
        antecedent = antecedents.get(form)
        if antecedent is not None and _is_coreferent(mention, antecedent):
            carried = antecedent.link and antecedent.link._replace(
                start=mention.start, end=mention.end
            )
            if own_link is None:
                link = carried if carried and is_eligible(carried, entities) else None
            elif antecedent.length > len(form) and not mention.kb_id:
                link = _resolve_conflict(own_link, carried, antecedent, form, vetoed_keys)
            if link is not own_link or antecedent.length > len(form):
                # The full name stays the antecedent of further short forms.
                result += [link] if link else []
                continue
        result += [link] if link else []
        labels = frozenset(filter(None, (mention.label, link and link.entry.label)))
        antecedents.update(dict.fromkeys(_list_forms(form), _Antecedent(len(form), labels, link)))
    return result


def _iterate_mentions(
    links: Sequence[Match], entities: EntityIndex
) -> Iterator[tuple[Entity, Match | None]]:
    """Yield each link's entity, and each name that no link overlaps, in text order."""
    replaced = {e for link in links for e in entities.find_overlapping(link.start, link.end)}
    mentions: list[tuple[Entity, Match | None]] = [
        (entities.find_exact(link.start, link.end) or Entity(link.start, link.end, "", "", 0), link)
        for link in links
    ]
    mentions += [(e, None) for e in entities.entities if e.is_name and e not in replaced]
    yield from sorted(mentions, key=lambda pair: pair[0].start)


def _list_forms(words: Words) -> Iterator[Words]:
    yield words
    for length in range(1, min(len(words), _MAX_SHORT_FORM_WORDS + 1)):
        yield from (words[i : i + length] for i in range(len(words) - length + 1))


def _is_coreferent(mention: Entity, antecedent: _Antecedent) -> bool:
    if antecedent.length == mention.end - mention.start:
        labels_allow_form = True
    else:
        labels_allow_form = _NO_SHORT_FORM_LABELS.isdisjoint({mention.label, *antecedent.labels})
    return labels_allow_form and (
        mention.label in antecedent.labels
        or not antecedent.labels
        or mention.confidence < _MIN_TRUSTED_CONFIDENCE
    )


def _resolve_conflict(
    own_link: Match,
    carried: Match | None,
    antecedent: _Antecedent,
    form: Words,
    vetoed: set[MatchKey],
) -> Match | None:
    """Choose between a short form's own link and that of its antecedent, which may have none."""
    if carried is not None and carried.has_same_entry(own_link):
        return own_link
    # A surname refers to the person last named in full, whether or not that person has an entry.
    if not _PERSON_LABELS.isdisjoint(antecedent.labels):
        return carried
    own_name = strip_legal_suffix(split_share_class(own_link.name)[0])
    if (
        carried is None
        or own_name.casefold() == " ".join(form)
        or own_link.priority < carried.priority
        or carried.key in vetoed
    ):
        return own_link
    return carried
