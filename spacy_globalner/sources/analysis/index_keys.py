"""The keys under which any search engine indexes an entry's names, and their variants."""

from ..entry import Entry
from .name_keys import make_name_key, make_prefix_keys
from .names import SPELLING
from .spotting import MAX_SPOTTED_TOKENS
from .variants import VariantKind, list_variants

# A key's first character is its type.
WHOLE_NAME, SHORTENED_NAME = "+", "."
PREFIX = ">"


def make_index_keys(entry: Entry, *, spot: bool = False) -> set[str]:
    """Return the keys of each variant of `entry`'s names, and with `spot` of their prefixes."""
    keys = set()
    for variant in list_variants(entry):
        is_whole = variant.kind is VariantKind.WHOLE
        if is_whole:
            keys.add(SPELLING + variant.text)
        if not (prefixes := make_prefix_keys(variant.text)):
            continue
        keys.add((WHOLE_NAME if is_whole else SHORTENED_NAME) + prefixes.pop())
        if spot and 0 < len(prefixes) < MAX_SPOTTED_TOKENS:
            keys.update([PREFIX + prefix for prefix in prefixes])
    return keys


def make_mention_keys(mention: str) -> list[str]:
    """Return the index keys of the entries that `mention` may name, the closest match first."""
    key = make_name_key(mention)
    return [SPELLING + mention, WHOLE_NAME + key, SHORTENED_NAME + key]
