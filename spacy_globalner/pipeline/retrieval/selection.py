"""Selection of a passage's scored references within the reranker's limits."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from ...annotations import Reference


class Limits(NamedTuple):
    """The reranker's settings of these names."""

    top_n: int
    per_name: int | None
    budget: int
    take_turns: bool


def select_top_references(
    references: Sequence[Reference],
    piece_counts: Sequence[int],
    limits: Limits,
    catalogue_sources: Container[str],
) -> list[Reference]:
    """Select `references` by descending score.

    With `take_turns`, each name keeps its best reference from each of `catalogue_sources`, even
    beyond `top_n` and `budget`.
    """
    if len(references) == 1 and piece_counts[0] <= limits.budget:
        return list(references)
    turns: Counter[tuple[int, int]] = Counter()
    ranked = []
    for index in sorted(range(len(references)), key=lambda index: -references[index].score):
        target = references[index].start, references[index].end
        ranked.append((turns[target], index))
        turns[target] += limits.take_turns
    selected = []
    contents: set[str] = set()
    selected_counts: Counter[tuple[int, int, str]] = Counter()
    remaining_budget = limits.budget
    for _, index in sorted(ranked, key=lambda pair: pair[0]):
        reference = references[index]
        name = reference.start, reference.end, reference.source
        if selected_counts[name] == limits.per_name:
            continue
        # The tagger encodes equal content once, however many names it is selected for.
        if (content := reference.content) not in contents:
            is_first_entry = reference.source in catalogue_sources and not selected_counts[name]
            fits = piece_counts[index] <= remaining_budget and len(contents) < limits.top_n
            if not fits and not (is_first_entry and limits.take_turns):
                continue
            contents.add(content)
            remaining_budget -= piece_counts[index]
        selected_counts[name] += 1
        selected.append(reference)
    return selected
