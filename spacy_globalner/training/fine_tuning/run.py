"""`globalner fine-tune`: from labelled data to a saved pipeline and its scores."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from thinc.api import Config

from ...english import get_pipeline_directory
from ...io.locking import lock_file
from ...pipeline.encoder import Encoder
from ...pipeline.shared.devices import require_gpu
from ...references import attach_indexes
from ..corpus import get_labels, read_corpus, write_corpus
from ..prepare import has_sources, prepare_references
from ..splitting import split_doc
from .checkpoint import Checkpoint
from .general_text import read_general_texts
from .links import remove_unusable_links
from .loop import run_training
from .plan import hold_out_dev, make_config
from .rehearsal import (
    get_ner_labels,
    predict_without_references,
)
from .report import make_report

CONFIG_NAME = "fine-tune.cfg"
REPORT_NAME = "fine-tune.json"

_MAX_DOC_TOKENS = 256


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

    @property
    def work_directory(self) -> Path:
        """Holds the corpora and checkpoints, which `spacy package` must not copy with `output`."""
        output = self.output.resolve()
        return output.with_name(f"{output.name}.training")


def get_shipped_model(size: str) -> str:
    """Return what `spacy.load` takes for the shipped pipeline of this size."""
    return "spacy_globalner" if size == "base" else str(get_pipeline_directory(size))


def fine_tune(
    settings: FineTuneSettings, log: Callable[[str], Any], make_progress_bar: Callable[..., Any]
) -> dict[str, Any]:
    """Train or resume, save the pipeline with its config, and return the report."""
    _check_paths(settings)
    if settings.gpu_id >= 0:
        require_gpu(settings.gpu_id)
    log(f"Loading {settings.model}")
    source = spacy.load(settings.model)
    old_labels = get_ner_labels(source)
    if not old_labels:
        raise ValueError(
            f"{settings.model} has no trained `context_tagger` or `doc_attention` to fine-tune."
        )
    train, dev = _read_splits(settings, source)
    if settings.references:
        attach_indexes(source, list(settings.references))
    if remove_unusable_links(source, train):
        log("The link ids in the data match no entry of --references, so they are not trained on")
    rehearsal = None if settings.rehearsal is None else str(settings.rehearsal.resolve())
    general = [source.make_doc(text) for text in read_general_texts(rehearsal, source.lang)[1]]
    directory = settings.work_directory
    directory.mkdir(parents=True, exist_ok=True)
    with lock_file(directory / "lock", f"Another process is fine-tuning {settings.output}."):
        config = _make_run_config(settings, source, train, rehearsal)
        checkpoint = _open_checkpoint(settings, source, config, train)
        if has_sources(source):
            prepared = prepare_references(source, train)
            train = list(make_progress_bar(prepared, "Retrieving", "texts", total=len(train)))
        write_corpus(train, Path(config["paths"]["train"]))
        write_corpus(dev, Path(config["paths"]["dev"]))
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
        _save_pipeline(nlp, config, report, settings)
        checkpoint.delete()
    return report


def _check_paths(settings: FineTuneSettings) -> None:
    output = settings.output.resolve()
    inputs = [settings.train, settings.dev, settings.rehearsal]
    for path in filter(None, inputs):
        if not path.exists():
            raise FileNotFoundError(f"There is no file or directory {path}.")
    references = [Path(item if isinstance(item, str) else item[1]) for item in settings.references]
    for path in filter(None, [*inputs, *references, Path(settings.model)]):
        for directory in (output, settings.work_directory):
            if path.exists() and path.resolve().is_relative_to(directory):
                raise ValueError(
                    f"The input {path} would be replaced along with {directory}. "
                    "Choose another --output."
                )
    if _has_content(settings.work_directory) and not (settings.work_directory / "lock").exists():
        raise ValueError(f"{settings.work_directory} holds other files. Choose another --output.")
    if _has_content(output):
        if not all((output / name).is_file() for name in ("meta.json", "config.cfg")):
            raise ValueError(f"{settings.output} is not a pipeline. Choose another --output.")
        if not settings.overwrite:
            raise ValueError(f"{settings.output} already exists. Pass --overwrite to replace it.")


def _has_content(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def _read_splits(settings: FineTuneSettings, nlp: Language) -> tuple[list[Doc], list[Doc]]:
    def read_docs(path: Path) -> list[Doc]:
        docs = read_corpus(path, nlp.vocab, tokenizer=nlp.make_doc, **settings.reader_options)
        if not get_labels(docs):
            raise ValueError(f"{path} has no entities.")
        return [doc for doc in docs if len(doc)]

    train = [part for doc in read_docs(settings.train) for part in split_doc(doc, _MAX_DOC_TOKENS)]
    if settings.dev is None:
        return hold_out_dev(train, settings.seed)
    return train, read_docs(settings.dev)


def _make_run_config(
    settings: FineTuneSettings, source: Language, train: Sequence[Doc], rehearsal: str | None
) -> Config:
    is_package = spacy.util.is_package(settings.model)
    config = make_config(source, word_count=sum(map(len, train)), steps=settings.steps)
    config["paths"] |= {
        "train": str(settings.work_directory / "train.spacy"),
        "dev": str(settings.work_directory / "dev.spacy"),
        "model": settings.model if is_package else _resolve_path(settings.model),
        "rehearsal": rehearsal,
    }
    config["system"]["seed"] = settings.seed
    config["initialize"]["after_init"]["references"] = [
        _resolve_path(item) if isinstance(item, str) else [item[0], _resolve_path(item[1])]
        for item in settings.references
    ]
    return config


def _resolve_path(name: str) -> str:
    """Make `name` absolute if it is a path, so that the config works from any directory."""
    return str(Path(name).resolve()) if Path(name).exists() else name


def _open_checkpoint(
    settings: FineTuneSettings, source: Language, config: Config, train: Sequence[Doc]
) -> Checkpoint:
    encoders = [pipe.fingerprint for _, pipe in source.components if isinstance(pipe, Encoder)]
    texts = [(doc.text, [(e.start, e.end, e.label_) for e in doc.ents]) for doc in train]
    fingerprint = hashlib.sha256(repr((config.to_str(), encoders, texts)).encode()).hexdigest()
    checkpoint = Checkpoint(settings.work_directory / "checkpoint", fingerprint)
    if checkpoint.is_from_other_run:
        if not settings.overwrite:
            raise ValueError(
                f"{checkpoint.directory} is from an interrupted run with other data or settings. "
                "Repeat that command to resume it, or pass --overwrite to start again."
            )
        checkpoint.delete()
    return checkpoint


def _save_pipeline(
    nlp: Language, config: Config, report: dict[str, Any], settings: FineTuneSettings
) -> None:
    """Write the pipeline in the work directory, and move it to the output once it is complete."""
    staged, replaced = (settings.work_directory / name for name in ("staged", "replaced"))
    for directory in (staged, replaced):
        shutil.rmtree(directory, ignore_errors=True)
    nlp.meta["performance"] = report["dev"]
    nlp.to_disk(staged)
    config.to_disk(staged / CONFIG_NAME, interpolate=False)
    srsly.write_json(staged / REPORT_NAME, report)
    output = settings.output.resolve()
    if output.exists():
        output.rename(replaced)
    staged.rename(output)
    shutil.rmtree(replaced, ignore_errors=True)
