"""The description of a job, and its validation. This module imports neither spaCy nor torch."""

import logging
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ..io.atomic import is_special_file
from ..io.destinations import check_outside_inputs
from ..io.files import get_file_type
from ..io.text import check_encoding
from .chunks import Position, read_chunks
from .inputs import DEFAULT_TEXT_COLUMN, STDIN, UNSUPPORTED_TYPES, Input
from .journal import Journal, get_rejected_path
from .rows import RECORD_COLUMNS

# A path, or the name of a source and a path.
ReferenceSpec = str | tuple[str, str]


class PipelineSpec(NamedTuple):
    """What a process needs to load the job's pipeline.

    model: A directory or package for `spacy.load`, or None for an English pipeline.
    size: The size of the English pipeline, or None for the default.
    references: The indexes and list files to attach.
    labels: The only labels to output, or None for all.
    min_confidence: The lowest confidence of an entity, or None for the pipeline's own.
    gpu_id: The GPU to use, or -1 for the CPU.
    wikipedia: Whether to also link to the built-in knowledge base.
    """

    model: str | None = None
    size: str | None = None
    references: tuple[ReferenceSpec, ...] = ()
    labels: tuple[str, ...] | None = None
    min_confidence: float | None = None
    gpu_id: int = -1
    wikipedia: bool = False


class ClusterSpec(NamedTuple):
    """A Ray cluster. With no `address`, a local one. With no `workers`, one per CPU or GPU."""

    address: str | None = None
    workers: int | None = None


class Job(NamedTuple):
    """A tagging job.

    source: The input.
    pipeline: The pipeline.
    output: The output file, or None for standard output.
    per_entity: Whether an output row is a mention and not a record.
    corpus: Whether to index the input first, and use it as a source.
    cluster: Where to tag, or None for this process.
    overwrite: Whether to replace a finished output.
    restart: Whether to discard an unfinished job for `output`.
    """

    source: Input
    pipeline: PipelineSpec
    output: Path | None = None
    per_entity: bool = False
    corpus: bool = False
    cluster: ClusterSpec | None = None
    overwrite: bool = False
    restart: bool = False

    @property
    def output_file(self) -> Path | None:
        """The output if it is a regular file, and None if it is a stream."""
        return None if self.output is None or is_special_file(self.output) else self.output


def validate_job(job: Job) -> None:
    """Raise ValueError or OSError for each error that can be found without loading the model."""
    if job.source.path != STDIN and not job.source.path.exists():
        raise FileNotFoundError(f"There is no file {job.source.path}.")
    if job.corpus and job.cluster and job.cluster.address:
        raise ValueError(
            "A cluster can't read the index of --corpus. Use `globalner index-corpus`."
        )
    if job.cluster and not find_spec("ray"):
        raise ValueError('Ray is not installed. Install this package with its extra "ray".')
    _validate_pipeline(job.pipeline)
    if job.output_file:
        _validate_output(job, job.output_file)
    _validate_input(job.source)


def check_outputs_outside(output: Path, inputs: Sequence[Path]) -> None:
    """Raise ValueError if `output`, or its file of rejected records, is in one of `inputs`."""
    for path in (output, get_rejected_path(output)):
        check_outside_inputs(path, inputs)


def _get_reference_paths(pipeline: PipelineSpec) -> list[Path]:
    return [Path(item if isinstance(item, str) else item[1]) for item in pipeline.references]


def _validate_pipeline(pipeline: PipelineSpec) -> None:
    if pipeline.model and pipeline.size:
        raise ValueError("--size chooses an English pipeline, so it can't be used with --model.")
    if pipeline.labels is not None and not pipeline.labels:
        raise ValueError("--labels needs at least one label, as in --labels PERSON,ORG.")
    if pipeline.min_confidence is not None and not 0 < pipeline.min_confidence <= 1:
        raise ValueError(
            f"--min-confidence must be above 0 and at most 1, got {pipeline.min_confidence}."
        )
    for path in _get_reference_paths(pipeline):
        if not path.exists() and not path.name.startswith("prebuilt:"):
            raise FileNotFoundError(f"--references: there is no index at {path}, and no file.")


def _validate_output(job: Job, output: Path) -> None:
    file_type, source = get_file_type(output), job.source.path
    if output.is_dir():
        raise IsADirectoryError(f"{output} is a directory. Give --output the name of a file.")
    if file_type in (*UNSUPPORTED_TYPES, ".xlsm", ".zip"):
        raise ValueError(
            f"Can't write {file_type} files. End --output with .jsonl, .csv, .tsv, .xlsx, "
            ".parquet, .spacy or .html."
        )
    if job.per_entity and file_type in (".spacy", ".html", ".htm"):
        raise ValueError(f"--per-entity needs JSONL or a table as --output, not {file_type}.")
    # Standard input may be redirected from a file.
    inputs = [
        Path("/dev/stdin") if source == STDIN else source,
        *_get_reference_paths(job.pipeline),
    ]
    check_outputs_outside(
        output, inputs + ([Path(job.pipeline.model)] if job.pipeline.model else [])
    )
    for path in filter(Path.is_file, (output, get_rejected_path(output))):
        if not job.overwrite and (job.restart or not Journal(output).is_complete):
            raise FileExistsError(f"{path} exists. Pass --overwrite to replace it.")
    directory = next(parent for parent in output.absolute().parents if parent.exists())
    if not directory.is_dir() or not os.access(directory, os.W_OK):
        raise PermissionError(f"Can't write {output}: {directory} is not a writable directory.")


def _validate_input(source: Input) -> None:
    check_encoding(source.encoding)
    if source.text_column in RECORD_COLUMNS:
        raise ValueError(f"--text-column can't be {source.text_column}, an output column.")
    if source.text_column != DEFAULT_TEXT_COLUMN and source.path == STDIN and not source.format:
        raise ValueError("--text-column needs --format jsonl when the input is standard input.")
    # A stream can be read only once, and a DocBin only whole.
    if source.is_stream or get_file_type(source.path) == ".spacy":
        return
    # The readers' warnings are logged when the job reads the same records again.
    logger = logging.getLogger("spacy_globalner.io")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        next(read_chunks(source, Position()), None)
    finally:
        logger.setLevel(level)
