"""Read and write results/NAME.json, with the command, commit and hardware of the run."""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

RESULTS = Path(__file__).parent / "results"


def get_lock_path(name):
    """Return the lock file that serializes concurrent updates of one results file."""
    return Path(tempfile.gettempdir(), f"globalner-{name}.lock")


def has_results(name):
    return (RESULTS / f"{name}.json").exists()


def read_results(name):
    """Return the contents of results/NAME.json, or no rows if the file doesn't exist."""
    if not has_results(name):
        return {"rows": {}}
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def write_results(name, rows, *, command=None, **metadata):
    """Replace results/NAME.json.

    rows: The measurements, by system.
    command: The command that reproduces them. The default is this process's command line.
    metadata: Other top-level keys. `commit` and `hardware` are always those of this run.
    """
    results = {
        **metadata,
        "command": command or shlex.join(["python", *sys.orig_argv[1:]]),
        "commit": get_commit(),
        "hardware": describe_hardware(),
        "rows": rows,
    }
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")


def add_seed(name, seed, measured, **metadata):
    """Merge one seed's values into rows of per-seed lists, replacing that seed's earlier values.

    measured: {row name: {metric: value}}.
    metadata: Passed to `write_results`.
    """
    with FileLock(get_lock_path(name)):
        results = read_results(name)
        rows = results.pop("rows")
        for row_name, values in measured.items():
            row = rows.get(row_name, {})
            runs = [dict(zip(row, run, strict=True)) for run in zip(*row.values(), strict=True)]
            by_seed = {run["seeds"]: run for run in [*runs, {"seeds": seed, **values}]}
            rows[row_name] = {k: [by_seed[s][k] for s in sorted(by_seed)] for k in by_seed[seed]}
        write_results(name, rows, **results | metadata)


def get_percent_scores(split, scores):
    """Convert spaCy's `ents_*` scores to percentages under the keys of a results row."""
    fields = {"f1": "ents_f", "precision": "ents_p", "recall": "ents_r"}
    return {f"{split}_{key}": round(100 * scores[field], 2) for key, field in fields.items()}


def get_commit():
    """Return the checked-out commit or, outside a git checkout, $GLOBALNER_COMMIT or None."""
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(
            ["git", "rev-parse", "HEAD"], cwd=RESULTS.parent, text=True, stderr=subprocess.DEVNULL
        ).strip()
    return os.environ.get("GLOBALNER_COMMIT")


def describe_hardware():
    """Describe the CPU, and the GPU if this process has used one."""
    import torch  # Imported here, so that reading results doesn't load it.

    hardware = {
        "cpu": _get_cpu_name(),
        "cores": os.cpu_count(),
        "instructions": torch.backends.cpu.get_cpu_capability(),
        "system": platform.system(),
    }
    if torch.cuda.is_initialized():
        hardware["gpu"] = torch.cuda.get_device_name()
    return hardware


def _get_cpu_name():
    with suppress(OSError):
        if match := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return match[1]
    return platform.processor()
