"""Deciding whether a mention is one of an entry's names, and how closely it matches."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ..entry import Entry
from .name_keys import make_name_key, split_tokens
from .terms import analyze_text
from .variants import Variant, VariantKind, list_variants, strip_legal_suffix
from .words import FUNCTION_WORDS, is_common_word

# Match scores, which are also the scores of hits.
SAME_SPELLING, SAME_TERMS, CORE_NAME, SENSE, SAME_LETTERS = 4, 3, 2.5, 2, 1

_MAX_CODE_LETTERS = 5
_POSSESSIVE = re.compile(r"['\u2019][sS]?$")
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"))


class NameMatch(NamedTuple):
    """An entry, the variant of its name that matched, and the match score."""

    entry: Entry
    variant: Variant
    score: float


# Returns the matches of a mention, given whether it is a cashtag. See `match_entries`.
NameMatcher = Callable[[str, bool], list[NameMatch]]


def match_mention(mention: str, match_name: NameMatcher) -> tuple[list[NameMatch], int, int]:
    """Return the matches of `mention` or of its base form, and the part of it that they cover."""
    name = mention.removeprefix("$")
    offset, is_cashtag = len(mention) - len(name), name != mention and name[:1].isalpha()
    if offset and not is_cashtag:
        name, offset = mention, 0
    for form, start, end in ((name, 0, len(name)), *_list_base_forms(name)):
        if matches := match_name(" ".join(form.split()), is_cashtag):
            return matches, offset + start, offset + end
    return [], offset, len(mention)


def match_entries(mention: str, entries: Iterable[Entry], *, is_cashtag: bool) -> list[NameMatch]:
    """Return the `entries` that have `mention` as a variant of a name, closest first.

    With `is_cashtag`, a `$` preceded the mention, so it matches a code in any case.
    """
    key = make_name_key(mention)
    matches = []
    for entry in entries:
        entry_matches = [
            NameMatch(entry, variant, _score_variant(mention, variant))
            for variant in list_variants(entry)
            if make_name_key(variant.text) == key
            and (key or variant.text == mention)
            and (is_cashtag or _is_case_compatible(mention, variant, entry))
        ]
        if entry_matches:
            matches.append(max(entry_matches, key=lambda match: match.score))
    return sorted(matches, key=lambda match: -match.score)


def _list_base_forms(mention: str) -> Iterator[tuple[str, int, int]]:
    """Yield what to look up if `mention` matches nothing, with the part of it that each covers."""
    end = len(mention)
    if possessive := _POSSESSIVE.search(mention):
        end = possessive.start()
        yield mention[:end], 0, end
    name = mention[:end]
    if (core := strip_legal_suffix(name)) != name:
        yield core, 0, end
    yield from ((singular, 0, end) for singular in list_singulars(name))
    if name[:4].lower() == "the " and not is_common_word(name[4:].lower()):
        yield name[4:], 4, end


def list_singulars(text: str) -> list[str]:
    """List what `text` could be the regular plural of."""
    if not text.endswith("s") or text.endswith("ss") or text.lower() in FUNCTION_WORDS:
        return []
    stems = ((text.removesuffix(plural), singular) for plural, singular in _PLURAL_ENDINGS)
    return [
        stem + singular
        for stem, singular in stems
        if stem != text and len(stem) > 2 and stem[-1].isalnum()
        # "Boxes" is the plural of "Box", but "Times" is not that of "Tim".
        if len(text) - len(stem) != 2 or stem.endswith(("s", "x", "z", "ch", "sh", "o"))
    ]


def is_code(text: str) -> bool:
    """Check whether `text` is a short abbreviation in capitals, such as a ticker."""
    letters = "".join(split_tokens(text))
    is_short_word = letters.isalpha() and len(letters) <= _MAX_CODE_LETTERS and " " not in text
    return is_short_word and letters.isupper()


def _is_case_compatible(mention: str, variant: Variant, entry: Entry) -> bool:
    letters = "".join(split_tokens(mention))
    # "mg" is not "Mg".
    if len(letters) == 2 and letters.islower() and letters.isalpha():
        return variant.text == variant.text.lower()
    if not is_code(variant.text) or letters.isupper():
        return True
    if variant.name != entry.title and variant.kind is VariantKind.WHOLE:
        return False
    # Lists write "IKEA" and "GAP INC" where text has "Ikea" and "Gap". "Who" is never "WHO".
    if variant.kind is VariantKind.CORE and letters.istitle():
        return letters.lower() not in FUNCTION_WORDS
    return len(letters) > 2 and not is_common_word(letters.lower())


def _score_variant(mention: str, variant: Variant) -> float:
    if analyze_text(mention) != analyze_text(variant.text):
        return SAME_LETTERS
    if variant.kind is VariantKind.WHOLE:
        return SAME_SPELLING if mention == variant.text else SAME_TERMS
    return CORE_NAME if variant.kind is VariantKind.CORE else SENSE
