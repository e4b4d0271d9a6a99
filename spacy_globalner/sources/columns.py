"""Mapping the columns of a table to the fields of an entry."""

from collections.abc import Sequence
from typing import NamedTuple

from ..io.columns import find_columns
from .entry import CATEGORY_COLUMNS
from .title_column import TITLE_NAMES, ValueGetter, choose_title_columns

# In order of preference. Case, spaces and punctuation are ignored, so "id" also finds "_id".
DEFAULT_NAMES = {
    "title": TITLE_NAMES,
    "text": ("text", "description", "body", "content", "contents", "abstract", "summary", "desc",
             "definition", "product_description"),
    "aliases": ("aliases", "alias", "synonyms", "synonym", "aka", "also_known_as", "other_names",
                "alt_names", "alternative_names", "alternate_names"),
    "url": ("url", "link", "uri", "href", "website", "product_url"),
    "id": ("id", "sku", "doc_id", "product_id", "uuid", "identifier", "kb_id", "entity_id"),
    "label": ("label", "entity_label", "entity_type", "ner_label"),
    "popularity": ("popularity", "population", "views", "page_views", "view_count", "mention_count",
                   "mentions", "document_count", "inlinks", "sitelinks", "followers", "downloads",
                   "market_cap"),
}  # fmt: skip
# Their values are further aliases. The first is also the id, if there is no id column.
TICKER_NAMES = ("ticker", "tickers", "symbol", "ticker_symbol", "stock_symbol", "act_symbol")


class Columns(NamedTuple):
    """The column for each field of an entry. None selects by the default names, and "" none.

    `title` may join several columns, as in "Vorname+Nachname".
    """

    title: str | None = None
    text: str | None = None
    aliases: str | None = None
    url: str | None = None
    id: str | None = None
    label: str | None = None
    popularity: str | None = None

    def list_names(self, field: str) -> tuple[str, ...]:
        """List the column names that are accepted for `field`."""
        name = getattr(self, field)
        if field == "title" and name and "+" in name:
            return (name, *name.split("+"))
        return DEFAULT_NAMES[field] if name is None else (name,) if name else ()


class ColumnMapping(NamedTuple):
    """The use of each column of one table.

    fields: The columns of each field that has any. Only the title and the aliases have several.
    tickers: The columns with further aliases.
    attributes: The columns that become attributes.
    warnings: The choices that were ambiguous.
    """

    fields: dict[str, list[str]]
    tickers: list[str]
    attributes: list[str]
    warnings: list[str]


def map_columns(header: Sequence[str], columns: Columns, get_values: ValueGetter) -> ColumnMapping:
    """Assign the columns in `header` to fields, first those that `columns` names.

    get_values: Returns a column's non-empty values in the table's first rows.
    """
    fields = {
        field: matches
        for field, name in columns._asdict().items()
        if name and (matches := _find_named_columns(header, name, can_join=field == "title"))
    }
    warnings = []
    for field in (field for field, name in columns._asdict().items() if name is None):
        unused = [c for c in header if not any(c in used for used in fields.values())]
        if field == "title":
            matches = _find_title_columns(unused, get_values)
        elif field == "aliases":
            names = DEFAULT_NAMES[field]
            matches = [c for c in unused if find_columns([c.rstrip("0123456789") or c], names)]
        else:
            matches = find_columns(unused, DEFAULT_NAMES[field])
            if len(matches) > 1 and field != "popularity":
                warnings.append(
                    f"used `{matches[0]}` as the {field}, and not `{matches[1]}`. "
                    f"Choose with --{field}-column."
                )
            del matches[1:]
        if matches:
            fields[field] = matches
    tickers = [] if columns.aliases == "" else find_columns(header, TICKER_NAMES)
    # The popularity and the parts of a person's name are of use as attributes too.
    consumed = {
        column
        for field, used in fields.items()
        if field != "popularity" and (field != "title" or len(used) == 1)
        for column in used
    }
    return ColumnMapping(
        fields,
        [c for c in tickers if c not in fields.get("title", []) + fields.get("text", [])],
        [column for column in header if column not in consumed],
        warnings,
    )


def _find_named_columns(header: Sequence[str], name: str, *, can_join: bool) -> list[str]:
    if (matches := find_columns(header, [name])) or not can_join:
        return matches[:1]
    parts = [find_columns(header, [part]) for part in name.split("+")]
    return [matches[0] for matches in parts] if all(parts) else []


def _find_title_columns(header: Sequence[str], get_values: ValueGetter) -> list[str]:
    """Find the columns of the name, or else Wikidata's `label`, or else the ticker."""
    known_names = [n for field, names in DEFAULT_NAMES.items() if field != "title" for n in names]
    known_columns = find_columns(header, [*known_names, *TICKER_NAMES, *CATEGORY_COLUMNS])
    if matches := choose_title_columns([c for c in header if c not in known_columns], get_values):
        return matches
    # Beside `text` or an unknown column, `label` may equally be the entity label.
    known_names.remove("text")
    is_unambiguous = len(find_columns(header, known_names)) == len(header)
    return find_columns(header, ["label"] if is_unambiguous else TICKER_NAMES)[:1]
