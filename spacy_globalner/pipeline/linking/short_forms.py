"""Carries a link to the acronym that the text defines for it, and to later short forms."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from .matches import Entity, EntityIndex, Match
from .selection import is_eligible

# Below this confidence, a short form's predicted label need not agree with its antecedent's.
_MIN_TRUSTED_CONFIDENCE = 0.7
_MAX_SHORT_FORM_WORDS = 4
_MAX_ACRONYM_CHARACTERS = 10
_QUOTES = frozenset("\"'\u201c\u201d\u2018\u2019")
_MAX_PARENTHESIS_WORDS = 7

Words = tuple[str, ...]


class ShortFormLabels(NamedTuple):
    """The linker's settings `person_labels` and `no_short_form_labels`."""

    person_labels: frozenset[str]
    no_short_form_labels: frozenset[str]


class _Antecedent(NamedTuple):
    """The latest name that contains a short form: its length in words, labels and link."""

    length: int
    labels: frozenset[str]
    link: Match | None


def drop_redefined_acronyms(
    links: Sequence[Match], entities: EntityIndex, words: Words
) -> list[Match]:
    """Drop each link from an acronym that the text defines as another name than its entry does."""
    by_range = {link[:2]: link for link in links}
    definitions = {
        words[span[0] : span[1]]: by_range.get(entity[:2])
        for entity in entities.entities
        if entity.is_name and (span := _find_acronym(entity.start, entity.end, words))
    }

    def is_redefined(link: Match) -> bool:
        acronym = words[link.start : link.end]
        if acronym not in definitions:
            return False
        definition, names = definitions[acronym], (link.entry.title, *link.entry.aliases)
        is_same = definition is not None and definition.priority <= link.priority
        return not is_same and any(_is_acronym("".join(acronym), name) for name in names)

    return [link for link in links if not is_redefined(link)]


def link_acronyms(
    links: Sequence[Match], entities: EntityIndex, words: Words, place_labels: Container[str]
) -> list[Match]:
    """Add a link for each use of an acronym, from its definition "Linked Name (LN)" onwards."""

    def is_place(span: tuple[int, int]) -> bool:
        entity = entities.find_exact(*span)
        return entity is not None and entity.label in place_labels

    definitions = {
        span[0]: (words[span[0] : span[1]], link)
        for link in links
        if (span := _find_acronym(link.start, link.end, words))
        # In "Unisys (US)", the parentheses hold a country and not an acronym.
        and (is_place(link[:2]) or not is_place(span))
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


def _find_acronym(name_start: int, name_end: int, words: Words) -> tuple[int, int] | None:
    """Return the range of the acronym in the parentheses that follow a name, if there is one."""
    following = words[name_end : name_end + _MAX_PARENTHESIS_WORDS]
    if following[:1] != ("(",):
        return None
    start = name_end + 1
    end = next((name_end + i for i, word in enumerate(following) if word in (")", ",", ";")), start)
    if end - start > 2 and words[start] in _QUOTES and words[end - 1] in _QUOTES:
        start, end = start + 1, end - 1
    is_acronym = _is_acronym("".join(words[start:end]), " ".join(words[name_start:name_end]))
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
    links: Sequence[Match],
    vetoed: Iterable[Match],
    entities: EntityIndex,
    words: Words,
    policy: ShortFormLabels,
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
        if antecedent is not None and _is_coreferent(mention, antecedent, policy):
            carried = antecedent.link and antecedent.link._replace(
                start=mention.start, end=mention.end
            )
            is_shorter = antecedent.length > len(form)
            # A surname refers to the person last named in full, even to one who has no entry.
            is_surname = is_shorter and not policy.person_labels.isdisjoint(antecedent.labels)
            is_open = own_link is None or own_link.is_tie
            if carried and not is_eligible(carried, entities):
                carried = None
            if is_surname and not mention.kb_id:
                is_same = carried and own_link and not is_open and carried.has_same_entry(own_link)
                link = own_link if is_same else carried
            elif is_open and carried and (is_shorter or carried.key not in vetoed_keys):
                link = carried
            if link is not own_link or is_shorter:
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


def _is_coreferent(mention: Entity, antecedent: _Antecedent, policy: ShortFormLabels) -> bool:
    if antecedent.length == mention.end - mention.start:
        labels_allow_form = True
    else:
        labels_allow_form = policy.no_short_form_labels.isdisjoint(
            {mention.label, *antecedent.labels}
        )
    return labels_allow_form and (
        mention.label in antecedent.labels
        or not antecedent.labels
        or mention.confidence < _MIN_TRUSTED_CONFIDENCE
    )
