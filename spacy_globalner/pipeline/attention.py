"""`doc_attention`: tags each word with attention over its other occurrences in the Doc."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from ..annotations import set_occurrences
from ..nn.head import TaggingHead
from ..nn.meid import Attended, compute_class_loss, compute_partial_loss
from .base.component import GetExamples
from .base.crf_pipe import HeadFactory
from .base.decoding import Knots
from .base.ner_pipe import ENTITY_ATTRIBUTES, INHERIT, SCORE_WEIGHTS, Inherit, NerPipe
from .base.tag_mask import LabelGroups
from .shared.chunked_attention import attend_in_chunks
from .shared.encoding import CHUNK_WORDS, DocEncoding, EncodedBatch, ScoredSpan
from .shared.occurrences import find_occurrences, make_word_ids
from .shared.tagging_state import LatestStates
from .tagger import ContextTagger

DEFAULT_CONFIG = {
    "model": {"@architectures": "spacy-globalner.DocumentHead.v1"},
    "label_groups": {},
    "semantic": True,
    "me_informed": True,
    "width": 256,
    "nearest": 12,
    "min_confidence": INHERIT,
    "temperature": INHERIT,
    "calibration": None,
    "learn_rate_factor": 20.0,
}


@Language.factory(
    "doc_attention",
    requires=[],
    assigns=[*ENTITY_ATTRIBUTES, "span._.confidence", "span._.occurrences"],
    default_config=DEFAULT_CONFIG,
    default_score_weights=SCORE_WEIGHTS,
)
def make_attention(
    nlp: Language,
    name: str,
    model: Any,
    label_groups: dict[str, list[str]],
    semantic: bool,
    me_informed: bool,
    width: int,
    nearest: int,
    min_confidence: float | Literal["inherit"] | None,
    temperature: float | Literal["inherit"],
    calibration: list[list[float]] | None,
    learn_rate_factor: float,
) -> "DocAttention":
    return DocAttention(
        nlp.vocab,
        name,
        make_head=model,
        label_groups=label_groups,
        semantic=semantic,
        me_informed=me_informed,
        width=width,
        nearest=nearest,
        min_confidence=min_confidence,
        temperature=temperature,
        calibration=calibration,
        learn_rate_factor=learn_rate_factor,
    )


class AttentionPrediction(NamedTuple):
    """A Doc's entities, and each word's attended words and their weights: (words, slots)."""

    entities: list[ScoredSpan]
    keys: numpy.ndarray
    weights: numpy.ndarray


class DocAttention(NerPipe):
    """MEID over each word's hidden state: the augmented one if a tagger re-encoded the word.

    The other parameters are NerPipe's.

    semantic: Whether to score occurrences by their hidden states.
    me_informed: Whether to score occurrences by their probability of being in a multi-word entity.
    width: The width of the layer that fuses a word's state with the attention output.
    nearest: The number of nearest occurrences that a word attends to, including itself.
    """

    factory = "doc_attention"

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        make_head: HeadFactory,
        label_groups: LabelGroups,
        semantic: bool,
        me_informed: bool,
        width: int,
        nearest: int,
        min_confidence: float | Inherit | None,
        temperature: float | Inherit,
        calibration: Knots | None,
        learn_rate_factor: float,
    ) -> None:
        super().__init__(
            vocab,
            name,
            make_head=make_head,
            label_groups=label_groups,
            min_confidence=min_confidence,
            temperature=temperature,
            calibration=calibration,
            learn_rate_factor=learn_rate_factor,
        )
        if width < 1 or nearest < 1:
            raise ValueError(
                f"'{name}' needs `width` and `nearest` of at least 1, got {width} and {nearest}."
            )
        self.semantic = semantic
        self.me_informed = me_informed
        self.width = width
        self.nearest = nearest

    def set_annotations(self, docs: Sequence[Doc], predictions: list[AttentionPrediction]) -> None:
        """Write the entities in `predictions` to `docs`, with the occurrences they attended to."""
        for doc, (spans, keys, weights) in zip(docs, predictions, strict=True):
            if entities := self._set_entities(doc, spans, self.encoder.get_tagging_state(doc)):
                groups = find_occurrences(doc, entities, self._get_segmentation(doc), keys, weights)
                for entity, occurrences in zip(entities, groups, strict=True):
                    set_occurrences(entity, occurrences)
        self._release_encodings(docs)

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Create the network for `labels`. After a tagger, start from its labels and weights."""
        tagger = self.encoder.find_component(ContextTagger)
        for label in tagger.labels if tagger else ():
            self.add_label(label)
        super().initialize(get_examples, nlp=nlp, labels=labels)
        if tagger and tagger.labels and self.labels[: len(tagger.labels)] == tagger.labels:
            self.network.copy_weights_from(tagger.network)

    def get_loss(
        self, examples: Sequence[Example], encodings: Sequence[DocEncoding], *, drop: float = 0.0
    ) -> Tensor:
        """Sum the paper's CRF and classifier losses, and a loss on each word's own emissions."""
        batch, docs = EncodedBatch(encodings), [example.predicted for example in examples]
        tagger = self.encoder.find_component(ContextTagger)
        # A frozen tagger hasn't run the retrieval-augmented pass.
        if tagger and self.encoder.get_tagging_state(docs[0], train=True).first_labels is None:
            tagger.encode_examples(examples, batch)
        tag_mask = self._make_tag_mask(examples, batch)
        attended = self._attend(batch, self._get_latest_states(docs, batch, train=True), drop)
        loss = self.network.crf.compute_loss(
            attended.emissions, batch.sentence_lengths, tag_mask
        ).sum()
        if self.semantic or self.me_informed:
            loss = loss + compute_partial_loss(attended.own, tag_mask)
        return (
            loss
            if attended.classes is None
            else loss + compute_class_loss(attended.classes, tag_mask)
        )

    def _predict_batch(self, docs: Sequence[Doc], batch: EncodedBatch) -> list[AttentionPrediction]:
        if not batch.word_count:
            return [AttentionPrediction([], numpy.empty(0), numpy.empty(0)) for _ in docs]
        states = self._get_latest_states(docs, batch, train=False)
        if batch.word_count > CHUNK_WORDS:
            emissions, *attention = attend_in_chunks(self.network, batch, states, self.nearest)
        else:
            emissions, _, _, *attention = self._attend(batch, states)
        self._mask_entity_tags(emissions, self._find_preset_words(docs, batch))
        spans = self._decode(emissions, batch.sentence_lengths)
        keys, weights = (table.cpu().numpy() for table in attention)
        keys -= numpy.repeat(batch.word_offsets[:-1], batch.word_counts)[:, None]
        return [
            AttentionPrediction(entities, keys[start:end], weights[start:end])
            for entities, (start, end) in zip(
                batch.group_spans_by_doc(spans), pairwise(batch.word_offsets), strict=True
            )
        ]

    def _get_latest_states(
        self, docs: Sequence[Doc], batch: EncodedBatch, *, train: bool
    ) -> LatestStates:
        states = [self.encoder.get_tagging_state(doc, train=train) for doc in docs]
        return LatestStates(batch, [state.augmented_states for state in states])

    def _attend(self, batch: EncodedBatch, states: LatestStates, drop: float = 0.0) -> Attended:
        hidden_states = states.gather(numpy.arange(batch.word_count))
        ids = (torch.as_tensor(part, device=hidden_states.device) for part in make_word_ids(batch))
        return self.network.attend(
            hidden_states, *ids, batch.sentence_lengths, nearest=self.nearest, dropout=drop
        )

    def _make_network(self, input_width: int) -> TaggingHead:
        return self.make_head(
            input_width,
            len(self.labels),
            width=self.width,
            semantic=self.semantic,
            me_informed=self.me_informed,
        )

    def _migrate(self, version: int, weights: dict[str, Tensor]) -> None:
        # Format 1 had no vote, which equals a vote with zero weights.
        if version == 1 and weights and (self.semantic or self.me_informed):
            tag_count = len(weights["linear.bias"])
            weights["vote.support"] = torch.zeros(tag_count, tag_count)
            weights["vote.same_case"] = torch.zeros(1)
