"""Inter-process file locks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock


class FileLockedError(OSError, ValueError):
    """Another process or thread holds the lock."""


@contextmanager
def lock_file(path: Path, message: str = "", *, blocking: bool = False) -> Iterator[None]:
    """Hold an exclusive lock on `path`. The OS releases it if the process is killed.

    If it is taken, wait if `blocking`, or else raise FileLockedError with `message`.
    Windows can't delete `path`, or its directory, until the lock is released.
    """
    try:
        lock = filelock.FileLock(path).acquire(blocking=blocking)
    except filelock.Timeout:
        raise FileLockedError(message or f"Another process holds the lock {path}.") from None
    with lock:
        yield
