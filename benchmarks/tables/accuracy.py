"""Tables of the English pipelines' accuracy."""

from statistics import mean

from .results import format_values, read_rows

TEST_SETS = {"news": "News", "web": "Web", "tweets": "Tweets"}


def build_english_table():
    yield "F1", *TEST_SETS.values(), "Mean"
    for name, row in read_rows("english").items():
        scores = [row[test_set]["f1"] for test_set in TEST_SETS]
        yield f"`{name}`", *(f"{f1:.1f}" for f1 in [*scores, mean(scores)])


def build_other_labels_table():
    columns = {
        "news_date": "Dates",
        "news_money": "Money",
        "news_norp": "NORP",
        "fewnerd_works": "Few-NERD: products, works, events",
        "crossner_works": "CrossNER: products, works",
        "wnut17_works": "WNUT17: products, works",
    }
    yield "F1", *columns.values()
    for name, row in read_rows("english").items():
        yield f"`{name}`", *(f"{row[key]['f1']:.1f}" for key in columns)


def build_calibration_table():
    yield "Expected calibration error", *TEST_SETS.values(), "Mean"
    for name, row in read_rows("english").items():
        if "calibration_error" in row["news"]:
            errors = [row[test_set]["calibration_error"] for test_set in TEST_SETS]
            yield f"`{name}`", *(f"{error:.3f}" for error in [*errors, mean(errors)])


def build_new_names_table():
    kinds = {"all": "All", "plain": "As titled", "lower": "Lower case", "misleading": "Misleading"}
    yield "Accuracy, %", *kinds.values()
    for name, row in read_rows("new_names").items():
        if kinds.keys() <= row.keys():
            yield f"`{name}`", *(f"{row[kind]['percent']:.1f}" for kind in kinds)


def build_namesakes_table():
    kinds = {"word": "An ordinary word", "name": "A name of another type"}
    yield "Correct predictions that a namesake's entry breaks, %", *kinds.values()
    for size in ("base", "small"):
        row = read_rows("new_names")[f"{size}-misled"]
        yield f"`{size}`", *(f"{row[k]['percent']:.1f} of {row[k]['cases']}" for k in kinds)


def build_formats_table():
    rows = read_rows("formats")
    yield "F1 (difference from the baseline form)", *(f"`{size}`" for size in rows)
    for form in next(iter(rows.values())):
        baseline = "names-commas" if form.startswith("names-") else "plain"
        cells = []
        for row in rows.values():
            f1, difference = row[form]["f1"], row[form]["f1"] - row[baseline]["f1"]
            cells.append(f"{f1:.1f}" + ("" if form == baseline else f" ({difference:+.1f})"))
        yield f"`{form}`", *cells


def build_fine_tune_table():
    columns = {
        "seeds": "Seeds",
        "test_f1": "CHEMICAL F1",
        "news_f1_before": "News F1 before",
        "news_f1_after": "News F1 after",
        "news_chemical_count": "CHEMICAL predictions in news",
        "taught_names_before": "Taught names before, %",
        "taught_names_after": "After",
        "link_f1_before": "Link F1 before",
        "link_f1_after": "After",
        "seconds": "Seconds",
        "threads": "Threads",
    }
    yield "Size", *columns.values()
    for size, row in read_rows("fine_tune").items():
        cells = (
            format_values(row[key], 1 if "f1" in key or "taught" in key else 0) for key in columns
        )
        yield f"`{size}`", *cells


TABLES = {
    "fine_tune": build_fine_tune_table,
    "formats": build_formats_table,
    "english": build_english_table,
    "other_labels": build_other_labels_table,
    "calibration": build_calibration_table,
    "new_names": build_new_names_table,
    "namesakes": build_namesakes_table,
}
