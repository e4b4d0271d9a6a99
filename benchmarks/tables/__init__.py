"""Generate the docs' tables from results/. Usage: python -m benchmarks.tables

A page marks a table with `<!-- table: NAME -->`. Each builder yields a header and then rows.
"""

import re
from pathlib import Path

from . import accuracy, entities, linking, overview, performance, research
from .results import MissingResultsError

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "docs" / "benchmarks.md"]
TABLES = {
    name: builder
    for module in (overview, accuracy, linking, performance, research, entities)
    for name, builder in module.TABLES.items()
}
NOT_MEASURED = "Not measured yet.\n"

_MARKED_TABLE = re.compile(rf"(<!-- table: (\w+) -->\n)(?:\|.*\n|{NOT_MEASURED})*")


def render_table(name):
    """Render one table as Markdown, or NOT_MEASURED if its results file doesn't exist."""
    try:
        header, *rows = TABLES[name]()
    except MissingResultsError:
        return NOT_MEASURED
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def update_tables(text):
    """Return the Markdown `text` with the table after each marker regenerated."""
    return _MARKED_TABLE.sub(lambda match: match[1] + render_table(match[2]), text)
