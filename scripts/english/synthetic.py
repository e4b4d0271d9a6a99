"""Synthetic examples that teach the tagger to use an entry, and to ignore an unrelated one."""

import random
import string

from spacy_globalner import Reference

from .names import sample_category
from .segments import ENGLISH, NAME_LABELS, Segment, fill_template, tokenize
from .wording import get_label, sample_item, sample_template, sample_weighted


class SyntheticExampleGenerator:
    """Each method returns a list of segments. Those that take `segments` modify a real text."""

    def __init__(self, names):
        self.names = names

    def make_neutral_example(self):
        """Make a sentence in which only the entry determines the label."""
        categories, key, chance = [sample_category()], "templates", random.random()
        if chance < 0.12:
            categories, key = [*categories, sample_category()], "templates_for_two"
        elif chance < 0.24 and categories != ["person"]:
            key = "templates_with_article"
        elif chance < 0.4 and categories == ["product"]:
            key = "templates_for_goods"
        segments = fill_template(sample_template(key), *map(self._make_mention, categories))
        return self.add_distractor(segments) if random.random() < 0.15 else segments

    def make_ordinary_example(self):
        """Fill the same templates with ordinary words, which may also be an entry's title."""
        words = (
            sample_item("fillers")
            if random.random() < 0.6
            else random.choice(self.names.common_words)
        )
        segment = Segment(words.split())
        if random.random() < 0.6:
            self._attach_entry(segment, words.title(), self._sample_named_category())
        return fill_template(sample_template("templates"), segment)

    def make_finance_example(self):
        """Make a sentence with a company, a ticker, or a word that only looks like one."""
        chance = random.random()
        name = random.choice([self.names.sample_real_name, self.names.generate_name])("company")
        company = name
        if chance < 0.5:
            key, segment = "company_templates", Segment(tokenize(name), "ORG", "company")
        elif chance < 0.75:
            ticker = "".join(random.choices(string.ascii_uppercase, k=random.randint(2, 5)))
            ticker = random.choice([ticker, name.split()[0].upper()[:4]])
            key, segment = "ticker_templates", Segment([ticker], "ORG", "company")
            company = self.names.generate_name("company")
        elif chance < 0.92:
            word = random.choice(
                [sample_item("abbreviations"), random.choice(self.names.common_words).upper()]
            )
            key, segment = "abbreviation_templates", Segment([word])
        else:
            key, segment = "index_templates", Segment(tokenize(name), None)
        if random.random() < 0.5:
            segment.references = (self._make_company_entry(company),)
        return fill_template(sample_template(key), segment)

    def rename_entity(self, segments, *, keeps_label=True):
        """Replace one entity by an invented name that has an entry."""
        if indices := [i for i, segment in enumerate(segments) if segment.label in NAME_LABELS]:
            index = random.choice(indices)
            category = sample_category(segments[index].label if keeps_label else None)
            segments[index] = self._make_mention(category)
        return self.add_distractor(segments) if random.random() < 0.15 else segments

    def add_namesake(self, segments):
        """Give one entity an entry that shares its name but has another label."""
        if entities := [segment for segment in segments if segment.label in NAME_LABELS]:
            entity, category = random.choice(entities), self._sample_named_category()
            title = self._extend_name(entity.text) if random.random() < 0.4 else entity.text
            description = self.names.make_description(title, category)
            entity.references = (Reference(description, title),)
        return segments

    def add_distractor(self, segments):
        """Add an entry whose title is one to three of the text's ordinary words."""
        size = sample_weighted({1: 70, 2: 25, 3: 5})
        is_plain = [
            s.label == "" and s.text.isalpha() and not (s.references or s.category)
            for s in segments
        ]
        weights = {
            start: 1 + 4 * (len(segments[start + size - 1].text) > 3) + 4 * (start == 0)
            for start in range(len(segments) - size + 1)
            if all(is_plain[start : start + size])
        }
        if weights:
            start = sample_weighted(weights)
            segment = Segment([s.text for s in segments[start : start + size]])
            title = segment.text.title()
            title = self._extend_name(title) if random.random() < 0.15 else title
            self._attach_entry(segment, title, self._sample_named_category())
            segments[start : start + size] = [segment]
        return segments

    def add_articles(self, segments):
        """Retrieve articles as at inference, where about half of the mentions are no entity.

        The mentions are capitalized runs of words, lower-case entities, and some ordinary words.
        """
        words = [(segment, word) for segment in segments for word in segment.words]
        start = 0
        for end, (_, word) in enumerate([*words, (None, "")]):
            if not word[:1].isupper():
                if start < end and random.random() < 0.5:
                    self._attach_article(words[start][0], " ".join(w for _, w in words[start:end]))
                start = end + 1
        for segment in segments:
            rate = 0.6 if segment.label in NAME_LABELS else 0.05
            if segment.text.islower() and random.random() < rate:
                self._attach_article(segment, segment.text)
        return segments

    def _attach_article(self, segment, name):
        """Attach the article with exactly this title or, as the reranker may, another sense."""
        articles = self.names.articles.find_articles(name)
        if articles and name.lower() not in ENGLISH.Defaults.stop_words:
            primary = min(articles, key=lambda article: article.title != article.name)
            article = primary if random.random() < 0.6 else random.choice(articles)
            segment.references += (Reference(article.text, article.title),)

    def _make_mention(self, category):
        label = get_label(category)
        name = (
            self.names.generate_name(category) if label else self.names.sample_real_name(category)
        )
        title, chance = name, random.random()
        # The text may use an alias, which the reference doesn't show.
        if chance < 0.03:
            title = self.names.generate_name(category)
        elif chance < 0.05 and label:
            title = self._extend_name(name)
        # A single lower-case word is seldom a name.
        lower_case_weight = 42 if " " in name or not label else 20
        forms = [name, name.lower(), name.upper()]
        written = random.choices(forms, [56, lower_case_weight, 2])[0]
        if category == "product" and name[-1].isalpha() and random.random() < 0.08:
            written += "s"
        segment = Segment(tokenize(written), label, category)
        if random.random() < 0.95:
            self._attach_entry(segment, title, category)
        return segment

    def _attach_entry(self, segment, title, category):
        description = self.names.make_description(title, category)
        segment.references = (Reference("" if random.random() < 0.04 else description, title),)

    def _make_company_entry(self, name):
        """Make an entry as a stock list has it: often with a legal suffix, and no description."""
        title = name
        if random.random() < 0.75:
            title = f"{name} {sample_template('legal_suffixes')}".replace(" ,", ",")
            title += f" {sample_template('share_classes')}" if random.random() < 0.5 else ""
        has_description = random.random() < 0.6
        return Reference(
            self.names.make_description(title, "company") if has_description else "", title
        )

    def _sample_named_category(self):
        return sample_category(
            random.choice(["PERSON", "ORG", "ORG", "GPE", "LOC", "PRODUCT", "WORK_OF_ART"])
        )

    def _extend_name(self, name):
        word = random.choice(self.names.common_words).title()
        return random.choice([f"{word} {name}", f"{name} {word}"])
