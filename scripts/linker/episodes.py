"""Training episodes from real texts about real things: each is some texts and one list."""

import random
import re
from typing import NamedTuple

from spacy.util import minibatch

from scripts.linker.corpora import Text
from scripts.linker.lists import ListWriter, misspell
from scripts.linker.things import is_drawn
from spacy_globalner.knowledge import load_knowledge_base
from spacy_globalner.pipeline.linking.candidates import make_article_entry
from spacy_globalner.sources.analysis.normalization import normalize_name

NAME_LABELS = ("PERSON", "ORG", "GPE", "LOC", "FAC", "PRODUCT", "WORK_OF_ART", "EVENT")
NON_COMPANY_LABELS = ("PERSON", "GPE", "LOC", "EVENT", "NORP", "WORK_OF_ART")
LIST_SIZES = (10, 30, 100, 300, 1000, 3000)
WATCHLIST_COVERAGE = {"PERSON": 0.25, "ORG": 0.35}
WATCHLIST_SIZES = (6000, 12_000, 25_000)
WATCHNON_COMPANY_LABELS = ("PERSON", "GPE", "LOC", "EVENT", "NORP", "WORK_OF_ART")
LIST_SIZES = (10, 30, 100, 300, 1000, 3000)
WATCHLIST_COVERAGE = {"PERSON": 0.25, "ORG": 0.35}
WATCHLIST_SIZES = (6000, 12_000, 25_000)


class Episode(NamedTuple):
    """`docs` are `texts` as tagged, or None to tag them with the list's references.

    source: "list", "encyclopedia" for an index that doesn't spot, or "wikipedia" for no entries.
    """

    texts: list
    entries: list
    docs: list | None = None
    source: str = "list"


def link_unambiguous_names(doc):
    """Make a model-labelled Text: link the entities whose name has one dominant sense."""
    knowledge_base, links = load_knowledge_base(), []
    for entity in doc.ents:
        senses = knowledge_base.find_senses(entity.text) if entity.label_ in NAME_LABELS else []
        is_full = len(entity) > 1 or entity.label_ in ("GPE", "ORG")
        if senses and senses[0].prior > 0.85 and senses[0].popularity > 0.15 and is_full:
            title = knowledge_base.get_entry(senses[0].index).title
            links.append((entity.start_char, entity.end_char, title))
    return Text(doc.text, links)


def link_repeated_names(text, doc):
    """Add links for later uses of a linked name, and for entities that are a person's surname."""
    targets = {text.text[start:end]: target for start, end, target in text.links}
    surnames = {name.split()[-1]: target for name, target in targets.items() if name.split()}
    spans = [
        (e.start_char, e.end_char, surnames.get(e.text)) for e in doc.ents if e.label_ == "PERSON"
    ]
    for name, target in targets.items():
        pattern = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
        spans += [(*match.span(), target) for match in re.finditer(pattern, text.text)]
    covered = {offset for start, end, _ in text.links for offset in range(start, end)}
    covering = {
        i: (e.start_char, e.end_char) for e in doc.ents for i in range(e.start_char, e.end_char)
    }
    links = list(text.links)
    for start, end, target in spans:
        if (
            target
            and covered.isdisjoint(range(start, end))
            and covering.get(start, (start, end)) == (start, end)
        ):
            covered.update(range(start, end))
            links.append((start, end, target))
    return text._replace(links=links)


def make_encyclopedia_episode(catalogue, texts, docs):
    """Index the leads of every sense of the texts' entities, as in an index of Wikipedia."""
    names = {entity.text for doc in docs for entity in doc.ents}
    indices = {s.index for name in names for s in load_knowledge_base().find_senses(name)}
    entries = [
        entry._replace(text=catalogue.leads[entry.title], attributes={})
        for entry in map(make_article_entry, sorted(indices))
        if entry.title in catalogue.leads
    ]
    return Episode(texts, entries, docs, "encyclopedia")


def generate_list_episodes(catalogue, texts, docs, word_count=1500, *, is_watchlist=False):
    """Split the texts into episodes of about `word_count` words, each with a new list."""
    pairs = random.sample(list(zip(texts, docs, strict=True)), len(texts))
    mean_length = sum(map(len, docs)) / len(docs)
    for batch in minibatch(pairs, max(1, round(word_count / mean_length))):
        texts, docs = map(list, zip(*batch, strict=True))
        yield Episode(texts, _make_list(catalogue, texts, docs, is_watchlist), docs)


def _make_list(catalogue, texts, docs, is_watchlist):
    size = random.choices(LIST_SIZES, [3, 4, 5, 5, 2, 0.5])[0]
    size = random.choice(WATCHLIST_SIZES) if is_watchlist else size
    writer = ListWriter(catalogue, size, is_watchlist=is_watchlist)
    # Few of a text's names are on a long watchlist, and most are in a gazetteer.
    coverage = random.choice([0.15, 0.3, 0.67] if writer.size > 500 else [0.4, 0.67, 0.8])
    anchors = {target: t.text[start:end] for t in texts for start, end, target in t.links if target}
    labels = {e.text: e.label_ for doc in docs for e in doc.ents}
    for target, anchor in anchors.items():
        thing = catalogue.find_thing(target)
        if thing.label is None:
            thing = thing._replace(label="" if anchor.islower() else labels.get(anchor, "ORG"))
        if is_drawn(WATCHLIST_COVERAGE.get(thing.label, 0.03) if is_watchlist else coverage):
            writer.add(_vary_names(catalogue, thing, anchor))
        writer.add_similar_things(anchor, random.choice([0, 0, 1, 3]), anchors)
        if thing.label and is_drawn(0.015 if is_watchlist else 0.12):
            writer.add_namesake(anchor, thing.label if is_drawn(0.4) else None)
        if thing.label and is_drawn(0.25 if thing.label == "PERSON" else 0.12):
            writer.add_longer_name(anchor, "PERSON" if thing.label == "PERSON" else None)
    for name, label in labels.items():
        if label in NON_COMPANY_LABELS and is_drawn(0.2) and " " not in name:
            writer.add_company_named(name)
    words = [token.text for doc in docs for token in doc if token.is_alpha and len(token) > 1]
    add_chance_matches(writer, words, len(words) // 60, set(anchors.values()))
    return writer.fill(excluded_ids=anchors)


def add_chance_matches(writer, words, count, excluded_names):
    """Add rows that are named like some of the ordinary words or other names in `words`."""
    excluded_terms = {term for name in excluded_names for term in normalize_name(name)}
    weights = [(1 + 2 * word[0].isupper()) * min(len(word), 5) ** 2 for word in words]
    for index in random.choices(range(len(words)), weights, k=count) if words else ():
        selected = words[index : index + random.choice([1, 1, 1, 2])]
        name = " ".join(word if word.isupper() else word.capitalize() for word in selected)
        if excluded_terms.isdisjoint(normalize_name(name)):
            if selected[0].islower() and is_drawn(0.5):
                other = writer.catalogue.sample_thing(
                    random.choice(["ORG", "WORK_OF_ART", "PRODUCT"])
                )
                writer.add(other._replace(id=f"#{name}", name=name))
            elif selected[0].islower() and is_drawn(0.4):
                writer.add_company_named(name)
            else:
                writer.add_longer_name(name)


def _vary_names(catalogue, thing, anchor):
    if thing.label == "ORG" and is_drawn(0.25):
        # An official name, often in another language, that no redirect has. The usual is an alias.
        words = [catalogue.invent_word() for _ in range(random.randint(1, 2))]
        return thing._replace(name=" ".join([*words, thing.country]).strip(), aliases=(anchor,))
    if is_drawn(0.1):
        return thing._replace(name=misspell(thing.name))
    redirects = catalogue.list_redirects(thing)
    return thing._replace(name=random.choice(redirects)) if redirects and is_drawn(0.18) else thing
