"""`mention_detector`: proposes candidate mentions from the first pass."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import torch
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer
from torch import Tensor

from ..annotations import MENTIONS
from .base.component import GetExamples, check_probability
from .base.crf_pipe import CRF_RATE_FACTOR, TAGGING_HEAD, CrfPipe, HeadFactory, split_emissions
from .base.decoding import decode_posterior, shift_spans
from .base.first_pass import FirstPass, split_first_pass, store_first_pass
from .base.serialization import State
from .base.tag_mask import LabelGroups
from .shared.encoding import CHUNK_WORDS, EncodedBatch, ScoredSpan
from .shared.spacy_internals import ScoredSpanGroup
from .shared.static_vectors import VocabVectors
from .tagger import ContextTagger

UNTYPED = "MENTION"

DEFAULT_CONFIG = {
    "model": TAGGING_HEAD,
    "label_groups": {},
    "share_head": False,
    "typed": True,
    "static_vectors": False,
    "threshold": 0.05,
    "max_length": 12,
    "learn_rate_factor": 20.0,
    "crf_rate_factor": CRF_RATE_FACTOR,
}


@Language.factory(
    "mention_detector",
    requires=[],
    assigns=["doc.spans"],
    default_config=DEFAULT_CONFIG,
    default_score_weights={"mentions_p": None, "mentions_r": 0.0, "mentions_f": None},
)
def make_detector(
    nlp: Language,
    name: str,
    model: Any,
    label_groups: dict[str, list[str]],
    share_head: bool,
    typed: bool,
    static_vectors: bool,
    threshold: float,
    max_length: int,
    learn_rate_factor: float,
    crf_rate_factor: float,
) -> "MentionDetector":
    return MentionDetector(
        nlp.vocab,
        name,
        make_head=model,
        label_groups=label_groups,
        share_head=share_head,
        typed=typed,
        static_vectors=static_vectors,
        threshold=threshold,
        max_length=max_length,
        learn_rate_factor=learn_rate_factor,
        crf_rate_factor=crf_rate_factor,
    )


def score_mentions(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Score the mentions of `examples` against the gold entities, ignoring labels."""
    score = PRFScore()
    for example in examples:
        if example.reference.has_annotation("ENT_IOB"):
            score.score_set(
                {(s.start_char, s.end_char) for s in example.predicted.spans.get(MENTIONS, ())},
                {(s.start_char, s.end_char) for s in example.reference.ents},
            )
    return {f"mentions_{key}": value for key, value in score.to_dict().items()}


class DetectorPrediction(NamedTuple):
    """A Doc's mentions and, from a shared head, the tagger's first pass."""

    mentions: list[ScoredSpan]
    first_pass: FirstPass | None


class MentionDetector(CrfPipe):
    """Sets `doc.spans["mentions"]` to the spans that may be entities. They can overlap.

    A mention has its most probable label, and its score is the probability of the span with that
    label. So a typed detector has low confidence if either the bounds or the label are uncertain.

    The other parameters are CrfPipe's.

    share_head: Whether to use the head of the `context_tagger`, which alone trains it. The
        detector saves a copy of that head, for pipelines without the tagger.
    typed: Whether to predict the entity types, rather than the single label "MENTION".
    static_vectors: Whether to concatenate the pipeline's word vectors to the hidden states.
    threshold: The minimum probability of a mention, summed over the labels.
    max_length: The maximum number of words in a mention.
    """

    factory = "mention_detector"

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        make_head: HeadFactory,
        label_groups: LabelGroups,
        share_head: bool,
        typed: bool,
        static_vectors: bool,
        threshold: float,
        max_length: int,
        learn_rate_factor: float,
        crf_rate_factor: float,
    ) -> None:
        super().__init__(
            vocab,
            name,
            make_head=make_head,
            label_groups=label_groups,
            learn_rate_factor=learn_rate_factor,
            crf_rate_factor=crf_rate_factor,
            scorer=score_mentions,
        )
        if not check_probability("threshold", threshold) or max_length < 1:
            raise ValueError(
                f"'{name}' needs `threshold` and `max_length` above 0, "
                f"got {threshold} and {max_length}."
            )
        if share_head and (static_vectors or not typed):
            raise ValueError("`share_head` needs `typed = true` and `static_vectors = false`.")
        self.share_head = share_head
        self.typed = typed
        self._vectors = VocabVectors(vocab) if static_vectors else None
        self.threshold = threshold
        self.max_length = max_length

    @property
    def is_trainable(self) -> bool:
        return self._find_shared_tagger() is None

    def get_output_label(self, entity_type: str) -> str:
        return entity_type if self.typed else UNTYPED

    def predict(self, docs: Sequence[Doc]) -> list[DetectorPrediction]:
        """Compute the mentions of each of `docs`, without modifying them."""
        self._bind_shared_head()
        return super().predict(docs)

    def set_annotations(self, docs: Sequence[Doc], predictions: list[DetectorPrediction]) -> None:
        """Write the mentions in `predictions` to `docs`."""
        for doc, (mentions, first_pass) in zip(docs, predictions, strict=True):
            if first_pass is not None:
                store_first_pass(first_pass)
            spans = [Span(doc, start, end, label) for start, end, label, _ in mentions]
            scores = [mention.probability for mention in mentions]
            doc.spans[MENTIONS] = ScoredSpanGroup(doc, MENTIONS, spans, scores)
        self._release_encodings(docs)

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        copy_from: str | None = None,
    ) -> None:
        """Create the network for `labels`, or else for the entity types in `get_examples()`.

        With `copy_from`, the labels and weights are instead those of that trained tagger in `nlp`.
        """
        if copy_from is not None:
            self._copy_tagger(copy_from, nlp)
            return
        if self._vectors is not None and not self._vectors.width:
            raise ValueError(
                f"'{self.name}' has `static_vectors`, but the pipeline has no word vectors. Set "
                'them in the config: [initialize] vectors = "en_core_web_lg".'
            )
        super().initialize(get_examples, nlp=nlp, labels=labels)
        if self._vectors is not None:
            self.cfg["vectors"] = self._vectors.compute_fingerprint()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Train as TorchPipe does. The loss of a shared head is the tagger's, and 0 here."""
        if self.is_trainable:
            return super().update(examples, drop=drop, sgd=sgd, losses=losses)
        self._bind_shared_head()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        return losses

    def _find_shared_tagger(self) -> ContextTagger | None:
        if not self.share_head or self._encoder is None:
            return None
        return self._encoder.find_component(ContextTagger)

    def _bind_shared_head(self) -> None:
        """Point at the tagger's current head, which loading and `add_label` replace."""
        tagger = self._find_shared_tagger()
        if tagger is not None and tagger._network is not None:
            self._network, self.cfg = tagger.network, deepcopy(tagger.cfg)
            self._optimizer = None

    def _get_state(self) -> State:
        self._bind_shared_head()
        return super()._get_state()

    def _copy_tagger(self, name: str, nlp: Language | None) -> None:
        tagger = dict(nlp.components if nlp else ()).get(name)
        if not isinstance(tagger, ContextTagger):
            raise ValueError(f"`copy_from` must name a `context_tagger`, got {name!r}.")
        if not self.typed or self._vectors is not None:
            raise ValueError("`copy_from` needs `typed = true` and `static_vectors = false`.")
        self._set_state(deepcopy(tagger.cfg), tagger.network.state_dict())

    def _predict_batch(self, docs: Sequence[Doc], batch: EncodedBatch) -> list[DetectorPrediction]:
        mentions: list[ScoredSpan] = []
        entities: list[ScoredSpan] = []
        tagger = self._find_shared_tagger()
        settings = tagger.get_decoding_settings() if tagger else None
        # At another temperature, the tagger needs a posterior of its own.
        settings = settings if settings and settings.temperature == 1.0 else None
        emissions = self._compute_emissions(batch)
        for offset, chunk, lengths in split_emissions(emissions, batch.sentence_lengths):
            crf = self.network.crf
            posterior = crf.compute_posterior(chunk, lengths)
            if settings:
                spans = decode_posterior(crf, posterior, chunk, lengths, self.labels, settings)
                entities += shift_spans(spans, offset)
            starts, ends, probabilities = posterior.find_likely_spans(
                self.threshold, self.max_length
            )
            scores, label_ids = probabilities.max(1)
            mentions += map(
                ScoredSpan,
                (starts + offset).tolist(),
                (ends + offset).tolist(),
                map(self.labels.__getitem__, label_ids.tolist()),
                scores.tolist(),
            )
        first_passes: Sequence[FirstPass | None] = [None] * len(docs)
        if settings:
            first_passes = split_first_pass(batch, self.network, settings, entities)
        return list(map(DetectorPrediction, batch.group_spans_by_doc(mentions), first_passes))

    def _get_input_width(self) -> int:
        return super()._get_input_width() + (0 if self._vectors is None else self._vectors.width)

    def _compute_emissions(self, batch: EncodedBatch, drop: float = 0.0) -> Tensor:
        network, vectors = self.network, self._vectors
        if self.cfg.get("vectors") != (vectors and vectors.compute_fingerprint()):
            raise ValueError(
                f"'{self.name}' was trained with other word vectors than it has now. Use the "
                "vectors and the `static_vectors` setting of the pipeline that it was trained in."
            )
        if vectors is None:
            return super()._compute_emissions(batch, drop)
        words = [word for encoding in batch.encodings for word in encoding.segmentation.words]
        emissions = []
        for index, states in enumerate(batch.hidden_states.split(CHUNK_WORDS)):
            static = vectors(words[index * CHUNK_WORDS : (index + 1) * CHUNK_WORDS])
            emissions.append(
                network(torch.cat([states.float(), static.to(states.device)], 1), drop)
            )
        return torch.cat(emissions)
