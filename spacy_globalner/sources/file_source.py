"""The base class of sources whose data is a file or an index directory."""

import hashlib
import os
import shutil
from pathlib import Path
from typing import Any, Generic, TypeVar

from .index.store import list_index_files

# In a saved config, this precedes the path of a source whose data is bundled.
BUNDLED_PREFIX = "bundled:"

_LINE_BASED_SUFFIXES = (".csv", ".tsv", ".txt")

T = TypeVar("T")


class FileSource(Generic[T]):
    """Opens its data on first use, separately in each process.

    path: The path in the config. `location` is where the data is: there, or in a saved pipeline.
    bundle: Whether saving the pipeline copies the data into it.
    """

    def __init__(self, path: Path, *, bundle: bool) -> None:
        self.prefers_bundle = str(path).startswith(BUNDLED_PREFIX)
        self.path = Path(str(path).removeprefix(BUNDLED_PREFIX))
        self.location = self.path.absolute()
        self.bundle = bundle
        self.had_final_newline = False
        self._opened: T | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_opened": None}

    def open(self) -> T:
        """Return the opened data. Raises ValueError if it is missing or corrupt."""
        if self._opened is None:
            self.had_final_newline = _has_final_newline(self.location)
            self._opened = self._open(self.location)
        return self._opened

    def set_location(self, location: Path) -> None:
        """Read the data from `location` from now on."""
        self.location, self._opened = location.absolute(), None

    def compute_fingerprint(self) -> str:
        """Return a hash that changes whenever the data does."""
        self.open()
        if self.location.is_file():
            with self.location.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        # Index files are immutable, and each build or commit gives them new names.
        files = list_index_files(self.location)
        listing = [(f.relative_to(self.location).as_posix(), f.stat().st_size) for f in files]
        return hashlib.sha256(repr(listing).encode()).hexdigest()

    def copy_data(self, destination: Path) -> None:
        """Copy the file, or the index's own files, to the new path `destination`."""
        if self.location.is_file():
            shutil.copyfile(self.location, destination)
            return
        for file in list_index_files(self.location):
            copy = destination / file.relative_to(self.location)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)

    def _open(self, location: Path) -> T:
        raise NotImplementedError


def _has_final_newline(path: Path) -> bool:
    if path.suffix.lower() not in _LINE_BASED_SUFFIXES or not path.is_file():
        return False
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        return file.read(1) == b"\n"
