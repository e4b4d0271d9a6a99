"""The directory layout that all kinds of index share.

The manifest names the subdirectory with the data, which never changes. A build or an update fills
a new subdirectory and then replaces the manifest, so a failed or killed one leaves the old index
intact, and open readers are unaffected.
"""

import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ...io.atomic import atomic_write
from ...io.locking import lock_file
from ...io.versions import check_version

FORMAT = 3
# The record of the inputs. It has paths, so a saved pipeline gets no copy of it.
ORIGIN_NAME = "globalner-index.origin"

_MANIFEST = "globalner-index.json"
_LOCK = "globalner-index.lock"
_DATA_PREFIX = "globalner-data-"


class CorruptIndexError(ValueError):
    """An index's manifest or data can't be read."""


class IndexManifest(NamedTuple):
    """An index's data directory, the metadata that its kind defines, its kind and its format."""

    data: Path
    metadata: dict[str, Any]
    kind: str
    format: int


def check_destination(directory: Path, kind: str | None = None, *, overwrite: bool = False) -> None:
    """Raise ValueError if building an index in `directory` would destroy other data.

    If `kind` is given, an index of another kind or of a newer format needs `overwrite`.
    """
    if (directory / _MANIFEST).exists():
        if overwrite or kind is None:
            return
        try:
            manifest = _parse_manifest(directory)
        except CorruptIndexError:
            return
        if manifest.kind != kind:
            raise ValueError(
                f"{directory} holds a {manifest.kind} index, not a {kind} one. "
                "Choose another directory, or replace it with --overwrite."
            )
    elif directory.exists() and (
        directory.is_file() or not all(map(_is_own_file, directory.iterdir()))
    ):
        raise ValueError(f"{directory} holds other files, and no index. Choose a new directory.")


def describe_index(directory: Path) -> str | None:
    """Return a phrase such as "a tantivy index of 5 entries", or None if there is no index."""
    if not (manifest := _find_valid_manifest(directory)):
        return None
    count = manifest.metadata.get("entry_count")
    return f"a {manifest.kind} index" + (f" of {count:,} entries" if count else "")


@contextmanager
def stage_index(directory: Path, kind: str) -> Iterator[IndexManifest]:
    """Yield the manifest of an empty data directory, which on success becomes the index."""
    check_destination(directory)
    directory.mkdir(parents=True, exist_ok=True)
    with _lock_index(directory):
        # What a killed build left behind may be what fills the disk.
        if previous := _find_valid_manifest(directory):
            _remove_data_except(directory, previous.data)
        data = directory / f"{_DATA_PREFIX}{uuid.uuid4().hex[:12]}"
        manifest = IndexManifest(data, {}, kind, FORMAT)
        # A private index stays private.
        mode = previous.data.stat().st_mode if previous and previous.data.exists() else 0o777
        data.mkdir(mode & 0o777 | 0o700)
        try:
            yield manifest
            content = {"format": FORMAT, "kind": kind, "data": data.name}
            with atomic_write(directory / _MANIFEST) as path:
                path.write_text(json.dumps(content | {"facts": manifest.metadata}), "utf-8")
        except BaseException:
            shutil.rmtree(data, ignore_errors=True)
            raise
        _remove_data_except(directory, data)


def get_index_kind(directory: Path) -> str | None:
    """Return the kind of the index in `directory`, or None if it has no manifest."""
    return _parse_manifest(directory).kind if (directory / _MANIFEST).is_file() else None


def read_manifest(directory: Path, kind: str) -> IndexManifest:
    """Read the manifest in `directory`, or raise ValueError unless it is of this `kind`."""
    if not (directory / _MANIFEST).is_file():
        raise ValueError(
            f"There is no index at {directory}. "
            "Build one with `globalner index`, or correct the path."
        )
    manifest = _parse_manifest(directory)
    if manifest.kind != kind:
        raise ValueError(f"The index at {directory} is a {manifest.kind} index, not a {kind} one.")
    return manifest


@contextmanager
def open_manifest(directory: Path, kind: str) -> Iterator[IndexManifest]:
    """Yield the manifest, and report an error in opening its data as corruption."""
    manifest = read_manifest(directory, kind)
    try:
        yield manifest
    except (ValueError, KeyError, FileNotFoundError) as error:
        raise make_corruption_error(directory, error) from None


def list_index_files(directory: Path) -> list[Path]:
    """List the files of the index in `directory`, without locks or anything else stored there."""
    if not (directory / _MANIFEST).is_file():
        # An index that Lucene's own tools built.
        files = [*directory.glob("segments_*"), *directory.glob("_*.*")]
        return sorted(filter(Path.is_file, files))
    data_files = (
        path
        for path in _parse_manifest(directory).data.iterdir()
        if path.suffix != ".lock" and (path.name == ".managed.json" or path.name[0] != ".")
    )
    return [directory / _MANIFEST, *sorted(filter(Path.is_file, data_files))]


def make_corruption_error(directory: Path, cause: object) -> ValueError:
    """Make the error for an index whose data can't be read because of `cause`."""
    return CorruptIndexError(f"The index at {directory} is corrupt ({cause}). Build it again.")


def _lock_index(directory: Path) -> AbstractContextManager[None]:
    return lock_file(directory / _LOCK, f"Another process is writing the index at {directory}.")


def _is_own_file(path: Path) -> bool:
    return any(name in path.name for name in (_DATA_PREFIX, _LOCK, _MANIFEST, ORIGIN_NAME))


def _remove_data_except(directory: Path, kept_data: Path) -> None:
    for data in set(directory.glob(f"{_DATA_PREFIX}*")) - {kept_data}:
        shutil.rmtree(data)


def _find_valid_manifest(directory: Path) -> IndexManifest | None:
    try:
        return _parse_manifest(directory)
    except (ValueError, OSError):
        return None


def _parse_manifest(directory: Path) -> IndexManifest:
    try:
        content = json.loads((directory / _MANIFEST).read_text(encoding="utf-8"))
        version = content["format"]
        if version in range(1, FORMAT + 1):
            data = directory / content["data"]
            manifest = IndexManifest(data, content["facts"], content["kind"], version)
    except (ValueError, KeyError, TypeError) as error:
        raise make_corruption_error(directory, error) from None
    check_version(version, FORMAT, f"The index at {directory}")
    return manifest
