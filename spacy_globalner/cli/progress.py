"""Progress output on standard error, for a terminal or a log."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tqdm import tqdm


def make_progress_bar(
    items: Iterable[Any] | None, description: str, unit: str, **settings: Any
) -> "tqdm":
    """Make a tqdm bar that appears after one second, and updates a log only every 15."""
    from tqdm import tqdm

    interval = 0.1 if sys.stderr.isatty() else 15.0
    return tqdm(items, description, unit=f" {unit}", delay=1.0, mininterval=interval, **settings)


@contextmanager
def show_status(message: str) -> Iterator[None]:
    """Show `message` with a spinner while the block runs, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_interactive:
        console.print(message)
    with console.status(message):
        yield
