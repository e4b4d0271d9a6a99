"""File types, and opening files that may be compressed or inside a .zip archive."""

import lzma
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

JSONL = (".jsonl", ".ndjson", ".json")
TEXTS = (".txt", ".text", ".md", ".markdown", ".rst")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")

File = Path | zipfile.Path

_READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, ZstdError)


def strip_compression_suffix(path: File) -> PurePath:
    """Return the name of `path` without a suffix in COMPRESSED."""
    name = PurePath(path.name)
    return name.with_suffix("") if name.suffix.lower() in COMPRESSED else name


def get_file_type(path: File) -> str:
    """Return the lowercase suffix of `path`, ignoring a compression suffix."""
    return strip_compression_suffix(path).suffix.lower()


def wrap_compression(file: IO[bytes], mode: str, name: str) -> IO[bytes]:
    """Wrap `file` in the codec that the suffix of `name` calls for, if any."""
    if PurePath(name).suffix.lower() not in COMPRESSED:
        return file
    # smart_open imports every transport that is installed, which slows start-up.
    from smart_open.compression import compression_wrapper

    return compression_wrapper(file, mode, filename=name)


@contextmanager
def open_bytes(path: File) -> Iterator[IO[bytes]]:
    """Open `path` for reading, and decompress it."""
    with path.open("rb") as raw:
        try:
            with wrap_compression(raw, "rb", path.name) as file:
                yield file
        except _READ_ERRORS as error:
            raise ValueError(f"{path} is truncated or corrupt: {error}") from None


@contextmanager
def open_seekable(path: File) -> Iterator[IO[bytes]]:
    """Open `path` for random access, through a temporary copy if it is compressed."""
    if isinstance(path, Path) and path.suffix.lower() not in COMPRESSED:
        with path.open("rb") as file:
            yield file
        return
    with tempfile.TemporaryFile() as copy:
        with open_bytes(path) as file:
            shutil.copyfileobj(file, copy)
        copy.seek(0)
        yield copy
