"""The schema of the embedded index, and the conversion of entries to and from its documents."""

from collections.abc import Iterator

from tantivy import Document, FieldType, Order, Query, Schema, SchemaBuilder, Searcher

from ...analysis.index_keys import make_index_keys
from ...analysis.normalization import make_sound_key, normalize_name
from ...analysis.terms import analyze_text
from ...entry import Entry, deserialize_entry

KIND = "tantivy"

# The types of the keys that identify an entry.
ID, TITLE = "#", "$"

# In the field `names`, this precedes the sound key of a term.
SOUND = "~"
MIN_SOUND_TERM_LENGTH = 4

_MAX_ATTRIBUTE_CHARS = 1000
_PAGE_SIZE = 50_000


def _make_schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("keys", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("words", tokenizer_name="whitespace")
    builder.add_bytes_field("entry", stored=True)
    # Document addresses don't follow the collection's order across segments.
    builder.add_unsigned_field("row", stored=True, fast=True)
    # Format 3 appended these fields, so the others have the same numbers in every format.
    builder.add_text_field("names", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("attributes", tokenizer_name="whitespace", index_option="freq")
    builder.add_float_field("popularity", fast=True)
    return builder.build()


SCHEMA = _make_schema()


def make_key_query(key: str) -> Query:
    """Make a query for the documents that have `key`."""
    return Query.term_query(SCHEMA, "keys", key, "basic")


def list_identity_keys(entry: Entry) -> list[str]:
    """List the keys by which `entry` is removed: its id, then its title."""
    return [key_type + name for key_type, name in ((ID, entry.id), (TITLE, entry.title)) if name]


def make_document(entry: Entry, content: bytes, row: int, *, spot: bool) -> Document:
    """Make the document for `entry`, serialized as `content`. `spot` adds what lists need."""
    document = Document()
    for key in (*list_identity_keys(entry), *make_index_keys(entry, spot=spot)):
        document.add_text("keys", key)
    for text in (entry.title, *entry.aliases, entry.description):
        document.add_text("words", " ".join(analyze_text(text)))
    if spot:
        terms = {term for name in (entry.title, *entry.aliases) for term in normalize_name(name)}
        words = [term for term in terms if len(term) >= MIN_SOUND_TERM_LENGTH and term.isalpha()]
        document.add_text("names", " ".join(terms.union(SOUND + make_sound_key(w) for w in words)))
        if entry.attributes:
            attribute_terms = analyze_text(entry.attribute_text[:_MAX_ATTRIBUTE_CHARS])
            document.add_text("attributes", " ".join(attribute_terms))
        document.add_float("popularity", entry.popularity or 0.0)
    document.add_bytes("entry", content)
    document.add_unsigned("row", row)
    return document


def read_entries(searcher: Searcher) -> Iterator[Entry]:
    """Yield all entries of an index in the collection's order."""
    for start in range(0, searcher.num_docs, _PAGE_SIZE):
        page = Query.range_query(SCHEMA, "row", FieldType.Unsigned, start, start + _PAGE_SIZE - 1)
        result = searcher.search(page, _PAGE_SIZE, False, order_by_field="row", order=Order.Asc)
        for _, address in result.hits:
            yield deserialize_entry(searcher.doc(address)["entry"][0])
