"""Retrieval-augmented named entity recognition and entity linking for spaCy.

The public names are imported on first use, so importing the package loads neither spaCy nor torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

if TYPE_CHECKING:
    from .annotations import Occurrence, Reference, register_extensions
    from .english import add_to, load
    from .memory_zone import SharedMemoryZone
    from .references import attach_indexes, build_index
    from .report.page import render
    from .sources.protocol import Hit, Outage, Query, Source

__all__ = [
    "Hit",
    "Occurrence",
    "Outage",
    "Query",
    "Reference",
    "SharedMemoryZone",
    "Source",
    "add_to",
    "attach_indexes",
    "build_index",
    "load",
    "register_extensions",
    "render",
]

_EXPORTS_BY_MODULE = {
    "annotations": ("Occurrence", "Reference", "register_extensions"),
    "english": ("add_to", "load"),
    "memory_zone": ("SharedMemoryZone",),
    "references": ("attach_indexes", "build_index"),
    "report.page": ("render",),
    "sources.protocol": ("Hit", "Outage", "Query", "Source"),
}


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _import_annotations(spacy: object) -> None:
    import_module(".annotations", __name__)


# Importing `annotations` registers the extensions, which reading a stored Doc requires. The hook
# runs immediately if spaCy is already imported.
register_post_import_hook(_import_annotations, "spacy")
