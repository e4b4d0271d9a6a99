"""`globalner fine-tune`."""

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from .corpora import CORPUS_HELP, Overwrite, TagColumn, WordColumn
from .options import Encoding, GpuId, References, SizeOption, parse_references
from .progress import make_progress_bar


def fine_tune(
    train: Annotated[Path, typer.Argument(help=CORPUS_HELP)],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The directory to save the pipeline in.")
    ],
    dev: Annotated[
        Path | None, typer.Option(help="Labelled data to score on. By default a tenth of TRAIN.")
    ] = None,
    references: References = None,
    size: SizeOption = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", help="Another pipeline to start from.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(min=1, help="The number of updates. By default from TRAIN's size.")
    ] = None,
    rehearsal: Annotated[
        Path | None,
        typer.Option(help="UTF-8 text, one per line, on which to keep the old labels."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The random seed.")] = 0,
    gpu_id: GpuId = -1,
    word_column: WordColumn = None,
    tag_column: TagColumn = None,
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Fine-tune a pipeline on your labelled data, keeping its labels. Rerun to resume.

    \b
    Example:
      globalner fine-tune doccano.jsonl --references drugs.csv --output tuned
    """
    if size is not None and model is not None:
        raise typer.BadParameter("Pass either --size or --model, not both.")

    from ..training.fine_tuning import report, run

    settings = run.FineTuneSettings(
        train,
        output,
        model=model or run.get_shipped_model(size or "base"),
        dev=dev,
        references=parse_references(references),
        rehearsal=rehearsal,
        steps=steps,
        seed=seed,
        gpu_id=gpu_id,
        overwrite=overwrite,
        reader_options={"word_column": word_column, "tag_column": tag_column, "encoding": encoding},
    )
    scores = run.fine_tune(settings, partial(typer.echo, err=True), make_progress_bar)
    typer.echo(report.format_report(scores))
    config_path = shlex.quote(str(output / run.CONFIG_NAME))
    typer.echo(
        f"Saved the pipeline to {output}. To repeat the run: spacy train {config_path} -o DIR"
    )
