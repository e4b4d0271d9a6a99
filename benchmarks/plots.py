"""Draw the plots of docs/benchmarks.md from the files in results/."""

from statistics import median

from matplotlib.figure import Figure

from .tables import ROOT
from .tables.accuracy import TEST_SETS
from .tables.results import read_rows


def plot_calibration():
    figure = Figure(figsize=(5.5, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="dashed", linewidth=1)
    for name in TEST_SETS:
        scores = read_rows("english")["base"][name]
        sizes, confidences, precisions = zip(*scores["bins"], strict=True)
        label = f"{name} (error {scores['calibration_error']:.3f})"
        axes.plot(confidences, precisions, label=label)
        axes.scatter(confidences, precisions, s=[400 * size / sum(sizes) for size in sizes])
    axes.set(xlabel="Confidence", ylabel="Precision", xlim=(0.1, 1.02), ylim=(0, 1.02))
    axes.legend(loc="upper left")
    figure.savefig(ROOT / "docs/calibration.png", dpi=100)


def plot_speed():
    figure = Figure(figsize=(9, 4), layout="constrained")
    for axes, texts in zip(figure.subplots(1, 2, sharex=True), ("tweets", "news"), strict=True):
        for name, row in read_rows("english").items():
            rounds = read_rows("speed")[name][f"{texts}_words_per_second"]
            axes.scatter(median(rounds), row[texts]["f1"], label=name)
        axes.set(title=texts.title(), xlabel="Words per second", ylabel="F1", xscale="log")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.savefig(ROOT / "docs/speed.png", dpi=100)


if __name__ == "__main__":
    plot_calibration()
    plot_speed()
