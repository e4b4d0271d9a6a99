"""`globalner fine-tune`: from labelled data to a saved pipeline and its scores."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from thinc.api import Config

from ...annotations import get_annotated_labels, get_references
from ...english import get_pipeline_directory
from ...pipeline.provenance import (
    compute_pipeline_fingerprint,
    get_source_fingerprints,
    list_pipeline_paths,
)
from ...pipeline.shared.devices import require_gpu
from ...references import attach_indexes
from ..corpus import get_labels
from .checkpoint import Checkpoint
from .data import LabelledData
from .general_text import read_general_texts
from .loop import run_training
from .paths import check_output_directory, open_work_directory, replace_output
from .plan import make_config
from .rehearsal import get_ner_labels, predict_without_references
from .report import make_report

CONFIG_NAME = "fine-tune.cfg"
REPORT_NAME = "fine-tune.json"

_GOLD_ATTRIBUTES = ["ORTH", "SPACY", "SENT_START", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID"]


@dataclass(frozen=True)
class FineTuneSettings:
    """The options of `globalner fine-tune`. `reader_options` are keywords of `read_corpus`."""

    train: Path
    output: Path
    model: str = "spacy_globalner"
    dev: Path | None = None
    references: Sequence[str | tuple[str, str]] = ()
    rehearsal: Path | None = None
    steps: int | None = None
    seed: int = 0
    gpu_id: int = -1
    overwrite: bool = False
    reader_options: dict[str, Any] = field(default_factory=dict)


def get_shipped_model(size: str) -> str:
    """Return what `spacy.load` takes for the shipped pipeline of this size."""
    return "spacy_globalner" if size == "base" else str(get_pipeline_directory(size))


def fine_tune(
    settings: FineTuneSettings, log: Callable[[str], Any], make_progress_bar: Callable[..., Any]
) -> dict[str, Any]:
    """Train or resume, save the pipeline with its config, and return the report."""
    output, inputs = settings.output, _list_inputs(settings)
    check_output_directory(output, inputs, overwrite=settings.overwrite)
    if settings.gpu_id >= 0:
        require_gpu(settings.gpu_id)
    log(f"Loading {settings.model}")
    source = spacy.load(settings.model)
    old_labels = get_ner_labels(source)
    if not old_labels:
        raise ValueError(
            f"{settings.model} has no trained `context_tagger` or `doc_attention` to fine-tune."
        )
    pipeline_fingerprint = compute_pipeline_fingerprint(source)
    check_output_directory(output, list_pipeline_paths(source), overwrite=settings.overwrite)
    data = LabelledData(
        str(settings.train.resolve()),
        None if settings.dev is None else str(settings.dev.resolve()),
        settings.seed,
        **settings.reader_options,
    )
    train, dev = data.read_splits(source)
    if settings.references:
        attach_indexes(source, list(settings.references))
    config = _make_run_config(settings, source, data, sum(map(len, train)))
    general_texts = read_general_texts(config["paths"]["rehearsal"], source.lang)
    general = [source.make_doc(text) for text in general_texts[1]]
    fingerprint = _hash_values(
        config.to_str(),
        pipeline_fingerprint,
        get_source_fingerprints(source),
        general_texts,
        *map(_describe_gold, [*train, *dev]),
    )
    with open_work_directory(output) as directory:
        checkpoint = _open_checkpoint(directory / "checkpoint", fingerprint, settings.overwrite)
        labels, step_count = get_labels(train), config["training"]["max_steps"]
        log(f"Training {labels} on {len(train):,} texts for {step_count:,} steps")
        if checkpoint.step_count:
            log(f"Resuming after step {checkpoint.step_count:,}")

        log("Labelling rehearsal text with the starting pipeline")
        general_before, dev_before = (predict_without_references(source, d) for d in (general, dev))
        del source
        nlp = init_nlp(config.copy(), use_gpu=settings.gpu_id)
        corpus = run_training(nlp, checkpoint, make_progress_bar)

        kept_labels = old_labels - {*labels, *corpus.replaced_labels}
        report = make_report(nlp, dev, labels, kept_labels, dev_before, general_before)
        report |= {"steps": step_count, "replaced_labels": corpus.replaced_labels}
        replace_output(output, partial(_save_pipeline, nlp, config, report))
        checkpoint.delete()
    return report


def _list_inputs(settings: FineTuneSettings) -> list[Path]:
    paths = list(filter(None, [settings.train, settings.dev, settings.rehearsal]))
    for path in paths:
        if not path.exists():
            raise FileNotFoundError(f"There is no file or directory {path}.")
    references = [Path(item if isinstance(item, str) else item[1]) for item in settings.references]
    return [*paths, *references, Path(settings.model)]


def _make_run_config(
    settings: FineTuneSettings, source: Language, data: LabelledData, word_count: int
) -> Config:
    is_package = spacy.util.is_package(settings.model)
    config = make_config(source, word_count=word_count, steps=settings.steps)
    references = [
        _resolve_path(item) if isinstance(item, str) else [item[0], _resolve_path(item[1])]
        for item in settings.references
    ]
    config["paths"] |= {
        "train": data.train,
        "dev": data.dev,
        "index": references or None,
        "model": settings.model if is_package else _resolve_path(settings.model),
        "rehearsal": None if settings.rehearsal is None else str(settings.rehearsal.resolve()),
    }
    config["system"]["seed"] = settings.seed
    config["data"] |= settings.reader_options
    return config


def _resolve_path(name: str) -> str:
    """Make `name` absolute if it is a path, so that the config works from any directory."""
    return str(Path(name).resolve()) if Path(name).exists() else name


def _describe_gold(doc: Doc) -> tuple[object, ...]:
    attributes = doc.to_array(_GOLD_ATTRIBUTES).tobytes()  # type: ignore[arg-type]
    return attributes, sorted(get_annotated_labels(doc) or ()), get_references(doc)


def _hash_values(*values: object) -> str:
    digest = hashlib.sha256()
    for value in values:
        digest.update(repr(value).encode())
    return digest.hexdigest()


def _open_checkpoint(directory: Path, fingerprint: str, overwrite: bool) -> Checkpoint:
    checkpoint = Checkpoint(directory, fingerprint)
    if checkpoint.is_from_other_run:
        if not overwrite:
            raise ValueError(
                f"{directory} is from an interrupted run with other data or settings. "
                "Repeat that command on the same files to resume it, or pass --overwrite to start "
                "again."
            )
        checkpoint.delete()
    return checkpoint


def _save_pipeline(nlp: Language, config: Config, report: dict[str, Any], directory: Path) -> None:
    nlp.meta["performance"] = report["dev"]
    nlp.to_disk(directory)
    config.to_disk(directory / CONFIG_NAME, interpolate=False)
    srsly.write_json(directory / REPORT_NAME, report)
