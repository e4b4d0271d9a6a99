"""Registered functions for the sources that need no network or Java."""

from pathlib import Path

from spacy import registry

from ..sources.file_source import BUNDLED_PREFIX
from ..sources.protocol import ContextSource, Source


@registry.misc("spacy-globalner.IndexSource.v1")
def make_index_source(
    path: str | None, mention_hits: int = 3, sentence_hits: int = 3, bundle: bool = True
) -> Source | None:
    """Make an `IndexSource`, or no source if `path` is null."""
    from ..sources.index.tantivy.source import IndexSource

    # The second is a saved "bundled:${paths.index}" whose variable was overridden with null.
    if path is None or path == f"{BUNDLED_PREFIX}null":
        return None
    return IndexSource(
        Path(path), mention_hits=mention_hits, sentence_hits=sentence_hits, bundle=bundle
    )


@registry.misc("spacy-globalner.ListSource.v1")
def make_list_source(mention_hits: int = 3, sentence_hits: int = 3, bundle: bool = True) -> Source:
    """Make a `ListSource`, whose entries come from `attach_indexes` or a saved pipeline."""
    from ..sources.index.tantivy.source import ListSource

    return ListSource(mention_hits=mention_hits, sentence_hits=sentence_hits, bundle=bundle)


@registry.misc("spacy-globalner.RecordedSource.v1")
def make_recorded_source(path: str, bundle: bool = True) -> Source:
    """Make a `RecordedSource`."""
    from ..sources.recorded import RecordedSource

    return RecordedSource(Path(path), bundle=bundle)


@registry.misc("spacy-globalner.CorpusSource.v1")
def make_corpus_source(
    path: str, document_hits: int = 2, corpus_hits: int = 2, bundle: bool = True
) -> ContextSource:
    """Make a `CorpusSource`."""
    from ..sources.index.corpus.source import CorpusSource

    return CorpusSource(
        Path(path), document_hits=document_hits, corpus_hits=corpus_hits, bundle=bundle
    )


@registry.misc("spacy-globalner.DocumentSource.v1")
def make_document_source(hits: int = 2) -> ContextSource:
    """Make a `DocumentSource`."""
    from ..sources.document import DocumentSource

    return DocumentSource(hits=hits)
