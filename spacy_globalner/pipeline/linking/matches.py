"""The linker's records. Their `start` and `end` index the words of a Doc's Segmentation."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...sources.entry import Entry

# Priorities of sources. Among the accepted entries for a span, the lowest value wins.
USER_LIST, ENCYCLOPEDIA, SEARCH_RESULT, KNOWLEDGE_BASE = range(4)

MatchKey = tuple[int, int, str, Entry]


class Entity(NamedTuple):
    """An entity before linking.

    label: Empty for a token that another component blocked from being an entity.
    is_name: False for a date, a number or a blocked token, which no source is queried for.
    is_fixed: Whether another component set it, so that its span, label and `kb_id` must stay.
    """

    start: int
    end: int
    label: str
    kb_id: str = ""
    confidence: float = 1.0
    is_fixed: bool = False
    is_name: bool = True


class Match(NamedTuple):
    """A span and an entry that it may refer to.

    name: The entry's title or alias that matched.
    source: The name of the entry's source.
    priority: USER_LIST, ENCYCLOPEDIA, SEARCH_RESULT or KNOWLEDGE_BASE.
    score: The probability that the span refers to the entry.
    is_tie: Whether the span names this or another entry. `score` is then their sum.
    """

    start: int
    end: int
    name: str
    entry: Entry
    source: str
    priority: int = USER_LIST
    score: float = 0.0
    is_tie: bool = False

    @property
    def kb_id(self) -> str:
        return self.entry.id or self.entry.title

    @property
    def key(self) -> MatchKey:
        return self.start, self.end, self.source, self.entry

    def has_same_entry(self, other: "Match") -> bool:
        return self.source == other.source and self.entry == other.entry


class EntityIndex:
    """A Doc's entities, by the words that they cover."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self.entities = sorted(entity for entity in entities if entity.start < entity.end)
        self._by_word = {i: e for e in self.entities for i in range(e.start, e.end)}

    def find_overlapping(self, start: int, end: int) -> list[Entity]:
        return list(dict.fromkeys(filter(None, map(self._by_word.get, range(start, end)))))

    def replace(self, entities: Sequence[Entity]) -> "EntityIndex":
        """Return a copy with `entities` at their ranges. One with no label empties its range."""
        replaced = {old for new in entities for old in self.find_overlapping(new.start, new.end)}
        kept = [entity for entity in self.entities if entity not in replaced]
        return EntityIndex([*kept, *(entity for entity in entities if entity.label)])

    def find_exact(self, start: int, end: int) -> Entity | None:
        entity = self._by_word.get(start)
        return entity if entity is not None and entity[:2] == (start, end) else None


def make_entry_record(link: Match) -> dict[str, Any]:
    """Return the value of `entity._.entry`. A column whose name is taken gets a prefix."""
    entry = link.entry
    record: dict[str, Any] = {
        "id": link.kb_id,
        "title": entry.title,
        "source": link.source,
        "score": link.score,
    }
    optional = {
        "label": entry.label,
        "description": entry.text,
        "aliases": list(entry.aliases),
        "url": entry.url,
    }
    record.update((key, value) for key, value in optional.items() if value)
    for column, value in entry.attributes.items():
        while column in record:
            column = f"entry_{column}"
        record[column] = value
    return record
