"""Rehearsal of the starting pipeline's predictions, which prevents catastrophic forgetting."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc, Span
from spacy.training import Example

from ...annotations import get_annotated_labels, set_annotated_labels
from ...pipeline.base.ner_pipe import NerPipe
from ...pipeline.retriever import ReferenceRetriever
from ..corpus import get_labels
from ..examples import copy_text
from ..prepare import has_sources, prepare_references
from .data import LabelledData
from .general_text import read_general_texts
from .links import remove_unusable_links
from .reference_examples import make_reference_docs

_RETRIEVAL_FACTORIES = ("reference_retriever", "mention_reranker", "reference_linker")
_MIN_REPLACED_ENTITIES = 5
# The fraction of the rehearsed words that are in examples with a reference.
_REFERENCE_FRACTION = 0.15

logger = logging.getLogger(__name__)


class RehearsalCorpus:
    """A reader whose one epoch lasts a whole run: a corpus, repeated, and general-domain text.

    The teacher labels the general text, and adds to the corpus the labels that it lacks and the
    references that the sources of the trained pipeline give.

    data: The labelled data, or the path of data of which nothing is held out.
    teacher: The name or directory of the starting pipeline.
    texts: A file with one text per line. None selects the package's own, for English.
    fraction: The fraction of `word_count` that comes from `texts`.
    word_count: The number of tokens in the run.
    """

    def __init__(
        self,
        data: LabelledData | str | Path | None,
        teacher: str,
        texts: str | None,
        fraction: float,
        word_count: int,
    ) -> None:
        if not 0.0 <= fraction < 1.0:
            raise ValueError(f"RehearsalCorpus requires 0 <= fraction < 1, got {fraction}.")
        if not isinstance(data, LabelledData):
            path = None if data is None else str(data)
            data = LabelledData(train=path, dev=path)
        self.data = data
        self.teacher = teacher
        self.texts = texts
        self.fraction = fraction
        self.word_count = word_count
        self.replaced_labels: dict[str, str] = {}
        self.make_progress_bar: Callable[..., Any] | None = None
        self._golds: list[Doc] = []

    def __call__(self, nlp: Language) -> Iterator[Example]:
        if not self._golds:
            self._golds = self._build_golds(nlp)
        # The encoder caches by Doc, so each repetition needs its own predicted Doc.
        return (Example(copy_text(nlp, gold), gold) for gold in self._golds)

    def _build_golds(self, nlp: Language) -> list[Doc]:
        golds, _ = self.data.read_splits(nlp, quiet=False)
        teacher = spacy.load(self.teacher)
        self._retrieve_references(nlp, teacher, golds)
        predictions = predict_without_references(teacher, golds)
        old_labels = get_ner_labels(teacher)
        self.replaced_labels = find_replaced_labels(golds, predictions)

        texts, _ = read_general_texts(self.texts, nlp.lang)
        general = _select_texts(nlp, texts, golds, old_labels, self.fraction * self.word_count)
        _label_general_docs(general, teacher, self.replaced_labels)
        _add_old_labels(golds, predictions, old_labels, self.replaced_labels)

        fraction = self.fraction if general else 0.0
        corpus_word_count = sum(map(len, golds))
        repeats = math.ceil((1 - fraction) * self.word_count / corpus_word_count)
        general_word_count = repeats * corpus_word_count * fraction / (1 - fraction)
        reference_docs = []
        has_retriever = any(isinstance(pipe, ReferenceRetriever) for _, pipe in nlp.components)
        if has_retriever and nlp.lang == "en":
            labels = old_labels - self.replaced_labels.keys()
            word_count = _REFERENCE_FRACTION * general_word_count
            reference_docs = make_reference_docs(nlp, labels, word_count)
            general_word_count -= sum(map(len, reference_docs))
        return golds * repeats + _repeat(general, general_word_count) + reference_docs

    def _retrieve_references(self, nlp: Language, teacher: Language, golds: list[Doc]) -> None:
        """Retrieve with `teacher`, whose weights are the same when a run is resumed."""
        for name, retriever in teacher.components:
            if isinstance(retriever, ReferenceRetriever) and name in nlp.component_names:
                trained_retriever: Any = nlp.get_pipe(name)
                for source_name, source in trained_retriever.sources.items():
                    retriever.set_source(source_name, source)
        if remove_unusable_links(teacher, golds):
            logger.warning("The link ids in the data match no entry, so they are not trained on.")
        if has_sources(teacher):
            prepared = prepare_references(teacher, golds)
            if self.make_progress_bar:
                prepared = self.make_progress_bar(prepared, "Retrieving", "texts", total=len(golds))
            golds[:] = list(prepared)


def get_ner_labels(nlp: Language) -> set[str]:
    """Return the labels of the pipeline's NER components."""
    pipes = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, NerPipe))
    return {label for pipe in pipes for label in pipe.labels}


def predict_without_references(nlp: Language, docs: Iterable[Doc]) -> list[Doc]:
    """Tag copies of `docs` with the NER components' labels only, and query no source."""
    disabled = [
        name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory in _RETRIEVAL_FACTORIES
    ]
    predictions = list(nlp.pipe((copy_text(nlp, doc) for doc in docs), disable=disabled))
    labels = get_ner_labels(nlp)
    for doc in predictions:
        doc.set_ents([entity for entity in doc.ents if entity.label_ in labels])
    return predictions


def find_replaced_labels(golds: Sequence[Doc], predictions: Sequence[Doc]) -> dict[str, str]:
    """Map each old label to the corpus's own name for the same entities, such as PERSON to PER.

    Rehearsing such a label would contradict the corpus.
    """
    pair_counts: Counter[tuple[str, str]] = Counter()
    old_counts: Counter[str] = Counter()
    new_counts: Counter[str] = Counter()
    for gold, predicted in zip(golds, predictions, strict=True):
        gold_labels = {(entity.start, entity.end): entity.label_ for entity in gold.ents}
        new_counts.update(gold_labels.values())
        for entity in _project_entities(predicted, gold):
            old_counts[entity.label_] += 1
            if new_label := gold_labels.get((entity.start, entity.end)):
                pair_counts[entity.label_, new_label] += 1
    return {
        old: new
        for (old, new), count in pair_counts.items()
        if old not in new_counts
        and count >= _MIN_REPLACED_ENTITIES
        and count > 0.7 * max(old_counts[old], new_counts[new])
    }


def _project_entities(predicted: Doc, gold: Doc) -> list[Span]:
    """Return the predicted entities as spans of `gold`, which has the same text."""
    spans = (gold.char_span(e.start_char, e.end_char, e.label_) for e in predicted.ents)
    return [span for span in spans if span is not None]


def _label_general_docs(docs: list[Doc], teacher: Language, replaced: Collection[str]) -> None:
    for doc, predicted in zip(docs, predict_without_references(teacher, docs), strict=True):
        entities = _project_entities(predicted, doc)
        doc.set_ents(
            [entity for entity in entities if entity.label_ not in replaced],
            missing=[entity for entity in entities if entity.label_ in replaced],
        )


def _add_old_labels(
    golds: list[Doc], predictions: list[Doc], old_labels: set[str], replaced: Collection[str]
) -> None:
    """Complete each gold Doc with the predictions for the labels that it isn't annotated for."""
    corpus_labels = get_labels(golds)
    for gold, predicted in zip(golds, predictions, strict=True):
        annotated_labels = get_annotated_labels(gold)
        excluded_labels = {*(annotated_labels or corpus_labels), *replaced}
        entities = [
            entity
            for entity in _project_entities(predicted, gold)
            if entity.label_ not in excluded_labels and not any(token.ent_type for token in entity)
        ]
        gold.set_ents(entities, default="unmodified")
        if annotated_labels is not None:
            set_annotated_labels(gold, sorted({*annotated_labels, *old_labels}))


def _select_texts(
    nlp: Language,
    texts: Iterable[str],
    golds: Iterable[Doc],
    old_labels: set[str],
    word_count: float,
) -> list[Doc]:
    """Tokenize texts up to `word_count`, except those that contain a name with a new label.

    The teacher would label that name differently from the corpus.
    """
    names = {
        entity.text for gold in golds for entity in gold.ents if entity.label_ not in old_labels
    }
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("name", [nlp.make_doc(name) for name in names])
    docs = []
    for doc in map(nlp.make_doc, texts):
        if word_count <= 0:
            break
        if not names or not matcher(doc):
            docs.append(doc)
            word_count -= len(doc)
    return docs


def _repeat(docs: list[Doc], word_count: float) -> list[Doc]:
    """Cycle through `docs` for about `word_count` tokens."""
    doc_count = round(len(docs) * word_count / sum(map(len, docs))) if docs else 0
    return list(islice(cycle(docs), doc_count))
