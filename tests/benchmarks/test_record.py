import importlib
import pkgutil

import pytest

import benchmarks
from benchmarks import record


@pytest.fixture
def results_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "RESULTS", tmp_path / "results")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.delenv("GLOBALNER_COMMIT", raising=False)


def test_writes_results_outside_a_git_checkout(results_directory, monkeypatch):
    record.write_results("example", {"system": {"f1": 1.0}}, command="run", threads=2)
    results = record.read_results("example")
    assert results["rows"] == {"system": {"f1": 1.0}}
    assert (results["command"], results["commit"], results["threads"]) == ("run", None, 2)
    assert results["hardware"]["cores"] >= 1
    monkeypatch.setenv("GLOBALNER_COMMIT", "abc123")
    assert record.get_commit() == "abc123"


def test_add_seed_replaces_only_that_seed(results_directory):
    for seed, f1 in [(1, 50.0), (0, 40.0), (1, 60.0)]:
        record.add_seed("example", seed, {"system": {"f1": f1}})
    assert record.read_results("example")["rows"]["system"] == {"seeds": [0, 1], "f1": [40.0, 60.0]}


def test_every_benchmark_imports():
    names = [module.name for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
    assert "benchmarks.speed" in names
    for name in names:
        importlib.import_module(name)
