"""The parts of an entity record that grouping uses, and the status of its link."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..io.text import replace_surrogates

EntityRecord = Mapping[str, Any]

LINKED, TIED, UNLINKED = "linked", "tied", "unlinked"

# Half of the limit for a name in a list, so that an escaped name stays under it too.
_MAX_NAME_CHARS = 500
_MIN_CONTENDER_SCORE_RATIO = 0.5
_MIN_TIE_SCORE = 0.5


class Link(NamedTuple):
    """A mention's entry or, with no `id`, the ids of the `candidates` that are tied."""

    source: str
    id: str = ""
    candidates: tuple[str, ...] = ()
    title: str = ""
    description: str = ""
    url: str = ""


class Mention(NamedTuple):
    """An entity of a document. `is_parenthesized` is true for "WHO" in "Organization (WHO)"."""

    text: str
    label: str
    link: Link | None = None
    is_parenthesized: bool = False


def strip_parentheses(mention: Mention) -> Mention:
    return mention._replace(is_parenthesized=False) if mention.is_parenthesized else mention


def find_contenders(entity: EntityRecord) -> list[EntityRecord]:
    """Return the tied `candidates` of an entity with no `kb_id`, or [] if there is no tie.

    They are of one source, and each has at least half the score of its best. Together they are
    more probable than not.
    """
    candidates = () if entity.get("kb_id") else entity.get("candidates") or ()
    for source in dict.fromkeys(candidate["source"] for candidate in candidates):
        rivals = [candidate for candidate in candidates if candidate["source"] == source]
        min_score = _MIN_CONTENDER_SCORE_RATIO * max(rival["score"] for rival in rivals)
        contenders = [rival for rival in rivals if rival["score"] >= min_score]
        if len(contenders) > 1 and sum(c["score"] for c in contenders) >= _MIN_TIE_SCORE:
            return contenders
    return []


def get_link_status(entity: EntityRecord) -> str:
    """Return LINKED, TIED or UNLINKED."""
    return LINKED if entity.get("kb_id") else TIED if find_contenders(entity) else UNLINKED


def make_mention(entity: EntityRecord, text: str, start: int) -> Mention:
    """Convert an item of `doc._.entities`, whose text begins at `text[start]`."""
    link = None
    if kb_id := entity.get("kb_id"):
        entry = entity.get("entry") or {}
        source, title, description, url = (
            replace_surrogates(str(entry.get(key) or ""))
            for key in ("source", "title", "description", "url")
        )
        link = Link(source, str(kb_id), (), title[:_MAX_NAME_CHARS], description, url)
    elif contenders := find_contenders(entity):
        link = Link(contenders[0]["source"], candidates=tuple(sorted(c["id"] for c in contenders)))
    name = replace_surrogates(" ".join(entity["text"].split())[:_MAX_NAME_CHARS])
    is_parenthesized = text[max(start - 2, 0) : start].rstrip("\"'\u201c\u2018").endswith("(")
    return Mention(name, entity["label"], link, is_parenthesized)
