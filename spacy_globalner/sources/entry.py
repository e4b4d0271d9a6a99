"""One row of a collection."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..io.columns import find_columns

# Columns that say what kind of thing an entry is, in order of preference.
CATEGORY_COLUMNS = (
    "category", "industry", "sector", "type", "kind", "class", "genre", "occupation", "role",
    "job_title", "product_type", "product_category", "drug_class", "gics_sector",
)  # fmt: skip


class Entry(NamedTuple):
    """A named thing in a collection.

    title: Its name.
    text: Its description, which may be empty.
    aliases: Its other names and codes, such as tickers.
    url: A link to it.
    id: Its identifier in the user's own data.
    label: The entity label for its mentions, or "" to keep the tagger's.
    attributes: The row's other columns, as JSON values.
    popularity: A finite number from 0, such as a population or a view count, or None if unknown.
    """

    title: str
    text: str
    aliases: tuple[str, ...] = ()
    url: str = ""
    id: str = ""
    label: str = ""
    attributes: Mapping[str, Any] = {}
    popularity: float | None = None

    def __hash__(self) -> int:
        return hash(self[:6])

    @property
    def description(self) -> str:
        """The text, or else a category column, or else the label as lower-case words."""
        return self.text or self.category or self.label.replace("_", " ").lower()

    @property
    def category(self) -> str:
        """The value of the first attribute that is in CATEGORY_COLUMNS, or ""."""
        for column in find_columns(self.attributes, CATEGORY_COLUMNS) if self.attributes else ():
            value = self.attributes[column]
            items = value if isinstance(value, list) else [value]
            if category := ", ".join(item for item in items if item and isinstance(item, str)):
                return category
        return ""

    @property
    def attribute_text(self) -> str:
        """The attributes that are text, joined by semicolons."""
        rows = (v if isinstance(v, list) else [v] for v in self.attributes.values())
        return "; ".join(item for row in rows for item in row if isinstance(item, str))


def serialize_entry(entry: Entry) -> bytes:
    """Encode `entry` as one line of JSON."""
    optional = [] if entry.popularity is None else [entry.popularity]
    return json.dumps(
        [*entry[:6], dict(entry.attributes), *optional], separators=(",", ":")
    ).encode()


def deserialize_entry(content: bytes) -> Entry:
    """Decode the result of `serialize_entry`."""
    title, text, aliases, *fields = json.loads(content)
    return Entry(title, text, tuple(aliases), *fields)
