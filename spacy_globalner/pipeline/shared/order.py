"""The order that the components must have in a pipeline."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Protocol

ORDER = (
    "mention_detector",
    "reference_retriever",
    "mention_reranker",
    "context_tagger",
    "doc_attention",
    "reference_linker",
)


class _Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def factory(self) -> str: ...


def check_order(components: Iterable[_Named]) -> None:
    """Raise a ValueError unless those of `components` that ORDER lists follow it."""
    for earlier, later in pairwise(c for c in components if c.factory in ORDER):
        if ORDER.index(earlier.factory) > ORDER.index(later.factory):
            raise ValueError(
                f"'{later.name}' must come before '{earlier.name}' in the pipeline. "
                f"The order is: globalner_encoder, {', '.join(ORDER)}."
            )
