"""The stored format: a directory of MARISA tries and NumPy arrays, which are memory-mapped.

A trie maps each of its strings to a dense id, which indexes the arrays.

    meta.json            the format version, the country names and a digest of the other files
    titles.marisa        title -> entry index
    entries.npy          uint32 for each entry: the ENTRY_ fields
    types.marisa         type phrase -> type id
    wikidata.npy         uint32 (2, n): sorted entry indices, and the numbers of their Wikidata ids
    names.marisa         folded name -> name id
    names.npy            uint32 for each name: its only sense, or SENSE_MARKER and an offset
    senses.npy           uint32: at each offset, a name's senses. The last has SENSE_MARKER
    words.marisa         folded word -> word id
    words.npy            uint8 (n, 2): Zipf frequency and capitalization rate, in WORD_ steps
"""

FORMAT_VERSION = 1
MAX_SENSE_COUNT = 16
MAX_KEY_LENGTH = 60

SENSE_INDEX_MASK = (1 << 21) - 1
# The prior is stored as round(-log(prior) / PRIOR_STEP).
SENSE_PRIOR_SHIFT, SENSE_PRIOR_MASK = 21, (1 << 6) - 1
PRIOR_STEP = 0.125
SENSE_IS_TITLE = 1 << 27
SENSE_IS_ANCHOR = 1 << 28
SENSE_IS_ACRONYM = 1 << 29
SENSE_IS_SINGLE_WORD = 1 << 30
SENSE_MARKER = 1 << 31

ENTRY_TYPE_MASK = (1 << 17) - 1
ENTRY_IS_COMMON_NOUN = 1 << 17
ENTRY_POPULARITY_SHIFT, ENTRY_POPULARITY_MASK = 18, (1 << 6) - 1
ENTRY_COUNTRY_SHIFT = 24

WORD_FREQUENCY_STEP = 1 / 30
WORD_RATE_STEP = 1 / 250
WORD_RATE_UNKNOWN = 255
