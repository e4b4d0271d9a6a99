"""The registered functions of fine-tune.cfg. `data` has the fields of `LabelledData`."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy import registry


@registry.readers("spacy-globalner.RehearsalCorpus.v2")
def make_train_reader(
    data: dict[str, Any],
    teacher: str,
    max_steps: int,
    batch_words: int,
    fraction: float = 0.3,
    texts: str | None = None,
) -> Callable[[Any], Iterable[Any]]:
    """Mix the train split with text that `teacher` labels, for a run of `max_steps` batches."""
    from ..training.fine_tuning.data import LabelledData
    from ..training.fine_tuning.rehearsal import RehearsalCorpus

    return RehearsalCorpus(LabelledData(**data), teacher, texts, fraction, max_steps * batch_words)


@registry.readers("spacy-globalner.DevCorpus.v1")
def make_dev_reader(data: dict[str, Any]) -> Callable[[Any], Iterable[Any]]:
    """Read the dev split of `data`."""
    from ..training.fine_tuning.data import LabelledData

    return LabelledData(**data).read_dev_examples


@registry.callbacks("spacy-globalner.AddLabels.v2")
def make_train_label_adder(data: dict[str, Any]) -> Callable[[Any], Any]:
    """Add the labels of the train split to sourced components, which spaCy doesn't initialize."""
    from ..training.fine_tuning.data import LabelledData

    return LabelledData(**data).add_train_labels


@registry.callbacks("spacy-globalner.AdaptToSource.v1")
def make_source_adapter(reference_width: int | None) -> Callable[[Any], Any]:
    """Attach `paths.index` to a sourced retriever, and scale the learning rate to the encoder."""
    from ..training.fine_tuning.setup import adapt_to_source

    return partial(adapt_to_source, reference_width=reference_width)
