"""The shorter forms in which text writes a name: no legal suffix, article or qualifier."""

import re
from enum import Enum
from typing import NamedTuple

from ..entry import Entry
from .words import is_common_word

# The patterns below are quadratic in the worst case, so a longer name gets no variants.
_MAX_NAME_CHARS = 300

_ABBREVIATED_FORMS = (
    r"(?i:inc|corp|ltd|l\.?l\.?[cp]|p\.?l\.?c|gmbh|pty|pte|pvt|oyj|s\.p\.a|sarl|bhd)"
    r"|C[oO]|L\.?P|[NB]\.?V|S\.?[AE]|A\.?G|AB|ASA|A/S|Oy|K\.K|SpA|KGaA"
)
_SPELLED_FORMS = "Incorporated|Corporation|Company|Limited|Berhad"
_SEPARATOR = r",? (?:& |and )?"
_DOMAIN = r"\.(?i:com|net|org|io|ai)\b"
# A period after "AG", "plc" or "GmbH" ends the sentence, and is not part of the name.
_PERIOD = r"(?:(?<![A-Z][A-Z])(?<!lc)(?<!bH)\.)?"
# In running text, only a capital distinguishes a legal form from "Ford limited production".
LEGAL_SUFFIX = re.compile(
    rf"{_SEPARATOR}(?:(?:{_ABBREVIATED_FORMS})\b{_PERIOD}|(?:{_SPELLED_FORMS})\b)(?!-)|{_DOMAIN}"
)
_LEGAL_FORMS = rf"{_ABBREVIATED_FORMS}|(?i:{_SPELLED_FORMS})"
_FINAL_LEGAL_SUFFIX = re.compile(rf"(?:{_SEPARATOR}(?:{_LEGAL_FORMS})\.?|{_DOMAIN})$")
_FINAL_SUFFIX = re.compile(
    rf"(?:{_SEPARATOR}(?:{_LEGAL_FORMS}|(?i:holdings?|group|companies))\.?|{_DOMAIN})$"
)
_QUALIFIER = re.compile(r"\s\([^()]*\)$|,\s.*")
_SUBTITLE = re.compile(r" [-\u2013\u2014] ")


class VariantKind(Enum):
    WHOLE = "a title or alias as written"
    CORE = "a name without its legal suffixes or leading article"
    SENSE = 'a title without its qualifier: "Mercury (planet)", "Portland, Oregon", "Up - Pixar"'


class Variant(NamedTuple):
    """One form, `text`, of the title or alias `name`."""

    text: str
    name: str
    kind: VariantKind


def list_variants(entry: Entry) -> list[Variant]:
    """List the forms of each name of `entry`, from the whole name to the shortest."""
    variants = []
    for name in filter(None, (entry.title, *entry.aliases)):
        text = " ".join(name.split())
        variants.append(Variant(text, name, VariantKind.WHOLE))
        if (" " in text or "." in text) and len(text) <= _MAX_NAME_CHARS:
            forms = _shorten_name(text, is_title=name == entry.title)
            variants += [Variant(form, name, kind) for form, kind in forms if _is_usable(form)]
    return variants


def strip_qualifier(title: str) -> str:
    """Return "Mercury" for "Mercury (planet)", and "" if `title` has no qualifier."""
    qualifier = _QUALIFIER.search(title)
    return title[: qualifier.start()] if qualifier else ""


def strip_legal_suffix(name: str) -> str:
    """Return "Holt" for "Holt & Co., Inc.", and `name` itself if it has no legal suffix."""
    while len(name) <= _MAX_NAME_CHARS and (suffix := _FINAL_LEGAL_SUFFIX.search(name)):
        if not _is_usable(name[: suffix.start()]):
            break
        name = name[: suffix.start()]
    return name


def _shorten_name(name: str, *, is_title: bool) -> list[tuple[str, VariantKind]]:
    text = _SUBTITLE.split(name)[0] if is_title else name
    forms = [] if text == name else [(text, VariantKind.SENSE)]
    kind, is_company = VariantKind.CORE, False
    while True:
        if suffix := _FINAL_SUFFIX.search(text):
            text, is_company = text[: suffix.start()].rstrip(" ,"), True
        elif is_title and kind is VariantKind.CORE and (sense := _strip_sense_qualifier(text)):
            text, kind = sense, VariantKind.SENSE
        else:
            break
        forms.append((text, kind))
    # "The Who" and "The Times" are no names without their article.
    if text[:4].lower() == "the " and (is_company or not is_common_word(text[4:].lower())):
        forms.append((text[4:], kind))
    return forms


def _strip_sense_qualifier(title: str) -> str:
    """Like `strip_qualifier`, but a comma counts only after a proper name: not in "1, 2-diol"."""
    sense = strip_qualifier(title)
    is_proper_name = sense[:1].isupper() and not sense.endswith(" ")
    return sense.strip() if is_proper_name or title[len(sense) : len(sense) + 1] != "," else ""


def _is_usable(form: str) -> bool:
    return len(form) > 1 and form.lower() != "the"
