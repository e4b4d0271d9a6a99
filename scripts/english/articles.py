"""Wikipedia articles by name and by category."""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from spacy_globalner.sources.analysis.navigation import is_navigation
from spacy_globalner.sources.collection import read_collection

from .wording import CATEGORIES, split_items

# The head noun of the first description: "... is a small fishing village in ...".
HEAD_NOUN = re.compile(
    r" (?:is|was|are|were) (?:an?|the) (?:[\w'/-]+ ){0,6}?([a-z][\w-]+)(?= ?[,.;(]| (?:and|in|of|by"
    r"|from|who|that|which|for|with|on|at|to|based|known|\w+ed|written|built|made|starring)\b)"
)
# Nouns that end kinds of several categories, or have another sense in an encyclopedia.
AMBIGUOUS_NOUNS = """
bar blend card chain chair collection condition court device drama element executive force fund
game general group house lab line machine maker model park pass piece play practice printer range
resort roaster salt series service set show speaker square state station studio supplier system tank
term tool union
"""
QUALIFIER = re.compile(r" \(.*|,.*")
PARENTHETICAL = re.compile(r" \([^()]*\)")
MAX_TEXT_CHARACTERS = 300
# Without this limit, most articles would be about villages and footballers.
MAX_ARTICLES_PER_NOUN = 3000


class Article(NamedTuple):
    """`predicate` is the text from its first verb. `category` is "" if it is unknown."""

    name: str
    title: str
    text: str
    predicate: str
    category: str


class Articles:
    def __init__(self, path):
        categories = defaultdict(set)
        for name, category in CATEGORIES.items():
            for kind in split_items(category["kinds"]):
                categories[kind.split(" of ")[0].split()[-1]].add(name)
        category_by_noun = {
            noun: min(names)
            for noun, names in categories.items()
            if len(names) == 1 and noun not in AMBIGUOUS_NOUNS.split()
        }
        self.by_name = defaultdict(list)
        by_noun = defaultdict(list)
        for entry in read_collection(path):
            if is_navigation(entry.title, entry.text):
                continue
            name = QUALIFIER.sub("", entry.title)
            text = PARENTHETICAL.sub("", entry.text[:MAX_TEXT_CHARACTERS])
            match = HEAD_NOUN.search(text)
            noun, predicate = ("", "")
            if match and match.start() < 70:
                noun, predicate = match[1], text[match.start() :]
            category = category_by_noun.get(noun, "")
            # A common noun is in lower case somewhere in its own article.
            is_term = category and not CATEGORIES[category]["label"]
            if not is_term and name != name.lower() and f" {name.lower()} " in text:
                category = "concept"
            article = Article(name, entry.title, text, predicate, category)
            self.by_name[name.lower()].append(article)
            if category and predicate and 0 < len(name.split()) < 6:
                by_noun[category, noun].append(article)
        self.by_category = defaultdict(list)
        for (category, _), articles in sorted(by_noun.items()):
            count = min(len(articles), MAX_ARTICLES_PER_NOUN)
            self.by_category[category] += random.sample(articles, count)

    def find_articles(self, name):
        return self.by_name.get(name.lower(), [])

    def sample_article(self, category):
        return random.choice(self.by_category[category])
