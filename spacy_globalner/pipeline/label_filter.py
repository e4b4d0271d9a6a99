"""`label_filter`: removes predicted entities that don't have one of the given labels."""

from collections.abc import Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotations import set_confidence, set_entry, set_first_label, set_occurrences
from .base.component import Component
from .base.ner_pipe import ENTITY_ATTRIBUTES
from .shared.tagging_state import make_span_key


@Language.factory("label_filter", requires=["doc.ents"], assigns=ENTITY_ATTRIBUTES)
def make_label_filter(nlp: Language, name: str, labels: list[str]) -> "LabelFilter":
    return LabelFilter(nlp.vocab, name, labels=labels)


class LabelFilter(Component):
    """Filters after decoding and linking, so a removed entity never gets another label.

    Entities that other components set before the tagger are kept.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    labels: The labels to keep.
    """

    factory = "label_filter"

    def __init__(self, vocab: Vocab, name: str, *, labels: Iterable[str]) -> None:
        super().__init__(vocab, name)
        self.allowed_labels = frozenset(labels)

    def predict(self, docs: Sequence[Doc]) -> list[list[Span]]:
        """Return the entities to remove from each of `docs`."""
        return [
            [
                entity
                for entity in doc.ents
                if entity.label_ not in self.allowed_labels
                and make_span_key(entity) not in self.encoder.get_tagging_state(doc).preset_spans
            ]
            for doc in docs
        ]

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[Span]]) -> None:
        """Remove the entities in `predictions` from `docs`, with their annotations."""
        for doc, entities in zip(docs, predictions, strict=True):
            for entity in entities:
                for clear in (set_confidence, set_first_label, set_entry):
                    clear(entity, None)
                set_occurrences(entity, ())
                for token in entity:
                    token.ent_kb_id = 0
            if entities:
                doc.set_ents([], outside=entities, default="unmodified")
        self._release_encodings(docs)
