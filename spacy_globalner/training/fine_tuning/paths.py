"""The output directory of a run, and the private work directory beside it."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ...io.atomic import copy_permissions
from ...io.destinations import check_contains_no_input, check_outside_inputs
from ...io.locking import lock_file

_LOCK = "lock"
# Version 0.5.0 left these copies of the user's data.
_SPLIT_COPIES = ("train.spacy", "dev.spacy")


def get_work_directory(output: Path) -> Path:
    """Return the directory for checkpoints, which `spacy package` must not copy with `output`."""
    target = output.resolve()
    return target.with_name(f"{target.name}.training")


def check_output_directory(output: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Raise ValueError if saving to `output` would change one of `inputs`, or any other file."""
    work_directory = get_work_directory(output)
    for directory in (output, work_directory):
        check_contains_no_input(directory, inputs)
        check_outside_inputs(directory, inputs)
    if _has_content(work_directory) and not (work_directory / _LOCK).exists():
        raise ValueError(f"{work_directory} holds other files. Choose another --output.")
    if _has_content(output):
        if not all((output / name).is_file() for name in ("meta.json", "config.cfg")):
            raise ValueError(f"{output} is not a pipeline. Choose another --output.")
        if not overwrite:
            raise ValueError(f"{output} already exists. Pass --overwrite to replace it.")


@contextmanager
def open_work_directory(output: Path) -> Iterator[Path]:
    """Create and lock the work directory, and delete it afterwards unless it holds a checkpoint."""
    directory = get_work_directory(output)
    directory.mkdir(parents=True, exist_ok=True)
    directory.chmod(0o700)
    is_unused = False
    try:
        with lock_file(directory / _LOCK, f"Another process is fine-tuning {output}."):
            try:
                for name in _SPLIT_COPIES:
                    (directory / name).unlink(missing_ok=True)
                yield directory
            finally:
                is_unused = all(path.name == _LOCK for path in directory.iterdir())
    finally:
        # Windows can't delete the lock file while it is open.
        if is_unused:
            with suppress(OSError):
                (directory / _LOCK).unlink(missing_ok=True)
                directory.rmdir()


def replace_output(output: Path, write: Callable[[Path], None]) -> None:
    """Call `write` with a path in the work directory, and then move the result to `output`."""
    staged, replaced = (get_work_directory(output) / name for name in ("staged", "replaced"))
    for directory in (staged, replaced):
        shutil.rmtree(directory, ignore_errors=True)
    write(staged)
    target = output.resolve()
    if target.exists():
        copy_permissions(target, staged)
        target.rename(replaced)
    staged.rename(target)
    shutil.rmtree(replaced, ignore_errors=True)


def _has_content(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()
