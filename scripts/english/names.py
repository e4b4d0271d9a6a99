"""Real and invented names, and one-line descriptions of them."""

import random

from .wording import (
    CATEGORIES,
    get_label,
    sample_category_item,
    sample_item,
    sample_template,
    sample_weighted,
)

# The sampling weight of each category.
CATEGORY_WEIGHTS = {
    **{"person": 17, "company": 14, "organization": 3, "team": 1.5, "band": 2, "school": 1},
    **{"party": 0.5, "government": 0.5, "settlement": 8, "landform": 6, "facility": 4},
    **{"product": 20, "work": 19, "event": 2.5, "chemical": 2, "disease": 1, "species": 1},
    "concept": 1.5,
}
# The key in wording.yml for labels that share templates.
WORDING_KEYS = {"GPE": "LOC", "FAC": "LOC", "EVENT": "O", "": "O"}


def sample_category(label=None):
    """Draw a category, optionally among those with this label."""
    return sample_weighted(
        {name: w for name, w in CATEGORY_WEIGHTS.items() if label in (None, get_label(name))}
    )


class NameGenerator:
    """Draws on Wikipedia's titles and on `common_words`."""

    def __init__(self, articles, common_words):
        self.articles = articles
        self.common_words = common_words

    def sample_real_name(self, category):
        return self.articles.sample_article(category).name

    def generate_name(self, category):
        """Make a name that looks like its category, like another one, or like none."""
        first, last = sample_item("first_words"), sample_item("last_words")
        make_word = self.generate_word
        makers = {
            lambda: self.sample_real_name(category): 28,
            lambda: self.sample_real_name(sample_category()): 14,
            lambda: self.sample_real_name("person"): 6,
            lambda: f"{first} {last}".title(): 10,
            lambda: " ".join(
                random.sample(self.common_words, random.choice([1, 2, 2, 3]))
            ).title(): 16,
            lambda: f"{first}{last}".title(): 4,
            make_word: 10,
            lambda: f"{make_word()} {random.choice([make_word(), last])}".title(): 8,
            lambda: f"{make_word()} {sample_item('model_suffixes')}": 12
            if category == "product"
            else 1,
            lambda: f"{make_word()} {random.choice(['&', 'and', 'of'])} {make_word()}": 2,
        }
        return sample_weighted(makers)()

    def generate_word(self):
        categories = random.choices(["person", "company", "settlement"], k=2)
        first, second = (self.sample_real_name(category).split()[-1] for category in categories)
        return (first[: max(2, len(first) // 2)] + second[len(second) // 2 :]).capitalize()

    def make_description(self, name, category):
        """Write an entry's text in one of the styles that catalogues and encyclopedias use."""
        label = get_label(category)
        key, chance = WORDING_KEYS.get(label, label), random.random()
        if chance < 0.3:
            return name + self.articles.sample_article(category).predicate
        if chance < 0.42:
            return sample_category_item(category, "list_labels")
        if chance < 0.48 and category in ("person", "company", "product", "work"):
            return self._format(sample_template("indirect_entries", key), name=name)
        parts = [
            sample_item("adjectives") if random.random() < 0.25 else "",
            sample_item("own_adjectives", key) if random.random() < 0.4 else "",
            sample_category_item(category, "kinds"),
            self._format(sample_template("tails", key)) if random.random() < 0.7 else "",
        ]
        bare = " ".join(filter(None, parts)).replace(" ,", ",")
        a = f"{'an' if bare[0].lower() in 'aeiou' else 'a'} {bare}"
        phrases = {"bare": bare, "a": a, "Bare": bare[0].upper() + bare[1:], "A": "A" + a[1:]}
        return self._format(sample_template("entries"), name=name, **phrases)

    def _format(self, template, **values):
        return template.format(
            place=self.sample_real_name("settlement"),
            person=self.sample_real_name("person"),
            org=self.sample_real_name("company"),
            year=random.randint(1890, 2026),
            kind=sample_category_item(random.choice(list(CATEGORIES)), "kinds"),
            **values,
        )
