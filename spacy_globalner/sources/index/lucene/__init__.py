"""Lucene indexes, through pyserini. The JVM runs in a subprocess: see `java.py`."""

from .indexing import KIND, build_lucene_index
from .java import find_java
from .source import PREBUILT, LuceneSource

__all__ = ["KIND", "PREBUILT", "LuceneSource", "build_lucene_index", "find_java"]
