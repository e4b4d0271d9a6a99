"""Tables of throughput, latency, memory and fault tolerance."""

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


def build_training_table():
    yield "Words per second in training", "Tweets", "News"
    for name, row in read_rows("training_speed").items():
        yield f"`{name}`", *(f"{row[k]:.0f}" if k in row else "" for k in ("tweets", "news"))


def build_indexes_table():
    rows = read_rows("indexes")
    headings = {
        "build_seconds": "Build, seconds",
        "build_cpu_seconds": "Build, CPU seconds",
        "build_peak_mb": "Build, peak MB of its largest process",
        "size_mb": "On disk, MB",
        "post_name_ms": "Query for a name from a post, ms",
        "title_ms": "Query for a title, ms",
        "title_in_top_1": "Recall@1 by title, %",
        "plain_title_in_top_1": "Recall@1 by plain title, %",
        "bare_title_in_top_1": "Recall@1 by bare title, %",
        "bare_title_in_top_3": "Recall@3 by bare title, %",
    }
    yield "Measure", *(f"`{name}`" for name in rows)
    for key, heading in headings.items():
        yield heading, *(f"{row[key]:,}" for row in rows.values())


def build_reliability_table():
    rows = read_rows("reliability")
    yield "Check", "Result"
    megabytes = ", ".join(map(str, rows["memory"]["mb_after_texts"].values()))
    yield "Resident MB after each 10,000 short texts with new names, up to 100,000", megabytes
    for key, heading in (("varied", "varied words"), ("one_word", "one name, repeated")):
        seconds = ", ".join(map(str, rows["length"][f"{key}_cpu_seconds"].values()))
        yield f"CPU seconds for one document of 2,000, 20,000 and 200,000 words: {heading}", seconds
    kills, ray = rows["kills"], rows["ray"]
    heading = f"Output for {kills['texts']:,} texts, killed {len(kills['killed_after'])} times"
    yield heading, "Identical to an uninterrupted run" if kills["identical"] else "Different"
    heading = f"Output for {ray['texts']:,} texts on Ray, with one of two workers killed"
    yield heading, "Identical to a single process" if ray["identical"] else "Different"


def build_overhead_table():
    rows = read_rows("overhead")
    columns = {"tweets": "Tweets", "news": "News", "training": "Training"}
    yield "Words per second", *columns.values()
    for name, row in rows.items():
        keys = (f"{column}_words_per_second" for column in columns)
        yield f"`{name}`", *(format_throughput([row[key]], [rows["0.4.0"][key]]) for key in keys)


def build_scaling_table():
    yield "Input", "Characters", "CPU seconds"
    for name, row in read_rows("formats", "scaling").items():
        characters = "; ".join(f"{count:,}" for count in row["characters"])
        yield f"`{name}`", characters, "; ".join(f"{seconds:.2f}" for seconds in row["seconds"])


TABLES = {
    "overhead": build_overhead_table,
    "scaling": build_scaling_table,
    "speed": build_speed_table,
    "costs": build_costs_table,
    "training": build_training_table,
    "indexes": build_indexes_table,
    "reliability": build_reliability_table,
}
