"""The base class of the components that predict `doc.ents`."""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from spacy.attrs import ENT_IOB
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from torch import Tensor

from ...annotations import get_confidence, set_confidence, set_first_label
from ...nn.biluo import OUTSIDE
from ...nn.crf import IMPOSSIBLE
from ..shared.encoding import EncodedBatch, ScoredSpan
from ..shared.tagging_state import TaggingState, make_span_key
from .crf_pipe import CRF_RATE_FACTOR, CrfPipe, HeadFactory
from .decoding import Calibration, DecodingSettings, Knots, decode_entities
from .tag_mask import LabelGroups

Inherit = Literal["inherit"]
INHERIT: Inherit = "inherit"
DEFAULT_DECODING = DecodingSettings(min_confidence=0.4, temperature=1.0, calibration=None)

ENTITY_ATTRIBUTES = ["doc.ents", "token.ent_iob", "token.ent_type"]
SCORE_WEIGHTS: dict[str, Any] = {"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None}


class NerPipe(CrfPipe):
    """Replaces the entities of an earlier NerPipe on the same encoder, and keeps all others.

    The other parameters are CrfPipe's.

    min_confidence: The minimum calibrated confidence of an entity, or None for Viterbi decoding.
    temperature: The divisor of the CRF's scores.
    calibration: The [raw, calibrated] knots of a monotone map of the confidences, or None.

    A setting that is "inherit", or a `calibration` of None, has the value of the earlier NerPipe.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        make_head: HeadFactory,
        label_groups: LabelGroups,
        min_confidence: float | Inherit | None,
        temperature: float | Inherit,
        calibration: Knots | None,
        learn_rate_factor: float,
        crf_rate_factor: float = CRF_RATE_FACTOR,
    ) -> None:
        super().__init__(
            vocab,
            name,
            make_head=make_head,
            label_groups=label_groups,
            learn_rate_factor=learn_rate_factor,
            crf_rate_factor=crf_rate_factor,
            scorer=get_ner_prf,
        )
        if isinstance(min_confidence, int | float):
            check_min_confidence(min_confidence)
        if temperature != INHERIT and not 0.1 <= temperature <= 10.0:
            raise ValueError(f"'{name}' needs a `temperature` from 0.1 to 10, got {temperature}.")
        self.min_confidence = min_confidence
        self.temperature = temperature
        self.calibration = None if calibration is None else Calibration(calibration)

    def get_decoding_settings(self) -> DecodingSettings:
        """Return the settings in effect, with inherited values resolved."""
        first = self.encoder.find_component(NerPipe)
        base = DEFAULT_DECODING if first is None or first is self else first.get_decoding_settings()
        return DecodingSettings(
            base.min_confidence if self.min_confidence == INHERIT else self.min_confidence,
            base.temperature if self.temperature == INHERIT else self.temperature,
            self.calibration or base.calibration,
        )

    def _find_preset_words(self, docs: Sequence[Doc], batch: EncodedBatch) -> list[int]:
        """Return the words that another component put in an entity, or blocked from one."""
        indices: list[int] = []
        for doc, encoding, offset in zip(docs, batch.encodings, batch.word_offsets, strict=False):
            for token_index in _find_preset_tokens(doc, self.encoder.get_tagging_state(doc)):
                start, end = encoding.segmentation.get_word_range(token_index, token_index + 1)
                indices += range(offset + start, offset + end)
        return indices

    def _mask_entity_tags(self, emissions: Tensor, word_indices: list[int]) -> None:
        if word_indices:
            indices = torch.tensor(word_indices, device=emissions.device)
            emissions[indices, OUTSIDE + 1 :] = IMPOSSIBLE

    def _decode(self, emissions: Tensor, sentence_lengths: Sequence[int]) -> list[ScoredSpan]:
        settings = self.get_decoding_settings()
        return decode_entities(self.network.crf, emissions, sentence_lengths, self.labels, settings)

    def _set_entities(
        self, doc: Doc, spans: Sequence[ScoredSpan], state: TaggingState
    ) -> list[Span]:
        """Write `spans` to `doc`, store the updated `state`, and return the new entities."""
        preset_tokens = _find_preset_tokens(doc, state)
        preset = []
        for entity in doc.ents if preset_tokens or state.predicted_spans else ():
            if state.is_predicted(entity):
                set_confidence(entity, None)
                set_first_label(entity, None)
            else:
                preset.append(entity)
                if get_confidence(entity) is None:
                    set_confidence(entity, 1.0)
        predicted = []
        for start, end, label, confidence in spans:
            # A preset whitespace token is no word, so the CRF's mask doesn't cover it.
            if preset_tokens.isdisjoint(range(start, end)):
                entity = Span(doc, start, end, label)
                predicted.append(entity)
                set_confidence(entity, confidence)
                if state.first_labels is not None:
                    labels = filter(None, map(state.first_labels.get, range(start, end)))
                    set_first_label(entity, next(labels, ""))
        blocked = [doc[i : i + 1] for i in preset_tokens if not doc[i].ent_type]
        doc.set_ents(preset + predicted, blocked=blocked, default="outside")
        keys = frozenset(map(make_span_key, predicted)), frozenset(map(make_span_key, preset))
        self.encoder.set_tagging_state(doc, TaggingState(*state[:2], *keys, state.sources))
        return predicted


def check_min_confidence(value: float) -> None:
    if not 0.0 < value <= 1.0:
        raise ValueError(f"`min_confidence` must be above 0 and at most 1, got {value}.")


def _find_preset_tokens(doc: Doc, state: TaggingState) -> set[int]:
    """Return the tokens that another component put in an entity, or blocked from one."""
    # The ENT_IOB values of I and B are odd.
    indices = set((doc.to_array(ENT_IOB) % 2).nonzero()[0].tolist())
    for entity in doc.ents if state.predicted_spans else ():
        if state.is_predicted(entity):
            indices.difference_update(range(entity.start, entity.end))
    return indices
