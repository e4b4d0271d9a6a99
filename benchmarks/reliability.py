"""Measure `globalner tag` on memory, long documents, kills and Ray: results/reliability.json.

Usage: python -m benchmarks.reliability [ROW...]

The pipeline is the tests' stored one: six components and three sources over a tiny encoder.
"""

import json
import os
import random
import shutil
import string
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import spacy

from .record import read_results, write_results

STORED = Path(__file__).parents[1] / "tests" / "stored" / "0.1.0.zip"
TEMPLATES = ["Visit {}", "{} lives in {} .", "ask {} about the {} Wren", "{} called .", "and so {}"]


def generate_texts(count):
    """Yield `count` short texts, each with new random names."""
    rng = random.Random(0)
    for _ in range(count):
        names = ("".join(rng.choices(string.ascii_lowercase, k=6)).title() for _ in range(2))
        yield rng.choice(TEMPLATES).format(*names)


class Job:
    def __init__(self, directory, name, count):
        self.input, self.output = directory / f"{count}.txt", directory / f"{name}.jsonl"
        self.state = directory / f".{name}.jsonl.job" / "state.json"
        self.input.write_text("\n".join(generate_texts(count)))
        self.command = [sys.executable, "-m", "spacy_globalner", "tag", self.input]
        self.command += ["--model", directory / "pipeline", "--output", self.output]

    def start(self, *options):
        one_thread = {**os.environ, "OMP_NUM_THREADS": "1"}
        return psutil.Popen([*self.command, *options], env=one_thread, stderr=subprocess.DEVNULL)

    def wait_for_output(self, process=None):
        if (process or self.start()).wait():
            raise RuntimeError("`globalner tag` exited with a non-zero status.")
        return self.output.read_bytes()

    def read_counts(self):
        with suppress(FileNotFoundError):
            return json.loads(self.state.read_bytes())["counts"]
        return {"documents": 0}

    def wait_until_processed(self, documents, process):
        while self.read_counts()["documents"] <= documents:
            if process.poll() is not None:
                raise RuntimeError(f"The job exited within its first {documents} documents.")
            time.sleep(0.02)


def measure_memory(directory):
    job = Job(directory, "memory", 101_000)
    process, megabytes = job.start(), {}
    for document_count in range(10_000, 100_001, 10_000):
        job.wait_until_processed(document_count, process)
        megabytes[document_count], counts = (
            round(process.memory_info().rss / 1e6),
            job.read_counts(),
        )
    job.wait_for_output(process)
    return {"mb_after_texts": megabytes, "query_count": counts["look_ups"]}


def measure_long_documents(directory):
    nlp, row = spacy.load(directory / "pipeline"), {}
    words = " ".join(generate_texts(60_000)).split()
    nlp(" ".join(words[:500]))
    for name, source in (("varied", words), ("one_word", ["Mira"] * 200_000)):
        for size in (2_000, 20_000, 200_000):
            text, start = " ".join(source[:size]), time.process_time()
            nlp(text)
            row.setdefault(f"{name}_cpu_seconds", {})[size] = round(time.process_time() - start, 2)
    return row


def check_kills(directory):
    """Send SIGKILL 20 times, each up to 0.3 seconds after a new checkpoint, and resume."""
    expected = Job(directory, "uninterrupted", 40_000).wait_for_output()
    job, rng, checkpoints = Job(directory, "killed", 40_000), random.Random(0), [0]
    for _ in range(20):
        process = job.start()
        job.wait_until_processed(checkpoints[-1], process)
        time.sleep(0.3 * rng.random())
        process.kill()
        process.wait()
        checkpoints.append(job.read_counts()["documents"])
    return {
        "texts": 40_000,
        "killed_after": checkpoints[1:],
        "identical": job.wait_for_output() == expected,
    }


def check_ray(directory):
    expected = Job(directory, "one", 10_000).wait_for_output()
    job = Job(directory, "ray", 10_000)
    process = job.start("--ray", "--workers", "2")
    job.wait_until_processed(3_000, process)
    next(c for c in process.children(recursive=True) if "MapWorker" in str(c.cmdline())).kill()
    row = {"texts": 10_000, "workers": 2, "worker_killed_after": job.read_counts()["documents"]}
    return row | {"identical": job.wait_for_output(process) == expected}


ROWS = {
    "memory": measure_memory,
    "length": measure_long_documents,
    "kills": check_kills,
    "ray": check_ray,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or ROWS:
        with TemporaryDirectory() as directory:
            shutil.unpack_archive(STORED, directory)
            row = ROWS[name](Path(directory))
        print(name, row, flush=True)
        rows = read_results("reliability")["rows"] | {name: row}
        write_results("reliability", rows, command="python -m benchmarks.reliability")
