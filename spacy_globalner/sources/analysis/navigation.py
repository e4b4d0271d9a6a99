"""Detecting an English encyclopedia's list and disambiguation pages, which describe no entity."""

import re
from collections.abc import Iterable, Iterator

from ..entry import Entry

# A collection with this many navigation pages is an encyclopedia.
_ENCYCLOPEDIA_PAGE_COUNT = 100
_OPENING_CHARS = 400

_LIST_TITLE = re.compile(r"Lists? of ")
_LIST_WORD = re.compile(r"\blist(s|ed|ing)?\b")
# "Oslo may refer to", as the first sentence's verb, or as the introduction to a list.
_REFERS_TO = r" (?:may|can|might|could)(?: also)? (?:refer to|mean|stand for)\b"
_LIST_INTRODUCTION = re.compile(rf"{_REFERS_TO}[^.]*:| is the name of [^.]*:$")
_DISAMBIGUATION_OPENING = re.compile(r"(?: \([^()]*\))?,? (?:may|can)(?: also)? refer to\b")


def is_navigation(title: str, text: str) -> bool:
    """Check whether an article's `title` and `text` are those of a list or disambiguation page."""
    if title.endswith("(disambiguation)"):
        return True
    opening = text[:_OPENING_CHARS]
    if _LIST_TITLE.match(title):
        # The article on a song called "List of Demands" opens with its title.
        remainder = opening.lstrip("\"'\u201c").removeprefix(title)
        is_work = len(remainder) <= len(opening) - len(title)
        return not is_work or bool(_LIST_WORD.search(remainder))
    if opening.startswith(title) and _DISAMBIGUATION_OPENING.match(opening, len(title)):
        return True
    return ":" in opening and bool(_LIST_INTRODUCTION.search(opening.partition(". ")[0]))


class ArticleFilter:
    """Iterate over `entries`, skipping navigation pages if the collection is an encyclopedia.

    entries: The collection.
    keep_lists: Whether to keep all entries.
    is_encyclopedia: Whether it is known to be one. It also becomes one at its 100th navigation
        page; until then such entries are held back, and they come last if it never does.
    """

    def __init__(
        self, entries: Iterable[Entry], *, keep_lists: bool = False, is_encyclopedia: bool = False
    ) -> None:
        self._entries = entries
        self._keep_lists = keep_lists
        self.is_encyclopedia = is_encyclopedia
        self.skipped_count = 0

    def __iter__(self) -> Iterator[Entry]:
        pending = []
        for entry in self._entries:
            if self._keep_lists or not is_navigation(entry.title, entry.text):
                yield entry
                continue
            pending.append(entry)
            if self.is_encyclopedia or len(pending) == _ENCYCLOPEDIA_PAGE_COUNT:
                self.is_encyclopedia = True
                self.skipped_count += len(pending)
                pending.clear()
        yield from pending
