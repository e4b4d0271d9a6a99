"""Choosing the column that holds the entries' names, from a table's header and its first rows."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import NamedTuple

from ..io.columns import find_columns, normalize_column_name

# Returns the non-empty values of a column in the table's first rows.
ValueGetter = Callable[[str], list[str]]


class _Rank(IntEnum):
    """How surely a column names the row's own subject. Lower is preferred."""

    NAME = 0
    SUBJECT = 1
    # The subject of a list of companies, but a property in a list of people or products.
    ORGANIZATION = 2
    PROPERTY = 3


# Within a rank, in order of preference. `title` has no fixed rank: see `_compare_with_title`.
_RANKED_NAMES = {
    _Rank.NAME: ("full_name", "name", "display_name", "term", "pattern", "names"),
    _Rank.SUBJECT: ("product_name", "product", "entity_name", "entity", "drug_name", "drug",
                    "person_name", "person"),
    _Rank.ORGANIZATION: ("company_name", "security_name", "organization_name", "organisation_name",
                         "company", "security", "organization", "organisation"),
    _Rank.PROPERTY: ("brand",),
}  # fmt: skip
_PERSON_PARTS = (
    ("first_name", "first_names", "given_name", "given_names", "forename", "forenames", "fname",
     "first"),
    ("middle_name", "middle_names", "middle_initial", "middle"),
    ("last_name", "family_name", "surname", "lname", "last"),
)  # fmt: skip
TITLE_NAMES = (
    "title",
    *(name for names in (*_RANKED_NAMES.values(), *_PERSON_PARTS) for name in names),
)

# The prefixes of columns such as "Contact Name", which name something other than the subject.
_PROPERTY_PREFIX = re.compile(
    "brand|manufacturer|maker|vendor|supplier|seller|publisher|employer|owner|parent(company)?"
    "|(primary)?contact|manager|ceo|author|artist|director|user|screen|nick|short|maiden|category"
    "|department|group|team|country|state|province|region|county|city|street|exchange|sector"
)
_CONTEXT_COLUMN = re.compile("country|state|province|region|city|exchange|date|status|notes?")
_HONORIFIC = re.compile(r"(mr|mrs|ms|miss|mx|dr|prof|sir|rev)\.?", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"[\W\d_]*|\S+(@|://)\S+|\d{4}-\d\d-\d\d.*|(\S+\s+){12}.*", re.DOTALL)
# A column repeats if at most this fraction of its values are distinct.
_MAX_REPEATING_RATIO = 0.75


class AmbiguousTitleError(ValueError):
    """Several columns may hold the name."""


class _Candidate(NamedTuple):
    """One column, or the columns of the parts of a person's name."""

    rank: _Rank
    columns: list[str]
    is_default_name: bool = False


def is_title_candidate(column: str) -> bool:
    """Check whether the header of `column` suggests that it holds a name or a part of one."""
    key = normalize_column_name(column)
    is_file_name = key == "filename"
    return (key.endswith("name") and not is_file_name) or bool(find_columns([column], TITLE_NAMES))


def choose_title_columns(header: Sequence[str], get_values: ValueGetter) -> list[str]:
    """Return the column of the name, or those of its parts in order, or [] if there is none.

    header: The columns that have no other use, in the table's order.
    get_values: Returns a column's non-empty values in the first rows.
    RAISES: AmbiguousTitleError if neither the header nor the values decide.
    """
    columns = list(filter(is_title_candidate, header))
    columns = list(filter(get_values, columns)) or columns
    candidates = _list_candidates(columns, get_values)
    titles = find_columns(columns, ["title"])
    if not candidates:
        return titles[:1]
    best = _select_best(candidates, get_values)
    if titles and _compare_with_title(best, titles[0], header, get_values):
        return titles[:1]
    if len(best.columns) == 1 and best.rank > _Rank.NAME:
        _check_other_columns(best, header, get_values)
    return best.columns


def _list_candidates(columns: Sequence[str], get_values: ValueGetter) -> list[_Candidate]:
    """List the candidates other than `title`, in order of preference."""
    people = _find_person_names(columns, get_values)
    other_columns = [c for c in columns if not any(c in person.columns for person in people)]
    candidates = people + [
        _Candidate(rank, [column], is_default_name=True)
        for rank, names in _RANKED_NAMES.items()
        for column in find_columns(other_columns, names)
    ]
    for column in other_columns:
        key = normalize_column_name(column)
        is_part = any(_get_part_prefix(column, names) is not None for names in _PERSON_PARTS)
        if key.endswith("name") and not is_part and not find_columns([column], TITLE_NAMES):
            candidates.append(_Candidate(_rank_prefix(key.removesuffix("name")), [column]))
    return sorted(candidates, key=lambda candidate: candidate.rank)


def _rank_prefix(prefix: str) -> _Rank:
    return _Rank.PROPERTY if _PROPERTY_PREFIX.fullmatch(prefix) else _Rank.SUBJECT


def _get_part_prefix(column: str, part_names: Sequence[str]) -> str | None:
    """Return "contact" for "Contact First Name", or None if `column` isn't that part of a name."""
    key = normalize_column_name(column)
    for name in map(normalize_column_name, part_names):
        if key == name or (key.endswith(name) and name not in ("fname", "lname")):
            return key.removesuffix(name)
    return None


def _find_person_names(columns: Sequence[str], get_values: ValueGetter) -> list[_Candidate]:
    parts_by_prefix: dict[str, dict[int, str]] = {}
    for index, part_names in enumerate(_PERSON_PARTS):
        for column in columns:
            if (prefix := _get_part_prefix(column, part_names)) is not None:
                parts_by_prefix.setdefault(prefix, {}).setdefault(index, column)
    candidates = []
    for prefix, parts in parts_by_prefix.items():
        rank, missing_indices = _rank_prefix(prefix), {0, 2} - parts.keys()
        # In "Name, Surname", `name` is the other part, unless it is the full name.
        if len(missing_indices) == 1 and (names := find_columns(columns, [f"{prefix}name"])):
            full_names = " ".join(get_values(names[0])).casefold()
            values = get_values(parts.get(0) or parts[2])
            if sum(value.casefold() in full_names for value in values) <= len(values) / 2:
                parts[missing_indices.pop()] = names[0]
        if not missing_indices:
            candidates.append(_Candidate(rank, [parts[index] for index in sorted(parts)]))
    return candidates


def _is_repeating(values: Sequence[str]) -> bool:
    return 0 < len(set(values)) <= _MAX_REPEATING_RATIO * len(values)


def _select_best(candidates: Sequence[_Candidate], get_values: ValueGetter) -> _Candidate:
    tied = [candidate for candidate in candidates if candidate.rank == candidates[0].rank]
    if tied[0].rank > _Rank.NAME:
        # Namesakes repeat too, so this only breaks ties.
        tied = [
            c for c in tied if len(c.columns) > 1 or not _is_repeating(get_values(c.columns[0]))
        ] or tied
    if len(tied) > 1 and not all(candidate.is_default_name for candidate in tied):
        raise _make_error(*("+".join(candidate.columns) for candidate in tied[:2]))
    return tied[0]


def _compare_with_title(
    best: _Candidate, title: str, header: Sequence[str], get_values: ValueGetter
) -> bool:
    """Return whether `title` is the name, as of a book, rather than a job title or an honorific."""
    column, titles = best.columns[0], get_values(title)
    is_title_first = header.index(title) < header.index(column)
    is_subject = best.rank <= _Rank.SUBJECT
    if (is_subject and len(best.columns) > 1) or any(map(_HONORIFIC.fullmatch, titles[:1])):
        return False
    is_repeating = _is_repeating(get_values(column))
    if _is_repeating(titles) and not is_repeating:
        return False
    if is_subject and not is_title_first and (_is_repeating(titles) or not is_repeating):
        return False
    if not is_subject and (is_title_first or is_repeating):
        return True
    raise _make_error(title, column)


def _check_other_columns(best: _Candidate, header: Sequence[str], get_values: ValueGetter) -> None:
    """Reject `best` if it may be a property, and another column has values that look like names."""
    [column] = best.columns
    is_repeating = _is_repeating(get_values(column))
    is_brand = normalize_column_name(column).startswith("brand")
    for other in header:
        values = get_values(other)
        names = [value for value in values if not _NOT_A_NAME.fullmatch(value)]
        is_context = _CONTEXT_COLUMN.fullmatch(normalize_column_name(other))
        if other == column or is_context or len(names) <= len(values) / 2 or _is_repeating(values):
            continue
        has_words = any(" " in name or (name.isalpha() and not name.isupper()) for name in names)
        is_earlier = has_words and header.index(other) < header.index(column)
        is_doubtful = (
            is_earlier and is_repeating
            if best.rank == _Rank.SUBJECT
            else is_earlier or is_repeating or is_brand
        )
        if is_doubtful:
            raise _make_error(other, column)


def _make_error(first: str, second: str) -> AmbiguousTitleError:
    return AmbiguousTitleError(f"either `{first}` or `{second}` may hold the entries' names.")
