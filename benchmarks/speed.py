"""Time each tagger from raw text to entities: results/speed.json. The machine must be idle.

Usage: python -m benchmarks.speed

It needs Linux, and what benchmarks.english does.
The systems alternate, each in a new process, so caches are cold and noise affects all alike.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from .english_sets import SETS, read_set
from .record import write_results
from .speed_worker import measure_seconds
from .systems import BASELINE, BASELINE_OPTIONS, WIKIPEDIA

ROUNDS = 3
WORD_COUNTS = {"tweets": 4_000, "news": 5_000, "long": 20_000}
SINGLE_CALL_COUNT = 30
# Padding makes larger batches slower on a CPU.
BASELINE_BATCH_SIZES = [{"tweets": 1, "news": 1}, {"tweets": 4, "news": 2}]
WORKER = Path(__file__).with_name("speed_worker.py").absolute()
SIZES = ("base", "small")


def take_texts(docs, word_count):
    """Take texts from the iterator `docs` until they have `word_count` space-separated words."""
    texts = []
    while word_count > 0:
        texts.append(next(docs).text)
        word_count -= len(texts[-1].split())
    return texts


def read_inputs():
    tweets, news = (iter(read_set(SETS[name])) for name in ("tweets", "news"))
    return {
        "tweets": take_texts(tweets, WORD_COUNTS["tweets"]),
        "single": [doc.text for doc in islice(tweets, SINGLE_CALL_COUNT)],
        "news": take_texts(news, WORD_COUNTS["news"]),
        "long": ["\n\n".join(take_texts(news, WORD_COUNTS["long"]))],
    }


def run_python(*arguments, stdin=None):
    """Run Python on all cores, with the package in the working directory."""
    environment = os.environ | {"OMP_NUM_THREADS": str(os.cpu_count()), "PYTHONPATH": "."}
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.check_output(command, env=environment, input=stdin, text=True)


def run_worker(inputs, name="spacy_globalner", batch_sizes=None, **options):
    request = {"name": name, "options": options, "inputs": inputs, "batch_sizes": batch_sizes or {}}
    stdin = json.dumps(request | {"start_time": time.time()})
    return json.loads(run_python(WORKER, stdin=stdin).splitlines()[-1])


def find_best_batch_sizes(inputs):
    inputs = {key: inputs[key] for key in ("tweets", "news")}
    results = [
        run_worker(inputs, BASELINE, batch_sizes=sizes, **BASELINE_OPTIONS)
        for sizes in BASELINE_BATCH_SIZES
    ]
    trials = list(zip(BASELINE_BATCH_SIZES, results, strict=True))
    print(trials, flush=True)
    return {
        key: max(trials, key=lambda trial: trial[1][f"{key}_words_per_second"])[0][key]
        for key in inputs
    }


def time_command(size, texts):
    """Time `globalner tag`, including start-up."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "texts.txt")
        path.write_text("\n".join(texts), "utf-8")
        command = "-m", "spacy_globalner", "tag", path, "--size", size, "--references", WIKIPEDIA
        return round(measure_seconds(run_python, *command), 1)


def main():
    inputs = read_inputs()
    long_input = {"long": inputs.pop("long")}
    batch_sizes = find_best_batch_sizes(inputs)
    systems = {size: {"references": WIKIPEDIA, "size": size} for size in SIZES}
    systems[BASELINE] = {"name": BASELINE, "batch_sizes": batch_sizes, **BASELINE_OPTIONS}
    rows = defaultdict(lambda: defaultdict(list))

    def add_result(system, result):
        print(system, result, flush=True)
        for key, value in result.items():
            rows[system][key].append(value)

    for _ in range(ROUNDS):
        for system, arguments in systems.items():
            add_result(system, run_worker(inputs, **arguments))
    for size in SIZES:
        add_result(size, run_worker(long_input, **systems[size]))
        add_result(size, {"command_seconds": time_command(size, inputs["tweets"])})
    write_results("speed", rows, baseline_batch_sizes=batch_sizes)


if __name__ == "__main__":
    main()
