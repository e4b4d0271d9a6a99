"""Collecting entries from the sources, by title."""

import json
import math
import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import unquote

import smart_open

from .leads import Lead, parse_lead, read_records
from .text_counts import normalize_title

_NOT_AN_ENTRY = re.compile(
    r"(?:Lists?|Index|Outline|Timeline|Glossary|Comparison|Bibliography|Deaths) (?:of|in) "
    r"|(?:Special|Wikipedia|File|Image|Category|Template|Portal|Help|User|Talk|Draft)(?: talk)?:"
    r"|.*\((?:disambiguation|surname|given name|name|number)\)$|Main Page$|.*\.(?:php|html)$"
    r"|(?:AD )?\d{1,4}s?(?: BCE?| AD)?$|\d{3,4}s? in |\d+\w\w (?:century|millennium)( BC)?$"
    r"|(?:January|February|March|April|May|June|July|August|September|October|November|December)"
    r" \d+$|.* (?:discography|filmography)$|.* at the (?:\d{4} )?\w+ (?:Olympics|Paralympics)"
    r"|[\W_]*$"
)
_LOCATION = re.compile(r"(?!(?:Inc|Ltd|LLC|Jr|Sr)\b)[A-Z][^&]*$")
_NO_LEAD = Lead()
# A chart's daily views are capped, because bots inflate single pages.
_MAX_DAILY_VIEWS = 150_000


@dataclass(slots=True, eq=False)
class Entry:
    """The evidence about one article. `descriptions` are those of sources other than the lead."""

    title: str
    lead: Lead = _NO_LEAD
    is_frequent: bool = False
    is_brand: bool = False
    is_region: bool = False
    chart_views: int = 0
    monthly_views: int = 0
    link_count: int = 0
    lowercase_link_count: int = 0
    mention_count: float = 0
    population: int = 0
    wikidata_id: str = ""
    type_phrase: str = ""
    country: str = ""
    is_common_noun: bool = False
    descriptions: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    merged_titles: tuple[str, ...] = ()
    redirects: tuple[str, ...] = ()

    def compute_fame(self):
        """Return a sum of log counts: about 0 for an obscure entry and 14 for the best known."""
        fame = (
            1.5 * (self.is_frequent + self.is_region)
            + 0.6 * (bool(self.wikidata_id) + self.is_brand)
            + 0.45 * math.log1p(self.link_count)
            + 0.5 * math.log1p(self.mention_count)
            + 0.5 * math.log1p(self.chart_views / 50_000)
            + 0.25 * math.log1p(self.monthly_views / 2_000)
            + 0.35 * math.log1p(self.population / 10_000)
        )
        # The table of redirects has no title with a qualifier, so their term is imputed.
        if not self.redirects and (self.title.endswith(")") or ", " in self.title):
            return 1.15 * fame
        return fame + 0.5 * math.log1p(len(self.redirects))


def split_title(title):
    """Return the name and the qualifier of "Mercury (planet)" or "Paris, Texas"."""
    if title.endswith(")") and " (" in title:
        name, _, qualifier = title[:-1].rpartition(" (")
        return name, qualifier
    name, _, qualifier = title.partition(", ")
    is_location = _LOCATION.match(qualifier) and qualifier.count(" ") < 4 and name.count(" ") < 4
    return (name, qualifier) if is_location else (title, "")


def read_lines(path):
    """Yield the lines of a text file, which may be compressed."""
    with smart_open.open(path, encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file)


def _read_json(path):
    return json.loads("".join(read_lines(path)))


class EntryTable:
    """Entries by title, without list and disambiguation pages."""

    def __init__(self, leads):
        self.ambiguous_titles = {title for title, lead in leads.items() if lead.is_disambiguation}
        self.entries = {
            title: Entry(title, lead)
            for title, lead in leads.items()
            if not lead.is_disambiguation and not _NOT_AN_ENTRY.match(title)
        }

    def add_title(self, title):
        """Return the entry for `title`. That of an excluded page is not kept."""
        title = normalize_title(title)
        entry = self.entries.get(title)
        if entry is None:
            entry = Entry(title)
            if not _NOT_AN_ENTRY.match(title):
                self.entries[title] = entry
        return entry

    def add_frequent_titles(self, path):
        for title in read_lines(path):
            self.add_title(title).is_frequent = True

    def add_chart(self, path):
        for title, views, days in (line.split("\t") for line in read_lines(path)):
            self.add_title(title).chart_views += min(int(views), _MAX_DAILY_VIEWS * int(days))

    def add_wikitrivia(self, path):
        for row in read_records(path):
            if row["title"]:
                entry = self.add_title(row["title"])
                entry.wikidata_id, entry.monthly_views = row["qid"], row["page_views"] or 0
                lead = parse_lead(entry.title, row["summary"] or "")
                if lead.predicate and not entry.lead.predicate:
                    entry.lead = lead

    def add_codex(self, path):
        for wikidata_id, row in _read_json(path).items():
            if title := unquote(row["wiki"].partition("en.wikipedia.org/wiki/")[2]):
                entry = self.add_title(title)
                entry.wikidata_id = wikidata_id
                entry.descriptions += (row["description"],)

    def remove_disambiguation_pages(self):
        """Remove the titles that several well-known namesakes share, and that describe nothing.

        Leads come from two Wikipedias, and a title may be ambiguous in only one of them.
        """
        namesake_counts = Counter(
            split_title(entry.title)[0]
            for entry in self.entries.values()
            if entry.is_frequent and entry.lead.predicate
        )
        for title, entry in list(self.entries.items()):
            if entry.wikidata_id or entry.lead is not _NO_LEAD:
                continue
            is_ambiguous = namesake_counts[title] >= 3
            if title in self.ambiguous_titles:
                is_ambiguous = namesake_counts[title] or " " not in title or not entry.is_frequent
            if is_ambiguous:
                self.ambiguous_titles.add(title)
                del self.entries[title]
