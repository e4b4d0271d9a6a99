"""Registered encoders and heads, and the batcher, reader, logger and callbacks for training."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from spacy import registry


@registry.architectures("spacy-globalner.TransformerEncoder.v1")
def make_transformer_encoder(
    name: str = "FacebookAI/roberta-base",
    revision: str = "main",
    frozen_layers: int = 0,
    lora_rank: int = 0,
    precision: str = "auto",
    dropout: float | None = None,
    layers: int | None = None,
    knowledge_base: bool | str = True,
    train_exits: bool = False,
    exit_threshold: float | None = 0.995,
) -> Any:
    from ..nn.transformer import TransformerEncoder

    return TransformerEncoder(
        name,
        revision=revision,
        frozen_layers=frozen_layers,
        lora_rank=lora_rank,
        precision=precision,
        dropout=dropout,
        layers=layers,
        knowledge_base=knowledge_base,
        train_exits=train_exits,
        exit_threshold=exit_threshold,
    )


@registry.architectures("spacy-globalner.BiLstmEncoder.v1")
def make_bilstm_encoder(
    width: int = 256, filters: int = 64, dropout: float = 0.3, vector_dropout: float = 0.15
) -> Any:
    from ..nn.bilstm import BiLstmEncoder

    return BiLstmEncoder(
        width=width, filters=filters, dropout=dropout, vector_dropout=vector_dropout
    )


@registry.architectures("spacy-globalner.TaggingHead.v1")
def make_tagging_head_factory() -> Any:
    """Return the function from (input_width, label_count) to a linear layer under a CRF."""
    from ..nn.head import TaggingHead

    return TaggingHead


@registry.architectures("spacy-globalner.DocumentHead.v1")
def make_document_head_factory(attention_width: int = 64) -> Any:
    """Return the function that creates MEID's head, whose scorers have `attention_width` units."""
    from ..nn.meid import DocumentHead

    if attention_width < 4:
        raise ValueError(f"`attention_width` must be at least 4, got {attention_width}.")
    return partial(DocumentHead, attention_width=attention_width)


@registry.loggers("spacy-globalner.ProgressLogger.v1")
def make_progress_logger() -> Callable[..., Any]:
    from ..training.logger import set_up_logger

    return set_up_logger


@registry.batchers("spacy-globalner.Batcher.v1")
def make_batcher(
    words: int = 320,
    keep_empty: float = 1.0,
    swap_names: float = 0.0,
    lower_case: float = 0.0,
    split_punctuation: float = 0.0,
    max_doc_words: int | None = None,
) -> Callable[[Iterable[Any]], Iterator[list[Any]]]:
    from ..training.augmentation import Augmenter
    from ..training.batcher import batch_examples

    augmenter = Augmenter(swap_names, lower_case, split_punctuation)
    return partial(
        batch_examples,
        words=words,
        keep_empty=keep_empty,
        augmenter=augmenter,
        max_doc_words=max_doc_words,
    )


@registry.readers("spacy-globalner.RehearsalCorpus.v1")
def make_rehearsal_corpus(
    path: str | None,
    teacher: str,
    max_steps: int,
    batch_words: int,
    fraction: float = 0.3,
    texts: str | None = None,
) -> Callable[[Any], Iterable[Any]]:
    """Mix a corpus with text that `teacher` labels, for a run of `max_steps` batches."""
    from ..training.fine_tuning.rehearsal import RehearsalCorpus

    return RehearsalCorpus(path, teacher, texts, fraction, max_steps * batch_words)


@registry.callbacks("spacy-globalner.AddLabels.v1")
def make_label_adder(corpus: str | None) -> Callable[[Any], Any]:
    """Add the labels of `corpus` to sourced components, which spaCy doesn't initialize."""
    from ..training.labels import add_corpus_labels

    return partial(add_corpus_labels, corpus=corpus)


@registry.callbacks("spacy-globalner.FineTuneSetup.v1")
def make_fine_tune_setup(
    model: str, trained_layers: int, head_rate_factor: float, references: list[Any] | None = None
) -> Callable[[Any], Any]:
    """Freeze the lower layers of a sourced encoder, and copy the tokenizer of `model`."""
    from ..training.fine_tuning.setup import set_up_fine_tuning

    return partial(
        set_up_fine_tuning,
        model=model,
        trained_layers=trained_layers,
        head_rate_factor=head_rate_factor,
        references=references or [],
    )


@registry.callbacks("spacy-globalner.WarmStart.v1")
def make_warm_start(pipeline: str | None) -> Callable[[Any], Any]:
    """Load the weights of the pipeline directory `pipeline`, if any, after initialization."""
    from ..training.weights import load_initial_weights

    return partial(load_initial_weights, pipeline=pipeline)


@registry.callbacks("spacy-globalner.AverageWeights.v1")
def make_weight_averager(max_steps: int, share: float = 0.6) -> Callable[[Any, Any], None]:
    from ..training.averaging import WeightAverager

    return WeightAverager(max_steps, share)
