"""`globalner tag`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import Encoding, GpuId, References, SizeOption, Wikipedia, parse_references
from .progress import make_progress_bar, show_status

# The exit status of a job that finished but rejected some records.
EXIT_RECORDS_REJECTED = 3


def tag(
    input_path: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            help="A file with one text per line; JSON, CSV, TSV, .xlsx or Parquet with a text "
            "column; a .md, .html or .spacy file; a directory or .zip; or - for standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .jsonl, .csv, .tsv, .xlsx, .parquet, .spacy or .html file."
        ),
    ] = None,
    references: References = None,
    wikipedia: Wikipedia = False,
    size: SizeOption = None,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="A trained pipeline, instead of an English one."),
    ] = None,
    labels: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Output only these labels.")
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(metavar="P", help="The lowest confidence of an entity, up to 1.")
    ] = None,
    per_entity: Annotated[
        bool, typer.Option("--per-entity", help="Write one row per mention, not per record.")
    ] = False,
    text_column: Annotated[
        str, typer.Option(metavar="NAME", help="The column that holds the text.")
    ] = "text",
    encoding: Encoding = "utf-8",
    input_format: Annotated[
        Literal["text", "jsonl"] | None,
        typer.Option("--format", help="Read one text or JSON object per line, whatever the name."),
    ] = None,
    corpus: Annotated[
        bool,
        typer.Option("--corpus", help="Index the input first, and retrieve from it as well."),
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the output file.")
    ] = False,
    restart: Annotated[
        bool, typer.Option("--restart", help="Discard an unfinished job for this output.")
    ] = False,
    gpu_id: GpuId = -1,
    ray: Annotated[bool, typer.Option("--ray", help="Run on Ray, on this machine.")] = False,
    ray_address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Run on this Ray cluster.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Ray's workers. By default, one per CPU or GPU.")
    ] = None,
) -> None:
    """Tag texts, and give each entity's link and evidence.

    If a job with --output is interrupted, run the same command again to resume it.

    \b
    Examples:
      globalner tag news.txt
      globalner tag posts.csv --text-column body -r companies.csv -o tagged.jsonl
      globalner tag mail/ --size small --labels PERSON,ORG --per-entity -o names.xlsx
    """
    from ..jobs.inputs import Input
    from ..jobs.spec import ClusterSpec, Job, PipelineSpec, validate_job
    from ..jobs.startup import defer_garbage_collection

    pipeline = PipelineSpec(
        model=model,
        size=size,
        references=tuple(parse_references(references)),
        labels=_parse_labels(labels) if labels else None,
        min_confidence=min_confidence,
        gpu_id=gpu_id,
        wikipedia=wikipedia,
    )
    job = Job(
        source=Input(input_path, input_format, encoding=encoding, text_column=text_column),
        pipeline=pipeline,
        output=output,
        per_entity=per_entity,
        corpus=corpus,
        cluster=ClusterSpec(ray_address, workers) if ray or ray_address or workers else None,
        overwrite=overwrite,
        restart=restart,
    )
    validate_job(job)
    with show_status("Loading the pipeline"), defer_garbage_collection():
        from ..jobs.runner import format_summary, load_job_pipeline, run_job

        nlp = load_job_pipeline(job)
    counts = run_job(job, nlp, make_progress_bar)
    typer.echo(format_summary(counts, job.output_file), err=True)
    if counts["rejected"]:
        raise typer.Exit(EXIT_RECORDS_REJECTED)


def _parse_labels(values: list[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, ",".join(values).split(","))))
