"""Options that several commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

import typer

References = Annotated[
    list[str] | None,
    typer.Option(
        "--references",
        "-r",
        metavar="[NAME=]PATH",
        help="A list file or an index to retrieve from, as the source NAME (catalogue by "
        "default). It replaces the pipeline's source of that name. May be repeated.",
    ),
]
Size = Literal["base", "small"]
SizeOption = Annotated[
    Size | None,
    typer.Option("--size", help="The English pipeline: base (the default) or the faster small."),
]
Wikipedia = Annotated[
    bool,
    typer.Option(
        "--wikipedia", help="Also link to the built-in knowledge base, below your own sources."
    ),
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")]
Encoding = Annotated[
    str,
    typer.Option("--encoding", metavar="NAME", help="The input's encoding, such as windows-1252."),
]


def parse_references(values: Iterable[str] | None) -> list[str | tuple[str, str]]:
    """Convert each PATH or NAME=PATH of --references to an item for `attach_indexes`."""
    references: list[str | tuple[str, str]] = []
    for value in values or ():
        name, separator, path = value.partition("=")
        references.append((name, path) if separator and not Path(value).exists() else value)
    return references
