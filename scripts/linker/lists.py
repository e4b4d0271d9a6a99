"""Writing things as the rows of a user's list, and surrounding them with rows that mislead."""

import itertools
import random
import re

from scripts.linker.things import Thing, is_drawn, sample_item
from spacy_globalner.pipeline.linking.vocabulary import get_word
from spacy_globalner.sources.analysis.variants import strip_legal_suffix
from spacy_globalner.sources.entry import Entry

# Exchanges that transliterations and typists make.
SPELLING_CHANGES = [
    *(("i", "y"), ("y", "i"), ("ei", "ey"), ("ou", "u"), ("u", "ou"), ("o", "u"), ("u", "o")),
    *(("e", "i"), ("i", "e"), ("a", "e"), ("e", "a"), ("o", "a"), ("ss", "s"), ("s", "ss")),
    *(("ll", "l"), ("m", "mm"), ("kh", "h"), ("k", "q"), ("c", "k"), ("v", "w"), ("ph", "f")),
    *(("z", "s"), ("ee", "i"), ("ai", "ay"), ("dd", "d"), ("ov", "off"), ("j", "dj")),
]
_INVENTED_IDS = itertools.count()


def make_id():
    return f"#{next(_INVENTED_IDS)}"


def misspell(name):
    """Change one word of `name` that has five letters or more."""
    words = name.split()
    if indices := [i for i, word in enumerate(words) if len(word) > 4 and word.isalpha()]:
        index = random.choice(indices)
        word, at = words[index], random.randrange(1, len(words[index]) - 1)
        changes = [(old, new) for old, new in SPELLING_CHANGES if old in word[1:]]
        if changes and is_drawn(0.7):
            for old, new in random.sample(changes, min(len(changes), 1 + len(word) // 8)):
                word = word[0] + word[1:].replace(old, new, 1)
        else:
            swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
            word = random.choice([swapped, word[:at] + word[at + 1 :]])
        words[index] = word
    return " ".join(words)


class ListWriter:
    """One list with a random style. `size` is its approximate number of rows."""

    def __init__(self, catalogue, size, *, is_watchlist=False):
        self.catalogue, self.size = catalogue, size
        self.entries = {}
        styles = {"none": 24, "kind": 24, "lead": 14, "columns": 18, "record": 20}
        self.description_style = random.choices(list(styles), list(styles.values()))[0]
        if is_watchlist:
            self.description_style = random.choice(["record", "record", "record", "none"])
        self.is_official = is_watchlist or is_drawn(
            0.8 if self.description_style == "record" else 0.25
        )
        self.is_inverted = is_drawn(0.7 if self.is_official else 0.1)
        cases = [str.upper, str] if self.is_official else [str.upper, str.lower, *[str] * 10]
        self.change_case = random.choice(cases)
        self.has_labels, self.has_popularity = is_drawn(0.2), is_drawn(0.2)
        self.has_aliases, self.has_share_classes = (
            is_watchlist or is_drawn(0.4),
            not is_watchlist and is_drawn(0.3),
        )
        self.capitalizes_terms = is_drawn(0.4)

    @property
    def has_descriptions(self):
        return self.description_style != "none"

    def add(self, thing, *, is_verbatim=False):
        """Add the row for `thing`. With `is_verbatim`, no word is added to its name."""
        title = thing.name if is_verbatim else self._write_name(thing)
        aliases = list(thing.aliases)
        if self.has_aliases and (redirects := self.catalogue.list_redirects(thing)):
            aliases += random.sample(redirects, min(len(redirects), random.choice([0, 1, 4])))
        if self.has_aliases and self.is_official and thing.label and is_drawn(0.3):
            aliases += [misspell(title) for _ in range(random.randint(1, 3))]
        text, attributes = self._describe(thing)
        label = (thing.label or sample_item("term_labels")) if self.has_labels else ""
        popularity = round(10 ** (7 * thing.popularity)) if self.has_popularity else None
        self.entries[thing.id] = Entry(
            title, text, tuple(aliases), "", thing.id, label, attributes, popularity
        )

    def add_similar_things(self, name, count, excluded_ids):
        for thing in self.catalogue.sample_similar_things(name, count):
            if thing.id not in excluded_ids and thing.name.lower() != name.lower():
                self.add(thing)

    def add_namesake(self, name, label=None):
        """Add something else that is called `name`, if the list's columns can show that."""
        other = self.catalogue.sample_thing(label)
        if other.label and (self.has_descriptions or (other.is_company and label is None)):
            name = f"{name} {sample_item('legal_forms')}" if not self.has_descriptions else name
            self.add(other._replace(id=make_id(), name=name, popularity=other.popularity / 2))

    def add_company_named(self, name):
        """Add an unrelated company that is named after a place, a person or a word."""
        words = [name, sample_item("company_words") * is_drawn(0.5), sample_item("legal_forms")]
        company = random.choice(self.catalogue.companies)
        title = " ".join(filter(None, words)).replace(" ,", ",")
        title = (
            self.change_case(title) + f" {sample_item('share_classes')}" * self.has_share_classes
        )
        self.add(company._replace(id=make_id(), name=title), is_verbatim=True)

    def add_longer_name(self, name, label=None):
        """Add something else whose name contains `name`, or that has it as a code."""
        other = self.catalogue.sample_thing(label or random.choice(["PERSON", "ORG", None]))
        words = other.name.split()
        # Only a short or a common acronym is often the code of several things.
        is_shared = len(name) < 4 or get_word(name.lower()).rarity < 0.75
        if name.isupper() and name.isalpha() and is_shared and is_drawn(0.6):
            return self.add(other._replace(id=make_id(), aliases=(name,)))
        if other.label == "PERSON":
            word = random.choice([random.choice(self.catalogue.surnames), words[0]])
            longer = random.choice([f"{word} {name}", f"{name} {word}"])
            if " " in name:
                given, _, surname = name.rpartition(" ")
                middle = random.choice(self.catalogue.given_names)
                forms = [
                    f"{name} {word}",
                    f"{given} {middle} {surname}",
                    f"{given} {middle} {surname} {word}",
                ]
                longer = random.choice([*forms, f"{middle} {name}"])
                if self.is_inverted and is_drawn(0.6):
                    longer = (
                        f"{self.change_case(f'{surname} {word}')}, {given} {middle * is_drawn(0.6)}"
                    )
                    return self.add(other._replace(id=make_id(), name=longer), is_verbatim=True)
        elif is_drawn(0.5):
            words[random.randrange(len(words)) if words[1:] else 0] += f" {name}"
            longer = " ".join(words)
        else:
            longer = sample_item("longer_names").format(name, word=self.catalogue.invent_word())
        return self.add(other._replace(id=make_id(), name=longer))

    def fill(self, label=None, excluded_ids=()):
        """Add unrelated things up to `size`, and return the entries in random order."""
        for _ in range(self.size - len(self.entries)):
            thing = self.catalogue.sample_thing(label if is_drawn(0.9) else None)
            if thing.id not in self.entries and thing.id not in excluded_ids:
                self.add(thing)
        return random.sample(list(self.entries.values()), len(self.entries))

    def _write_name(self, thing):
        name = thing.name
        if thing.label == "PERSON" and " " in name:
            return self._write_person_name(thing)
        if thing.is_company and is_drawn(
            0.9 if self.is_official or self.has_share_classes else 0.4
        ):
            name = strip_legal_suffix(name)
            if " " not in name and is_drawn(0.3):
                name += f" {sample_item('company_words')}"
            if is_drawn(0.15 if self.is_official else 0.02):
                name = f"{sample_item('leading_legal_forms')} {name}"
            else:
                name = f"{name} {sample_item('legal_forms')}".replace(" ,", ",")
            name += f" {sample_item('share_classes')}" * self.has_share_classes
        elif thing.id.startswith(f"{name} (") and self.description_style in ("lead", "none"):
            name = thing.id
        elif not thing.label and self.capitalizes_terms:
            name = name.capitalize()
        elif thing.label and thing.kind and is_drawn(0.04):
            name = sample_item("qualified_names").format(name, kind=thing.kind)
        return self.change_case(name)

    def _write_person_name(self, thing):
        words = thing.name.split()
        given, surnames = words[:-1], words[-1:]
        full_name = self.catalogue.find_full_name(thing)
        # A lead shows a known person's other names, so those are seldom invented.
        rate = (0.4 if self.is_official else 0.06) * (0.3 if thing.popularity > 0.4 else 1)
        if full_name and is_drawn(0.85 if self.is_official else 0.15):
            index = full_name.index(words[-1])
            given, surnames = full_name[:index], full_name[index:]
        else:
            given += random.choices(
                self.catalogue.given_names, k=is_drawn(rate) * random.choice([1, 1, 2])
            )
            surnames += random.choices(self.catalogue.surnames, k=is_drawn(rate / 2))
        if self.is_inverted:
            return f"{self.change_case(' '.join(surnames))}, {' '.join(given)}"
        return self.change_case(" ".join([*given, *surnames]))

    def _describe(self, thing):
        style, kind = self.description_style, thing.kind
        if style == "none" or is_drawn(0.05):
            return "", {}
        if style == "kind" or (style == "lead" and thing.id not in self.catalogue.leads):
            return (kind if is_drawn(0.6) else _strip_proper_nouns(kind)), {}
        if style == "lead":
            return self.catalogue.leads[thing.id], {}
        country = thing.country or " ".join(re.findall(r"[A-Z]\w+", kind))
        if style == "columns":
            columns = {"category": _strip_proper_nouns(kind), "country": country}
            return "", {k: v for k, v in columns.items() if is_drawn(0.8)} | {
                "status": sample_item("statuses")
            }
        is_person = thing.label == "PERSON"
        remarks = [
            sample_item("person_remarks" if is_person else "other_remarks").format(
                number=random.randint(1940, 1999), country=country
            )
            for _ in range(random.randint(1, 5))
        ]
        row_type = sample_item("person_types") if is_person else ""
        title = kind if is_drawn(0.15) else ""
        return "", {
            "type": row_type,
            "title": title,
            "region": country,
            "remarks": "; ".join(remarks),
        }


def make_invented_thing(name, label, kind, **fields):
    return Thing(make_id(), name, label, kind, **fields)


def _strip_proper_nouns(kind):
    words = [word for word in re.split(" (?:in|of|by) ", kind)[0].split() if word.islower()]
    return " ".join(words) or kind
