"""Listing the files in directories and .zip archives."""

import re
import zipfile
from collections.abc import Collection, Iterator
from pathlib import PurePath, PurePosixPath
from urllib.parse import unquote

from .files import File, get_file_type, open_bytes

# Left by operating systems, Office, Spark and Dask, or by an index inside its collection.
_IGNORED_NAMES = re.compile(
    r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini|globalner-(index\.\w+|data-\w+)"
    r"|_SUCCESS|_(common_)?metadata|_(started|committed)_\w+",
    re.IGNORECASE,
)
_MAX_LISTED_FILES = 5


def walk(path: File, types: Collection[str]) -> Iterator[tuple[PurePosixPath, File]]:
    """Yield the relative path and the file for each file under a directory or archive.

    A file whose type is not in `types` raises ValueError before any file is yielded.
    """
    if path.is_dir():
        files = list(_list_files(path, PurePosixPath()))
        if unsupported := [
            str(name) for name, file in files if get_file_type(file) not in {*types, ".zip"}
        ]:
            listed = ", ".join(unsupported[:_MAX_LISTED_FILES])
            if len(unsupported) > _MAX_LISTED_FILES:
                listed += f" and {len(unsupported) - _MAX_LISTED_FILES:,} more"
            raise ValueError(
                f"{path} holds files that can't be read: {listed}. "
                f"Move them away, or save them as one of {', '.join(types)}."
            )
        if not files:
            raise ValueError(f"{path} holds no files.")
        for name, file in files:
            if get_file_type(file) == ".zip":
                yield from ((name / inner, member) for inner, member in walk(file, types))
            else:
                yield name, file
        return
    with open_bytes(path) as raw:
        try:
            # macOS writes names in UTF-8 without saying so.
            archive = zipfile.ZipFile(raw, metadata_encoding="utf-8")
        except UnicodeDecodeError:
            raise ValueError(f"{path} has file names that aren't UTF-8. Unpack it.") from None
        with archive:
            _check_members(archive, path)
            archive.filename = str(path)  # For messages.
            yield from walk(zipfile.Path(archive), types)


def parse_partitions(relative_path: PurePath | None) -> dict[str, str | None]:
    """Return the Hive partition columns of a path such as year=2026/lang=en/part-0.parquet."""
    parts = (part.partition("=") for part in relative_path.parent.parts) if relative_path else ()
    return {
        unquote(name): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, separator, value in parts
        if name and separator
    }


def _list_files(directory: File, prefix: PurePosixPath) -> Iterator[tuple[PurePosixPath, File]]:
    children = {child.name: child for child in directory.iterdir()}
    if "corpus.jsonl" in children and children.keys() & {"queries.jsonl", "qrels"}:
        # A BEIR data set: the rest is its questions and answers.
        children = {"corpus.jsonl": children["corpus.jsonl"]}
    for name, child in sorted(children.items()):
        if _IGNORED_NAMES.fullmatch(name):
            continue
        if child.is_dir():
            yield from _list_files(child, prefix / name)
        else:
            yield prefix / name, child


def _check_members(archive: zipfile.ZipFile, path: File) -> None:
    for member in archive.infolist():
        try:
            archive.open(member).close()
        except RuntimeError as error:  # A password, or a method of compression that Python lacks.
            raise ValueError(f"Can't read {path}: {error}. Unpack it.") from None
