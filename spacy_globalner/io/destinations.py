"""Checking that a command's output destroys none of its inputs."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from .atomic import is_special_file


def check_output_file(output: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Raise ValueError if `output` is in `inputs`, is a directory, or needs `overwrite`."""
    check_outside_inputs(output, inputs)
    if output.is_dir():
        raise ValueError(f"{output} is a directory. Set --output to a file name.")
    if output.is_file() and not overwrite:
        raise ValueError(f"{output} already exists. Pass --overwrite to replace it.")


def check_outside_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Raise ValueError if `output` is, or is inside, one of `inputs`, through any kind of link."""
    if is_special_file(output):
        return
    for path in inputs:
        if is_inside(output, path):
            is_same = output.exists() and output.samefile(path)
            relation = "the input" if is_same else "inside the input"
            name = "" if output == path else f" {path}"
            raise ValueError(f"{output} is {relation}{name}. Choose another --output.")
        if any(is_inside(output, link) for link in _find_links(path, set())):
            raise ValueError(
                f"{output} is inside the input {path}, through a link. Choose another --output."
            )


def check_contains_no_input(directory: Path, inputs: Iterable[Path]) -> None:
    """Raise ValueError if deleting `directory` would delete a part of one of `inputs`."""
    for path in filter(Path.exists, inputs):
        if any(is_inside(part, directory) for part in (path, *_find_links(path, set()))):
            raise ValueError(
                f"The input {path} would be replaced along with {directory}. "
                "Choose another --output."
            )


def is_inside(path: Path, other: Path) -> bool:
    """Check whether `path` is `other` or is under it. Only `other` has to exist."""
    # Comparing inodes also handles hard links, bind mounts and case-insensitive file systems.
    target = Path(os.path.realpath(path))
    return other.exists() and any(
        part.exists() and part.samefile(other) for part in (target, *target.parents)
    )


def _find_links(path: Path, visited: set[str]) -> Iterator[Path]:
    """Yield the symbolic links under the directory `path`, and under the targets of those."""
    if (target := os.path.realpath(path)) in visited:
        return
    visited.add(target)
    for root, directory_names, file_names in os.walk(target):
        children = (Path(root, name) for name in (*directory_names, *file_names))
        for link in filter(Path.is_symlink, children):
            yield link
            yield from _find_links(link, visited)
