"""Assigning the distinct mentions of a corpus to groups, one for each real thing."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from .mentions import Link, Mention
from .names import Name, parse_name
from .short_forms import Antecedent, FormKind, list_short_forms
from .variants import group_variants

# How many documents must resolve a short form before its other occurrences follow them.
_MIN_RESOLVING_DOCUMENTS = {FormKind.ACRONYM: 1, FormKind.PART: 2, FormKind.PREFIX: 2}

# A link's source and ids, or the number of a group of unlinked names.
Group = Link | int


class Usage(NamedTuple):
    """A `mention`, with the full name that it stands for in its document, if any."""

    mention: Mention
    antecedent: Antecedent | None


class Assignment(NamedTuple):
    """The `group` of a usage, and whether it is there as a short form of another name."""

    group: Group
    is_short_form: bool


def assign_groups(document_counts: Mapping[Usage, int]) -> list[Assignment]:
    """Return the assignment of each usage in `document_counts`, in order.

    An unlinked name never joins a link on its spelling alone, since the linker has rejected that.
    """
    keys: dict[Mention, str] = {}
    names: dict[str, Name] = {}
    for mention in {usage.mention: None for usage in document_counts if not usage.mention.link}:
        name = parse_name(mention.text, mention.label)
        key = keys[mention] = name.key
        names[key] = max(name, names.get(key, name), key=_rank_parse)
    name_groups = dict(zip(names, group_variants(list(names.values())), strict=True))

    def get_own_group(mention: Mention) -> Group:
        return Link(*mention.link[:3]) if mention.link else name_groups[keys[mention]]

    evidence: dict[str, Counter[tuple[Group, FormKind]]] = defaultdict(Counter)
    unresolved_counts: Counter[str] = Counter()
    for (mention, antecedent), count in document_counts.items():
        if antecedent:
            evidence[keys[mention]][get_own_group(antecedent.mention), antecedent.kind] += count
        elif not mention.link:
            unresolved_counts[keys[mention]] += count
    # "Google" is a name of its own if it occurs more often without "Google Cloud" than with it.
    independent_keys = {key for key, c in evidence.items() if unresolved_counts[key] > c.total()}
    expansions = _find_expansions(evidence, independent_keys, names, name_groups)
    followers = {name_groups[key]: group for key, group in expansions.items()}

    assignments = []
    for mention, antecedent in document_counts:
        is_resolved = antecedent is not None and not (
            antecedent.kind is FormKind.PREFIX and keys[mention] in independent_keys
        )
        group = get_own_group(antecedent.mention if antecedent and is_resolved else mention)
        if isinstance(group, int) and group in followers:
            assignments.append(Assignment(followers[group], True))
        else:
            assignments.append(Assignment(group, is_resolved))
    return assignments


def _rank_parse(name: Name) -> tuple[int, int, Name]:
    """Prefer, among the parses that share a key, the one that says the most."""
    return len(name.terms), len(name.abbreviations + name.acronyms), name


def _find_expansions(
    evidence: Mapping[str, Counter[tuple[Group, FormKind]]],
    independent_keys: set[str],
    names: Mapping[str, Name],
    name_groups: Mapping[str, int],
) -> dict[str, int]:
    """Find the short forms that stand for one unlinked group throughout the corpus.

    All documents that resolve such a form agree, and no other name has it as a part or a prefix.
    """
    group_sizes = Counter(name_groups.values())
    expansions: dict[str, int] = {}
    for key, counts in evidence.items():
        group, kind = max(counts, key=lambda pair: pair[1])
        if (
            isinstance(group, int)
            and group != name_groups[key]
            and group_sizes[name_groups[key]] == 1
            and all(other == group for other, _ in counts)
            and counts.total() >= _MIN_RESOLVING_DOCUMENTS[kind]
            and not (kind is FormKind.PREFIX and key in independent_keys)
        ):
            expansions[key] = group
    ambiguous_keys = {
        key
        for name_key, name in names.items()
        for key, kind in (list_short_forms(name) if expansions else ())
        if kind is not FormKind.ACRONYM
        and key in expansions
        and expansions[key] not in (name_groups[name_key], expansions.get(name_key))
    }
    # A form doesn't follow another form, so that no chain arises.
    short_groups = {name_groups[key] for key in expansions}
    return {
        key: group
        for key, group in expansions.items()
        if key not in ambiguous_keys and group not in short_groups
    }
