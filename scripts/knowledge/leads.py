"""Parsing an article's first sentence: "SUBJECT (ACRONYM), also known as ALIAS, is a PREDICATE"."""

import json
import re
from typing import NamedTuple

import smart_open

_PARENTHESES = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_COPULA = re.compile(
    r" (?:is|was|are|were)(?: (?:also|now|currently|\w+ly))? "
    r"(?:(?:one|any|either) of (?:the |several |two )?|an? |the |(?=[A-Z]\w+ [a-z]))"
)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})\. (?!It is|It was)[A-Z]")
_DISAMBIGUATION = re.compile(
    r"\b(?:may|can|could|might)(?: also)? (?:refer|mean|stand for|be:)|refers? to ?:"
    r"|(?:usually|commonly) refers to|can be ?:|is the name of ?:"
    r"|(?:several|many|different|multiple) meanings|^The following"
    r"|is an? (?:[\w-]+ ){0,4}(?:surname|given name|family name)\b|\b[Tt]his is a list"
)
_LIFE_DATES = re.compile(
    r"\bborn\b[^()]{0,60}?\b(\d{4})\b|\([^()]*?\b(\d{3,4})\b[^()]{0,40}?[-\u2013\u2014][^()]*\d{3}"
)
_NAME = r"[A-Z][\w.&'-]*(?: (?:of |the |de |and )*[A-Z0-9][\w.&'-]*)*"
_ALIAS = re.compile(
    r"(?:known (?:\w+ly )?as|called|abbreviated(?: as| to)?|shortened to"
    r"|stage name|referred to as|simply|\bor)"
    rf" (?:simply |just |the )?\"?({_NAME})"
)
_ACRONYM = re.compile(r"(?:[(;,]|\bor) ?\"?([A-Z][A-Za-z.&]{0,5}[A-Z]\.?)\"? ?(?=[);,]|or )")
# The head of "one of the largest cities in".
_PLURAL = re.compile(
    r"(?:(?<!spec)(?<!ser)(?<!mov)(ie)|(?<!ie)(?<![su]))s(?= (?:of|in|that)\b|[.,])"
)
_MAX_SUBJECT_LENGTH = 350


class Lead(NamedTuple):
    """What a first sentence says. `birth_year` is that of any life dates, or ""."""

    subject: str = ""
    aliases: tuple[str, ...] = ()
    predicate: str = ""
    birth_year: str = ""
    is_lowercase: bool = False
    is_disambiguation: bool = False


def _is_acronym_of(acronym, name):
    letters = iter(name.lower())
    return all(letter in letters for letter in acronym.lower() if letter.isalpha())


def parse_lead(title, text):
    """Parse the opening `text` of the article `title`."""
    text = text[:700].replace(" ,", ",").replace(" .", ".").replace(" 's", "'s")
    if _DISAMBIGUATION.search(text, 0, len(title) + 70):
        return Lead(is_disambiguation=True)
    name = title.partition(" (")[0]
    is_lowercase = name[:1].isupper() and f" {name.lower()} " in text
    plain = _PARENTHESES.sub("", _PARENTHESES.sub("", text))
    copula = _COPULA.search(plain, 0, _MAX_SUBJECT_LENGTH)
    # The copula of a later sentence is about something else.
    if not copula or _SENTENCE_END.search(plain, 0, copula.start()):
        return Lead(is_lowercase=is_lowercase)
    subject = re.split(r", | or ", plain[: copula.start()])[0].strip(' ",').removeprefix("The ")
    opening = text[: text.find(plain[copula.start() : copula.end() + 4])]
    aliases = _ALIAS.findall(opening)
    aliases += [item for item in _ACRONYM.findall(opening) if _is_acronym_of(item, subject)]
    dates = _LIFE_DATES.search(opening)
    birth_year = (dates[1] or dates[2]) if dates else ""
    predicate = plain[copula.end() : copula.end() + 220]
    if " of " in copula[0]:
        predicate = _PLURAL.sub(lambda match: "y" if match[1] else "", predicate, count=1)
    return Lead(subject, tuple(aliases), predicate, birth_year, is_lowercase)


def read_records(path):
    """Yield the objects of a JSON Lines file, which may be compressed."""
    with smart_open.open(path, encoding="utf-8") as file:
        yield from map(json.loads, file)


def parse_leads(path):
    """Map each title of a collection to its Lead."""
    return {row["title"]: parse_lead(row["title"], row["text"]) for row in read_records(path)}
