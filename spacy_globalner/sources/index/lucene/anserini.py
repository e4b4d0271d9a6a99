"""Search an index that Anserini or pyserini built.

Such an index title_keys no name keys, keeps accents, and contains list pages. So Lucene returns a
pool of documents with the name's terms, and their titles are compared here.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from ....io.columns import get_field
from ....io.text import replace_surrogates
from ...analysis.name_matching import NameMatch, match_entries
from ...analysis.names import make_entry_keys, make_query_keys
from ...analysis.navigation import is_navigation
from ...analysis.terms import analyze_text
from ...entry import Entry
from ...protocol import Hit
from .java import LuceneError
from .searcher import MATCH_CACHE_SIZE, MAX_NAME_TERMS, POOL_SIZE, QuerySpec, RemoteSearcher
from .server import ScoredDocument

_EXTRA_HITS_FOR_FILTERING = 10
_MAX_TITLE_LENGTH = 200
_MAX_PATTERN_LENGTH = 40


class AnseriniIndex:
    """An index whose documents have a title and a text, but no aliases or labels."""

    labels = frozenset[str]()

    def __init__(self, directory: Path, analyzer: dict[str, Any]) -> None:
        try:
            self._searcher = RemoteSearcher(directory, analyzer)
        except LuceneError as error:
            raise ValueError(f"Lucene can't open the index at {directory}: {error}") from None
        if "contents" not in self._searcher.has_positions:
            raise ValueError(
                f"The index at {directory} title_keys no searchable field `contents`. "
                "Use a BM25 index from Anserini or pyserini."
            )
        if not self._searcher.stores_text:
            raise ValueError(
                f"The index at {directory} stores no text, so it title_keys no references. "
                "Build it again with --storeRaw, or choose a prebuilt index that isn't slim."
            )
        self.match_name = lru_cache(MATCH_CACHE_SIZE)(self._match_name)

    def search_name(self, name: str, limit: int, exact: bool) -> list[Hit]:
        words = analyze_text(name)
        if not 0 < len(words) <= MAX_NAME_TERMS:
            return []
        keys = make_query_keys(name)
        pool: dict[tuple[str, str], Hit] = {}
        for query_specs in self._generate_query_specs(name, words):
            hits = _make_article_hits(self._searcher.search(query_specs, max(POOL_SIZE, limit)))
            if title_matches := [hit for hit in _score_by_title(hits, keys) if hit.score]:
                return sorted(title_matches, key=lambda hit: -hit.score)[:limit]
            for hit in hits:
                pool.setdefault((hit.title, hit.text), hit)
        if exact and any(hit.title for hit in pool.values()):
            return []
        # The index may have no positions, and its phrases ignore stop words and endings.
        phrase = _join_terms(name)
        phrase_matches = [
            h for h in pool.values() if phrase in _join_terms(h.title) + _join_terms(h.text)
        ]
        return (phrase_matches or list(pool.values()))[:limit]

    def search_sentence(self, sentence: str, limit: int) -> list[Hit]:
        documents = self._searcher.search_rarest_terms(sentence, limit + _EXTRA_HITS_FOR_FILTERING)
        return _make_article_hits(documents)[:limit]

    def _match_name(self, mention: str, is_cashtag: bool) -> list[NameMatch]:
        hits = self.search_name(mention, POOL_SIZE, exact=True)
        entries = [Entry(hit.title, hit.text, url=hit.url) for hit in hits if hit.title]
        return match_entries(mention, dict.fromkeys(entries), is_cashtag=is_cashtag)

    def _generate_query_specs(self, name: str, words: list[str]) -> Iterator[list[QuerySpec]]:
        """Yield queries for the literal name, then accent-insensitive ones; titles first."""
        fields = [field for field in ("title", "contents") if field in self._searcher.has_positions]
        for field in fields:
            query_types = (
                ("phrase", "all_terms")
                if self._searcher.has_positions[field] and words[1:]
                else ("all_terms",)
            )
            yield [(query_type, field, name) for query_type in query_types]
        if max(map(len, words)) <= _MAX_PATTERN_LENGTH:
            patterns = [
                "|".join(map(_make_accent_pattern, {*stems, *_get_partial_stems(word)}))
                for word in words
                if (stems := self._searcher.analyze(word))
            ]
            for field in fields:
                yield [("patterns", field, patterns)]


def _make_article_hits(documents: list[ScoredDocument]) -> list[Hit]:
    hits = (_make_hit(*document) for document in documents)
    return [hit for hit in hits if hit.text and not is_navigation(hit.title, hit.text)]


def _score_by_title(hits: list[Hit], keys: list[str]) -> Iterator[Hit]:
    for hit in hits:
        title_keys = make_entry_keys(Entry(hit.title, ""))
        scores = (len(keys) - rank for rank, key in enumerate(keys) if key in title_keys)
        yield hit._replace(score=float(next(scores, 0)))


def _join_terms(text: str) -> str:
    return f" {' '.join(analyze_text(text))} "


def _make_hit(score: float, raw: str | None, contents: str | None) -> Hit:
    try:
        record = json.loads(raw or "")
    except ValueError:
        record = None
    fields = record if isinstance(record, dict) else {}
    title, text, url = (
        replace_surrogates(value) if isinstance(value := get_field(fields, *names), str) else ""
        for names in (("title",), ("text", "contents", "segment", "passage", "body"), ("url",))
    )
    text = text or contents or ("" if title else raw) or ""
    # By pyserini's convention, a title is the first line of `contents`, perhaps in quotes.
    first, _, rest = text.partition("\n")
    if rest.strip() and len(first) <= _MAX_TITLE_LENGTH and title in ("", first):
        title, text = title or first.strip().strip('"'), rest
    return Hit(text.strip(), title, url, score)


def _get_partial_stems(word: str) -> list[str]:
    """An accent can stop the stemmer early: "Cortes" is indexed as "cort", "Cortés" as "corté"."""
    return [form for form in (word, word.removesuffix("s"), word.removesuffix("es")) if form]


def _make_accent_pattern(word: str) -> str:
    """Build a Lucene regular expression that matches `word` with any accents."""
    return "".join(f"[{c}{_get_accented_letters()[c]}]" if c.isalnum() else f"\\{c}" for c in word)


@cache
def _get_accented_letters() -> dict[str, str]:
    """Map each base letter to the lower-case Latin, Greek and Cyrillic letters that fold to it."""
    letters: dict[str, str] = defaultdict(str)
    for letter in map(chr, (*range(0xC0, 0x500), *range(0x1E00, 0x1F00))):
        if letter.islower():
            letters["".join(analyze_text(letter))] += letter
    return letters
