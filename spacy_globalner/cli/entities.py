"""`globalner entities`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .options import Encoding
from .progress import make_progress_bar, show_status


def entities(
    tagged: Annotated[
        list[Path],
        typer.Argument(
            metavar="TAGGED...",
            help="Outputs of `tag` in any format but HTML, directories of them, or the directory "
            "of an unfinished job.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .csv, .tsv, .xlsx, .jsonl or .parquet file. By default, JSONL on standard "
            "output.",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the output file.")
    ] = False,
) -> None:
    """List each real thing in tagged texts once, with its variants, counts and a stable id.

    The table is a valid list for --references.

    \b
    Examples:
      globalner entities tagged.jsonl --output entities.csv
      globalner entities january.parquet february.parquet -o entities.xlsx
    """
    from ..aggregation.table import EntityTable
    from ..io.text import check_encoding
    from ..jobs.entity_table import check_table_output, write_json_lines, write_table
    from ..jobs.tagged import read_tagged

    check_encoding(encoding)
    if output:
        check_table_output(output, tagged, overwrite=overwrite)
    documents = (mentions for path in tagged for mentions in read_tagged(path, encoding))
    with EntityTable() as table:
        for mentions in make_progress_bar(documents, "Reading", "texts"):
            table.add_document(mentions)
        with show_status("Grouping the names"):
            rows = table.build_rows()
    if output:
        write_table(rows, output)
    else:
        write_json_lines(rows, sys.stdout.buffer)
    mention_count = sum(row.mention_count for row in rows)
    typer.echo(f"Grouped {mention_count:,} mentions into {len(rows):,} entities.", err=True)
