"""Tables of the experiments that follow the two papers."""

from statistics import mean, stdev

from .results import format_values, read_rows

# Dev and test F1 on WNUT17, from Table 1 of the GlobalNER paper.
PUBLISHED_F1 = {
    "CLNER, no references": ("", "57.86"),
    "CLNER": ("", "60.20"),
    "CLNER, cooperative learning": ("", "60.45"),
    "GlobalNER, no references": ("68.46", "58.51"),
    "GlobalNER, sentence queries": ("70.11", "61.32"),
    "GlobalNER": ("69.92", "61.56"),
    "GlobalNER, gold mentions (oracle)": ("71.09", "62.02"),
}


def format_mean(values):
    """Format the mean over seeds, with the standard deviation if there are several."""
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def build_wnut17_table():
    yield "Row", "Dev F1", "Test F1", "Test F1 by seed", "Test precision", "Test recall"
    for name, scores in PUBLISHED_F1.items():
        yield name, *scores, "", "", ""
    for name, row in sorted(read_rows("wnut17").items()):
        dev, test = format_mean(row["dev_f1"]), format_mean(row["test_f1"])
        precision, recall = (f"{mean(row[key]):.2f}" for key in ("test_precision", "test_recall"))
        yield f"`{name}`", dev, test, format_values(row["test_f1"]), precision, recall


def build_ablations_table():
    rows, baselines = read_rows("ablations"), read_rows("ablations", "baselines")
    yield "Row", "Test F1", "Reference pieces per sentence", "Baseline", "Gain", "p"
    for name, row in rows.items():
        comparison = "", "", ""
        if baseline := baselines.get(name):
            gain = mean(row["test_f1"]) - mean(rows[baseline]["test_f1"])
            comparison = f"`{baseline}`", f"{gain:+.2f}", format_values(row["p"])
        yield (
            f"`{name}`",
            format_mean(row["test_f1"]),
            str(mean(row["reference_pieces"])),
            *comparison,
        )


def build_news_table():
    yield "Row", "Dev F1", "Test F1", "Test F1 by seed", "Inconsistent on test, %"
    for name, row in sorted(read_rows("news").items()):
        dev, test, inconsistent = (
            f"{mean(row[key]):.2f}" for key in ("dev_f1", "test_f1", "test_inconsistent")
        )
        yield f"`{name}`", dev, test, format_values(row["test_f1"]), inconsistent
    yield "Gold labels", "", "", "", f"{read_rows('news', 'gold_inconsistent')['test']:.2f}"


TABLES = {
    "wnut17": build_wnut17_table,
    "ablations": build_ablations_table,
    "news": build_news_table,
}
