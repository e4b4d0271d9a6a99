"""Running a job: connecting its input, its workers and its output."""

import shutil
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from spacy.language import Language

from ..knowledge import load_knowledge_base
from ..pipeline.provenance import (
    compute_pipeline_fingerprint,
    get_source_fingerprints,
    list_pipeline_paths,
)
from ..references import attach_indexes
from .chunks import ChunkResult, Position, read_chunks
from .delivery import deliver_to_file, deliver_to_stream
from .inputs import DEFAULT_TEXT_COLUMN, STDIN, Input
from .journal import get_rejected_path
from .loading import load_pipeline
from .outputs import OutputFormat
from .rows import read_rows
from .spec import Job, check_outputs_outside
from .worker import FAILED_SOURCE_PREFIX, Worker

CORPUS_SOURCE = "corpus"

# Called as tqdm is, with (items, description, unit) and keyword arguments.
MakeProgressBar = Callable[..., Any]


def load_job_pipeline(job: Job) -> Language:
    """Load the pipeline for this process. With a cluster, only the workers use a GPU."""
    return load_pipeline(job.pipeline._replace(gpu_id=-1) if job.cluster else job.pipeline)


def run_job(job: Job, nlp: Language, make_progress_bar: MakeProgressBar) -> Counter[str]:
    """Run a validated `job` with `nlp` from `load_job_pipeline`. Return its counts."""
    job = job._replace(source=job.source._replace(max_length=nlp.max_length))
    output = job.output_file
    if output:
        check_outputs_outside(output, list_pipeline_paths(nlp))
    for_terminal = job.output is None and sys.stdout.isatty()
    output_format = OutputFormat(
        output.name if output else "", job.source.text_column, job.per_entity, for_terminal
    )
    settings = _describe_settings(job, nlp) if output else {}

    def tag_chunks(start: Position, text_count: int) -> Iterator[ChunkResult]:
        if job.cluster:
            from .cluster import tag_on_cluster

            results = tag_on_cluster(job, job.cluster, nlp, output_format, start)
        else:
            worker = Worker(nlp, output_format, job.pipeline.min_confidence)
            results = map(worker, read_chunks(job.source, start))
        with make_progress_bar(
            None, "Tagging", "texts", initial=text_count, disable=for_terminal
        ) as progress_bar:
            for result in results:
                yield result
                progress_bar.update(result.counts["documents"])

    with ExitStack() as stack:
        if job.corpus or job.cluster:
            directory = Path(stack.enter_context(TemporaryDirectory()))
            job = job._replace(source=_spool_stream(job.source, directory))
        if job.corpus:
            job, digest = _attach_corpus(job, nlp, directory / "index", make_progress_bar)
            settings[f"the index '{CORPUS_SOURCE}', which is built from the input"] = digest
        if output is None:
            return deliver_to_stream(tag_chunks, job.output, as_tables=for_terminal)
        return deliver_to_file(
            tag_chunks, job.source, output, output_format, settings, restart=job.restart
        )


def _describe_settings(job: Job, nlp: Language) -> dict[str, Any]:
    """Return what the results depend on apart from the input, keyed by a name for messages."""
    text_column = job.source.text_column
    options = {
        "--corpus": job.corpus,
        "--per-entity": job.per_entity,
        "--wikipedia": job.pipeline.wikipedia and load_knowledge_base().digest,
        "--labels": sorted(job.pipeline.labels or ()),
        "--min-confidence": job.pipeline.min_confidence,
        "--text-column": text_column != DEFAULT_TEXT_COLUMN and text_column,
    }
    return {
        "the pipeline": compute_pipeline_fingerprint(nlp),
        **{f"the index '{name}'": value for name, value in get_source_fingerprints(nlp).items()},
        **{name: value for name, value in options.items() if value},
    }


def _spool_stream(source: Input, directory: Path) -> Input:
    """Copy a stream to a file in `directory`, which can be read twice and by other processes."""
    if not source.is_stream:
        return source
    is_stdin = source.path == STDIN
    path = directory / ("stdin" if is_stdin else f"input-{source.path.name}")
    with (
        nullcontext(sys.stdin.buffer) if is_stdin else source.path.open("rb") as stream,
        path.open("wb") as copy,
    ):
        shutil.copyfileobj(stream, copy)
    return source._replace(path=path)


def _attach_corpus(
    job: Job, nlp: Language, directory: Path, make_progress_bar: MakeProgressBar
) -> tuple[Job, str]:
    """Index the input as a source of `nlp`. Return the job with that source, and a digest."""
    from .corpus import index_texts

    positions: deque[Position] = deque([Position()], maxlen=1)

    def read_texts() -> Iterator[str]:
        for chunk in read_chunks(job.source, Position()):
            positions.append(chunk.end)
            yield from (record.text for record in chunk.records.values())

    if next(read_texts(), None) is not None:
        index_texts(nlp, make_progress_bar(read_texts(), "Indexing", "texts"), directory)
        attach_indexes(nlp, {CORPUS_SOURCE: directory})
        references = (*job.pipeline.references, (CORPUS_SOURCE, str(directory)))
        job = job._replace(pipeline=job.pipeline._replace(references=references))
    return job, positions[0].digest


def format_summary(counts: Counter[str], output: Path | None) -> str:
    """Describe the `counts` of a job that wrote the file `output`, or a stream."""
    lines = [
        f"Tagged {counts['documents']:,} texts: {counts['entities']:,} entities, "
        f"{counts['look_ups']:,} queries, {counts['cache_hits']:,} cache hits, "
        f"{counts['rejected']:,} records rejected."
    ]
    if counts["rejected"] and output:
        first = next(read_rows(get_rejected_path(output)))
        lines.append(f"They are in {get_rejected_path(output)}, each with its reason. The first:")
        lines.append(f"{first['place']}: {first['reason']}")
    for key, count in counts.items():
        if key.startswith(FAILED_SOURCE_PREFIX):
            name = key.removeprefix(FAILED_SOURCE_PREFIX)
            lines.append(f"The source '{name}' failed for {count:,} texts: see `failed_sources`.")
    return "\n".join(lines)
