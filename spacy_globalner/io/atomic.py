"""Atomic file replacement that preserves the destination's mode, group and symbolic link."""

import errno
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# With the prefix, a temporary name stays under 255 bytes.
_MAX_NAME_CHARS = 50


def is_special_file(path: Path) -> bool:
    """Check whether `path` is a device or a pipe, such as /dev/stdout."""
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces the file `path` if the block succeeds.

    The temporary name ends as that of `path` does. A device or a pipe is yielded itself.
    """
    if is_special_file(path):
        yield path
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    name = f".partial-{uuid.uuid4().hex[:12]}-{path.name[-_MAX_NAME_CHARS:]}"
    temporary_path = target.with_name(name)
    try:
        if target.exists():
            # The destination may be private, so its new content is private from the start.
            temporary_path.touch(0o600)
        yield temporary_path
        replace_file(temporary_path, target)
    finally:
        temporary_path.unlink(missing_ok=True)


def replace_file(source: Path, destination: Path) -> None:
    """Flush `source` to disk and atomically move it to `destination`, or to its link target."""
    target = Path(os.path.realpath(destination))
    # A replacement that was interrupted may have left `source` read-only.
    if os.access(source, os.W_OK):
        with source.open("r+b") as file:
            os.fsync(file.fileno())
    if target.exists():
        copy_permissions(target, source)
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV or source.parent == target.parent:
            raise
        with atomic_write(target) as temporary_path:
            shutil.copyfile(source, temporary_path)
        source.unlink()


def copy_permissions(source: Path, destination: Path) -> None:
    """Give `destination` the mode of `source`, and its group and owner where permitted."""
    if sys.platform != "win32":
        status = source.stat()
        with suppress(OSError):
            os.chown(destination, -1, status.st_gid)
            os.chown(destination, status.st_uid, -1)
    shutil.copymode(source, destination)
