"""The names of each entry, and P(entry | name)."""

import math
import re
from collections import Counter, defaultdict

from spacy_globalner.knowledge import fold_name, get_head_noun, layout
from spacy_globalner.knowledge.folding import is_acronym, is_single_word

from .entries import split_title
from .regions import REGIONS_BY_CODE

# How likely an entry is to be called by each kind of name. An unqualified title and a redirect
# weigh most, because Wikipedia gives them to a name's primary topic.
_TITLE, _REDIRECT, _UNQUALIFIED, _ALIAS, _SHORT_FORM, _SURNAME = 3.0, 1.5, 1.0, 0.5, 0.5, 0.15
_GIVEN_NAME = 0.01
_FAME_EXPONENT = 0.75
# The weights above count as this many links.
_PSEUDO_LINK_COUNT = 20
_MIN_PRIOR = 0.002
# The least fame for which each kind of name is kept.
_MIN_FAME_FOR_REDIRECTS = 2.0
_MIN_FAME_FOR_SHORT_FORMS = 2.5
_MIN_FAME_FOR_SURNAME = 4.0
_MIN_FAME_FOR_GIVEN_NAME = 8.0

_AFFIX = re.compile(
    r"^(?:The|A?FC|A\.?[CS]\.?|S\.?[CSL]\.?C?\.?) |\.com$"
    r"|,? (?:Inc\.?|Corporation|Corp\.|Company|Co\.|Ltd\.?"
    r"|Limited|LLC|[Pp]lc|AG|S\.A\.|Group|Holdings|Platforms|Motors?|Entertainment|Technologies"
    r"|A?\.?F\.?C\.?|S\.?C\.?|C\.?F\.?|Province|Prefecture|[Ll]anguage|people)$"
)
_NATIONAL_TEAM = re.compile(r"(.+?)(?: men's)? national (?:football|cricket|rugby union) team$")
_INSTITUTION = re.compile(r"(\w+) University$")
_NAME_SUFFIX = re.compile(r",? (?:Jr\.?|Sr\.?|[IVX]+)$")
_SURNAME_FIRST_COUNTRIES = ("China", "North Korea", "South Korea", "Taiwan")
_PARTICLES = frozenset(["de", "van", "von", "der", "da", "di", "del", "bin", "al", "la", "le"])


def _list_short_forms(entry, name, fame, is_person):
    """Yield the parts of `name` by which a well-known entry is also called, with their weights."""
    words = _NAME_SUFFIX.sub("", name).split()
    if is_person:
        if 2 <= len(words) <= 4 and "of" not in words and "the" not in words:
            if len(words) == 3 and words[1].endswith("."):
                yield f"{words[0]} {words[2]}", _SHORT_FORM
            if entry.country in _SURNAME_FIRST_COUNTRIES and fame >= _MIN_FAME_FOR_SURNAME:
                yield words[0], _SURNAME
            elif fame >= _MIN_FAME_FOR_GIVEN_NAME:
                yield words[0], _GIVEN_NAME
            if fame >= _MIN_FAME_FOR_SURNAME:
                yield words[-1], _SURNAME
                if words[-2].lower() in _PARTICLES:
                    yield " ".join(words[-2:]), _SURNAME
        return
    short_form = _AFFIX.sub("", _AFFIX.sub("", name))
    if short_form != name:
        yield short_form, _SHORT_FORM / 2 if name.startswith("The ") else _SHORT_FORM
    if match := _NATIONAL_TEAM.match(name) or _INSTITUTION.match(name):
        yield match[1], _SHORT_FORM
    elif get_head_noun(entry.type_phrase) in ("team", "franchise") and name.endswith("s"):
        yield words[-1], _SHORT_FORM


def _list_names(entry, fame, person_nouns):
    """Yield (name, weight, flags) for each name of `entry`."""
    name = split_title(entry.title)[0]
    yield entry.title, _TITLE, layout.SENSE_IS_TITLE
    yield name, _UNQUALIFIED, 0
    for title in entry.merged_titles:
        yield title, _REDIRECT, layout.SENSE_IS_TITLE
        yield split_title(title)[0], _ALIAS, 0
    for alias in (*entry.lead.aliases, *entry.aliases):
        yield alias, _UNQUALIFIED if is_acronym(alias) else _ALIAS, 0
    if fame >= _MIN_FAME_FOR_REDIRECTS:
        # A redirect's case is lost. One of up to four letters is most often an acronym.
        for alias in entry.redirects:
            if not alias.endswith(")"):
                yield alias.upper() if len(alias) <= 4 else alias, _REDIRECT, 0
    if fame >= _MIN_FAME_FOR_SHORT_FORMS and not entry.is_common_noun:
        is_person = get_head_noun(entry.type_phrase) in person_nouns
        for short_form, weight in _list_short_forms(entry, name, fame, is_person):
            yield short_form, weight, 0
        if entry.lead.subject.istitle() and entry.lead.subject.count(" ") in (1, 2):
            yield entry.lead.subject, _ALIAS, 0


def _is_name(text):
    """Return False for "US$", whose key would be that of "US"."""
    return not text.endswith("$")


def _get_spelling_flags(name):
    if is_acronym(name):
        return layout.SENSE_IS_ACRONYM | layout.SENSE_IS_SINGLE_WORD * ("." not in name)
    return layout.SENSE_IS_SINGLE_WORD * is_single_word(name)


def count_mentions(entries, mention_counts):
    """Share each name's count in running text among the entries that have it as their title."""
    namesakes = defaultdict(list)
    for entry in entries:
        key = fold_name(split_title(entry.title)[0].removesuffix(", Inc.").removesuffix(".com"))
        if key in mention_counts:
            namesakes[key].append(entry)
    for key, group in namesakes.items():
        weights = [
            math.exp(entry.compute_fame()) * (_TITLE if fold_name(entry.title) == key else 1)
            for entry in group
        ]
        # A single word, such as "Smith" or "President", is often none of them.
        scale = mention_counts[key] / sum(weights)
        for entry, weight in zip(group, weights, strict=True):
            is_doubtful = " " not in split_title(entry.title)[0] and not entry.is_frequent
            count = scale * weight * (0.1 if is_doubtful else 1)
            # A namesake, such as "Puma (comics)", gets no more than its other evidence supports.
            is_namesake = split_title(entry.title)[0] != entry.title
            entry.mention_count = min(count, weight - 1) if is_namesake else count


def add_regions(resolver):
    """Mark the countries and their divisions, and make their demonyms aliases."""
    for region in REGIONS_BY_CODE.values():
        if entry := resolver.find_entry(region.title):
            entry.aliases += (region.name, *region.demonyms)
            entry.country, entry.is_region = region.country, True


def compute_senses(entries, anchors, person_nouns):
    """Map each folded name to its (prior, entry, flags) triples, by descending prior."""
    senses = defaultdict(dict)
    for entry in entries:
        fame = entry.compute_fame()
        scale = math.exp(_FAME_EXPONENT * fame)
        for name, weight, flags in _list_names(entry, fame, person_nouns):
            if not _is_name(name):
                continue
            group = senses[fold_name(name)]
            old_weight, old_flags = group.get(entry) or (0, _get_spelling_flags(name))
            if not is_single_word(name):
                old_flags &= ~layout.SENSE_IS_SINGLE_WORD
            group[entry] = max(old_weight, weight * scale), old_flags | flags
    link_counts, kept = defaultdict(Counter), set(entries)
    for (anchor, entry), count in anchors.items():
        key = fold_name(anchor)
        # A single link with a new text is more often a phrase, such as "his father", than a name.
        is_name = count >= 2 and (entry.is_common_noun or not anchor.islower())
        if entry in kept and _is_name(anchor) and (is_name or entry in senses.get(key, ())):
            weight, flags = senses[key].get(entry) or (0, _get_spelling_flags(anchor))
            senses[key][entry] = weight, flags | layout.SENSE_IS_ANCHOR
            link_counts[key][entry] += count
    return {
        key: _compute_priors(group, link_counts.get(key))
        for key, group in senses.items()
        if 0 < len(key) <= layout.MAX_KEY_LENGTH and not key.isdigit()
    }


def _compute_priors(group, link_counts):
    if len(group) == 1:
        return [(1.0, entry, flags) for entry, (_, flags) in group.items()]
    link_counts = link_counts or Counter()
    scale = _PSEUDO_LINK_COUNT / (sum(weight for weight, _ in group.values()) or 1)
    counts = {entry: scale * weight + link_counts[entry] for entry, (weight, _) in group.items()}
    ranked = sorted(counts, key=counts.get, reverse=True)[: layout.MAX_SENSE_COUNT]
    total = sum(counts.values())
    return [
        (counts[entry] / total, entry, group[entry][1])
        for entry in ranked
        if counts[entry] >= _MIN_PRIOR * total
        or group[entry][1] & layout.SENSE_IS_TITLE
        or entry.is_frequent
    ]
