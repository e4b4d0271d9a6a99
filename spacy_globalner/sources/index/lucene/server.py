"""The subprocess that hosts the JVM. It serves pickled calls from stdin until EOF.

It imports nothing from this package, which would load spaCy and torch a second time. It calls
the Lucene classes in pyserini's jar directly: pyserini 1.6's searcher needs an OpenAI key to
import, and its indexer takes 2 GB of heap and only logs a document that fails.

Callers name functions, classes, methods and query types by string.
"""

import os
import pickle
import sys
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

_BUFFER_MB = 256.0
# Lucene rejects a term of over 32,766 bytes, and a character takes up to three.
_MAX_TERM_LENGTH = 10_000
_FREQUENCY_CACHE_SIZE = 50_000
_MAX_EXPANSIONS = 16
# Without a signature, pyjnius selects the byte[] constructor.
_STRING_FIELD_SIGNATURE = (
    "(Ljava/lang/String;Ljava/lang/CharSequence;Lorg/apache/lucene/index/IndexableFieldType;)V"
)

ScoredDocument = tuple[float, str | None, str | None]


@cache
def load_class(name: str) -> Any:
    """Load a Java class. `name` is relative to org.apache.lucene unless fully qualified."""
    from pyserini.pyclass import autoclass

    return autoclass(name if name.startswith(("java.", "io.")) else f"org.apache.lucene.{name}")


def _open_directory(path: str) -> Any:
    return load_class("store.FSDirectory").open(load_class("java.io.File")(path).toPath())


def _make_whitespace_analyzer() -> Any:
    return load_class("analysis.core.WhitespaceAnalyzer")(_MAX_TERM_LENGTH)


class Writer:
    """Indexes rows of `keys`, `contents` and `raw`. The first two are space-separated terms."""

    def __init__(self, path: str) -> None:
        config = load_class("index.IndexWriterConfig")(_make_whitespace_analyzer())
        config.setRAMBufferSizeMB(_BUFFER_MB)
        config.setUseCompoundFile(False)
        # This policy preserves document order, so ties rank deterministically.
        config.setMergePolicy(load_class("index.LogByteSizeMergePolicy")())
        self._writer = load_class("index.IndexWriter")(_open_directory(path), config)
        keys = load_class("document.FieldType")()
        keys.setIndexOptions(load_class("index.IndexOptions").DOCS)
        keys.setOmitNorms(True)
        types = {
            "keys": keys,
            "contents": load_class("document.TextField").TYPE_NOT_STORED,
            "raw": load_class("document.StoredField").TYPE,
        }
        # JNI calls are expensive, so one Document is reused for every row.
        self._document = load_class("document.Document")()
        self._fields = [
            load_class("document.Field")(name, "", kind, signature=_STRING_FIELD_SIGNATURE)
            for name, kind in types.items()
        ]
        for field in self._fields:
            self._document.add(field)

    def add(self, rows: list[tuple[str, str, str]]) -> None:
        for row in rows:
            for field, value in zip(self._fields, row, strict=True):
                field.setStringValue(value)
            self._writer.addDocument(self._document)

    def commit(self) -> int:
        """Commit and close the index, and return its document count."""
        count = self._writer.getDocStats().numDocs
        self._writer.close()
        return count

    def close(self) -> None:
        self._writer.rollback()


class Searcher:
    """Searches an index. `analyzer` holds Anserini's settings, or is None for a `Writer`'s."""

    def __init__(self, path: str, analyzer: dict[str, Any] | None) -> None:
        self._reader = load_class("index.DirectoryReader").open(_open_directory(path))
        self._stored = self._reader.storedFields()
        self._searcher = load_class("search.IndexSearcher")(self._reader.getContext())
        self._searcher.setQueryCache(None)
        self._analyzer = _make_whitespace_analyzer()
        self._term_query_builder = load_class("util.QueryBuilder")(self._analyzer)
        if analyzer is not None:
            from pyserini.analysis import get_lucene_analyzer

            self._analyzer = get_lucene_analyzer(**analyzer)
            # Anserini's defaults.
            self._searcher.setSimilarity(load_class("search.similarities.BM25Similarity")(0.9, 0.4))
        self._text_query_builder = load_class("util.QueryBuilder")(self._analyzer)
        self._must = load_class("search.BooleanClause$Occur").MUST
        self._get_frequency = lru_cache(_FREQUENCY_CACHE_SIZE)(self._count_documents)

    def describe(self) -> tuple[dict[str, bool], bool]:
        """Return whether each indexed field has positions, and whether text is stored."""
        infos = load_class("index.FieldInfos").getMergedFieldInfos(self._reader)
        options = {info.name: info.getIndexOptions().toString() for info in infos}
        fields = {name: "POSITIONS" in kind for name, kind in options.items() if kind != "NONE"}
        return fields, bool(self._reader.maxDoc()) and any(self._read_document(0))

    def analyze(self, text: str) -> list[str]:
        return (
            load_class("io.anserini.analysis.AnalyzerUtils").analyze(self._analyzer, text).toArray()
        )

    def get_term_frequencies(self, field: str, text: str) -> dict[str, int]:
        """Return the document frequency of each of the analyzed terms of `text`, in order."""
        return {term: self._get_frequency(field, term) for term in self.analyze(text)}

    def search(self, query_specs: list[tuple[Any, ...]], limit: int) -> list[ScoredDocument]:
        """Return (score, `raw`, `contents`) for the hits of the first query that has any.

        Each spec is (TYPE, field, argument), which `_build_TYPE_query` turns into a query.
        """
        for query_type, *arguments in query_specs:
            query = getattr(self, f"_build_{query_type}_query")(*arguments)
            if query is not None and (hits := self._searcher.search(query, limit).scoreDocs):
                return [(hit.score, *self._read_document(hit.doc)) for hit in hits]
        return []

    def close(self) -> None:
        self._reader.close()

    def _read_document(self, document_id: int) -> tuple[str | None, str | None]:
        document = self._stored.document(document_id)
        return document.get("raw"), document.get("contents")

    def _count_documents(self, field: str, term: str) -> int:
        return self._reader.docFreq(load_class("index.Term")(field, term))

    def _build_keys_query(self, field: str, keys: list[str]) -> Any:
        disjuncts = load_class("java.util.ArrayList")()
        for rank, key in enumerate(keys):
            match = load_class("search.ConstantScoreQuery")(
                self._term_query_builder.createBooleanQuery(field, key)
            )
            disjuncts.add(load_class("search.BoostQuery")(match, float(len(keys) - rank)))
        return load_class("search.DisjunctionMaxQuery")(disjuncts, 0.0)

    def _build_phrase_query(self, field: str, text: str) -> Any:
        return self._text_query_builder.createPhraseQuery(field, text)

    def _build_all_terms_query(self, field: str, text: str) -> Any:
        return self._text_query_builder.createBooleanQuery(field, text, self._must)

    def _build_any_term_query(self, field: str, terms: list[str]) -> Any:
        return self._term_query_builder.createBooleanQuery(field, " ".join(terms))

    def _build_patterns_query(self, field: str, patterns: list[str]) -> Any:
        rewrite_method = load_class("search.MultiTermQuery$TopTermsScoringBooleanQueryRewrite")(
            _MAX_EXPANSIONS
        )
        # `rewrite` takes the reader in Lucene 9 (pyserini 1), and the searcher from Lucene 10.
        context = self._searcher if load_class("util.Version").LATEST.major >= 10 else self._reader
        builder = load_class("search.BooleanQuery$Builder")()
        for pattern in patterns:
            query = load_class("search.RegexpQuery")(load_class("index.Term")(field, pattern))
            builder.add(rewrite_method.rewrite(context, query), self._must)
        return builder.build()


def download(name: str) -> str:
    """Return the directory of a prebuilt index, downloading it unless pyserini has cached it."""
    from pyserini.prebuilt_index_info import TF_INDEX_INFO
    from pyserini.util import download_prebuilt_index

    if name not in TF_INDEX_INFO:
        raise ValueError("pyserini has no BM25 index of that name")
    return download_prebuilt_index(name, verbose=False)


_OBJECTS: dict[str, Any] = {}


def call_method(
    object_id: str, class_name: str, init_arguments: Any, method: str, arguments: Any
) -> Any:
    if object_id not in _OBJECTS:
        _OBJECTS[object_id] = globals()[class_name](*init_arguments)
    return getattr(_OBJECTS[object_id], method)(*arguments)


def serve() -> None:
    responses = os.fdopen(os.dup(1), "wb")
    # Java and pyserini both print, which must not corrupt the response stream.
    os.dup2(2, 1)
    # Start the JVM now, so that a startup failure isn't reported as an index error.
    load_class("index.Term")
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            released_ids, function, arguments = pickle.load(sys.stdin.buffer)
            response: tuple[str | None, Any]
            try:
                for object_id in _OBJECTS.keys() & released_ids:
                    _OBJECTS.pop(object_id).close()
                response = None, globals()[function](*arguments)
            except Exception as error:
                response = getattr(error, "innermessage", None) or str(error) or repr(error), None
            responses.write(pickle.dumps(response))
            responses.flush()


if __name__ == "__main__":
    serve()
