"""The entity table: one row for each real thing, with its variants, counts and id."""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple, Self

from .grouping import Assignment, Group, Usage, assign_groups
from .mentions import LINKED, TIED, UNLINKED, Link, Mention, strip_parentheses
from .names import Name, NameKind, get_name_kind, parse_name
from .short_forms import find_antecedents

MAX_ALIASES = 50

_ID_DIGITS = 12
_BUFFER_BYTES = 1 << 22


class EntityRow(NamedTuple):
    """One real thing. The names of the fields are the table's columns, which a list may have."""

    id: str
    name: str
    label: str
    aliases: list[str]
    mention_count: int
    document_count: int
    link_status: str
    source: str
    candidates: list[str]
    description: str
    url: str


class EntityTable:
    """Collects documents, in memory that grows only with the number of distinct mentions.

    It is a context manager, because it lists each document's mentions in a temporary file.
    """

    def __init__(self) -> None:
        self._indices: dict[Usage, int] = {}
        self._mention_counts = array("Q")
        self._document_counts = array("Q")
        self._documents = SpooledTemporaryFile(_BUFFER_BYTES)  # noqa: SIM115

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self._documents.close()

    def add_document(self, mentions: Iterable[Mention]) -> list[int | None]:
        """Count a document's `mentions`, which are in text order.

        RETURNS: The index of each in the result of `get_row_ids`, or None for a date or a number.
        """
        mentions = list(mentions)
        names = [mention for mention in mentions if _is_name(mention)]
        antecedents = find_antecedents(names)
        indices: dict[Mention, int] = {}
        for mention, count in Counter(map(strip_parentheses, names)).items():
            usage = Usage(mention, antecedents.get(mention))
            index = indices[mention] = self._indices.setdefault(usage, len(self._indices))
            if index == len(self._mention_counts):
                self._mention_counts.append(0)
                self._document_counts.append(0)
            self._mention_counts[index] += count
        if distinct_indices := set(indices.values()):
            for index in distinct_indices:
                self._document_counts[index] += 1
            self._documents.write(" ".join(map(str, distinct_indices)).encode() + b"\n")
        return [indices.get(strip_parentheses(mention)) for mention in mentions]

    def build_rows(self) -> list[EntityRow]:
        """Return the rows, by descending `mention_count`."""
        return sorted(self._build_rows()[1].values(), key=_rank_row)

    def get_row_ids(self) -> list[str]:
        """Return the id of the row for each index that `add_document` has returned."""
        assignments, rows = self._build_rows()
        return [rows[assignment.group].id for assignment in assignments]

    def _build_rows(self) -> tuple[list[Assignment], dict[Group, EntityRow]]:
        assignments = assign_groups(dict(zip(self._indices, self._document_counts, strict=True)))
        document_counts: Counter[Group] = Counter()
        self._documents.seek(0)
        for line in self._documents:
            document_counts.update({assignments[int(index)].group for index in line.split()})
        members: dict[Group, list[_Member]] = defaultdict(list)
        for usage, (group, is_short_form), count in zip(
            self._indices, assignments, self._mention_counts, strict=True
        ):
            members[group].append(_Member(usage.mention, is_short_form, count))
        rows = {}
        names: dict[Group, Name] = {}
        for group, group_members in members.items():
            row = rows[group] = _make_row(group_members, document_counts[group])
            if not row.id:
                names[group] = parse_name(row.name, row.label)
        return assignments, dict(_assign_ids(rows, names))


class _Member(NamedTuple):
    mention: Mention
    is_short_form: bool
    mention_count: int


def _is_name(mention: Mention) -> bool:
    is_number = get_name_kind(mention.label) is NameKind.NUMBER
    return bool(mention.text) and (mention.link is not None or not is_number)


def _rank_row(row: EntityRow) -> tuple[int, int, str, str]:
    return -row.mention_count, -row.document_count, row.name, row.id


def _make_row(members: list[_Member], document_count: int) -> EntityRow:
    spellings: Counter[str] = Counter()
    labels: Counter[str] = Counter()
    for mention, _, count in members:
        spellings[mention.text] += count
        labels[mention.label] += count
    full_names = {member.mention.text for member in members if not member.is_short_form}
    link = max((m.mention.link for m in members if m.mention.link), default=Link(""))

    def rank_name(text: str) -> tuple[Any, ...]:
        is_single_case = text.islower() or text.isupper()
        is_untidy = text.startswith("the ") or text.endswith(("'s", "\u2019s"))
        return text not in full_names, is_untidy, -spellings[text], is_single_case, -len(text), text

    name = link.title or min(spellings, key=rank_name)
    aliases = sorted(spellings.keys() - {name}, key=lambda text: (-spellings[text], text))
    return EntityRow(
        id=link.id,
        name=name,
        label=min(labels, key=lambda label: (-labels[label], label)),
        aliases=aliases[:MAX_ALIASES],
        mention_count=spellings.total(),
        document_count=document_count,
        link_status=LINKED if link.id else TIED if link.candidates else UNLINKED,
        source=link.source,
        candidates=list(link.candidates),
        description=link.description,
        url=link.url,
    )


def _assign_ids(
    rows: dict[Group, EntityRow], names: dict[Group, Name]
) -> Iterator[tuple[Group, EntityRow]]:
    """Yield `rows` with unique ids. `names` has the parsed name of each row with no `kb_id`."""
    kb_id_counts = Counter(row.id for row in rows.values())
    core_counts = Counter(name.core.key for group, name in names.items() if isinstance(group, int))
    for group, row in rows.items():
        if group not in names:
            yield (
                group,
                row._replace(id=f"{row.source}:{row.id}") if kb_id_counts[row.id] > 1 else row,
            )
            continue
        core_key = names[group].core.key
        key = core_key if core_counts[core_key] == 1 else names[group].key
        if isinstance(group, Link):
            key = "\0".join((group.source, *group.candidates))
        # After a table has served as the list, its ids occur as the `kb_id` of other mentions.
        while (key := _hash_key(key)) in kb_id_counts:
            pass
        yield group, row._replace(id=key)


def _hash_key(key: str) -> str:
    # The prefix keeps a spreadsheet from reading the id as a number.
    return f"ent-{hashlib.sha256(key.encode()).hexdigest()[:_ID_DIGITS]}"
