"""Finding the full name that a short form or an acronym stands for within one document."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from ..sources.analysis.alignment import MAX_TERMS, MatchKind, compare_terms
from ..sources.analysis.words import FUNCTION_WORDS, is_common_word
from .mentions import Mention, strip_parentheses
from .names import Name, NameKind, parse_name
from .variants import is_model_name, is_variant

# A short form with more possible full names in its document is ambiguous without comparing them.
_MAX_ANTECEDENTS = 8
_MAX_ACRONYM_CHARS = 10


class FormKind(IntEnum):
    """How a short form is made from a full name."""

    ACRONYM = 0
    PART = 1  # A surname, a first name, a model with no brand, or a company with no legal form.
    PREFIX = 2  # An organization's first words, which may equally name its parent.


class Antecedent(NamedTuple):
    """The `mention` of the full name that a short form of this `kind` stands for."""

    mention: Mention
    kind: FormKind


def find_antecedents(mentions: Sequence[Mention]) -> dict[Mention, Antecedent]:
    """Map each unlinked short form in a document's `mentions` to its only possible full name.

    No mention in the result is parenthesized.
    """
    names = {m: parse_name(m.text, m.label) for m in map(strip_parentheses, mentions)}
    if len(names) < 2:
        return {}
    positions = {mention: index for index, mention in enumerate(names)}
    expansions: dict[str, list[Antecedent]] = defaultdict(list)
    for mention, name in names.items():
        for key, kind in dict(list_short_forms(name)).items():
            expansions[key].append(Antecedent(mention, kind))
    definitions = _find_definitions(mentions, names)
    antecedents: dict[Mention, Antecedent] = {}
    # Longest first, so that each possible full name already has its own antecedent.
    for mention in sorted(names, key=lambda m: (-len(names[m].terms), not names[m].suffix)):
        key = names[mention].key
        options = definitions.get(key) or expansions.get(key, [])
        if mention.link or len(options) > _MAX_ANTECEDENTS:
            continue
        options = [
            option._replace(mention=antecedents.get(option.mention, option).mention)
            for option in options
            if names[option.mention].key != key
            and (option.kind is not FormKind.ACRONYM or _is_acronym(mention.text))
            and (
                option.kind is not FormKind.PREFIX or positions[option.mention] < positions[mention]
            )
        ]
        if options and all(_is_same(options[0].mention, other.mention) for other in options[1:]):
            antecedents[mention] = options[0]
    return antecedents


def list_short_forms(name: Name) -> Iterator[tuple[str, FormKind]]:
    """Yield the `Name.key` and the kind of each way to shorten `name`."""
    terms = name.terms
    forms: list[tuple[tuple[str, ...], FormKind]] = [(terms, FormKind.PART)] * bool(name.suffix)
    if name.kind is NameKind.PERSON:
        # "John Smith" may be the father of "John Smith Jr.".
        forms = []
    if 1 < len(terms) <= MAX_TERMS:
        if name.kind is NameKind.PERSON:
            parts = [terms[:1], (terms[0][0], terms[-1]), *_list_endings(terms)]
            parts += [name.core.terms] * (len(terms) > 2 and not name.suffix)
            forms += [(part, FormKind.PART) for part in parts]
        else:
            forms += [((acronym,), FormKind.ACRONYM) for acronym in _list_acronyms(name)]
        if name.kind is NameKind.ORGANIZATION and not any(t[0].isdigit() for t in terms[1:]):
            prefixes = (terms[:end] for end in range(1, len(terms)))
            forms += [(p, FormKind.PREFIX) for p in prefixes if not all(map(is_common_word, p))]
        if name.kind is NameKind.PRODUCT:
            endings = _list_endings(terms)
            forms += [(e, FormKind.PART) for e in endings if is_model_name(name._replace(terms=e))]
    return ((Name(name.label, name.kind, form).key, kind) for form, kind in forms)


def _list_endings(terms: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [terms[start:] for start in range(1, len(terms))]


def _list_acronyms(name: Name) -> Iterator[str]:
    for terms in (name.terms, [term for term in name.terms if term not in FUNCTION_WORDS]):
        initials = "".join(term[0] for term in terms)
        if len(initials) > 1 and initials.isalpha():
            yield from (initials, initials + name.suffix[:1])


def _is_acronym(text: str) -> bool:
    return sum(map(str.isupper, text.removeprefix("The "))) > 1


def _find_definitions(
    mentions: Sequence[Mention], names: dict[Mention, Name]
) -> dict[str, list[Antecedent]]:
    """Find each "Full Name (FN)": the letters of the acronym occur in the name, in order."""
    definitions: dict[str, list[Antecedent]] = defaultdict(list)
    for pair in pairwise(mentions):
        if pair[1].is_parenthesized and pair[0].label == pair[1].label:
            full, short = map(strip_parentheses, pair)
            letters, spelled = "".join(names[short].terms), "".join(names[full].terms)
            if (
                len(letters) < min(len(spelled), _MAX_ACRONYM_CHARS + 1)
                and compare_terms(letters, spelled + names[full].suffix)[0]
                is MatchKind.ABBREVIATION
                and (antecedent := Antecedent(full, FormKind.ACRONYM))
                not in definitions[names[short].key][:_MAX_ANTECEDENTS]
            ):
                definitions[names[short].key].append(antecedent)
    return definitions


def _is_same(first: Mention, second: Mention) -> bool:
    if first.link or second.link:
        return first.link == second.link
    left, right = parse_name(first.text, first.label), parse_name(second.text, second.label)
    return left.key == right.key or is_variant(left, right)
