"""Finding an index's names in running text, and rejecting chance matches with ordinary words."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from .name_keys import extend_name_key, find_tokens, make_token_key, split_tokens
from .name_matching import NameMatch, is_code, list_singulars
from .variants import LEGAL_SUFFIX, VariantKind
from .words import FUNCTION_WORDS, is_common_word, is_ordinary_word

# No longer name is spotted, which bounds the work at each token of a text.
MAX_SPOTTED_TOKENS = 32
MAX_MENTION_CHARS = 1000

_CONTEXT_CHARS = 24
# A mention crosses these only if the name has them too.
_BOUNDARY = re.compile(r"[,;:!?|\t()\[\]\"\u201c\u201d]|\.(?=\s)|\n[^\S\n]*\n")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n\u201c\u2018]|\s[\"'])[\W_]*$")
_CAPITALS_BEFORE = re.compile(r"\b[A-Z]{2,} $")
_CAPITALS_AFTER = re.compile(r" [A-Z]{2,}\b")
_JOINED_BEFORE = re.compile(r"\w[&.'\u2019]$")
_JOINED_AFTER = re.compile(r"[&.]\w")
_URL = re.compile(r"\b(?:https?://|www\.)[^\s<>\"')\]]+")


class NameLookup(Protocol):
    """The part of an index that spotting reads."""

    is_large: bool

    def get_key_status(self, key: str) -> tuple[bool, bool]:
        """Return whether the name key `key` is that of a name, and whether it starts one."""
        ...

    def match_name(self, mention: str, is_cashtag: bool) -> list[NameMatch]: ...


class SpottedName(NamedTuple):
    """A match at the character offsets `start` to `end`."""

    start: int
    end: int
    match: NameMatch


def hide_urls(text: str) -> str:
    """Replace each URL by as many separators. A name in it is part of an address."""
    return _URL.sub(lambda url: "|" * len(url[0]), text)


def find_name_spans(text: str, lookup: NameLookup) -> list[tuple[int, int]]:
    """Return the offsets of the names in `text` that no longer name contains."""
    spans = {
        (start, end)
        for start, end, match in spot_names(text, lookup)
        # A reference with no description tells the tagger too little to be worth that many passes.
        if not lookup.is_large or match.entry.text or match.entry.category
    }
    outer_spans = [(0, 0)]
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if span[1] > outer_spans[-1][1]:
            outer_spans.append(span)
    return outer_spans[1:]


def spot_names(text: str, lookup: NameLookup) -> Iterator[SpottedName]:
    """Yield each run of tokens in `text` that is a name."""
    tokens = list(find_tokens(hide_urls(text)))
    token_keys = [make_token_key(token[0]) for token in tokens]
    get_key_status = lookup.get_key_status
    for first, key in enumerate(token_keys):
        last = first
        while True:
            is_name, is_prefix = get_key_status(key)
            if is_name:
                start, end = tokens[first].start(), tokens[last].end()
                yield from _match_span(text, start, end, lookup)
            last += 1
            if token_keys[last : last + 1] == ["and"]:
                last += 1
            if not is_prefix or last >= min(len(tokens), first + MAX_SPOTTED_TOKENS):
                break
            key = extend_name_key(key, token_keys[last])


def _match_span(text: str, start: int, end: int, lookup: NameLookup) -> Iterator[SpottedName]:
    written = text[start:end]
    is_cashtag = text[start - 1 : start] == "$" and written[0].isalpha()
    if len(written) > MAX_MENTION_CHARS or (written in FUNCTION_WORDS and not is_cashtag):
        return
    mention = " ".join(written.split())
    forms = (mention, *list_singulars(mention))
    matches = next(filter(None, (lookup.match_name(form, is_cashtag) for form in forms)), [])
    context = _Context(text, start, end)
    for match in matches:
        if not _crosses_boundary(written, match) and (
            is_cashtag or _is_plausible(context, match, lookup.is_large)
        ):
            yield _extend_span(text, start, end, match)


class _Context:
    """How a span is written, and what surrounds it."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.mention = text[start:end]
        self.before = text[max(0, start - _CONTEXT_CHARS) : start]
        self.after = text[end : end + _CONTEXT_CHARS]
        self.terms = [make_token_key(token) for token in split_tokens(self.mention)]

    def has_distinctive_case(self) -> bool:
        """Check for a capital that no sentence start or run of capitals explains."""
        if self.mention == self.mention.lower():
            return False
        if len(self.mention) > 1 and self.mention.isupper():
            return not (_CAPITALS_BEFORE.search(self.before) and _CAPITALS_AFTER.match(self.after))
        return self.mention[1:] != self.mention[1:].lower() or not _SENTENCE_START.search(
            self.before
        )

    def is_joined(self) -> bool:
        """Check for a span such as the "T" of "AT&T" or the "S" of "U.S."."""
        return bool(_JOINED_BEFORE.search(self.before) or _JOINED_AFTER.match(self.after))


def _is_plausible(context: _Context, match: NameMatch, is_large: bool) -> bool:
    """Check that a match is more likely than chance. Tagged entities bypass this filter."""
    mention, terms, variant = context.mention, context.terms, match.variant
    if is_code(variant.text):
        if len(mention) <= 2 and context.is_joined():
            return False
        if len(mention) == 1 and variant.name != match.entry.title:
            return False
        if len(mention) <= 3 and mention.islower():
            return False
    if len(terms) == 1 and terms[0] in FUNCTION_WORDS:
        return len(mention) > 1 and context.has_distinctive_case()
    # In a large list, nearly every word is some company's name without its suffix.
    is_one_word = sum(term not in FUNCTION_WORDS for term in terms) <= 1
    if is_large and is_one_word and variant.kind is not VariantKind.WHOLE:
        return bool(LEGAL_SUFFIX.match(context.after))
    if mention == variant.text and mention.islower():
        return True
    if not all(map(is_ordinary_word, terms)) or context.has_distinctive_case():
        return True
    if is_large:
        return False
    # Neither "a part" for "Apart", nor "hit my target" for "Target Corporation".
    if len(terms) > len(split_tokens(variant.text)):
        return False
    is_shortened = variant.kind is VariantKind.CORE and len(terms) == 1
    return not (is_shortened and mention.islower() and is_common_word(terms[0]))


def _crosses_boundary(written: str, match: NameMatch) -> bool:
    marks = _BOUNDARY.findall(written)
    # "J. Crew" has a full stop where "J.Crew" or "J Crew" has none, and "Holt, Inc." a comma.
    if marks and LEGAL_SUFFIX.search(written):
        marks = [mark for mark in marks if mark != ","]
    if "." in marks and not re.search(r"\w\w\w\.\s", written):
        marks = [mark for mark in marks if mark != "."]
    return any(mark not in match.variant.text for mark in marks)


def _extend_span(text: str, start: int, end: int, match: NameMatch) -> SpottedName:
    """Include the name's outer punctuation, as in ".NET" and "Yahoo!", and any legal suffix."""
    name = match.variant.text
    if not (name[0].isalnum() and name[-1].isalnum()):
        tokens = list(find_tokens(name))
        opening, closing = name[: tokens[0].start()].lstrip("$"), name[tokens[-1].end() :]
        start -= len(opening) * text.endswith(opening, 0, start)
        end += len(closing) * text.startswith(closing, end)
    # Only a company's name is followed by a legal form: "SE" and "AB" also follow towns.
    while match.variant.kind is VariantKind.CORE and (suffix := LEGAL_SUFFIX.match(text, end)):
        end = suffix.end()
    return SpottedName(start, end, match)
