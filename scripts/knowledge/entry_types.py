"""Giving entries a type and a country, from descriptions, gazetteers and titles."""

import re
from collections import Counter, defaultdict

from spacy_globalner.knowledge import fold_name, get_head_noun

from .entries import split_title
from .leads import read_records
from .regions import REGIONS_BY_CODE, find_region
from .type_phrases import is_place, make_type_phrase

_MIN_PATTERN_COUNT = 3
_MIN_HEAD_COUNT = 20
_MIN_PATTERN_SHARE = 0.65
_MIN_CITY_POPULATION = 20_000
_MIN_ALIASED_POPULATION = 500_000
_MIN_ALIAS_MENTION_COUNT = 4
_DIGITS = re.compile(r"\d+")
_SPORT = re.compile(
    r"\b(football|baseball|basketball|hockey|rugby union|rugby league|soccer|tennis)$"
)
_HEAD = re.compile(r"(\w+) of .*|.* (\w+)")
_EVENT = re.compile(r"\b(election|season|referendum|earthquake|census)s?\b")


def type_from_descriptions(entries, person_nouns):
    """Set each entry's type from its lead, or else from another source's description."""
    for entry in entries:
        qualifier = split_title(entry.title)[1]
        for description in filter(None, (entry.lead.predicate, *entry.descriptions)):
            phrase, country = make_type_phrase(description, person_nouns, qualifier)
            entry.type_phrase = entry.type_phrase or phrase
            entry.country = entry.country or country


def add_brands(path, table, resolver, person_nouns):
    """Give the entries that are brands their Wikidata ids, aliases and handles."""
    by_id = {entry.wikidata_id: entry for entry in table.entries.values()}
    for row in read_records(path):
        label = row.get("label") or ""
        phrase, country = make_type_phrase(row.get("description") or "", person_nouns)
        entry = by_id.get(row["qid"])
        if entry is None:
            titles = [f"{label} ({noun})" for noun in ("company", "brand", "restaurant", "store")]
            entry = next(filter(None, map(table.entries.get, titles)), None)
        if entry is None and (entry := resolver.find_entry(label)):
            # A namesake, such as the animal for "Puma", must not get the brand's id.
            shares_word = set(entry.type_phrase.split()) & set(phrase.split())
            is_organization = re.search(r"company|chain|retailer|brand|bank", entry.type_phrase)
            is_plausible = (
                shares_word or is_organization or (" " in label and not entry.type_phrase)
            )
            if entry.wikidata_id or not is_plausible or is_place(entry.type_phrase):
                continue
        if entry:
            entry.wikidata_id = entry.wikidata_id or row["qid"]
            entry.type_phrase = entry.type_phrase or phrase
            entry.country = entry.country or country
            entry.is_brand = True
            handle = (row.get("identities") or {}).get("twitter")
            # The aliases of a country are those of its flag, post office and so on.
            if not is_place(entry.type_phrase) and get_head_noun(entry.type_phrase) != "country":
                names = [label, *(row.get("aliases") or [])[:4], handle]
                entry.aliases += tuple(name for name in names if name and name.isascii())


def add_cities(path, entries, mention_counts):
    """Give the entries that are GeoNames settlements their population, and a type if needed."""
    cities = defaultdict(list)
    for row in read_records(path):
        country = REGIONS_BY_CODE.get((row["countrycode"], None))
        if country:
            region = REGIONS_BY_CODE.get((row["countrycode"], row["admin1code"]), country)
            is_large = row["population"] >= _MIN_ALIASED_POPULATION
            aliases = row["alternatenames"] if is_large else []
            cities[fold_name(row["name"])].append((row["population"], region, aliases))
    for entry in entries:
        name, qualifier = split_title(entry.title)
        is_other_type = not is_place(entry.type_phrase) if entry.type_phrase else "(" in entry.title
        if is_other_type or not (candidates := cities.get(fold_name(name))):
            continue
        known = find_region(qualifier) or find_region(entry.type_phrase)
        if known:
            candidates = [
                city for city in candidates if known.name in (city[1].name, city[1].country)
            ]
        if not candidates or (qualifier and not known):
            continue
        population, region, aliases = max(candidates, key=lambda city: city[0])
        # Without other evidence, a title may only be a namesake of a small settlement.
        if not entry.type_phrase and not known and entry.lowercase_link_count:
            continue
        entry.population, entry.country = population, entry.country or region.country
        noun = "city" if population >= _MIN_CITY_POPULATION else "town"
        entry.type_phrase = entry.type_phrase or f"{noun} in {region.name}"
        entry.aliases += tuple(
            alias
            for alias in aliases
            if alias.isascii()
            and alias.istitle()
            and len(alias) > 5
            and mention_counts[fold_name(alias)] >= _MIN_ALIAS_MENTION_COUNT
        )


def _list_patterns(title):
    """Return the features of `title` that may predict its type, the most specific first."""
    name, qualifier = split_title(title)
    words = _DIGITS.sub("0", name).split()
    shape = min(len(words), 4), all(word[0].isupper() for word in words)
    patterns = [("qualifier", qualifier.rpartition(" ")[2], title[-1] == ")")] if qualifier else []
    if len(words) > 2:
        patterns += [("last two", *words[-2:]), ("first two", *words[:2])]
    if len(words) > 1:
        patterns += [("last", words[-1], shape[1]), ("first", words[0], *shape)]
    return patterns


def _learn_patterns(entries, person_nouns):
    """Map each title pattern that predicts a head noun to that noun."""
    totals, counts = Counter(), Counter()
    for entry in entries:
        if entry.type_phrase:
            head = get_head_noun(entry.type_phrase)
            head = "person" if head in person_nouns else head
            head = "place" if "," in entry.title and is_place(head) else head
            for pattern in _list_patterns(entry.title):
                totals[pattern] += 1
                counts[pattern, head] += 1
    return {
        pattern: head
        for (pattern, head), count in counts.items()
        if count >= max(_MIN_PATTERN_COUNT, _MIN_PATTERN_SHARE * totals[pattern])
    }


def _predict_head(title, heads, common_heads):
    """Return the head noun that similar titles have, or that `title` spells out, or ""."""
    name = split_title(title)[0]
    if event := _EVENT.search(name):
        return event[1]
    if head := next(filter(None, map(heads.get, _list_patterns(title))), ""):
        return head
    match = _HEAD.search(name)
    head = (match[1] or match[2]).lower() if match else ""
    return head if head in common_heads else ""


def type_from_titles(entries, person_nouns):
    """Give a type to entries that have none, from the qualifier or from similar titles."""
    heads = _learn_patterns(entries, person_nouns)
    head_counts = Counter(get_head_noun(entry.type_phrase) for entry in entries)
    common_heads = {head for head, count in head_counts.items() if count >= _MIN_HEAD_COUNT}
    thing_heads = common_heads - person_nouns
    for entry in entries:
        if entry.type_phrase:
            continue
        qualifier = split_title(entry.title)[1]
        if entry.title.endswith(")") and not qualifier.istitle():
            phrase, country = make_type_phrase(_SPORT.sub(r"\1 player", qualifier), person_nouns)
            if phrase and get_head_noun(phrase) in common_heads:
                entry.type_phrase, entry.country = phrase, country
                continue
        head, region = _predict_head(entry.title, heads, thing_heads), find_region(qualifier)
        if region:
            entry.country = region.country
        entry.type_phrase = f"{head} in {region.name}" if region and is_place(head) else head


def mark_common_nouns(entries, words, person_nouns):
    """Mark the entries whose title is written in lower case in running text."""
    for entry in entries:
        name, qualifier = split_title(entry.title)
        first, *others = name.split() or [name]
        rate = words.get(fold_name(first), (0, None))[1]
        is_lowercase_word = rate is not None and rate < 0.5 and first.istitle()
        if entry.link_count >= 3:
            entry.is_common_noun = entry.lowercase_link_count > 0.4 * entry.link_count
        elif re.match(r"An? [a-z]", entry.lead.subject):
            entry.is_common_noun = True
        elif others:
            has_lowercase_tail = all(word.islower() for word in others)
            entry.is_common_noun = has_lowercase_tail and (
                is_lowercase_word or entry.lead.is_lowercase
            )
        else:
            # "Her (film)" is a name, although "her" is in lower case in its lead.
            entry.is_common_noun = bool(entry.lowercase_link_count) or (
                not qualifier
                and get_head_noun(entry.type_phrase) not in person_nouns
                and (is_lowercase_word if rate is not None else entry.lead.is_lowercase)
            )
