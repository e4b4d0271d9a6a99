"""The rest of the document as a source. It needs no index."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from .analysis.matching import compute_idf, rank_by_term_overlap, select_rarest_terms
from .analysis.terms import analyze_text, make_match_key
from .protocol import Hit, Query

# Only a term's first sentences are scored, which keeps the time linear. They introduce a name.
_MAX_POSTINGS = 16
_RAREST_TERMS = 4


class DocumentSource:
    """Retrieves up to `hits` other sentences of the query's document that share its terms."""

    def __init__(self, *, hits: int = 2) -> None:
        self.hits = hits

    def search_from(
        self, sentences: Sequence[str], queries: Sequence[tuple[int, Query]]
    ) -> list[list[Hit]]:
        """Return the hits for each (index into `sentences`, query) pair of `queries`."""
        if len(sentences) < 2 or not self.hits:
            return [[] for _ in queries]
        keys = [make_match_key(sentence) for sentence in sentences]
        first_indices: dict[str, int] = {}
        postings = defaultdict(list)
        for index, key in enumerate(keys):
            if first_indices.setdefault(key, index) == index:
                for term in set(analyze_text(sentences[index])):
                    postings[term].append(index)

        @cache
        def rank_sentences(query: Query) -> list[Hit]:
            counts = {term: len(postings[term]) for term in analyze_text(query.text)}
            weights = {term: compute_idf(n, len(first_indices)) for term, n in counts.items()}
            # Each term occurs in the query's own sentence.
            terms = select_rarest_terms(counts, counts.__getitem__, _RAREST_TERMS, min_frequency=2)
            indices = sorted({i for term in terms for i in postings[term][:_MAX_POSTINGS]})
            return rank_by_term_overlap(weights, query.kind, (Hit(sentences[i]) for i in indices))

        results = []
        for index, query in queries:
            own_sentence = sentences[first_indices[keys[index]]]
            hits = [hit for hit in rank_sentences(query) if hit.text != own_sentence]
            results.append(hits[: self.hits])
        return results
