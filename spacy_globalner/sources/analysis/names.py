"""Term-based keys for retrieving entries by name, as Lucene indexes and format 1 store them."""

from ..entry import Entry
from .terms import analyze_text
from .variants import strip_qualifier

# A key's first character is its type.
SPELLING = "="
_TERMS, _SENSE, _LETTERS = "~(+"


def make_entry_keys(entry: Entry) -> set[str]:
    """Return the keys under which `entry` is indexed."""
    keys = set()
    for name in filter(None, (entry.title, *entry.aliases)):
        keys.add(SPELLING + " ".join(name.split()))
        if terms := analyze_text(name):
            keys.update((_TERMS + " ".join(terms), _LETTERS + "".join(terms)))
    if sense_terms := analyze_text(strip_qualifier(entry.title)):
        keys.add(_SENSE + " ".join(sense_terms))
    return keys


def make_query_keys(name: str) -> list[str]:
    """Return the keys for `name`, best first: its spelling, any case, a sense, any spacing."""
    keys = [SPELLING + " ".join(name.split())]
    if terms := analyze_text(name):
        keys += [_TERMS + " ".join(terms), _SENSE + " ".join(terms), _LETTERS + "".join(terms)]
    return keys
