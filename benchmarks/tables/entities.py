"""Tables of the accuracy and the speed of `globalner entities`."""

from .results import read_rows


def build_accuracy_table():
    yield "B-cubed F1 (precision / recall)", "Train", "Validation"
    for name, row in read_rows("entities").items():
        scores = (
            [row[f"{split}_{metric}"][0] for metric in ("f1", "precision", "recall")]
            for split in ("dev", "test")
        )
        yield f"`{name}`", *("{:.2f} ({:.1f} / {:.1f})".format(*values) for values in scores)


def build_speed_table():
    yield "Mentions", "Rows", "CPU seconds", "Peak MB"
    for mention_count, run in read_rows("entities", "speed").items():
        values = int(mention_count), run["row_count"], run["cpu_seconds"], run["peak_mb"]
        yield tuple(f"{value:,.0f}" for value in values)


TABLES = {"entities": build_accuracy_table, "entities_speed": build_speed_table}
