"""What an entry's columns say about it, and what the knowledge base says about a name."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy

from ...knowledge import Sense, load_knowledge_base
from ...nn.link_ranker import DESCRIPTION_WORDS, TYPE_WORDS
from ...sources.analysis.normalization import find_terms, normalize_name
from ...sources.analysis.variants import LEGAL_SUFFIX, list_variants, strip_qualifier
from ...sources.entry import Entry
from .vocabulary import Word, compute_mean_vector, get_word

_MAX_TEXT_CHARS = 400
_MAX_SENSES = 8
_PARENTHETICAL = re.compile(r" ?\([^()]*\)")
_REGION_CODE = re.compile(r"[A-Z]{2,3}")
_REGION_TYPE = re.compile(r"\b(?:state|country|province|territory)\b")


class Profile(NamedTuple):
    """An entry or a sense, apart from its names.

    word_ids: The ids of the first content words of its description, padded with 0.
    vector: The mean vector of those words.
    stems: The weight of each stem in its description, its other columns and its qualifier.
    proper_stems: The stems that are capitalized there, such as a country's.
    """

    word_ids: list[int]
    vector: numpy.ndarray
    stems: dict[str, float]
    proper_stems: frozenset[str]


class SenseProfile(NamedTuple):
    """One sense of a name in the knowledge base."""

    sense: Sense
    title_terms: tuple[str, ...]
    profile: Profile


@lru_cache(20_000)
def get_entry_profile(entry: Entry) -> Profile:
    """Describe `entry` by its description, its qualifier and its other columns."""
    base_name = strip_qualifier(entry.title[:_MAX_TEXT_CHARS]) or entry.title
    is_inverted = base_name.isupper() and entry.title[len(base_name) :].startswith(",")
    qualifier = "" if is_inverted else entry.title[len(base_name) : _MAX_TEXT_CHARS]
    description = _PARENTHETICAL.sub("", entry.description[:_MAX_TEXT_CHARS])
    codes = [v for v in entry.attributes.values() if isinstance(v, str) and len(v) <= 3]
    regions = " ".join(map(_expand_region_code, codes))
    text = f"{description} {qualifier} {entry.attribute_text[:_MAX_TEXT_CHARS]} {regions}"
    excluded = normalize_name(entry.title if is_inverted else base_name)
    return _make_profile(text, excluded, DESCRIPTION_WORDS)


@lru_cache(20_000)
def get_senses(name: str) -> list[SenseProfile]:
    """Return the most probable senses of `name` in the knowledge base."""
    senses = load_knowledge_base().find_senses(name)[:_MAX_SENSES]
    return [SenseProfile(sense, *_describe_article(sense.index)) for sense in senses]


def get_log_popularity(entry: Entry) -> float:
    return math.log1p(max(entry.popularity or 0.0, 0.0))


def sum_shared_weights(profile: Profile, stems: Iterable[str]) -> float:
    """Sum the weights of the `stems` that `profile` has, in an order that hashing can't change."""
    return math.fsum(map(profile.stems.__getitem__, profile.stems.keys() & stems))


@lru_cache(20_000)
def _describe_article(index: int) -> tuple[tuple[str, ...], Profile]:
    article = load_knowledge_base().get_entry(index)
    text = f"{article.type_phrase} {article.country} {article.title}"
    title_terms = normalize_name(_PARENTHETICAL.sub("", article.title))
    type_profile = _make_profile(article.type_phrase, (), TYPE_WORDS)
    stems, proper_stems = _make_profile(text, (), TYPE_WORDS)[2:4]
    return title_terms, type_profile._replace(stems=stems, proper_stems=proper_stems)


def _make_profile(text: str, excluded: tuple[str, ...], word_count: int) -> Profile:
    words: list[Word] = []
    proper_stems = set()
    for term, start, _ in find_terms(text):
        if term not in excluded and (word := get_word(term)).weight:
            words.append(word)
            if text[start].isupper():
                proper_stems.add(word.stem)
    known = list(dict.fromkeys(word for word in words if word.id))[:word_count]
    return Profile(
        [word.id for word in known] + [0] * (word_count - len(known)),
        compute_mean_vector(known),
        {word.stem: word.weight for word in words},
        frozenset(proper_stems),
    )


@lru_cache(20_000)
def find_article(title: str) -> int | None:
    """Return the index of the knowledge base's entry that a list's name usually means."""
    knowledge_base = load_knowledge_base()
    if (index := knowledge_base.find_title(title)) is not None:
        return index
    name = title[:_MAX_TEXT_CHARS]
    surname, _, given_names = name.partition(", ")
    forms = [variant.text for variant in list_variants(Entry(name, ""))]
    # Without its given names, an inverted name would be that of any famous namesake.
    forms = [form for form in forms if form != surname or LEGAL_SUFFIX.match(name, len(surname))]
    for form in (name, *forms, f"{given_names} {surname}".strip()):
        if senses := knowledge_base.find_senses(form):
            return senses[0].index
    return None


@lru_cache(5_000)
def _expand_region_code(code: str) -> str:
    """Return the names of the states and countries that `code` may stand for."""
    knowledge_base = load_knowledge_base()
    senses = knowledge_base.find_senses(code) if _REGION_CODE.fullmatch(code) else []
    articles = [knowledge_base.get_entry(sense.index) for sense in senses]
    return " ".join(a.title for a in articles if _REGION_TYPE.search(a.type_phrase))
