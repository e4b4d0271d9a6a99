"""Attaching redirects and links to entries, and merging entries that are the same article."""

from collections import Counter, defaultdict

from spacy_globalner.knowledge import fold_name, get_head_noun

from .entries import read_lines, split_title
from .regions import REGIONS_BY_NAME
from .type_phrases import is_place

# Simple English Wikipedia's qualifiers, and the ones that English Wikipedia has in their place.
_QUALIFIER_VARIANTS = {"movie)": "film)", "(U.S. state)": "(state)"}
_MIN_FORMER_TITLE_COUNT = 2


def read_redirects(path):
    """Map each alias of a lower-case `alias TAB title` file to its title, with spaces."""
    return dict(line.replace("_", " ").split("\t")[:2] for line in read_lines(path))


def _rank_entry(entry):
    """Order entries by the evidence that their title is an article's current one."""
    return (
        entry.is_frequent,
        entry.chart_views,
        bool(entry.wikidata_id),
        bool(entry.lead.predicate),
        entry.compute_fame(),
        entry.title,
    )


def _have_conflict(first, second):
    """Return whether an id, a birth year or a country says that two entries differ."""
    return any(
        all(values) and values[0] != values[1]
        for values in (
            (first.wikidata_id, second.wikidata_id),
            (first.lead.birth_year, second.lead.birth_year),
            (first.country, second.country),
        )
    )


def _get_subject_key(entry):
    head = "place" if is_place(entry.type_phrase) else get_head_noun(entry.type_phrase)
    return fold_name(entry.lead.subject), head


def _merge_entry(duplicate, entry):
    entry.merged_titles += (duplicate.title, *duplicate.merged_titles)
    entry.aliases += (*duplicate.aliases, *duplicate.lead.aliases)
    entry.redirects += duplicate.redirects
    entry.chart_views += duplicate.chart_views
    entry.monthly_views = max(entry.monthly_views, duplicate.monthly_views)
    entry.is_frequent |= duplicate.is_frequent
    for name in ("wikidata_id", "type_phrase", "country"):
        setattr(entry, name, getattr(entry, name) or getattr(duplicate, name))
    if not entry.lead.predicate and duplicate.lead.predicate:
        entry.lead = duplicate.lead


class TitleResolver:
    """Merges the duplicates of an EntryTable, and finds the entry that a title leads to."""

    def __init__(self, table, redirects, person_nouns):
        self._table, self._redirects, self._person_nouns = table, redirects, person_nouns
        self._merged = {}
        self._by_lowercase = {}
        for entry in table.entries.values():
            rival = self._by_lowercase.setdefault(entry.title.lower(), entry)
            if rival is not entry and _rank_entry(entry) > _rank_entry(rival):
                self._by_lowercase[entry.title.lower()] = entry
        # Links to "New York" are from before the state's article was renamed.
        for region in REGIONS_BY_NAME.values():
            if entry := table.entries.get(region.title):
                self._by_lowercase.setdefault(region.name.lower(), entry)
        self._ambiguous = {title.lower() for title in table.ambiguous_titles}

    def _follow_merges(self, entry):
        while entry in self._merged:
            entry = self._merged[entry]
        return entry

    def find_entry(self, title):
        """Return the entry that has `title` in any case, or that it redirects to, or None."""
        key = title.lower()
        entry = self._table.entries.get(title) or self._by_lowercase.get(key)
        if entry is None and key not in self._ambiguous:
            entry = self._by_lowercase.get(self._redirects.get(key))
        return self._follow_merges(entry)

    def _have_same_type(self, first, second):
        heads = {get_head_noun(first.type_phrase), get_head_noun(second.type_phrase)}
        if "" in heads:
            # Frequent titles may be distinct even so: "Ice Cube" and "Ice cube".
            if first.is_frequent and second.is_frequent:
                return first.title.isupper() or second.title.isupper()
            # A redirect may lead to a section of an article about something else.
            words = [set(map(fold_name, entry.title.split())) for entry in (first, second)]
            return any(len(word) > 3 for word in words[0] & words[1]) or words[0] == words[1]
        return len(heads) == 1 or heads <= self._person_nouns

    def _find_title_variants(self, entry):
        """Yield the entries that the title of `entry` leads to, if it is no article's own."""
        key = entry.title.lower()
        yield self._by_lowercase[key]
        for variant, qualifier in _QUALIFIER_VARIANTS.items():
            yield self._table.entries.get(entry.title.replace(variant, qualifier))
        # Redirects lost their case, so that of a word may belong to an acronym: "APPLE".
        if " " in key or entry.type_phrase or not entry.is_frequent:
            yield self._by_lowercase.get(self._redirects.get(key))

    def _find_originals(self, entry, by_id, by_subject):
        """Yield the entries that `entry` duplicates, unless their facts conflict."""
        yield by_id.get(entry.wikidata_id)
        for other in self._find_title_variants(entry):
            if other and other is not entry and self._have_same_type(entry, other):
                yield other
        name, qualifier = split_title(entry.title)
        subject = entry.lead.subject
        # The lead of "UK" is about "United Kingdom of Great Britain and Northern Ireland".
        is_specific = " " in subject or "." in subject
        is_subtopic = subject in name and (" of " in name or " in " in name or not entry.country)
        if entry.type_phrase and is_specific and subject != name and not is_subtopic:
            key = _get_subject_key(entry)
            other = by_subject.get(key)
            if other and (other.is_frequent or other.lead.predicate == entry.lead.predicate):
                yield other
            other = self._table.entries.get(subject)
            if other and _get_subject_key(other)[1] == key[1]:
                yield other
        # "Paris, France" is "Paris".
        other = self.find_entry(name) if qualifier and is_place(entry.type_phrase) else None
        if other and is_place(other.type_phrase):
            is_same_region = other.type_phrase.endswith(f" in {qualifier}")
            if is_same_region or name == f"{qualifier} City":
                yield other

    def merge_duplicates(self):
        """Merge each duplicate into the better attested entry."""
        entries = list(self._table.entries.values())
        by_id = {entry.wikidata_id: entry for entry in entries if entry.wikidata_id}
        by_subject = {
            _get_subject_key(entry): entry
            for entry in sorted(entries, key=_rank_entry)
            if entry.type_phrase
        }
        for entry in entries:
            for other in filter(None, self._find_originals(entry, by_id, by_subject)):
                first, second = self._follow_merges(entry), self._follow_merges(other)
                if first is not second and not _have_conflict(first, second):
                    duplicate, original = sorted((first, second), key=_rank_entry)
                    _merge_entry(duplicate, original)
                    self._merged[duplicate] = original
        for duplicate in self._merged:
            del self._table.entries[duplicate.title]

    def attach_redirects(self, words):
        """Give each entry its redirects, except titles of other pages and common words."""
        aliases = defaultdict(list)
        for alias, title in self._redirects.items():
            entry = self._follow_merges(self._by_lowercase.get(title))
            if entry is None or alias in self._by_lowercase or alias in self._ambiguous:
                continue
            rate = words.get(fold_name(alias), (0, None))[1] if alias.isalpha() else None
            if "/" not in alias and (rate is None or rate > 0.5):
                aliases[entry].append(alias)
        for entry, names in aliases.items():
            entry.redirects += tuple(names)

    def attach_anchors(self, anchors, page_redirects):
        """Count each entry's links, and return {(anchor, entry): count}."""
        targets = Counter()
        for (_, target), count in anchors.items():
            targets[target] += count
        resolved = {}
        for target, count in targets.items():
            entry = self.find_entry(target) or self.find_entry(page_redirects.get(target, ""))
            if entry and count >= _MIN_FORMER_TITLE_COUNT and entry.title.lower() != target.lower():
                entry.merged_titles += (target,)
            resolved[target] = entry
        counts = Counter()
        for (anchor, target), count in anchors.items():
            if entry := resolved[target]:
                counts[anchor, entry] += count
                entry.link_count += count
                if anchor.islower():
                    entry.lowercase_link_count += count
        return counts
