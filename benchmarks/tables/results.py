"""Read and format the values that tables show."""

from statistics import median

from ..record import has_results, read_results


class MissingResultsError(Exception):
    """The benchmark has no results file."""


def read_rows(name, key="rows"):
    """Return the value of `key` in results/NAME.json, or raise MissingResultsError."""
    if not has_results(name):
        raise MissingResultsError(name)
    return read_results(name)[key]


def format_throughput(rounds, baseline_rounds):
    """Format the median throughput, and the median of the per-round ratios to the baseline."""
    ratio = median(own / other for own, other in zip(rounds, baseline_rounds, strict=True))
    return f"{median(rounds):,.0f} ({ratio:.1f}x)"


def format_hardware(name):
    hardware = read_rows(name, "hardware")
    cpu = f"{hardware['cpu']}, {hardware['instructions']}, {hardware['cores']} cores"
    return f"{hardware['gpu']}; {cpu}" if "gpu" in hardware else cpu


def format_values(values, digits=2):
    return ", ".join(f"{value:.{digits}f}" for value in values)
