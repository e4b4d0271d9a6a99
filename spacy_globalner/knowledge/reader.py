"""Reading a knowledge base."""

import bisect
import functools
import json
import math
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import marisa_trie
import numpy

from . import layout
from .folding import fold_name, is_acronym, is_single_word

BUILT_IN_DIRECTORY = Path(__file__).parent / "data"

# A key ignores case and spaces. These factors lower a sense that the query spells differently.
_ACRONYM_MISMATCH_FACTOR = 0.1
_WORD_COUNT_MISMATCH_FACTOR = 0.2
_COMMON_NOUN_FACTOR = 0.1

_PRIORS = [math.exp(-step * layout.PRIOR_STEP) for step in range(layout.SENSE_PRIOR_MASK + 1)]


class Sense(NamedTuple):
    """An entry that a name may refer to.

    index: The entry's index, for `KnowledgeBase.get_entry`.
    prior: P(entry | name). The priors of a name sum to 1.
    popularity: How well known the entry is under any name, from 0 to 1 on a log scale.
    is_title: Whether the name is the entry's full title, or that of a duplicate merged into it.
    is_anchor: Whether the name is the text of Wikipedia links to the entry.
    """

    index: int  # type: ignore[assignment]
    prior: float
    popularity: float
    is_title: bool
    is_anchor: bool


class KnowledgeEntry(NamedTuple):
    """The facts about one Wikipedia article. An unknown string is empty."""

    title: str
    type_phrase: str
    wikidata_id: str
    country: str
    popularity: float

    @property
    def url(self) -> str:
        """The address of the article."""
        path = quote(self.title.replace(" ", "_"), safe="/:,()!*@$;")
        return f"https://en.wikipedia.org/wiki/{path}"


def get_head_noun(type_phrase: str) -> str:
    """Return the noun that the rest of `type_phrase` modifies: "city" for "port city in Ohio"."""
    return type_phrase.partition(" in ")[0].partition(" of ")[0].rpartition(" ")[2]


class KnowledgeBase:
    """A read-only, memory-mapped table of entries and their names. It is pickled by path.

    path: The directory that the `knowledge` workflow wrote. None is the built-in one.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.path = None if path is None else Path(path).resolve()
        self._directory = self.path or BUILT_IN_DIRECTORY
        meta_path = self._directory / "meta.json"
        if not meta_path.is_file():
            raise FileNotFoundError(
                f"{self._directory} is not a knowledge base: it has no meta.json."
            )
        meta = json.loads(meta_path.read_text("utf-8"))
        if meta.get("format") != layout.FORMAT_VERSION:
            raise ValueError(
                f"The knowledge base {self._directory} has format {meta.get('format')!r}, and this "
                f"version reads format {layout.FORMAT_VERSION}. Build it again."
            )
        self.digest: str = meta["digest"]
        self._countries: list[str] = meta["countries"]
        try:
            self._titles, self._types = self._map_trie("titles"), self._map_trie("types")
            self._names, self._words = self._map_trie("names"), self._map_trie("words")
            self._entries, self._senses = self._map_array("entries"), self._map_array("senses")
            self._name_records = self._map_array("names")
            self._word_records = self._map_array("words")
            self._wikidata = self._map_array("wikidata")
        except (RuntimeError, ValueError, OSError, EOFError) as error:
            raise ValueError(
                f"The knowledge base {self._directory} is incomplete or corrupt: {error}"
            ) from None

    def _map_trie(self, name: str) -> marisa_trie.Trie:
        return marisa_trie.Trie().mmap(str(self._directory / f"{name}.marisa"))

    def _map_array(self, name: str) -> memoryview:
        # Indexing a memoryview gives Python integers, several times faster than a NumPy array.
        return numpy.load(self._directory / f"{name}.npy", mmap_mode="r").reshape(-1).data

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_knowledge_base, (self.path,)

    def find_senses(self, name: str) -> list[Sense]:
        """Return the entries that `name` may refer to, by descending prior.

        Case, accents, spaces and punctuation don't decide which entries match, only their priors:
        "WHO" favors an acronym, and "apple" a common noun.
        """
        name_id = self._names.get(fold_name(name))
        if name_id is None:
            return []
        records = self._read_sense_records(name_id)
        weights = self._compute_sense_weights(name, records) if len(records) > 1 else [1.0]
        total = sum(weights)
        senses = [
            Sense(
                record & layout.SENSE_INDEX_MASK,
                weight / total,
                self._get_popularity(record & layout.SENSE_INDEX_MASK),
                bool(record & layout.SENSE_IS_TITLE),
                bool(record & layout.SENSE_IS_ANCHOR),
            )
            for record, weight in zip(records, weights, strict=True)
        ]
        return sorted(senses, key=lambda sense: -sense.prior)

    def match_prefixes(self, keys: str, start: int, min_length: int) -> list[int]:
        """Return the lengths above `min_length` of the names of several words at `keys[start:]`.

        keys: The concatenated `fold_name` keys of a text's words.
        """
        return [
            len(key)
            for key in self._names.prefixes(keys[start : start + layout.MAX_KEY_LENGTH])
            if len(key) > min_length
            and not all(
                record & layout.SENSE_IS_SINGLE_WORD
                for record in self._read_sense_records(self._names[key])
            )
        ]

    def _read_sense_records(self, name_id: int) -> list[int]:
        record = self._name_records[name_id]
        if record < layout.SENSE_MARKER:
            return [record]
        offset = record - layout.SENSE_MARKER
        records = [self._senses[offset]]
        while records[-1] < layout.SENSE_MARKER:
            records.append(self._senses[offset + len(records)])
        return records

    def _compute_sense_weights(self, name: str, records: list[int]) -> list[float]:
        has_case, expects_acronym = not name.islower(), is_acronym(name)
        has_several_words = not expects_acronym and not is_single_word(name)
        weights = []
        for record in records:
            weight = _PRIORS[record >> layout.SENSE_PRIOR_SHIFT & layout.SENSE_PRIOR_MASK]
            if has_case and expects_acronym != bool(record & layout.SENSE_IS_ACRONYM):
                weight *= _ACRONYM_MISMATCH_FACTOR
            if has_several_words and record & layout.SENSE_IS_SINGLE_WORD:
                weight *= _WORD_COUNT_MISMATCH_FACTOR
            if has_case and self.is_common_noun(record & layout.SENSE_INDEX_MASK):
                weight *= _COMMON_NOUN_FACTOR
            weights.append(weight)
        return weights

    def _get_popularity(self, index: int) -> float:
        steps = self._entries[index] >> layout.ENTRY_POPULARITY_SHIFT
        return (steps & layout.ENTRY_POPULARITY_MASK) / layout.ENTRY_POPULARITY_MASK

    def is_common_noun(self, index: int) -> bool:
        """Return whether the entry at `index` is a concept, such as "apple", and not a name."""
        return bool(self._entries[index] & layout.ENTRY_IS_COMMON_NOUN)

    def get_type_phrase(self, index: int) -> str:
        """Return the type of the entry at `index`, such as "American singer", or ""."""
        return self._types.restore_key(self._entries[index] & layout.ENTRY_TYPE_MASK)

    def get_entry(self, index: int) -> KnowledgeEntry:
        """Return the entry at `index`."""
        if not 0 <= index < len(self):
            raise IndexError(f"index must be from 0 to {len(self) - 1}, got {index}.")
        id_count = len(self._wikidata) // 2
        position = bisect.bisect_left(self._wikidata, index, 0, id_count)
        has_id = position < id_count and self._wikidata[position] == index
        return KnowledgeEntry(
            self._titles.restore_key(index),
            self.get_type_phrase(index),
            f"Q{self._wikidata[id_count + position]}" if has_id else "",
            self._countries[self._entries[index] >> layout.ENTRY_COUNTRY_SHIFT],
            self._get_popularity(index),
        )

    def find_title(self, title: str) -> int | None:
        """Return the index of the entry that has `title`, or into which that title was merged."""
        title = title.replace("_", " ")
        index = self._titles.get(title.encode("utf-8", "replace").decode("utf-8"))
        if index is not None:
            return index
        return next((sense.index for sense in self.find_senses(title) if sense.is_title), None)

    def get_capitalization_rate(self, word: str) -> float | None:
        """Return how often `word` is capitalized in mid-sentence, or None if it is too rare."""
        word_id = self._words.get(fold_name(word))
        steps = layout.WORD_RATE_UNKNOWN if word_id is None else self._word_records[2 * word_id + 1]
        return None if steps == layout.WORD_RATE_UNKNOWN else steps * layout.WORD_RATE_STEP

    def get_word_frequency(self, word: str) -> float:
        """Return log10 of the occurrences of `word` per billion words, or 0 if it is unknown."""
        word_id = self._words.get(fold_name(word))
        if word_id is None:
            return 0.0
        return self._word_records[2 * word_id] * layout.WORD_FREQUENCY_STEP


def load_knowledge_base(path: str | Path | None = None) -> KnowledgeBase:
    """Open the knowledge base in the directory `path`, or the built-in one, once per process."""
    return _open_cached(None if path is None else Path(path).resolve())


_open_cached = functools.cache(KnowledgeBase)
