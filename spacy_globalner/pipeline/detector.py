"""`mention_detector`: proposes candidate mentions from the first pass."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import torch
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from ..annotations import MENTIONS
from .base.component import GetExamples, check_probability
from .base.crf_pipe import CRF_RATE_FACTOR, CrfPipe, split_emissions
from .shared.encoding import CHUNK_WORDS, EncodedBatch, ScoredSpan
from .shared.spacy_internals import ScoredSpanGroup
from .shared.static_vectors import VocabVectors
from .tagger import ContextTagger

UNTYPED = "MENTION"

DEFAULT_CONFIG = {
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


class MentionDetector(CrfPipe):
    """Sets `doc.spans["mentions"]` to the spans that may be entities. They can overlap.

    A mention has its most probable label, and its score is the probability of the span with that
    label. So a typed detector has low confidence if either the bounds or the label are uncertain.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    typed: Whether to predict the entity types, rather than the single label "MENTION".
    static_vectors: Whether to concatenate the pipeline's word vectors to the hidden states.
    threshold: The minimum probability of a mention, summed over the labels.
    max_length: The maximum number of words in a mention.
    learn_rate_factor: The head's learning rate, as a multiple of the encoder's.
    crf_rate_factor: The learning rate of the CRF's transitions, as a multiple of the head's.
    """

    factory = "mention_detector"

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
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
            learn_rate_factor=learn_rate_factor,
            crf_rate_factor=crf_rate_factor,
            scorer=score_mentions,
        )
        if not check_probability("threshold", threshold) or max_length < 1:
            raise ValueError(
                f"'{name}' needs `threshold` and `max_length` above 0, "
                f"got {threshold} and {max_length}."
            )
        self.typed = typed
        self._vectors = VocabVectors(vocab) if static_vectors else None
        self.threshold = threshold
        self.max_length = max_length

    def get_output_label(self, entity_type: str) -> str:
        return entity_type if self.typed else UNTYPED

    def set_annotations(self, docs: Sequence[Doc], predictions: list[list[ScoredSpan]]) -> None:
        """Write the mentions in `predictions` to `docs`."""
        for doc, mentions in zip(docs, predictions, strict=True):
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

    def _copy_tagger(self, name: str, nlp: Language | None) -> None:
        tagger = dict(nlp.components if nlp else ()).get(name)
        if not isinstance(tagger, ContextTagger):
            raise ValueError(f"`copy_from` must name a `context_tagger`, got {name!r}.")
        if not self.typed or self._vectors is not None:
            raise ValueError("`copy_from` needs `typed = true` and `static_vectors = false`.")
        self._set_state(deepcopy(tagger.cfg), tagger.network.state_dict())

    def _predict_batch(self, docs: Sequence[Doc], batch: EncodedBatch) -> list[list[ScoredSpan]]:
        mentions: list[ScoredSpan] = []
        emissions = self._compute_emissions(batch)
        for offset, chunk, lengths in split_emissions(emissions, batch.sentence_lengths):
            posterior = self.network.crf.compute_posterior(chunk, lengths)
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
        return batch.group_spans_by_doc(mentions)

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
