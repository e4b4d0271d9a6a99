"""Writing the files that spacy_globalner/knowledge/layout.py describes."""

import hashlib
import json
import math
from collections import Counter

import marisa_trie
import numpy

from spacy_globalner.knowledge import get_head_noun, layout

_MAX_FAME = 14


def _write_trie(directory, name, keys):
    trie = marisa_trie.Trie(keys, num_tries=6, cache_size=marisa_trie.TINY_CACHE)
    trie.save(str(directory / f"{name}.marisa"))
    return trie


def _write_array(directory, name, values, dtype="<u4"):
    numpy.save(directory / f"{name}.npy", numpy.asarray(values, dtype=dtype))


def _limit_type_phrases(entries):
    """Shorten the rarest phrases to their heads until the type ids fit their field."""
    counts = Counter(entry.type_phrase for entry in entries)
    heads = {get_head_noun(phrase) for phrase in counts}
    for entry in entries:
        counts[entry.type_phrase] += entry.compute_fame() / _MAX_FAME
    kept = dict(counts.most_common(layout.ENTRY_TYPE_MASK - len(heads)))
    for entry in entries:
        if entry.type_phrase not in kept:
            entry.type_phrase = get_head_noun(entry.type_phrase)


def _write_entries(directory, entries, countries):
    """Write the entries, and return the index of each."""
    _limit_type_phrases(entries)
    titles = _write_trie(directory, "titles", [entry.title for entry in entries])
    phrases = {entry.type_phrase for entry in entries}
    type_ids = dict(_write_trie(directory, "types", phrases).items())
    country_ids = {country: index for index, country in enumerate(countries)}
    indices = {entry: titles[entry.title] for entry in entries}
    records = [0] * len(entries)
    for entry, index in indices.items():
        popularity = round(min(entry.compute_fame() / _MAX_FAME, 1) * layout.ENTRY_POPULARITY_MASK)
        records[index] = (
            type_ids[entry.type_phrase]
            | layout.ENTRY_IS_COMMON_NOUN * entry.is_common_noun
            | popularity << layout.ENTRY_POPULARITY_SHIFT
            | country_ids[entry.country] << layout.ENTRY_COUNTRY_SHIFT
        )
    _write_array(directory, "entries", records)
    ids = sorted((indices[item], int(item.wikidata_id[1:])) for item in entries if item.wikidata_id)
    _write_array(directory, "wikidata", [[index for index, _ in ids], [value for _, value in ids]])
    return indices


def _write_names(directory, senses, indices):
    names = _write_trie(directory, "names", senses)
    name_records, sense_records = [0] * len(senses), []
    for key, group in senses.items():
        records = [
            indices[entry]
            | min(round(-math.log(prior) / layout.PRIOR_STEP), layout.SENSE_PRIOR_MASK)
            << layout.SENSE_PRIOR_SHIFT
            | flags
            for prior, entry, flags in group
        ]
        if len(records) == 1:
            name_records[names[key]] = records[0]
        else:
            name_records[names[key]] = layout.SENSE_MARKER | len(sense_records)
            sense_records += [*records[:-1], records[-1] | layout.SENSE_MARKER]
    _write_array(directory, "names", name_records)
    _write_array(directory, "senses", sense_records)


def _write_words(directory, words):
    trie = _write_trie(directory, "words", words)
    records = [None] * len(words)
    for key, (frequency, rate) in words.items():
        records[trie[key]] = (
            min(round(math.log10(frequency * 1e9) / layout.WORD_FREQUENCY_STEP), 255),
            layout.WORD_RATE_UNKNOWN if rate is None else round(rate / layout.WORD_RATE_STEP),
        )
    _write_array(directory, "words", records, "u1")


def write_knowledge_base(directory, entries, senses, words):
    """Write a knowledge base into `directory`. meta.json, which marks it complete, is last."""
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "meta.json").unlink(missing_ok=True)
    countries = sorted({entry.country for entry in entries} | {""})
    _write_names(directory, senses, _write_entries(directory, entries, countries))
    _write_words(directory, words)
    digest = hashlib.sha256()
    for path in sorted([*directory.glob("*.marisa"), *directory.glob("*.npy")]):
        digest.update(path.read_bytes())
    meta = {"format": layout.FORMAT_VERSION, "digest": digest.hexdigest(), "countries": countries}
    (directory / "meta.json").write_text(json.dumps(meta) + "\n", "utf-8")
