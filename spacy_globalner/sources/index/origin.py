"""Recording which files an index was built from, so that only a rebuild replaces it by default."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...io.atomic import atomic_write
from ...io.destinations import check_outside_inputs
from . import store

# Origins that are not files.
_ROWS = "rows given in Python"
_UPDATES = "a series of updates"


@contextmanager
def guard_build(
    directory: Path,
    kind: str,
    inputs: Sequence[Path],
    *,
    overwrite: bool,
    is_same_collection: Callable[[], bool] = lambda: False,
) -> Iterator[None]:
    """Check that the block may build an index in `directory`, and then record its `inputs`.

    kind: The kind of the new index.
    inputs: The files and directories that are indexed. Empty for rows given in Python.
    overwrite: Whether to replace an index of another kind, or one built from other inputs.
    is_same_collection: Decides for an index that has no record of its inputs.
    """
    check_outside_inputs(directory, inputs)
    store.check_destination(directory, kind, overwrite=overwrite)
    origin = _describe_inputs(inputs, directory)
    if not overwrite and (description := store.describe_index(directory)):
        previous = _read_origin(directory)
        names = {name for spellings in origin for name in spellings}
        missing = [spellings[0] for spellings in previous if names.isdisjoint(spellings)]
        if missing or not (previous or is_same_collection()):
            source = f"from {missing[0]}" if missing else "from files that it doesn't record"
            advice = "add to it with `globalner index --update`, or " * (kind == "tantivy")
            raise ValueError(
                f"{directory} holds {description}, built {source}. Choose another directory, or "
                f"{advice}replace it with --overwrite."
            )
    yield
    _write_origin(directory, origin)


def record_update(directory: Path, path: Path, added_count: int) -> None:
    """Record that `added_count` entries from `path` were added to the index in `directory`."""
    if added_count:
        has_others = store.read_manifest(directory, "tantivy").metadata["entry_count"] > added_count
        _write_origin(
            directory, [[_UPDATES]] if has_others else _describe_inputs([path], directory)
        )


def _describe_inputs(inputs: Sequence[Path], directory: Path) -> list[list[str]]:
    """List each input's spellings. One still matches after a move of the project or of a link."""
    origin = []
    for path in inputs:
        spellings = [os.path.normpath(path.absolute()), os.path.realpath(path)]
        if path.absolute().anchor == directory.absolute().anchor:
            spellings.append(os.path.relpath(path, directory))
        origin.append(list(dict.fromkeys(spellings)))
    return origin or [[_ROWS]]


def _read_origin(directory: Path) -> list[list[str]]:
    path = directory / store.ORIGIN_NAME
    return json.loads(path.read_bytes()) if path.exists() else []


def _write_origin(directory: Path, origin: list[list[str]]) -> None:
    with atomic_write(directory / store.ORIGIN_NAME) as path:
        path.write_text(json.dumps(origin), "utf-8")
