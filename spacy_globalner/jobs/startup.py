"""Reducing the time that a job takes to start and to exit."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def defer_garbage_collection() -> Iterator[None]:
    """Disable the cyclic collector in the block, and skip its final pass at exit.

    Importing torch and transformers creates many long-lived objects, which it would rescan.
    """
    atexit.register(gc.freeze)
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
