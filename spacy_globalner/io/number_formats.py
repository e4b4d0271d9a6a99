"""The text that a spreadsheet shows for a number or a date, given the cell's number format."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Decimal

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|y+|m+|d+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_OPERATORS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq,
    "<>": operator.ne,
}  # fmt: skip
_PLACEHOLDERS = ("0", "#", "?")
# Shown in the locale's own order, whatever the format says.
_LOCALE_DATE_FORMAT = "mm-dd-yy"
_DATE_FIELDS = {
    "yy": "{:%y}", "yyyy": "{.year}", "m": "{.month}", "mm": "{:%m}", "mmm": "{:%b}",
    "mmmm": "{:%B}", "d": "{.day}", "dd": "{:%d}", "ddd": "{:%a}", "dddd": "{:%A}",
}  # fmt: skip


def format_number(value: float, number_format: str) -> str | None:
    """Render a non-negative `value`. Return None for a general, scientific or fraction format."""
    tokens = _select_section(value, number_format)
    indices = [index for index, token in enumerate(tokens) if token in _PLACEHOLDERS]
    if value < 0 or not indices or {"E", "e", "?"}.intersection(tokens):
        return None
    # Special formats such as 000.000.000 have several points, which are literal.
    point = tokens.index(".") if tokens.count(".") == 1 else len(tokens)
    whole_indices = [index for index in indices if index < point]
    fraction_indices = indices[len(whole_indices) :]
    commas = [index for index, token in enumerate(tokens) if token == "," and index > indices[0]]
    scale = 2 * tokens.count("%") - 3 * sum(index > indices[-1] for index in commas)
    scaled = Decimal(str(value)).scaleb(scale + len(fraction_indices))
    digits = f"{scaled.to_integral_value(ROUND_HALF_UP):f}".lstrip("0").zfill(len(fraction_indices))
    split = len(digits) - len(fraction_indices)
    whole = digits[:split].zfill(sum(tokens[index] == "0" for index in whole_indices))

    parts = ["" if index in commas else _get_literal(token) for index, token in enumerate(tokens)]
    fraction = digits[split:].rstrip("0")
    for position, index in enumerate(fraction_indices):
        parts[index] = fraction[position : position + 1] or "0" * (tokens[index] == "0")
    if whole and any(index < indices[-1] for index in commas):
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    for index in reversed(whole_indices[1:]):
        whole, parts[index] = whole[:-1], whole[-1:]
    if whole_indices:
        parts[whole_indices[0]] = whole
    else:
        parts[point] = f"{whole}."
    return "".join(parts).strip()


def format_date(value: datetime.date, number_format: str) -> str:
    """Render a date. One whose format has a time or depends on the locale is in ISO 8601."""
    tokens = _select_section(0, number_format)
    if number_format == _LOCALE_DATE_FORMAT or {"h", "H", "s", "S"}.intersection(tokens):
        return value.isoformat()
    return "".join(
        field.format(value) if (field := _DATE_FIELDS.get(token.lower())) else _get_literal(token)
        for token in tokens
    ).strip()


def _select_section(value: float, number_format: str) -> list[str]:
    """Return the tokens of the first section with no condition, or with one that `value` meets."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    for section in sections:
        conditions = filter(None, map(_CONDITION.fullmatch, section))
        if all(_OPERATORS[match[1]](value, float(match[2])) for match in conditions):
            return section
    return []


def _get_literal(token: str) -> str:
    if token.startswith("[$"):  # A currency symbol, followed by a locale.
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # A color, a condition or padding.
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")
