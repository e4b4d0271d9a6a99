"""Reducing a description to a short type phrase, such as "American singer" or "city in Ohio"."""

import functools
import re
from collections import Counter

from spacy_globalner.knowledge import get_head_noun

from .regions import REGIONS_BY_DEMONYM, find_demonym, find_region


def _make_set(text):
    return frozenset(text.split())


_FUNCTION_WORDS = _make_set("""a an the of in on at by for from to with within without who whose
    whom which that where when while as about between near into over under during since through
    throughout along across around among against after before behind outside inside off out up
    upon per via but also is was are were has had have it its he she his her they their this these
    not than like such so both either just now then once often best better well most more very
    whereby wherein until beside towards toward amongst""")
_POSTMODIFIERS = _make_set("""known born made written built held found set sung drawn taken given
    grown spoken sold shown seen run led won worn meant kept thought fought begun bred native
    responsible available active notable famous similar common endemic popular due able capable
    present close adjacent next prior north south east west northeast northwest southeast
    southwest first later today currently originally""")
_NOUNS_LIKE_POSTMODIFIERS = _make_set("""building painting king ring spring string thing wing
    meeting recording drawing ranking crossing shooting bombing uprising clothing pudding dumpling
    dwelling gathering family assembly breed seed bed speed creed weed fly butterfly lily rally
    ally monopoly supply anomaly sibling viking feeling sampling ruling opening landing""")
_UNINFORMATIVE = _make_set("""former retired professional famous popular small large big major
    minor main largest biggest smallest oldest current defunct prominent notable noted leading
    well-known award-winning influential important new old first second third fourth fifth sixth
    seventh eighth ninth tenth eleventh twelfth last final debut only upcoming one two three four
    five six seven eight nine ten twelve many several most populous other great greatest late early
    highest longest principal primary official multinational independent private public common
    widely very unincorporated second-largest third-largest particular specific single original
    northern southern eastern western more best successful controversial renowned based historic
    annual inaugural active inactive thirteen fourteen fifteen sixteen seventeen eighteen twenty""")
_PLACES = _make_set("""city town village commune municipality community county district borough
    township hamlet settlement suburb neighborhood neighbourhood province region state parish place
    capital island river lake mountain locality department prefecture canton seat area territory
    arrondissement port tributary peak park airport station""")
# These heads say little without their complement: "species of moth".
_RELATIONAL = _make_set("species genus family breed group series order body piece unit branch")
_TRANSPARENT = _make_set("type kind form sort variety class pair subgenre style line range")
_EMPTY = _make_set("""name term word part one member number list way example use result title
    abbreviation acronym thing set time""")
_SYNONYMS = {"movie": "film", "TV": "television", "comune": "municipality", "cities": "city"}
_TOKEN = re.compile(r"[^\W_][\w'&/-]*|[^\w\s\"]")
_LEGISLATOR = re.compile(
    r"[Mm]ember(?= of [^.]{0,50}(?:House of|Assembly|Parliament|Senate|Congress|Legislat))"
)
_LOCATION = re.compile(r"\b(?:in|from|of) (?:the )?[A-Z][^.]*")
_PLURAL_SUFFIX = re.compile(r"(?<![suia])(?<!ie)(?<!ic)s$")
_SEPARATORS = frozenset([",", "and", "or"])
_MAX_MODIFIER_COUNT = 2


def _is_postmodifier(word):
    if word in _NOUNS_LIKE_POSTMODIFIERS or not word.islower():
        return False
    return word in _POSTMODIFIERS or word.endswith(("ed", "ly", "ing"))


def _is_noun_candidate(word):
    return word.islower() and word[0].isalpha() and word not in _UNINFORMATIVE


def _split_conjuncts(tokens):
    """Return the conjuncts of the noun phrase that opens `tokens`, and the tokens after it."""
    conjuncts, has_noun = [[]], False
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else "."
        if token in _SEPARATORS:
            conjuncts.append([])
            continue
        if token in ("most", "best", "well", "more", "very") and not has_noun:
            continue
        # In "motor racing driver", the participle is followed by the head.
        is_attributive = following.islower() and following not in _FUNCTION_WORDS
        is_tail = has_noun and _is_postmodifier(token)
        if is_tail and is_attributive and (token.endswith("ing") or token == "animated"):
            is_tail = _is_postmodifier(following)
        elif token in _UNINFORMATIVE and not conjuncts[-1]:
            is_tail = False
        if token in _FUNCTION_WORDS or not token[0].isalnum() or is_tail:
            return list(filter(None, conjuncts)), tokens[index:]
        conjuncts[-1].append(_SYNONYMS.get(token, token))
        has_noun = has_noun or (_is_noun_candidate(token) and not _is_postmodifier(token))
    return list(filter(None, conjuncts)), []


def _trim_conjunct(words):
    """Return `words` from the first informative modifier to the head, or []."""
    while words and not _is_noun_candidate(words[-1]) and any(map(_is_noun_candidate, words)):
        words = words[:-1]
    if not words or words[-1] in REGIONS_BY_DEMONYM or not words[-1].replace("-", "").isalpha():
        return []
    head = words[-1] if words[-1].isupper() else words[-1].lower()
    if head in _UNINFORMATIVE or _is_postmodifier(head) or len(head) < 2:
        return []
    modifiers = []
    for word in reversed(words[:-1]):
        if word in _UNINFORMATIVE:
            continue
        if not _is_noun_candidate(word) or word.endswith(("'s", "-based", "-born", "ly")):
            break
        modifiers.insert(0, word)
    return [*modifiers[-_MAX_MODIFIER_COUNT:], head]


def _parse_description(description):
    conjuncts, rest = _split_conjuncts(_TOKEN.findall(description)[:24])
    return conjuncts, list(filter(None, map(_trim_conjunct, conjuncts))), rest


def learn_person_nouns(leads):
    """Return the heads, such as "singer", that mostly describe subjects with life dates."""
    totals, dated = Counter(), Counter()
    for lead in leads:
        for words in _parse_description(lead.predicate[:80])[1]:
            totals[words[-1]] += 1
            dated[words[-1]] += bool(lead.birth_year)
    nouns = {head for head, total in totals.items() if dated[head] >= max(2, 0.55 * total)}
    return frozenset(nouns - _PLACES) | {"person"}


def is_place(type_phrase):
    """Return whether `type_phrase` describes a settlement, a region or a geographic feature."""
    return get_head_noun(type_phrase) in _PLACES


@functools.lru_cache(maxsize=100_000)
def make_type_phrase(description, person_nouns, qualifier=""):
    """Return the type phrase and the country that `description` gives, each "" if it has none.

    qualifier: The part of the title after a comma, which locates a place.
    """
    description = _LEGISLATOR.sub("politician", description)
    conjuncts, candidates, rest = _parse_description(description)
    if not candidates:
        return "", ""
    # "singer and actor" has two heads, and "pulp and paper company" has only the last.
    words = next(
        (words for words in candidates if words[-1] in person_nouns or words[-1] in _PLACES),
        candidates[0] if "," in description[:60] and len(candidates[0]) > 1 else candidates[-1],
    )
    head = words[-1]
    if rest[:1] == ["of"] and head in _RELATIONAL | _TRANSPARENT:
        complement = _parse_description(" ".join(rest[1:]))[1]
        if complement and head in _TRANSPARENT:
            words = [*complement[0][:-1], _PLURAL_SUFFIX.sub("", complement[0][-1])]
        elif complement and rest[1].islower():
            return f"{head} of {complement[0][-1]}", ""
    if head in _EMPTY and len(words) == 1:
        return "", ""
    demonym = find_demonym(" ".join(word for conjunct in conjuncts for word in conjunct))
    country = REGIONS_BY_DEMONYM[demonym].country if demonym else ""
    if head in _PLACES:
        region = (qualifier and find_region(qualifier)) or find_region(description)
        if region:
            return f"{' '.join(words[-2:])} in {region.name}", region.country
    elif not demonym and (location := _LOCATION.search(description, 0, 120)):
        region = find_region(location[0])
        country = region.country if region else ""
    return " ".join([demonym, *words]).strip(), country
