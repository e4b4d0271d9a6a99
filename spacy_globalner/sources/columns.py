"""Mapping the columns of a table to the fields of an entry."""

from collections.abc import Sequence
from typing import NamedTuple

from ..io.columns import find_columns, normalize_column_name

# In order of preference. Case, spaces and punctuation are ignored, so "id" also finds "_id".
DEFAULT_NAMES = {
    "title": ("title", "name", "product_name", "product", "entity", "term", "pattern",
              "company_name", "security_name", "full_name", "drug_name", "company", "security",
              "drug", "organization", "organisation", "person", "brand", "names"),
    "text": ("text", "description", "body", "content", "contents", "abstract", "summary", "desc",
             "definition", "product_description"),
    "aliases": ("aliases", "alias", "synonyms", "aka", "also_known_as", "other_names", "alt_names",
                "alternative_names", "alternate_names"),
    "url": ("url", "link", "uri", "href", "website", "product_url"),
    "id": ("id", "sku", "doc_id", "product_id", "uuid", "identifier", "kb_id", "entity_id"),
    "label": ("label", "entity_label", "entity_type", "ner_label"),
}  # fmt: skip
# Their values are further aliases. The first is also the id, if there is no id column.
TICKER_NAMES = ("ticker", "tickers", "symbol", "ticker_symbol", "stock_symbol", "act_symbol")


class Columns(NamedTuple):
    """The column for each field of an entry. None selects by the default names, and "" none."""

    title: str | None = None
    text: str | None = None
    aliases: str | None = None
    url: str | None = None
    id: str | None = None
    label: str | None = None

    def list_names(self, field: str) -> tuple[str, ...]:
        """List the column names that are accepted for `field`."""
        name = getattr(self, field)
        return DEFAULT_NAMES[field] if name is None else (name,) if name else ()


class ColumnMapping(NamedTuple):
    """The use of each column of one table.

    fields: The column of each field that has one.
    tickers: The columns with further aliases.
    attributes: The columns that become attributes.
    warnings: The choices that were ambiguous.
    """

    fields: dict[str, str]
    tickers: list[str]
    attributes: list[str]
    warnings: list[str]


def map_columns(header: Sequence[str], columns: Columns) -> ColumnMapping:
    """Assign the columns in `header` to fields, first those that `columns` names."""
    fields = {
        field: matches[0]
        for field, name in columns._asdict().items()
        if name and (matches := find_columns(header, [name]))
    }
    warnings = []
    for field in (field for field, name in columns._asdict().items() if name is None):
        unused = [column for column in header if column not in fields.values()]
        matches = find_columns(unused, DEFAULT_NAMES[field])
        if field == "title" and not matches:
            matches = _find_fallback_titles(unused)
        if matches:
            fields[field] = matches[0]
        if len(matches) > 1:
            warnings.append(
                f"used `{matches[0]}` as the {field}, and not `{matches[1]}`. "
                f"Choose with --{field}-column."
            )
    tickers = [] if columns.aliases == "" else find_columns(header, TICKER_NAMES)
    return ColumnMapping(
        fields,
        [column for column in tickers if column not in (fields.get("title"), fields.get("text"))],
        [column for column in header if column not in fields.values()],
        warnings,
    )


def _find_fallback_titles(header: Sequence[str]) -> list[str]:
    """Find a sole column such as "Vessel Name", Wikidata's `label`, or else the ticker."""
    name_columns = [
        column
        for column in header
        if (key := normalize_column_name(column)).endswith("name")
        and key not in ("firstname", "givenname", "lastname", "surname", "filename")
    ]
    if len(name_columns) == 1:
        return name_columns
    # Beside `text` or an unknown column, `label` may equally be the entity label.
    known_names = [name for names in DEFAULT_NAMES.values() for name in names if name != "text"]
    is_unambiguous = len(find_columns(header, known_names)) == len(header)
    return find_columns(header, ["label"] if is_unambiguous else TICKER_NAMES)[:1]
