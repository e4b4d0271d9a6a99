"""Selecting the entries that an update replaces or removes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ...entry import Entry, serialize_entry
from .documents import ID, TITLE

_MAX_LISTED_IDS = 5

# Entries, keyed by their row in the index.
_Rows = dict[int, Entry]


class Deletions:
    """The deletions that the ids or titles in `remove`, and the added entries, call for."""

    def __init__(self, remove: Sequence[str]) -> None:
        self._removed_names = dict.fromkeys(remove)
        self._added_ids: set[str] = set()
        self._hashes_by_title: dict[str, set[int]] = defaultdict(set)

    def add_entry(self, entry: Entry) -> None:
        """Record that the update adds `entry`."""
        if entry.id:
            self._added_ids.add(entry.id)
        elif entry.title:
            self._hashes_by_title[entry.title].add(_hash_entry(entry))

    def list_keys(self) -> list[str]:
        """List index keys, of which each entry to delete has at least one."""
        ids, titles = self._added_ids, self._hashes_by_title
        return [
            *(ID + name for name in (*ids, *self._removed_names)),
            *(TITLE + name for name in (*titles, *self._removed_names)),
        ]

    def select_rows(self, old_entries: Iterable[Entry]) -> set[int]:
        """Return the rows of `old_entries` to delete. An ambiguous title raises ValueError."""
        rows: set[int] = set()
        removed_ids: set[str] = set()
        rows_by_title: dict[str, _Rows] = defaultdict(dict)
        for row, entry in enumerate(old_entries):
            if entry.id and entry.id in self._removed_names:
                removed_ids.add(entry.id)
                rows.add(row)
            elif entry.id in self._added_ids:
                rows.add(row)
            if entry.title in self._removed_names or entry.title in self._hashes_by_title:
                rows_by_title[entry.title][row] = entry
        for name in self._removed_names:
            if name not in removed_ids:
                rows.update(_select_removed_rows(name, rows_by_title[name]))
        for title, hashes in self._hashes_by_title.items():
            remaining = {row: e for row, e in rows_by_title[title].items() if row not in rows}
            rows.update(_select_replaced_rows(title, hashes, remaining))
        return rows


def _select_removed_rows(title: str, namesakes: _Rows) -> list[int]:
    if not namesakes:
        raise ValueError(f"No entry of the index has the id or title {title!r}.")
    if rows := [row for row, entry in namesakes.items() if not entry.id]:
        return rows
    if len({entry.id for entry in namesakes.values()}) > 1:
        raise ValueError(
            f"{len(namesakes):,} entries have the title {title!r}. "
            f"Pass --remove an id: {_format_ids(namesakes)}."
        )
    return list(namesakes)


def _select_replaced_rows(title: str, hashes: set[int], namesakes: _Rows) -> list[int]:
    """Select among `namesakes` for the added entries with no id, whose contents have `hashes`."""
    old_hashes = {row: _hash_entry(entry) for row, entry in namesakes.items() if not entry.id}
    if namesakes and not old_hashes:
        raise ValueError(
            f"The row {title!r} has no id, and the index has that title with an id: "
            f"{_format_ids(namesakes)}. Give the row one of those to replace an entry, or a new "
            "id to add one. --id-column selects the column."
        )
    unchanged_rows = [row for row, value in old_hashes.items() if value in hashes]
    if hashes <= set(old_hashes.values()):
        return unchanged_rows
    if len(set(old_hashes.values()) - hashes) > 1:
        raise ValueError(
            f"The row {title!r} has no id, and {len(old_hashes):,} entries have that title. Give "
            f"the row an id to add it, or also pass --remove {title!r} to replace them all."
        )
    return list(old_hashes)


def _hash_entry(entry: Entry) -> int:
    return hash(serialize_entry(entry))


def _format_ids(rows: _Rows) -> str:
    ids = [entry.id for entry in rows.values()]
    return ", ".join(ids[:_MAX_LISTED_IDS]) + ", ..." * (len(ids) > _MAX_LISTED_IDS)
