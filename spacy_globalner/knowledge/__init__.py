"""The knowledge base: Wikipedia's entries by name, with types and priors."""

from .folding import fold_name
from .reader import KnowledgeBase, KnowledgeEntry, Sense, get_head_noun, load_knowledge_base

__all__ = [
    "KnowledgeBase",
    "KnowledgeEntry",
    "Sense",
    "fold_name",
    "get_head_noun",
    "load_knowledge_base",
]
