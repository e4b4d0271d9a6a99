"""Time one system in this process. Reads a JSON request on stdin, and prints the result."""

import json
import re
import sys
import time
from pathlib import Path
from statistics import median

WARM_UP_TEXT = "Nothing here is in the texts that are timed. " * 12


def measure_seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def read_peak_megabytes():
    # The peak from `getrusage` would start at the parent process's.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure_system(name, options, inputs, batch_sizes, start_time):
    """Load the pipeline `name` with `options`, and time it on each of `inputs` in order."""
    if name == "spacy_globalner":
        import spacy_globalner

        nlp = spacy_globalner.load(**options)
    else:
        import spacy

        nlp = spacy.load(name, **options)
    nlp(WARM_UP_TEXT)
    result = {"start_seconds": time.time() - start_time}
    for key, texts in inputs.items():
        if key == "single":
            result["latency_ms"] = 1000 * median(measure_seconds(nlp, text) for text in texts)
        else:
            seconds = measure_seconds(list, nlp.pipe(texts, batch_size=batch_sizes.get(key)))
            result[f"{key}_words_per_second"] = len(" ".join(texts).split()) / seconds
            result[f"{key}_peak_mb"] = read_peak_megabytes()
    return {key: round(value, 1) for key, value in result.items()}


if __name__ == "__main__":
    print(json.dumps(measure_system(**json.load(sys.stdin))))
