"""The Lucene source. Java and pyserini are needed only once an index is opened."""

from pathlib import Path
from typing import Any

from spacy import registry

from ..sources.protocol import Source


@registry.misc("spacy-globalner.LuceneSource.v1")
def make_lucene_source(
    path: str,
    mention_hits: int = 3,
    sentence_hits: int = 3,
    bundle: bool = True,
    analyzer: dict[str, Any] | None = None,
) -> Source:
    """Create a source over a Lucene index. `LuceneSource` documents the parameters."""
    from ..sources.index.lucene import LuceneSource

    return LuceneSource(
        Path(path),
        mention_hits=mention_hits,
        sentence_hits=sentence_hits,
        bundle=bundle,
        analyzer=analyzer,
    )
