"""Simple linkers to compare with. Each returns (start, end, id) triples for each Doc."""

import re
from functools import cache, partial

import spacy
from rapidfuzz import fuzz, process, utils

NUMERIC_LABELS = ("CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME")
SHARE_CLASS = re.compile(r"\s+- .*")
LEGAL_SUFFIX = re.compile(
    r"(,?\s+(Inc|Incorporated|Corp|Corporation|Company|Co|Ltd|Limited|plc|N\.V|S\.A|SE|AB|"
    r"Holdings?|Group|\(The\))\.?)+$",
    re.IGNORECASE,
)


def link_with_ruler(texts, names_and_ids, attribute):
    """Run an EntityRuler that matches on a token attribute. A repeated name has its first id."""
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": attribute})
    ids = dict(reversed(names_and_ids))
    ruler.add_patterns([{"label": "ENTRY", "pattern": n, "id": i} for n, i in ids.items()])
    return [[(e.start_char, e.end_char, e.id_) for e in doc.ents] for doc in nlp.pipe(texts)]


def link_entities(docs, find_id):
    """Give each entity that is a name the result of `find_id(entity)`, if there is one."""
    return [
        [
            (entity.start_char, entity.end_char, kb_id)
            for entity in doc.ents
            if entity.label_ not in NUMERIC_LABELS and (kb_id := find_id(entity))
        ]
        for doc in docs
    ]


def link_fuzzily(docs, names_and_ids, cutoffs):
    """For each cutoff, link entities of several words to the closest name, ignoring word order."""
    names = [_sort_words(name) for name, _ in names_and_ids]

    @cache
    def find_closest(query):
        return process.extractOne(query, names, scorer=fuzz.ratio)

    def find_id(cutoff, entity):
        query = _sort_words(entity.text)
        _, score, index = find_closest(query) if " " in query else (None, 0, 0)
        return score >= cutoff and names_and_ids[index][1]

    return [link_entities(docs, partial(find_id, cutoff)) for cutoff in cutoffs]


def compare_word_sets(first, second):
    return fuzz.token_set_ratio(first, second, processor=utils.default_process)


def list_company_names(rows):
    """List each NASDAQ name without its share class, without its legal form, and as a symbol."""
    names = [(SHARE_CLASS.sub("", name), symbol) for symbol, name in rows]
    short_names = [(LEGAL_SUFFIX.sub("", name), symbol) for name, symbol in names]
    return short_names + names + [(symbol, symbol) for symbol, _ in rows]


def _sort_words(name):
    return " ".join(sorted(utils.default_process(name).split()))
