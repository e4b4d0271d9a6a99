"""Run everything that needs a GPU, in order of value: results/gpu.json and results/wnut17.json.

Usage: python -m benchmarks.gpu [PART]... [--smoke-test]

Each part is recorded when it ends, and a part that is already recorded is skipped. It needs what
benchmarks.english does. --smoke-test runs on a CPU with tiny inputs, and records nothing.
"""

import argparse
import json
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
from filelock import FileLock
from spacy.training import Example

from spacy_globalner.english import SIZES

from . import english_sets as sets
from . import training_speed
from .english import score_spans
from .record import get_lock_path, read_results, write_results
from .systems import SYSTEMS, WIKIPEDIA

BATCH_SIZES = {"tweets": (256, 1024), "news": (16, 64)}
ROUNDS = 3
WNUT17_ROWS = {"large": "wnut17-large", "base": "wnut17"}


def read_golds(source, is_smoke_test):
    return sets.read_set(source)[: 2 if is_smoke_test else None]


def run_module(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


def select_device(use_gpu):
    if use_gpu:
        spacy.require_gpu()
    else:
        spacy.require_cpu()


def measure_accuracy(is_smoke_test):
    """Score both sizes on this machine's CPU and on its GPU."""
    row = {size: {"cpu": {}, "gpu": {}} for size in SIZES}
    for device in ("cpu", "gpu"):
        select_device(use_gpu=device == "gpu" and not is_smoke_test)
        for size in SIZES:
            nlp = SYSTEMS[size]()
            for name, source in sets.SETS.items():
                golds = read_golds(source, is_smoke_test)
                row[size][device][name] = score_spans(sets.tag_words(nlp, golds), golds)["f1"]
    return row


def measure_batch_dependence(is_smoke_test):
    """Count the tweets whose entities differ between two batch sizes, at each precision."""
    texts = [doc.text for doc in read_golds(sets.SETS["tweets"], is_smoke_test)]
    row = {size: {"text_count": len(texts)} for size in SIZES}
    for size, precision in product(SIZES, ("fp32", "bf16")):
        nlp = SYSTEMS[size]()
        nlp.get_pipe("globalner_encoder").network.precision = precision
        first, second = (
            [
                [(e.start, e.end, e.label_, e.kb_id_) for e in doc.ents]
                for doc in nlp.pipe(texts, batch_size=batch_size)
            ]
            for batch_size in (16, 1024)
        )
        row[size][precision] = sum(a != b for a, b in zip(first, second, strict=True))
    return row


def make_stock_pipeline():
    """Make `transformer` and `ner` on roberta-base, with en_core_web_trf's window sizes."""
    config = training_speed.make_stock_config()
    config["components"]["transformer"]["model"]["get_spans"] |= {"window": 144, "stride": 104}
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    for label in SYSTEMS["small"]().get_pipe("context_tagger").labels:
        nlp.get_pipe("ner").add_label(label)
    nlp.config["initialize"]["vectors"] = None
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("a"), {"entities": ["O"]})])
    return nlp


def measure_throughput(is_smoke_test):
    """Time raw text to entities, in words per second at each system's best batch size.

    Each round loads the pipelines again, so that their caches hold only the dev warm-up texts.
    """
    loaders = {"stock": make_stock_pipeline, **{size: SYSTEMS[size] for size in SIZES}}
    texts, warm_up_texts = (
        {
            name: [doc.text for doc in read_golds(sources[name], is_smoke_test)]
            for name in BATCH_SIZES
        }
        for sources in (sets.SETS, sets.DEV_SETS)
    )
    rates = {system: {name: {} for name in BATCH_SIZES} for system in loaders}
    for _ in range(1 if is_smoke_test else ROUNDS):
        for index in range(2):
            for system, load in loaders.items():
                nlp = load()
                for name, batch_sizes in BATCH_SIZES.items():
                    batch_size = batch_sizes[index]
                    list(
                        nlp.pipe(warm_up_texts[name][: BATCH_SIZES[name][0]], batch_size=batch_size)
                    )
                    start = time.perf_counter()
                    list(nlp.pipe(texts[name], batch_size=batch_size))
                    rate = len(" ".join(texts[name]).split()) / (time.perf_counter() - start)
                    rates[system][name].setdefault(batch_size, []).append(round(rate))
        print(rates, flush=True)
    return {
        system: {
            f"{name}_words_per_second": max(by_batch_size.values(), key=median)
            for name, by_batch_size in row.items()
        }
        for system, row in rates.items()
    }


def measure_commands(is_smoke_test):
    """Run `globalner tag` and `globalner fine-tune`, and time them from process start."""
    device = "--gpu-id", -1 if is_smoke_test else 0
    golds = read_golds(sets.SETS["tweets"], is_smoke_test)
    row = {}
    with TemporaryDirectory() as directory:
        texts, output, train = (
            Path(directory, name) for name in ("in.jsonl", "out.jsonl", "train.conll")
        )
        texts.write_text("".join(json.dumps({"text": gold.text}) + "\n" for gold in golds))
        sentences = Path("assets/linking/bc5cdr-train.tsv").read_text("utf-8").split("\n\n")
        train.write_text("\n\n".join(sentences[: 12 if is_smoke_test else 300]), "utf-8")
        model = Path(directory, "model")
        size = "--size", "small" if is_smoke_test else "base"
        commands = {
            "tag": ["tag", texts, "--references", WIKIPEDIA, "--output", output],
            "fine_tune": ["fine-tune", train, "--output", model],
        }
        for name, arguments in commands.items():
            start = time.perf_counter()
            run_module("spacy_globalner", *arguments, *size, *device)
            row[f"{name}_seconds"] = round(time.perf_counter() - start, 1)
    return row


def measure_training(is_smoke_test):
    return training_speed.measure_rows(word_count=50 if is_smoke_test else 20_000)


def get_gpu_seeds(row_name):
    row = read_results("wnut17")["rows"].get(row_name, {"seeds": [], "device": []})
    return [
        seed for seed, device in zip(row["seeds"], row["device"], strict=True) if device == "gpu"
    ]


def run_wnut17(is_smoke_test):
    """Run each workflow for each seed that results/wnut17.json has no GPU run of."""
    for seed in range(3):
        for row_name, workflow in WNUT17_ROWS.items():
            if seed not in get_gpu_seeds(row_name):
                options = ["--vars.seed", seed, "--vars.gpu_id", 0, *["--dry"] * is_smoke_test]
                run_module("spacy", "project", "run", workflow, ".", *options)
                if not is_smoke_test:
                    run_module("benchmarks.wnut17", f"training/{workflow}/model-best")


PARTS = {
    "accuracy": measure_accuracy,
    "wnut17": run_wnut17,
    "throughput": measure_throughput,
    "batch_dependence": measure_batch_dependence,
    "commands": measure_commands,
    "training": measure_training,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--smoke-test", action="store_true")
    arguments = parser.parse_args()
    select_device(use_gpu=not arguments.smoke_test)
    for part in arguments.parts:
        if arguments.smoke_test or part not in read_results("gpu")["rows"]:
            row = PARTS[part](arguments.smoke_test)
            print(part, row, flush=True)
            if row and not arguments.smoke_test:
                with FileLock(get_lock_path("gpu")):
                    rows = read_results("gpu")["rows"] | {part: row}
                    write_results("gpu", rows, command="python -m benchmarks.gpu")


if __name__ == "__main__":
    main()
