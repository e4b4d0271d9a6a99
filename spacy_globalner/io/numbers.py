"""Parsing non-negative numbers as people write them: 1,234, 1.234,5, 12 000, $3.4bn, 45%."""

import math
import re
from collections.abc import Iterable

_MULTIPLIERS = {
    "": 1, "%": 0.01, "k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6,
    "b": 1e9, "bn": 1e9, "billion": 1e9, "t": 1e12, "tn": 1e12, "trillion": 1e12,
}  # fmt: skip
_CURRENCY = "[$\u20ac\u00a3\u00a5\u20b9]?"
_NUMBER = re.compile(
    rf"(?:[~\u2248<>+]|ca?\.|about)?\s?{_CURRENCY}\s?(?P<digits>[.,]?\d[\d.,'\u2019_\s]{{0,40}}+)"
    rf"(?P<exponent>e[+-]?\d{{1,3}})?(?P<unit>{'|'.join(_MULTIPLIERS)})\s?{_CURRENCY}\+?"
)
_DIGITS_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{group}'\u2019_\s]\d{{2,3}})*[{group}'\u2019_\s]\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?"
    )
    for mark, group in (".,", ",.")
}


def parse_by_mark(text: str) -> dict[str, float]:
    """Map each decimal mark, "." or ",", with which `text` is a number to that number."""
    match = _NUMBER.fullmatch(text.strip().lower())
    parsed_values = {}
    for mark, pattern in _DIGITS_BY_DECIMAL_MARK.items():
        if match and (digits := pattern.fullmatch(match["digits"].rstrip())):
            whole = "".join(filter(str.isdecimal, digits["whole"]))
            number = float(f"0{whole}.{digits['fraction'] or 0}{match['exponent'] or ''}")
            if math.isfinite(number := number * _MULTIPLIERS[match["unit"]]):
                parsed_values[mark] = number
    return parsed_values


def find_decimal_mark(texts: Iterable[str]) -> str | None:
    """Return the decimal mark that all unambiguous `texts` have, or None."""
    marks = {mark for r in map(parse_by_mark, texts) if len(r) == 1 for mark in r}
    return marks.pop() if len(marks) == 1 else None


def parse_number(text: str, decimal_mark: str | None = None) -> float | None:
    """Return the number that `text` spells, or None if it spells none.

    decimal_mark: Decides between the values of "1,234" or "1.234". Without it, the mark groups
        thousands, unless a unit follows it as in "1.234M".
    """
    parsed_values = parse_by_mark(text)
    if decimal_mark in parsed_values:
        return parsed_values[decimal_mark]
    has_unit = text.rstrip()[-1:].isalpha() or "%" in text
    return (min if has_unit else max)(parsed_values.values(), default=None)
