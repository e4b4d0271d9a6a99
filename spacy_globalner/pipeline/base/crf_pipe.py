"""The base class of the detector and the NER components: a CRF head on the hidden states."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_get_examples
from spacy.vocab import Vocab
from torch import Tensor, nn

from ...nn.biluo import OUTSIDE
from ...nn.head import TaggingHead
from ..shared.encoding import CHUNK_WORDS, DocEncoding, EncodedBatch, split_into_chunks
from .component import GetExamples
from .tag_mask import LabelGroups, count_misaligned, make_tag_mask
from .torch_pipe import TorchPipe

# The transition scores are few, and each needs large updates.
CRF_RATE_FACTOR = 10.0

TAGGING_HEAD = {"@architectures": "spacy-globalner.TaggingHead.v1"}

# Creates a head from the input width and the label count, which only initialization determines.
HeadFactory = Callable[..., TaggingHead]


class CrfPipe(TorchPipe):
    """Manages the labels and the CRF loss, and splits inference into chunks.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    make_head: The config's `model`.
    label_groups: In training, the entity types that each ambiguous gold label allows.
    learn_rate_factor: The head's learning rate, as a multiple of the encoder's.
    crf_rate_factor: The learning rate of the CRF's transitions, as a multiple of the head's.
    scorer: The function that `score` calls.
    """

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        make_head: HeadFactory,
        label_groups: LabelGroups,
        learn_rate_factor: float,
        crf_rate_factor: float,
        scorer: Callable[..., dict[str, Any]],
    ) -> None:
        super().__init__(vocab, name, learn_rate_factor=learn_rate_factor)
        if not all(label_groups.values()):
            raise ValueError(f"Each of `label_groups` needs at least 1 label, got {label_groups}.")
        self.cfg["types"] = []
        self.make_head = make_head
        self.label_groups = label_groups
        self.scorer = scorer
        self.crf_rate_factor = crf_rate_factor

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.get_output_label, self.cfg["types"])))

    @property
    def label_data(self) -> list[str]:
        return list(self.cfg["types"])

    def get_output_label(self, entity_type: str) -> str:
        """Return the label that this component predicts for a corpus's `entity_type`."""
        return entity_type

    def add_label(self, label: str) -> int:
        """Add the entity type `label`, also after training. Return 0 if it exists, else 1."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"`label` must be a non-empty string, got {label!r}.")
        if label in self.cfg["types"]:
            return 0
        self.cfg["types"].append(label)
        self.vocab.strings.add(self.get_output_label(label))
        if self._network is not None:
            resized = self._make_network(self._network.linear.in_features)
            resized.copy_weights_from(self._network)
            self._set_network(resized)
        return 1

    @torch.no_grad()
    def predict(self, docs: Sequence[Doc]) -> list[Any]:
        """Compute a prediction for each of `docs`, without modifying them or the pipeline."""
        encodings = self._get_encodings(docs)
        predictions = []
        for chunk in split_into_chunks([len(encoding.pieces) for encoding in encodings]):
            predictions += self._predict_batch(docs[chunk], EncodedBatch(encodings[chunk]))
        return predictions

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Create the network for `labels`, or else for the entity types in `get_examples()`."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        self.encoder.require_network()
        corpus_labels: set[str] = set()
        misaligned_count = 0
        for example in get_examples():
            for entity in example.reference.ents:
                corpus_labels.update(self.label_groups.get(entity.label_, [entity.label_]))
            misaligned_count += count_misaligned(example)
        if misaligned_count:
            warnings.warn(
                f"Gold entities that start or end inside a token: {misaligned_count}. Training "
                "treats their words as unannotated. To learn from them, adjust the tokenizer.",
                stacklevel=1,
            )
        for label in labels or sorted(corpus_labels):
            self.add_label(label)
        if not self.labels:
            raise ValueError(
                f"'{self.name}' found no entities to take its labels from. Initialize it with "
                "examples that have `ents`, or call `add_label` first."
            )
        self._initialize_network()

    def get_loss(
        self, examples: Sequence[Example], encodings: Sequence[DocEncoding], *, drop: float = 0.0
    ) -> Tensor:
        """Compute the summed CRF loss of `examples` from their `encodings`, with dropout `drop`."""
        batch = EncodedBatch(encodings)
        tag_mask = self._make_tag_mask(examples, batch)
        emissions = self._compute_emissions(batch, drop)
        return self.network.crf.compute_loss(emissions, batch.sentence_lengths, tag_mask).sum()

    def _predict_batch(self, docs: Sequence[Doc], batch: EncodedBatch) -> list[Any]:
        """Predict for Docs that have at most CHUNK_WORDS words in total, or for a single Doc."""
        raise NotImplementedError

    def _make_network(self, input_width: int) -> TaggingHead:
        return self.make_head(input_width, len(self.labels))

    def _get_saved_width(self, weights: dict[str, Tensor]) -> int:
        return weights["linear.weight"].shape[1]

    def _get_learning_rate_factors(self) -> list[tuple[nn.Module, float]]:
        return [
            (module, self.learn_rate_factor * (self.crf_rate_factor if name == "crf" else 1.0))
            for name, module in self.network.named_children()
        ]

    def _compute_emissions(self, batch: EncodedBatch, drop: float = 0.0) -> Tensor:
        return self._apply_head(batch.hidden_states, drop)

    def _apply_head(self, states: Tensor, drop: float) -> Tensor:
        """Compute emissions, converting at most CHUNK_WORDS `states` to float32 at once."""
        # Collecting the results in a list would fragment the heap between the converted chunks.
        emissions = torch.empty(len(states), self.network.linear.out_features, device=states.device)
        for start in range(0, len(states), CHUNK_WORDS):
            rows = slice(start, start + CHUNK_WORDS)
            emissions[rows] = self.network(states[rows].float(), drop)
        return emissions

    def _make_tag_mask(self, examples: Sequence[Example], batch: EncodedBatch) -> Tensor:
        """Build the mask of tags that agree with the gold annotation: (words, tags)."""
        labels = self.labels
        label_ids = {name: labels.index(self.get_output_label(name)) for name in self.cfg["types"]}
        return torch.cat(
            [
                make_tag_mask(
                    example, encoding.segmentation, label_ids, len(labels), self.label_groups
                )
                for example, encoding in zip(examples, batch.encodings, strict=True)
            ]
        ).to(batch.hidden_states.device)

    def _set_state(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        super()._set_state(cfg, weights)
        for label in self.labels:
            self.vocab.strings.add(label)


def split_emissions(
    emissions: Tensor, sentence_lengths: Sequence[int]
) -> Iterator[tuple[int, Tensor, list[int]]]:
    """Yield chunks to decode: each with its first word's index, emissions and sentence lengths.

    A sentence of over CHUNK_WORDS words is split at the words most likely to be in no entity.
    """
    lengths: list[int] = []
    start = 0
    for length in sentence_lengths:
        end = start + length
        while end - start > CHUNK_WORDS:
            candidates = emissions[start + CHUNK_WORDS // 2 : start + CHUNK_WORDS]
            lengths.append(CHUNK_WORDS // 2 + int(candidates.log_softmax(1)[:, OUTSIDE].argmax()))
            start += lengths[-1]
        lengths.append(end - start)
        start = end
    start = 0
    for chunk in split_into_chunks(lengths):
        end = start + sum(lengths[chunk])
        yield start, emissions[start:end], lengths[chunk]
        start = end
