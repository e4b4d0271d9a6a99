"""`retained_ner`: runs a replaced entity recognizer for the labels that only it has."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .base.component import Component
from .base.ner_pipe import ENTITY_ATTRIBUTES
from .shared.tagging_state import make_span_key


@Language.factory(
    "retained_ner", requires=[], assigns=ENTITY_ATTRIBUTES, default_config={"component": "ner"}
)
def make_retained_ner(nlp: Language, name: str, component: str, labels: list[str]) -> "RetainedNer":
    return RetainedNer(nlp, name, component=component, labels=labels)


class RetainedNer(Component):
    """Calls a disabled `ner` component, and keeps only its entities with certain labels.

    nlp: The pipeline that holds the recognizer, and serializes it.
    name: This component's name in the pipeline.
    component: The recognizer's name.
    labels: The labels to keep.
    """

    factory = "retained_ner"

    def __init__(self, nlp: Language, name: str, *, component: str, labels: Iterable[str]) -> None:
        super().__init__(nlp.vocab, name)
        self._nlp = nlp
        self.component = component
        self.retained_labels = tuple(labels)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.retained_labels

    def predict(self, docs: Sequence[Doc]) -> Any:
        """Return the recognizer's prediction for `docs`."""
        return self._get_recognizer().predict(docs)

    def set_annotations(self, docs: Sequence[Doc], predictions: Any) -> None:
        """Add the entities in `predictions` that have a retained label to `docs`."""
        preset_keys = [set(map(make_span_key, doc.ents)) for doc in docs]
        self._get_recognizer().set_annotations(docs, predictions)
        for doc, preset in zip(docs, preset_keys, strict=True):
            removed = [
                entity
                for entity in doc.ents
                if entity.label_ not in self.retained_labels and make_span_key(entity) not in preset
            ]
            doc.set_ents([], outside=removed, default="unmodified")
        self._release_encodings(docs)

    def _get_recognizer(self) -> Any:
        return self._nlp.get_pipe(self.component)
