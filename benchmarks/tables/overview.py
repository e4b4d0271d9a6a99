"""The README's results, which are all on public data, and each results file's provenance."""

from contextlib import suppress
from functools import partial
from statistics import mean

from ..record import RESULTS
from .accuracy import TEST_SETS
from .linking import PARTS
from .research import PUBLISHED_F1
from .results import MissingResultsError, format_hardware, format_throughput, read_rows

SIZES = ("base", "small")
BASELINE = "en_core_web_trf"
LINKING_SETS = ("watchlist", "products", "places", "tweeki")


def make_row(heading, rows, format_row, baseline=BASELINE, baseline_name=f"`{BASELINE}`"):
    cells = (format_row(rows[size]) for size in SIZES)
    return heading, *cells, f"{baseline_name}: {format_row(rows[baseline])}"


def summarize_english():
    yield make_row(
        "F1 on people, organizations and places: mean of news, web and tweets \\*",
        read_rows("english"),
        lambda row: f"{mean(row[test_set]['f1'] for test_set in TEST_SETS):.1f}",
    )


def format_link_f1(test_set, row):
    return f"{row[test_set]['f1']:.1f}"


def summarize_linking():
    for test_set in LINKING_SETS:
        heading, *baseline = PARTS[test_set]
        format_row = partial(format_link_f1, test_set)
        yield make_row(f"Link F1: {heading}", read_rows("linking"), format_row, *baseline)


def summarize_speed():
    for texts in ("news", "tweets"):
        rounds = {
            name: row[f"{texts}_words_per_second"] for name, row in read_rows("speed").items()
        }
        heading = f"Words per second on {texts} ({format_hardware('speed')}) \\*"
        yield make_row(
            heading, rounds, partial(format_throughput, baseline_rounds=rounds[BASELINE])
        )


def build_summary_table():
    yield "Measure", *(f"`{size}`" for size in SIZES), "Baseline"
    for summarize in (summarize_english, summarize_linking, summarize_speed):
        with suppress(MissingResultsError):
            yield from summarize()


def build_wnut17_summary_table():
    rows = read_rows("wnut17")
    scores = (f"{mean(rows[name]['test_f1']):.2f}" for name in ("base", "large"))
    yield "WNUT17", "Workflow `wnut17`", "Workflow `wnut17-large`", "GlobalNER paper"
    yield "Test F1", *scores, str(PUBLISHED_F1["GlobalNER"][1])


def build_provenance_table():
    yield "Results file", "Commit", "Hardware"
    for path in sorted(RESULTS.glob("*.json")):
        link = f"[{path.name}](../benchmarks/results/{path.name})"
        yield link, (read_rows(path.stem, "commit") or "")[:7], format_hardware(path.stem)


TABLES = {
    "summary": build_summary_table,
    "wnut17_summary": build_wnut17_summary_table,
    "provenance": build_provenance_table,
}
