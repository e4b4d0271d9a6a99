"""`globalner evaluate`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..io.destinations import check_output_file
from .corpora import CORPUS_HELP, Overwrite, TagColumn, WordColumn
from .options import Encoding, GpuId, References, Wikipedia, parse_references
from .progress import make_progress_bar, show_status

_OUTPUT_SUFFIXES = (".json", ".html")


def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help=CORPUS_HELP)],
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            metavar="MODEL",
            help="Any spaCy pipeline's package or directory. May be repeated.",
        ),
    ] = None,
    size: Annotated[
        list[str] | None,
        typer.Option(
            metavar="base|small",
            help="An English pipeline to evaluate. May be repeated. The default is base, or none "
            "with --model or --predictions.",
        ),
    ] = None,
    predictions: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="A system's output for the same texts, in any format of GOLD. May be repeated.",
        ),
    ] = None,
    references: References = None,
    wikipedia: Wikipedia = False,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .json file, or an .html page with plots and every error. May be repeated.",
        ),
    ] = None,
    label_rules: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="OLD=NEW",
            help="Rename gold and predicted labels, as in GPE,FAC=LOC. May be repeated.",
        ),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="A,B", help="Score only these labels of the gold.")
    ] = None,
    exact_labels: Annotated[
        bool,
        typer.Option("--exact-labels", help="Don't rename PERSON to PER, GPE to LOC and so on."),
    ] = False,
    word_column: WordColumn = None,
    tag_column: TagColumn = None,
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
    gpu_id: GpuId = -1,
) -> None:
    """Score pipelines on your labelled data, with and without references.

    \b
    Examples:
      globalner evaluate gold.jsonl --references companies.csv -o scores.json
      globalner evaluate test.conll --size base --model en_core_web_sm -o report.html
      globalner evaluate test.conll --predictions other-system.conll
    """
    indexes = parse_references(references)
    index_paths = [item if isinstance(item, str) else item[1] for item in indexes]
    inputs = [gold, *(predictions or ()), *map(Path, [*index_paths, *(model or ())])]
    _check_outputs(output or (), inputs, overwrite)

    from rich.console import Console
    from spacy.vocab import Vocab

    from ..evaluation.evaluator import Evaluator
    from ..evaluation.labels import parse_label_map
    from ..evaluation.models import resolve_models
    from ..evaluation.predictions import collect_predictions, predict_entities
    from ..pipeline.provenance import list_pipeline_paths
    from ..report.scores import make_terminal_report, write_scores
    from ..training.corpus import read_corpus

    label_map = parse_label_map(label_rules or ())
    sizes = size or ([] if model or predictions else ["base"])
    models = resolve_models(sizes, model or (), has_references=bool(indexes), wikipedia=wikipedia)
    read_docs = partial(
        read_corpus, word_column=word_column, tag_column=tag_column, encoding=encoding
    )
    golds = read_docs(gold, Vocab())
    evaluator = Evaluator(
        golds,
        label_map=label_map,
        labels=[label.strip() for label in labels.strip(", ").split(",")] if labels else None,
        infer_labels=not exact_labels,
    )
    # Files are read first, so that an invalid one is reported before any pipeline runs.
    file_evaluations = []
    for path in predictions or ():
        docs, name = read_docs(path, Vocab(), is_predicted=True), str(path)
        file_evaluations.append(
            evaluator.evaluate(name, collect_predictions(docs, golds, name=name))
        )
    evaluations = []
    track = partial(make_progress_bar, unit="texts", total=len(golds), leave=False)
    for pipeline in models:
        with show_status(f"Loading {pipeline.name}"):
            nlp = pipeline.load(indexes, gpu_id, wikipedia=wikipedia)
        _check_outputs(output or (), list_pipeline_paths(nlp), overwrite)
        evaluations.append(
            evaluator.evaluate(pipeline.name, predict_entities(nlp, golds, track=track))
        )
    evaluations += file_evaluations
    Console(highlight=False).print(make_terminal_report(evaluations, golds))
    for path in output or ():
        write_scores(evaluations, golds, path, gold_name=gold.name)
        typer.echo(f"Wrote {path}", err=True)


def _check_outputs(outputs: Sequence[Path], inputs: Sequence[Path], overwrite: bool) -> None:
    for path in outputs:
        if path.suffix.lower() not in _OUTPUT_SUFFIXES:
            raise ValueError(f"--output must end in .json or .html, got {path}.")
        check_output_file(path, inputs, overwrite=overwrite)
