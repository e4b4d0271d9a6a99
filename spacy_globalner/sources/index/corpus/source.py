"""The user's own corpus as a source: GlobalNER's AS-Retrieval.

Documents are clustered once. A query is then matched, in part or whole, against the sentences of
its own document and of the others in that document's cluster.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import tantivy
from tantivy import Occur

from ...analysis.matching import compute_idf, rank_by_term_overlap, select_rarest_terms
from ...analysis.terms import analyze_text, make_match_key
from ...document import DocumentSource
from ...file_source import FileSource
from ...protocol import Hit, Query
from .. import store
from ..engine import make_terms_query, open_index_data, write_documents
from .clusters import Clusters, fit_clusters, load_clusters

KIND = "corpus"

# The clusters are fitted on an evenly spaced sample, so that a build's memory is bounded.
_SAMPLE_CHARACTERS = 20_000_000
# The paper has five. A small corpus gets fewer, or a document would be alone in its cluster.
_MAX_CLUSTERS = 5
_DOCUMENTS_PER_CLUSTER = 250
_BATCH_SIZE = 256
_EXTRA_CANDIDATES = 16
_RAREST_TERMS = 8


def _make_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # Each term starts with its cluster's number, so a search reads only that cluster.
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field("sentence", stored=True)
    return builder.build()


_SCHEMA = _make_schema()


def build_corpus(
    documents: Iterable[Sequence[str]], directory: Path, *, clusters: int | None = None
) -> int:
    """Index `documents`, each a list of sentences, and return how many had any terms.

    directory: The output directory. Any index there is replaced.
    clusters: The number of clusters. By default one for each 250 documents, and at most 5.
    """
    if clusters is not None and clusters < 1:
        raise ValueError(f"`clusters` must be at least 1, got {clusters}.")
    with store.stage_index(directory, KIND) as manifest, TemporaryFile(dir=manifest.data) as spool:
        count, digest = 0, hashlib.sha256()
        for sentences in documents:
            if any(map(analyze_text, sentences)):
                line = json.dumps(list(sentences)).encode() + b"\n"
                spool.write(line)
                digest.update(line)
                count += 1
        if not count:
            raise ValueError("The corpus has no text.")
        step = 1 + spool.tell() // _SAMPLE_CHARACTERS
        spool.seek(0)
        sample = [" ".join(json.loads(line)) for line in islice(spool, 0, None, step)]
        cluster_count = clusters or min(_MAX_CLUSTERS, 1 + count // _DOCUMENTS_PER_CLUSTER)
        model = fit_clusters(sample, cluster_count, manifest.data)
        spool.seek(0)
        write_documents(_SCHEMA, manifest.data, _make_sentence_documents(spool, model))
        fingerprint = f"{digest.hexdigest()}-{cluster_count}"
        manifest.metadata.update(entry_count=count, fingerprint=fingerprint)
    return count


def _make_sentence_documents(spool: IO[bytes], clusters: Clusters) -> Iterator[tantivy.Document]:
    while batch := [json.loads(line) for line in islice(spool, _BATCH_SIZE)]:
        assignments = clusters.assign([" ".join(sentences) for sentences in batch])
        for sentences, cluster in zip(batch, assignments, strict=True):
            for sentence in dict.fromkeys(sentences):
                terms = _prefix_terms(analyze_text(sentence), cluster)
                document = tantivy.Document()
                document.add_text("words", " ".join(terms))
                document.add_bytes("sentence", sentence.encode())
                yield document


def _prefix_terms(terms: Iterable[str], cluster: int) -> list[str]:
    return [f"{cluster}:{term}" for term in terms]


class _OpenCorpus(NamedTuple):
    searcher: tantivy.Searcher
    clusters: Clusters
    fingerprint: str | None


class CorpusSource(FileSource[_OpenCorpus]):
    """Retrieves sentences from the query's document and from similar ones.

    path: A directory that `globalner index-corpus` built.
    document_hits: The maximum number of hits from the query's own document.
    corpus_hits: The maximum number of hits from other documents.
    bundle: Whether saving the pipeline copies the index into it.
    """

    def __init__(
        self, path: Path, *, document_hits: int = 2, corpus_hits: int = 2, bundle: bool = True
    ) -> None:
        super().__init__(path, bundle=bundle)
        self.document = DocumentSource(hits=document_hits)
        self.corpus_hits = corpus_hits

    def search_from(
        self, sentences: Sequence[str], queries: Sequence[tuple[int, Query]]
    ) -> list[list[Hit]]:
        """Return the hits for each (index into `sentences`, query) pair of `queries`."""
        searcher, clusters, _ = self.open()
        [cluster] = clusters.assign([" ".join(sentences)])
        own_keys = set(map(make_match_key, sentences))

        @cache
        def search_corpus(query: Query) -> list[Hit]:
            terms = analyze_text(query.text)
            counts = {
                term: searcher.doc_freq("words", prefixed_term)
                for term, prefixed_term in zip(terms, _prefix_terms(terms, cluster), strict=True)
            }
            rarest = select_rarest_terms(counts, counts.__getitem__, _RAREST_TERMS)
            terms_query = make_terms_query(_SCHEMA, Occur.Should, _prefix_terms(rarest, cluster))
            limit = _EXTRA_CANDIDATES + self.corpus_hits
            candidates = {}
            for _, address in searcher.search(terms_query, limit, count=False).hits:
                text = searcher.doc(address)["sentence"][0].decode()
                if (key := make_match_key(text)) not in own_keys:
                    candidates[key] = Hit(text)
            weights = {term: compute_idf(n, searcher.num_docs) for term, n in counts.items()}
            hits = rank_by_term_overlap(weights, query.kind, candidates.values())
            return hits[: self.corpus_hits]

        document_results = self.document.search_from(sentences, queries)
        return [
            hits + search_corpus(query)
            for hits, (_, query) in zip(document_results, queries, strict=True)
        ]

    def compute_fingerprint(self) -> str:
        """Return a hash of the indexed documents and the number of clusters."""
        return self.open().fingerprint or super().compute_fingerprint()

    def _open(self, location: Path) -> _OpenCorpus:
        with store.open_manifest(location, KIND) as manifest:
            searcher = open_index_data(manifest.data).searcher()
            fingerprint = manifest.metadata.get("fingerprint")
            return _OpenCorpus(searcher, load_clusters(manifest.data), fingerprint)
