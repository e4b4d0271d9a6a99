"""Deciding whether the corpus's link ids can train `reference_linker`."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations import get_candidates
from ..examples import copy_text

_SAMPLE_SIZE = 100


def remove_unusable_links(nlp: Language, golds: Sequence[Doc]) -> bool:
    """Remove the gold `kb_id`s, and return True, if the linker proposes none of them.

    Ids from another knowledge base would teach the linker to reject every entry.
    """
    linked = [gold for gold in golds if any(entity.kb_id for entity in gold.ents)]
    sample = linked[:_SAMPLE_SIZE]
    gold_ids = {entity.kb_id_ for gold in sample for entity in gold.ents}
    for doc in nlp.pipe(copy_text(nlp, gold) for gold in sample):
        if any(candidate.id in gold_ids for candidate in get_candidates(doc)):
            return False
    for gold in linked:
        for token in gold:
            token.ent_kb_id = 0
    return bool(linked)
