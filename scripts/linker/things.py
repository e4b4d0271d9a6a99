"""The things that training lists are about: the knowledge base's entries, and invented ones."""

import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import smart_open
import srsly

from scripts.linker.corpora import read_json_lines
from spacy_globalner.knowledge import load_knowledge_base
from spacy_globalner.sources.analysis.normalization import make_sound_key, normalize_name
from spacy_globalner.sources.analysis.variants import strip_qualifier
from spacy_globalner.sources.analysis.words import FUNCTION_WORDS

WORDING = srsly.read_yaml(Path(__file__).with_name("wording.yml"))
CATEGORIES = srsly.read_yaml(Path(__file__).parents[1] / "english" / "categories.yml")
# The fraction of the knowledge base that lists draw their other rows from.
SAMPLE_STEP = 3


class Thing(NamedTuple):
    """`id` is the article's title for a real thing. `label` is "" for a common noun."""

    id: str
    name: str
    label: str
    kind: str = ""
    country: str = ""
    popularity: float = 0.0
    aliases: tuple = ()
    is_company: bool = False


@cache
def split_items(text):
    return [item.strip() for item in text.split("|" if "|" in text else ",")]


def sample_item(key):
    return random.choice(split_items(WORDING[key]))


def sample_kind(*categories):
    return random.choice(split_items(CATEGORIES[random.choice(categories)]["kinds"]))


def is_drawn(probability):
    return random.random() < probability


class Catalogue:
    """Indexes the knowledge base's entries by label, by term and by sound."""

    def __init__(self, assets):
        self._knowledge_base = load_knowledge_base()
        self._category_by_noun = {
            kind.split(" of ")[0].split()[-1]: name
            for name, category in reversed(CATEGORIES.items())
            for kind in split_items(category["kinds"])
        }
        self.by_label, self.companies = defaultdict(list), []
        self._by_term, self._by_sound = defaultdict(list), defaultdict(list)
        for index in range(0, len(self._knowledge_base), SAMPLE_STEP):
            thing = self._make_thing(index)
            terms = normalize_name(thing.name)
            if thing.kind and 0 < len(terms) < 7 and thing.label is not None:
                self.by_label[thing.label].append(thing)
                self.companies += [thing] * thing.is_company
                self._by_sound[tuple(map(make_sound_key, terms))].append(thing)
                for term in set(terms) - FUNCTION_WORDS:
                    self._by_term[term].append(thing)
        self.common_words = sorted(
            t for t, rows in self._by_term.items() if len(rows) > 20 and t.isalpha() and len(t) > 2
        )
        people = [t.name.split() for t in self.by_label["PERSON"] if t.name.count(" ") == 1]
        self.given_names, self.surnames = zip(*people, strict=True)
        self.leads = {
            row["title"]: row["text"][:300]
            for row in read_json_lines(assets / "wikipedia/leads.jsonl.xz")
        }
        self._redirects = defaultdict(list)
        with smart_open.open(assets / "knowledge/redirects.tsv.xz", encoding="utf-8") as file:
            for line in file:
                alias, _, title = line.rstrip("\n").replace("_", " ").partition("\t")
                self._redirects[title].append(alias)

    def find_thing(self, title):
        return self._make_thing(self._knowledge_base.find_title(title))

    def list_redirects(self, thing):
        aliases = self._redirects.get(thing.id.lower(), ())
        names = [a.title() if thing.label else a for a in aliases if "(" not in a and "/" not in a]
        # The extract folded case, so some of its redirects lead to the wrong article.
        return [name for name in names if thing.id in self.list_senses(name)]

    def list_government_titles(self):
        entries = map(self._knowledge_base.get_entry, range(len(self._knowledge_base)))
        return [
            e.title
            for e in entries
            if e.popularity > 0.6 and e.type_phrase.startswith(("capital", "country"))
        ]

    def list_namesakes(self, name):
        """List the senses of `name`, and a few companies whose names start with it."""
        things = [self._make_thing(s.index) for s in self._knowledge_base.find_senses(name)]
        others = self._by_term.get(name.lower(), ())
        return things + [t for t in others[:300] if t.is_company and t.name.startswith(f"{name} ")]

    def list_senses(self, name):
        senses = self._knowledge_base.find_senses(name)
        return [self._knowledge_base.get_entry(sense.index).title for sense in senses]

    def find_full_name(self, thing):
        """Return the name that opens a person's lead, if it is longer than the title."""
        opening = re.match(r"(?:[A-Z][\w'-]+ ){3,5}(?=\(|is |was )", self.leads.get(thing.id, ""))
        words = opening[0].split() if opening else []
        return words if set(thing.name.split()) < set(words) else []

    def sample_thing(self, label=None):
        weights = {"PERSON": 40, "ORG": 20, "GPE": 8, "PRODUCT": 6, "WORK_OF_ART": 12, "": 8}
        weights |= {"FAC": 3, "LOC": 2, "EVENT": 1}
        if label not in self.by_label:
            label = random.choices(list(weights), list(weights.values()))[0]
        return random.choice(self.by_label[label])

    def sample_similar_things(self, name, count):
        """Draw things whose names share a term with `name`, or sound like it."""
        terms = normalize_name(name)
        pools = [self._by_term.get(term) for term in terms]
        pools = list(filter(None, [*pools, self._by_sound.get(tuple(map(make_sound_key, terms)))]))
        return [random.choice(random.choice(pools)) for _ in range(count * bool(pools))]

    def sample_person_name(self):
        return f"{random.choice(self.given_names)} {random.choice(self.surnames)}"

    def invent_word(self):
        first, second = random.choices(self.surnames, k=2)
        return (first[: max(2, len(first) // 2)] + second[len(second) // 2 :]).capitalize()

    def _make_thing(self, index):
        title, kind, _, country, popularity = self._knowledge_base.get_entry(index)
        head = kind.split(" of ")[0].split(" in ")[0].split(" by ")[0].rpartition(" ")[2]
        category = self._category_by_noun.get(head)
        label = CATEGORIES[category]["label"] if category else None
        name = strip_qualifier(title) or title
        if self._knowledge_base.is_common_noun(index):
            label, name = "", name[0].lower() + name[1:]
        elif label == "":
            label = None if category == "concept" else ""
        is_company = category == "company" and label == "ORG"
        return Thing(title, name, label, kind, country, popularity, (), is_company)
