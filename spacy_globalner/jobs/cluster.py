"""Tagging chunks on Ray Data."""

import logging
import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..sources.web.source import WebSource
from .chunks import ChunkResult, Position, read_chunks
from .inputs import Input
from .loading import load_pipeline
from .outputs import OutputFormat
from .spec import ClusterSpec, Job, PipelineSpec
from .worker import Worker

# By default Ray retries forever, so a record that crashes every worker would hang the job.
# Ray 2.64 removes `max_task_retries` with no replacement, which is why setup.cfg excludes it.
_MAX_TASK_RETRIES = 3

Batch = dict[str, Any]


def tag_on_cluster(
    job: Job, cluster: ClusterSpec, nlp: Language, output_format: OutputFormat, start: Position
) -> Iterator[ChunkResult]:
    """Yield the results after `start` in order. One task, on this machine, reads the input."""
    with connect_to_ray(cluster.address) as ray:
        uses_gpu = job.pipeline.gpu_id >= 0
        worker_count = _count_workers(ray, cluster, "GPU" if uses_gpu else "CPU")
        # The reader claims no CPU, because the workers may hold them all.
        chunks = ray.data.from_items([0]).map_batches(
            _read_packed_chunks,
            fn_args=(job.source, start, Path.cwd()),
            batch_size=None,
            num_cpus=0,
            label_selector={"ray.io/node-id": ray.get_runtime_context().get_node_id()},
        )
        # Ray shows each worker only its own GPU.
        pipeline = job.pipeline._replace(gpu_id=0 if uses_gpu else -1)
        config = divide_rate_limits(nlp, worker_count)
        results = chunks.map_batches(
            _Actor,
            fn_constructor_args=(pipeline, config, output_format, Path.cwd()),
            batch_size=None,
            compute=ray.data.ActorPoolStrategy(size=worker_count),
            num_cpus=1,
            num_gpus=int(uses_gpu),
            max_task_retries=_MAX_TASK_RETRIES,
        )
        try:
            for batch in results.iter_batches(batch_size=None, prefetch_batches=0):
                yield from map(_unpack_item, batch["item"])
        except ray.exceptions.RayError as error:
            raise OSError(f"The Ray job failed: {error}") from None


def _count_workers(ray: Any, cluster: ClusterSpec, resource: str) -> int:
    available = int(ray.cluster_resources().get(resource, 0))
    worker_count = cluster.workers or available
    # A remote cluster may scale up.
    if not worker_count or (worker_count > available and not cluster.address):
        raise ValueError(f"Each worker needs a {resource}, and Ray has {available}.")
    return worker_count


@contextmanager
def connect_to_ray(address: str | None) -> Iterator[Any]:
    """Connect to the cluster at `address`, or start one on loopback. Yield the `ray` module."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    settings: dict[str, Any] = {}
    if address is None:
        # Otherwise Ray would accept work from anyone on the network.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        settings = {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    import ray.data

    ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **settings)
    try:
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        configure_data_context(ray.data.DataContext.get_current())
        # Ray prints a message when a worker dies, which must not mix with piped results.
        with redirect_stdout(sys.stderr):
            yield ray
    finally:
        ray.shutdown()


def configure_data_context(context: Any) -> None:
    """Set up Ray Data's `context` for an ordered stream of chunks."""
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_options.preserve_order = True
    # Each chunk is its own block, which goes to a worker as soon as it is read.
    context.target_max_block_size = 1
    # Under a web source's rate limit, a chunk can outlast the default timeout of 30 minutes.
    context.execution_no_progress_timeout_s = -1


def divide_rate_limits(nlp: Language, worker_count: int) -> dict[str, float]:
    """Return config overrides that divide each web source's `rate` among the workers."""
    return {
        f"components.{name}.sources.{key}.rate": source.settings.rate / worker_count
        for name, pipe in nlp.components
        for key, source in getattr(pipe, "sources", {}).items()
        if isinstance(source, WebSource)
    }


# An error is sent as an item, so that it arrives in order and with its own message.


def _pack_item(item: object) -> Batch:
    return {"item": [pickle.dumps(item)]}


def _unpack_item(packed: bytes) -> Any:
    item = pickle.loads(packed)
    if isinstance(item, Exception):
        raise item
    return item


def _read_packed_chunks(
    _: Batch, source: Input, start: Position, working_directory: Path
) -> Iterator[Batch]:
    os.chdir(working_directory)
    try:
        yield from map(_pack_item, read_chunks(source, start))
    except (ValueError, OSError) as error:
        yield _pack_item(error)


class _Actor:
    def __init__(
        self,
        pipeline: PipelineSpec,
        config: dict[str, float],
        output_format: OutputFormat,
        working_directory: Path,
    ) -> None:
        self._worker: Worker | OSError
        try:
            if working_directory.is_dir():
                os.chdir(working_directory)
            nlp = load_pipeline(pipeline, config)
            self._worker = Worker(nlp, output_format, pipeline.min_confidence)
        except (ValueError, OSError) as error:
            self._worker = OSError(f"A worker can't load the pipeline: {error}")

    def __call__(self, batch: Batch) -> Iterator[Batch]:
        for packed in batch["item"]:
            try:
                if isinstance(self._worker, OSError):
                    raise self._worker
                yield _pack_item(self._worker(_unpack_item(packed)))
            except (ValueError, OSError) as error:
                yield _pack_item(error)
