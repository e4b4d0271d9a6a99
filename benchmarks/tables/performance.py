"""Tables of throughput, latency and memory."""

from statistics import median

from .results import format_throughput, format_values, read_rows


def build_speed_table():
    rows = read_rows("speed")
    yield "Words per second", "Tweets", "News", "One long text"
    for name, row in rows.items():
        keys = "tweets_words_per_second", "news_words_per_second"
        cells = (format_throughput(row[key], rows["en_core_web_trf"][key]) for key in keys)
        yield f"`{name}`", *cells, format_values(row.get("long_words_per_second", []), 0)


def build_costs_table():
    columns = {
        "latency_ms": "`nlp()` on a tweet, ms",
        "start_seconds": "Startup, s",
        "command_seconds": "`globalner tag` on the tweets, s",
        "tweets_peak_mb": "Peak MB on tweets",
        "long_peak_mb": "Peak MB on the long text",
    }
    yield "System", *columns.values()
    for name, row in read_rows("speed").items():
        yield f"`{name}`", *(f"{median(row[k]):,.0f}" if k in row else "" for k in columns)


def build_scaling_table():
    yield "Input", "Characters", "CPU seconds"
    for name, row in read_rows("formats", "scaling").items():
        characters = "; ".join(f"{count:,}" for count in row["characters"])
        yield f"`{name}`", characters, "; ".join(f"{seconds:.2f}" for seconds in row["seconds"])


TABLES = {"scaling": build_scaling_table, "speed": build_speed_table, "costs": build_costs_table}
