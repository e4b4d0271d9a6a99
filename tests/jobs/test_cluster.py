"""`globalner tag` on a real Ray, on loopback."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import spacy

from spacy_globalner.jobs.cluster import configure_data_context, divide_rate_limits
from spacy_globalner.jobs.journal import Journal
from spacy_globalner.jobs.loading import load_pipeline
from spacy_globalner.jobs.spec import PipelineSpec

from ..util import SENTENCES, make_doc, parse_json_lines, run_python


def wait_until(condition, job):
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            job.terminate()
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.02)


def test_ray_output_equals_single_process_output_after_a_worker_is_killed(
    globalner, trained, trained_path, tmp_path
):
    texts = [make_doc(trained, sentence).text for sentence in SENTENCES] * 500
    lines = [f"{number} {text}".encode() for number, text in enumerate(texts)]
    (tmp_path / "in.txt").write_bytes(b"\n".join([*lines, b"\xff"]))
    command = ["-m", "spacy_globalner", "tag", "in.txt", "-m", str(trained_path), "-o"]
    settings = {"cwd": tmp_path, "env": {**os.environ, "OMP_NUM_THREADS": "1"}}
    assert globalner(*command[2:], "one.jsonl") == 3

    arguments = [sys.executable, *command, "ray.jsonl", "--ray"]
    with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True, **settings) as job:
        results = Journal(tmp_path / "ray.jsonl").results_path
        wait_until(lambda: results.exists() and results.stat().st_size, job)
        workers, addresses = [], set()
        for child in job.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                workers += [child] * ("MapWorker" in " ".join(child.cmdline()))
                addresses |= {c.laddr.ip for c in child.net_connections() if c.status == "LISTEN"}
        workers[0].kill()
        assert results.stat().st_size < (tmp_path / "one.jsonl").stat().st_size
        stderr = job.communicate(timeout=400)[1]
    assert job.returncode == 3, stderr
    assert "Tagged 3,000 texts" in stderr
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}
    for name in ("jsonl", "jsonl.rejected.jsonl"):
        assert (tmp_path / f"ray.{name}").read_bytes() == (tmp_path / f"one.{name}").read_bytes()


def test_workers_share_a_web_sources_rate(trained_path, tmp_path):
    web = {"@misc": "spacy-globalner.SearxngSource.v1", "url": "http://127.0.0.1:9", "rate": 6.0}
    nlp = spacy.load(trained_path, config={"components.reference_retriever.sources.web": web})
    nlp.to_disk(tmp_path)
    worker = load_pipeline(PipelineSpec(str(tmp_path)), divide_rate_limits(nlp, 4))
    assert worker.get_pipe("reference_retriever").sources["web"].settings.rate == pytest.approx(1.5)


def test_a_slow_chunk_has_no_timeout():
    from ray.data import DataContext

    context = DataContext()
    assert context.execution_no_progress_timeout_s > 0
    configure_data_context(context)
    assert context.execution_no_progress_timeout_s == -1


def test_tag_connects_to_a_cluster_by_address(trained_path, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        for cpus in (0, 1):
            cluster.add_node(num_cpus=cpus, node_ip_address="127.0.0.1", include_dashboard=False)
        arguments = ["tag", "-", "-m", trained_path, "--ray-address", cluster.address]
        result = run_python("-m", "spacy_globalner", *arguments, input="Visit Lima", cwd=tmp_path)
    finally:
        cluster.shutdown()
    assert [entity["text"] for entity in parse_json_lines(result.stdout)[0]["entities"]] == ["Lima"]
