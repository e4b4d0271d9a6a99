"""`context_tagger`: re-encodes sentences with their references, and tags them."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from ..annotations import get_references
from .base.component import GetExamples, check_probability
from .base.crf_pipe import CRF_RATE_FACTOR, TAGGING_HEAD, HeadFactory
from .base.decoding import Knots
from .base.first_pass import get_first_entities
from .base.ner_pipe import DEFAULT_DECODING, ENTITY_ATTRIBUTES, SCORE_WEIGHTS, NerPipe
from .base.tag_mask import LabelGroups
from .retrieval.inputs import build_augmented_inputs
from .retriever import ReferenceRetriever
from .shared.encoding import CHUNK_WORDS, DocEncoding, EncodedBatch, ScoredSpan
from .shared.tagging_state import AugmentedStates, TaggingState

DEFAULT_CONFIG = {
    "model": TAGGING_HEAD,
    "label_groups": {},
    **DEFAULT_DECODING._asdict(),
    "reference_weight": 1.0,
    "reference_dropout": 0.5,
    "cooperative_weight": 0.0,
    "learn_rate_factor": 20.0,
    "crf_rate_factor": CRF_RATE_FACTOR,
}

Sentences = list[tuple[int, int]]


@Language.factory(
    "context_tagger",
    requires=[],
    assigns=[*ENTITY_ATTRIBUTES, "span._.confidence", "span._.first_label"],
    default_config=DEFAULT_CONFIG,
    default_score_weights=SCORE_WEIGHTS,
)
def make_tagger(
    nlp: Language,
    name: str,
    model: Any,
    label_groups: dict[str, list[str]],
    min_confidence: float | None,
    temperature: float,
    calibration: list[list[float]] | None,
    reference_weight: float,
    reference_dropout: float,
    cooperative_weight: float,
    learn_rate_factor: float,
    crf_rate_factor: float,
) -> "ContextTagger":
    return ContextTagger(
        nlp.vocab,
        name,
        make_head=model,
        label_groups=label_groups,
        min_confidence=min_confidence,
        temperature=temperature,
        calibration=calibration,
        reference_weight=reference_weight,
        reference_dropout=reference_dropout,
        cooperative_weight=cooperative_weight,
        learn_rate_factor=learn_rate_factor,
        crf_rate_factor=crf_rate_factor,
    )


class TaggerPrediction(NamedTuple):
    """A Doc's entities with and without references, and the retrieval-augmented pass's output."""

    entities: list[ScoredSpan]
    first_entities: list[ScoredSpan]
    augmented_states: AugmentedStates | None


class ContextTagger(NerPipe):
    """The masked, source-aware tagger of GlobalNER.

    A passage that has references is re-encoded with them, and only its own words are tagged.
    All other words keep their first-pass hidden states. The other parameters are NerPipe's.

    reference_weight: At inference, the weight of a re-encoded word's augmented state. Its
        first-pass state has the remaining weight.
    reference_dropout: In training, the fraction of passages that aren't re-encoded.
    cooperative_weight: In training, the weight of CLNER's KL term, which pulls the predictions
        without references toward those with references.
    """

    factory = "context_tagger"

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        make_head: HeadFactory,
        label_groups: LabelGroups,
        min_confidence: float | None,
        temperature: float,
        calibration: Knots | None,
        reference_weight: float,
        reference_dropout: float,
        cooperative_weight: float,
        learn_rate_factor: float,
        crf_rate_factor: float,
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
            crf_rate_factor=crf_rate_factor,
        )
        if cooperative_weight < 0:
            raise ValueError(f"`cooperative_weight` must be at least 0, got {cooperative_weight}.")
        self.reference_weight = check_probability("reference_weight", reference_weight)
        self.reference_dropout = check_probability("reference_dropout", reference_dropout)
        self.cooperative_weight = cooperative_weight

    def set_annotations(self, docs: Sequence[Doc], predictions: list[TaggerPrediction]) -> None:
        """Write the entities in `predictions` to `docs`, and store the tagging state."""
        for doc, (entities, first_entities, augmented) in zip(docs, predictions, strict=True):
            first_labels = {i: e.label for e in first_entities for i in range(e.start, e.end)}
            state = TaggingState(augmented, first_labels, *self.encoder.get_tagging_state(doc)[2:])
            self._set_entities(doc, entities, state)
        self._release_encodings(docs)

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Create the network for `labels`, and an embedding for each source in the examples."""
        super().initialize(get_examples, nlp=nlp, labels=labels)
        sources = {r.source for eg in get_examples() for r in get_references(_select_doc(eg))}
        # If the training references have no source, the encoder treats all sources alike.
        for source in sorted(sources - {""}):
            self.encoder.network.add_source(source)
        pipes = [pipe for _, pipe in nlp.components] if nlp is not None else []
        has_retriever = any(isinstance(pipe, ReferenceRetriever) for pipe in pipes)
        if not sources and has_retriever and self.reference_dropout < 1:
            warnings.warn(
                f"The training corpus has no references, so '{self.name}' won't learn to use "
                "them. Add them with `globalner prepare`, and read the corpus with "
                "`gold_preproc = false` and `max_length = 0`, which keep them.",
                stacklevel=1,
            )

    def get_loss(
        self, examples: Sequence[Example], encodings: Sequence[DocEncoding], *, drop: float = 0.0
    ) -> Tensor:
        """Sum the first-pass loss of all sentences and the augmented loss of re-encoded ones."""
        batch = EncodedBatch(encodings)
        tag_mask = self._make_tag_mask(examples, batch)
        emissions = self._compute_emissions(batch, drop)
        crf, lengths = self.network.crf, batch.sentence_lengths
        augmented, sentences = self.encode_examples(examples, batch)
        if not sentences:
            return crf.compute_loss(emissions, lengths, tag_mask).sum()
        indices = torch.as_tensor(_list_words(sentences), device=emissions.device)
        loss = crf.compute_loss(
            torch.cat([emissions, self._replace_emissions(emissions, augmented, drop)[indices]]),
            lengths + [end - start for start, end in sentences],
            torch.cat([tag_mask, tag_mask[indices]]),
        ).sum()
        if self.cooperative_weight:
            emissions = self._compute_emissions(batch)
            targets = self._replace_emissions(emissions, augmented)
            loss += self.cooperative_weight * crf.compute_divergence(emissions, lengths, targets)
        return loss

    def encode_examples(
        self, examples: Sequence[Example], batch: EncodedBatch
    ) -> tuple[AugmentedStates, Sentences]:
        """Run the retrieval-augmented pass for training, and store it for later components."""
        docs = [_select_doc(example) for example in examples]
        augmented, sentences = self._encode_with_references(docs, batch, self.reference_dropout)
        for example, states in zip(examples, augmented.split_by_doc(batch), strict=True):
            self.encoder.set_tagging_state(example.predicted, TaggingState(states, {}), train=True)
        return augmented, sentences

    def _predict_batch(self, docs: Sequence[Doc], batch: EncodedBatch) -> list[TaggerPrediction]:
        preset_words = self._find_preset_words(docs, batch)
        emissions = self._compute_emissions(batch)
        self._mask_entity_tags(emissions, preset_words)
        spans = get_first_entities(batch, self.network, self.get_decoding_settings())
        # The detector decodes without the mask of preset words.
        if spans is None or preset_words:
            spans = self._decode(emissions, batch.sentence_lengths)
        entities = first_entities = batch.group_spans_by_doc(spans)
        augmented, sentences = self._encode_with_references(docs, batch, dropout=0.0)
        if sentences:
            self._blend_with_first_pass(augmented, batch)
            emissions = self._replace_emissions(emissions, augmented)
            self._mask_entity_tags(emissions, preset_words)
            entities = batch.group_spans_by_doc(
                self._decode_with_references(emissions, sentences, spans)
            )
        return list(map(TaggerPrediction, entities, first_entities, augmented.split_by_doc(batch)))

    def _encode_with_references(
        self, docs: Sequence[Doc], batch: EncodedBatch, dropout: float
    ) -> tuple[AugmentedStates, Sentences]:
        encoder = self.encoder
        inputs, word_indices, sentences = build_augmented_inputs(
            docs, batch, encoder.network, encoder.window, dropout
        )
        states = batch.hidden_states[:0]
        if inputs:
            states = encoder.encode(
                inputs, train=batch.hidden_states.requires_grad, dtype=states.dtype
            )
        return AugmentedStates(word_indices, states), sentences

    def _blend_with_first_pass(self, augmented: AugmentedStates, batch: EncodedBatch) -> None:
        """Interpolate `augmented.states` in place, by `reference_weight`."""
        if self.reference_weight < 1.0:
            indices = torch.as_tensor(augmented.word_indices, device=augmented.states.device)
            for start in range(0, len(indices), CHUNK_WORDS):
                states = augmented.states[start : start + CHUNK_WORDS]
                first_pass = batch.hidden_states[indices[start : start + CHUNK_WORDS]]
                torch.lerp(first_pass, states, self.reference_weight, out=states)

    def _replace_emissions(
        self, emissions: Tensor, augmented: AugmentedStates, drop: float = 0.0
    ) -> Tensor:
        indices = torch.as_tensor(augmented.word_indices, device=emissions.device)
        return emissions.index_copy(0, indices, self._apply_head(augmented.states, drop))

    def _decode_with_references(
        self, emissions: Tensor, sentences: Sentences, first_spans: list[ScoredSpan]
    ) -> list[ScoredSpan]:
        """Decode only `sentences`, and keep the `first_spans` of all other sentences."""
        indices = _list_words(sentences)
        is_selected = numpy.zeros(len(emissions), dtype=bool)
        is_selected[indices] = True
        selected = emissions[torch.as_tensor(indices, device=emissions.device)]
        spans = [span for span in first_spans if not is_selected[span.start]]
        for start, end, label, confidence in self._decode(selected, [e - s for s, e in sentences]):
            offset = int(indices[start]) - start
            spans.append(ScoredSpan(offset + start, offset + end, label, confidence))
        return sorted(spans)


def _list_words(sentences: Sentences) -> numpy.ndarray:
    return numpy.concatenate([numpy.arange(start, end) for start, end in sentences])


def _select_doc(example: Example) -> Doc:
    """Return the Doc with the references: predicted if a retriever annotates, else gold."""
    return example.predicted if get_references(example.predicted) else example.reference
