"""Delivering a job's results: to a file through a journal, or directly to a stream."""

import errno
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from .chunks import CheckpointMismatchError, ChunkResult, Position
from .inputs import Input
from .journal import Journal
from .outputs import OutputFormat

# Yields the results after a position. The integer is the number of texts before it.
TagChunks = Callable[[Position, int], Iterable[ChunkResult]]


def deliver_to_stream(
    tag_chunks: TagChunks, output: Path | None, *, as_tables: bool
) -> Counter[str]:
    """Write to a device, a pipe or standard output. Rejections go to standard error."""
    counts: Counter[str] = Counter()
    with (
        _report_disk_full_error(output or "standard output", ""),
        open(output or sys.stdout.fileno(), "wb", closefd=bool(output)) as file,
    ):
        for result in tag_chunks(Position(), 0):
            counts += result.counts
            for rejection in result.rejections:
                print(f"Rejected {rejection['place']}: {rejection['reason']}", file=sys.stderr)
            if as_tables:
                _print_tables(result.results)
            else:
                file.write(result.results)
                file.flush()
    return counts


def _print_tables(results: bytes) -> None:
    from rich.console import Console

    from ..report.table import make_table

    console = Console()
    for line in results.splitlines():
        console.print(make_table(json.loads(line)))


def deliver_to_file(
    tag_chunks: TagChunks,
    source: Input,
    output: Path,
    output_format: OutputFormat,
    settings: dict[str, Any],
    *,
    restart: bool,
) -> Counter[str]:
    """Resume or start the job for `output`, and publish the file once it is complete."""
    journal = Journal(output)
    convert = partial(
        output_format.convert,
        journal.results_path,
        source=source,
        rejections=journal.rejections_path,
    )
    advice = " Free some space, and run the same command again to resume."
    try:
        with _report_disk_full_error(output, advice), journal.resume(settings, restart=restart):
            for result in tag_chunks(journal.position, journal.counts["documents"]):
                if journal.is_complete:
                    raise CheckpointMismatchError.for_input()
                journal.add_result(result)
            journal.publish(convert if output_format.needs_conversion else None)
    except CheckpointMismatchError as error:
        raise ValueError(
            f"An unfinished job for {output} {error}. Run that job again unchanged, with the same "
            "version, to finish it, or pass --restart to discard it."
        ) from None
    return journal.counts


@contextmanager
def _report_disk_full_error(output: object, advice: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(f"There is no space for {output}: {error.strerror}.{advice}") from None
