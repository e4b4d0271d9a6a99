"""The tables of linking.json."""

from .results import read_rows

RELEASE = "0.5.0"
# Each part's heading, and its simple baseline's row and name.
PARTS = {
    "watchlist": ("OFAC's list, on news", "base-fuzzy", "Fuzzy match"),
    "products": ("Headphones, on Reddit", "base-fuzzy", "Fuzzy match"),
    "places": ("GeoNames, on LGL", "base-most_populous", "Most populous"),
    "tweeki": ("Wikipedia, on Tweeki", "base-prior", "Prior"),
    "wiki-fair": ("Wikipedia, on Wiki-Fair", "base-prior", "Prior"),
    "news-fair": ("Wikipedia, on News-Fair", "base-prior", "Prior"),
    "bc5cdr": ("Chemicals, on BC5CDR", "entity_ruler", "`EntityRuler`"),
    "nasdaq": ("NASDAQ's list, on our sentences", "entity_ruler", "`EntityRuler`"),
    "name-pairs": ("Name pairs", "fuzzy", "Fuzzy match"),
    "abt-buy": ("Abt-Buy's pairs", "fuzzy", "Fuzzy match"),
}


def build_linking_table():
    rows = read_rows("linking")
    systems = {"base": "`base`", "small": "`small`"}
    systems |= {f"{size}-{RELEASE}": f"{RELEASE} `{size}`" for size in ("base", "small")}

    def format_scores(system, part):
        scores = rows.get(system, {}).get(part)
        return "{f1:.1f} ({precision:.0f} / {recall:.0f})".format(**scores) if scores else ""

    yield "Link F1 (precision / recall)", "Links", *systems.values(), "Baseline"
    for part, (heading, baseline, name) in PARTS.items():
        cells = [format_scores(system, part) for system in systems]
        link_count = f"{rows['small'][part]['links']:,}"
        yield heading, link_count, *cells, f"{name}: {format_scores(baseline, part)}"


def build_list_cost_table():
    yield "Size", "Names", "Words per second, no list", "With the list", "Cost, %"
    for name, row in read_rows("linking").items():
        if "throughput" in row:
            keys = "names", "no_list_words_per_second", "list_words_per_second", "cost_percent"
            yield f"`{name}`", *(f"{row['throughput'][key]:,.0f}" for key in keys)


TABLES = {"linking": build_linking_table, "list_cost": build_list_cost_table}
