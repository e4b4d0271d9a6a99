"""Selecting linking candidates from the names that match in a text."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ..protocol import Candidate
from .name_matching import LEADING_WORDS, NameMatch, list_base_forms
from .spotting import MAX_MENTION_CHARS, NameLookup, SpottedName, spot_names
from .terms import analyze_text
from .words import FUNCTION_WORDS

MAX_SENSES = 8

_CONTEXT_CHARS = 300

_Offsets = tuple[int, int]
# Returns the matches of a mention, given whether it is a cashtag. See `match_entries`.
NameMatcher = Callable[[str, bool], list[NameMatch]]


def match_mention(mention: str, match_name: NameMatcher) -> tuple[list[NameMatch], int, int]:
    """Return the matches of `mention` or of its base form, and the part of it that they cover."""
    name = mention.removeprefix("$")
    offset, is_cashtag = len(mention) - len(name), name != mention and name[:1].isalpha()
    if offset and not is_cashtag:
        name, offset = mention, 0
    for form, start, end in ((name, 0, len(name)), *list_base_forms(name)):
        if matches := match_name(" ".join(form.split()), is_cashtag):
            return matches, offset + start, offset + end
    return [], offset, len(mention)


def find_name_spans(text: str, lookup: NameLookup) -> list[_Offsets]:
    """Return the offsets of the whole names in `text` that no longer name contains."""
    spans = {
        (start, end)
        for start, end, match in spot_names(text, lookup, leading_words=False)
        # A reference with no description tells the tagger too little to be worth that many passes.
        if not lookup.is_large or match.entry.text or match.entry.category
    }
    return sorted(spans - _find_containers(spans).keys())


def find_entity_candidates(
    text: str, entity_spans: Sequence[_Offsets], match_name: NameMatcher
) -> list[Candidate]:
    """Propose entries for the `entity_spans` of `text` only."""
    candidates = []
    for span in sorted(set(entity_spans)):
        matches, start, end = _match_entity(text, *span, match_name)
        candidates += _select_senses(matches, text, start, end)
    return candidates


def spot_candidates(
    text: str, entity_spans: Sequence[_Offsets], lookup: NameLookup
) -> list[Candidate]:
    """Propose entries for the `entity_spans` of `text`, and for names anywhere in it."""
    names = []
    for span in entity_spans:
        entity_matches, start, end = _match_entity(text, *span, lookup.match_name)
        is_cashtag = text[start - 1 : start] == "$"
        if end - start <= MAX_MENTION_CHARS and not (
            is_cashtag or (entity_matches and lookup.is_large)
        ):
            mention = " ".join(text[start:end].split())
            entity_matches = [*entity_matches, *lookup.match_leading_words(mention)]
        names += [SpottedName(start, end, match) for match in entity_matches]
    protected_spans = {(name.start, name.end) for name in names}
    # In a large list, most capitalised words start some name.
    names += spot_names(text, lookup, leading_words=not lookup.is_large)
    matches: dict[_Offsets, dict[object, NameMatch]] = defaultdict(dict)
    for start, end, match in names:
        matches[start, end].setdefault(match.entry, match)
    containers = _find_containers({*matches, *entity_spans})
    candidates = []
    for span in sorted(matches):
        selected = list(matches[span].values())
        if span in containers and span not in protected_spans:
            longer_matches = matches.get(containers[span], {})
            if lookup.is_large:
                continue
            selected = [
                match
                for match in selected
                if match.score > LEADING_WORDS and match.entry not in longer_matches
            ]
        candidates += _select_senses(selected, text, *span)
    return candidates


def _match_entity(
    text: str, start: int, end: int, match_name: NameMatcher
) -> tuple[list[NameMatch], int, int]:
    if not 0 < end - start <= MAX_MENTION_CHARS:
        return [], start, end
    start -= text[start - 1 : start] == "$" and text[start].isalpha()
    matches, first, last = match_mention(text[start:end], match_name)
    return matches, start + first, start + last


def _find_containers(spans: Iterable[_Offsets]) -> dict[_Offsets, _Offsets]:
    """Map each span that lies inside a longer one to that span."""
    containers, outer = {}, (0, 0)
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if span[1] <= outer[1]:
            containers[span] = outer
        else:
            outer = span
    return containers


def _select_senses(matches: list[NameMatch], text: str, start: int, end: int) -> list[Candidate]:
    """Keep the MAX_SENSES closest matches. Terms shared with the context break ties."""
    if len(matches) > MAX_SENSES:
        before, after = (
            text[max(0, start - _CONTEXT_CHARS) : start],
            text[end : end + _CONTEXT_CHARS],
        )
        context_terms = set(analyze_text(f"{before} {after}")) - FUNCTION_WORDS

        def count_shared_terms(match: NameMatch) -> int:
            summary = f"{match.entry.title} {match.entry.description[:_CONTEXT_CHARS]}"
            return len(context_terms.intersection(analyze_text(summary)))

        matches = sorted(matches, key=count_shared_terms, reverse=True)
    closest = sorted(matches, key=lambda match: -match.score)[:MAX_SENSES]
    return [Candidate(start, end, match.variant.name, match.entry) for match in closest]
