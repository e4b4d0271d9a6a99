"""Build the same collections with tantivy and with Lucene, and run the same queries on them.

Usage: python -m benchmarks.indexes WIKIPEDIA [ENGINE...]

WIKIPEDIA is indexed as it is, and again padded to 5 million with synthetic entries. Builds are
cached in corpus/indexes. It needs `spacy project run wnut17-convert`, for names.
"""

import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import spacy

from spacy_globalner import Query
from spacy_globalner.io.atomic import atomic_write
from spacy_globalner.sources.analysis.navigation import ArticleFilter
from spacy_globalner.sources.analysis.terms import analyze_text
from spacy_globalner.sources.collection import read_collection
from spacy_globalner.training.corpus import read_corpus

from .record import write_results

WORK_DIRECTORY = Path("corpus/indexes")
SOURCES = {"tantivy": "IndexSource", "lucene": "LuceneSource"}
LARGE_ENTRY_COUNT = 5_000_000
TITLE_COUNT = 2000


def write_padded_collection(entries, path):
    """Write `entries`, then copies of them under random titles, up to LARGE_ENTRY_COUNT in all."""
    rng = random.Random(0)
    words = [word for entry in entries for word in entry.title.split() if word.isalpha()]
    with atomic_write(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        for index in range(LARGE_ENTRY_COUNT):
            entry = entries[index % len(entries)]
            title, text = entry.title, entry.text
            if index >= len(entries):
                name = " ".join(rng.choices(words, k=rng.randint(2, 4)))
                title, text = name, text.replace(title, name)
            print(json.dumps({"title": title, "text": text}), file=file)


def measure_build(collection, directory, engine):
    metrics_path = directory.with_suffix(".json")
    if not metrics_path.exists():
        command = ["index", collection, "--output", directory, "--engine", engine]
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "spacy_globalner", *command])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"The build of {directory} failed.")
        metrics = {
            "build_seconds": round(time.perf_counter() - start, 1),
            "build_cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
            "build_peak_mb": round(usage.ru_maxrss / 1024),
            "size_mb": round(sum(path.stat().st_size for path in directory.rglob("*")) / 2**20),
        }
        metrics_path.write_text(json.dumps(metrics))
    return json.loads(metrics_path.read_text())


def read_names(split):
    docs = read_corpus(Path(f"corpus/wnut17/{split}.spacy"), spacy.vocab.Vocab())
    return list(dict.fromkeys(entity.text for doc in docs for entity in doc.ents))


def measure_queries(directory, engine, titles):
    """Measure query latency, and how often a title retrieves its own article."""
    make_source = spacy.registry.misc.get(f"spacy-globalner.{SOURCES[engine]}.v1")
    source = make_source(str(directory))

    def search_names(names):
        return source.search([Query(name) for name in names])

    # Other names warm the JVM and the page cache.
    search_names(read_names("train"))
    names = list(dict.fromkeys(read_names("dev") + read_names("test")))
    row = {}
    forms = {
        "title": titles,
        "plain_title": [" ".join(analyze_text(title)) for title in titles],
        "bare_title": [title.partition(" (")[0].partition(", ")[0] for title in titles],
    }
    for form, queries in {"post_name": names, **forms}.items():
        start = time.perf_counter()
        results = search_names(queries)
        row[f"{form}_ms"] = round(1000 * (time.perf_counter() - start) / len(queries), 3)
        if form in forms:
            for top in (1, 3):
                pairs = zip(titles, results, strict=True)
                correct_count = sum(
                    title in [hit.title for hit in hits[:top]] for title, hits in pairs
                )
                row[f"{form}_in_top_{top}"] = round(100 * correct_count / len(titles), 1)
    return row


def sample_titles(wikipedia, large):
    entries = list(ArticleFilter(read_collection(wikipedia)))
    if not large.exists():
        write_padded_collection(entries, large)
    return [entry.title for entry in random.Random(0).sample(entries, TITLE_COUNT)]


def run_in_subprocess(function, *arguments):
    """Call `function` in a new process, so that no memory or JVM affects the next measurement."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(wikipedia, *engines):
    collections = {"wikipedia": Path(wikipedia), "5m": WORK_DIRECTORY / "5m.jsonl"}
    titles = run_in_subprocess(sample_titles, *collections.values())
    rows = {}
    for size, collection in collections.items():
        for engine in engines or SOURCES:
            name = f"{engine}-{size}"
            build_metrics = measure_build(collection, WORK_DIRECTORY / name, engine)
            rows[name] = build_metrics | run_in_subprocess(
                measure_queries, WORK_DIRECTORY / name, engine, titles
            )
            print(name, rows[name], flush=True)
    write_results("indexes", rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
