"""Matching column names regardless of case, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_SEPARATORS = re.compile(r"[\W_]+")


def normalize_column_name(name: str) -> str:
    """Return one key for "Product Name", "product_name" and "productName"."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", name).casefold()) or name


def find_columns(columns: Iterable[str], names: Iterable[str]) -> list[str]:
    """Return the `columns` that match `names`, in the order of `names`, exact matches first."""
    keyed_columns = [(column, normalize_column_name(column)) for column in columns]
    matches = []
    for name in names:
        name_key = normalize_column_name(name)
        matches += sorted((c for c, key in keyed_columns if key == name_key), key=name.__ne__)
    return list(dict.fromkeys(matches))


def get_field(record: dict[str, Any], *names: str) -> Any:
    """Return the value of the first of the lowercase `names` that `record` has, in any case."""
    if names[0] in record:
        return record[names[0]]
    fields = {key.strip().lower(): value for key, value in record.items()}
    return next((fields[name] for name in names if name in fields), None)
