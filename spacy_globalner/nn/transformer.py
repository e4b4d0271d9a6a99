"""A word encoder on any Hugging Face encoder model."""

import json
import random
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from .adapter import merge_adapter
from .batching import (
    copy_to_device,
    get_flat_indices,
    group_by_length,
    group_unpadded,
    make_index_tensor,
    pad_rows,
)
from .bert import UnpaddedBert, is_supported
from .encoder import EncoderInput, PieceSequence, WordEncoder
from .exits import ExitProbes, ExitTracker
from .int8 import has_int8
from .knowledge import KnowledgeProjection
from .layers import freeze_below, keep_layers
from .linear import drop_int8, quantize_on_forward, use_onednn
from .pieces import CASE_COUNT, CASE_STEP, PieceTokenizer
from .precision import PRECISIONS, autocast
from .quantized_weights import dequantize_weights

# The added modules are trained from zero, while the transformer is only fine-tuned.
_ADDED_LEARNING_RATE_FACTOR = 10.0
# The fraction of training inputs whose words may exit. The rest keep the upper layers able to
# encode every word.
_TRAINING_EXIT_RATE = 0.7
# It is below the default `exit_threshold`, so that training also sees wrong exits.
_TRAINING_EXIT_THRESHOLD = 0.98

_PADDED_LIMITS = {
    "cpu": {"max_pieces": 2048, "max_waste": 64},
    "gpu": {"max_pieces": 16384, "max_waste": 4096},
}
_UNPADDED_PIECES = {"cpu": 4096, "gpu": 32768}
# At inference on a CPU, a batch should fit in the cores' caches.
_PIECES_PER_THREAD = 512

_QUANTIZATION_LOCK = threading.Lock()
# The outlier channels are nearly the same for any text and language.
_CALIBRATION_TEXT = (
    "On 3 March 2021 , Dr. Ingrid Okafor of the Lima Water Board ( LWB ) told reporters in Osaka "
    'that prices had risen by 4.5 % . " We do n\'t know why , " she said . Her brother , who lives '
    "near Lake Tana , plays for São Paulo and wrote The Long Road North . omg just got the new "
    "zephyr x2 and i LOVE it !!! @mira_b #tgif http Wie geht es dir ? 東京"
)


class TransformerEncoder(WordEncoder):
    """The piece embeddings are frozen, so that rare pieces stay consistent with frequent ones.

    A saved encoder has the knowledge projection and the exit probes that it was initialized with.
    `knowledge_base` and `exit_threshold` can switch them off, but can't add them.
    """

    tokenizer: PieceTokenizer
    case_embedding: nn.Embedding | None
    knowledge: KnowledgeProjection | None
    exits: ExitProbes | None

    def __init__(
        self,
        name: str,
        *,
        revision: str,
        frozen_layers: int,
        lora_rank: int,
        precision: str,
        dropout: float | None,
        layers: int | None = None,
        knowledge_base: bool | str = False,
        train_exits: bool = False,
        exit_threshold: float | None = None,
    ) -> None:
        super().__init__()
        if precision not in PRECISIONS:
            raise ValueError(f"`precision` must be one of {PRECISIONS}, not {precision!r}.")
        if exit_threshold is not None and not 0.5 <= exit_threshold < 1:
            raise ValueError(
                f"`exit_threshold` must be null, or at least 0.5 and below 1, got {exit_threshold}."
            )
        self.name = name
        self.revision = revision
        self.frozen_layers = frozen_layers
        self.lora_rank = lora_rank
        self.precision = precision
        self.dropout = dropout
        self.layers = layers
        self.knowledge_base = knowledge_base
        self.train_exits = train_exits
        self.exit_threshold = exit_threshold
        self.transformer: Any = None
        # Whether the transformer was trained without its probes, which then miss new labels.
        self._has_stale_exits = False
        # None until the layers are quantized.
        self._quantized_for_training: bool | None = None

    @property
    def hidden_width(self) -> int:
        return self.transformer.config.hidden_size

    @property
    def max_pieces(self) -> int:
        positions = getattr(self.transformer.config, "max_position_embeddings", 512)
        # RoBERTa's positions start at 2.
        return positions - 2 - len(self.tokenizer.prefix_ids) - 2 * len(self.tokenizer.suffix_ids)

    @property
    def knowledge_source(self) -> bool | str:
        return self.knowledge is not None and self.knowledge_base

    def initialize(self) -> None:
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        try:
            tokenizer = AutoTokenizer.from_pretrained(self.name, revision=self.revision)
        except (ImportError, ValueError) as error:
            raise ValueError(
                f"Can't load the tokenizer of {self.name}. Models with only a SentencePiece file, "
                f"such as DeBERTa-v3, need `pip install sentencepiece protobuf`. ({error})"
            ) from error
        config = AutoConfig.from_pretrained(self.name, revision=self.revision)
        if self.layers is not None:
            keep_layers(config, self.layers)
        model = AutoModel.from_pretrained(
            self.name, revision=self.revision, config=config, dtype=torch.float32
        )
        if is_supported(config):
            _remove_pooler(model)
            weights, model = model.state_dict(), UnpaddedBert(model.config)
            model.load_state_dict(weights, assign=True)
        elif self.train_exits:
            raise ValueError(f"`train_exits` needs a BERT or RoBERTa model, got {self.name}.")
        self.sources = []
        self._build_network(
            model, PieceTokenizer(tokenizer.backend_tokenizer.to_str(), keep_case=True)
        )
        self._add_modules(knowledge=bool(self.knowledge_base), exits=self.train_exits)
        self._has_stale_exits = False

    def describe(self) -> dict[str, Any]:
        return {
            "config": json.loads(self.transformer.config.to_json_string(use_diff=False)),
            "tokenizer": self.tokenizer.definition,
            "lora_rank": self.lora_rank,
            "sources": self.sources,
            "stale_exits": self._has_stale_exits,
        }

    def restore(self, description: dict[str, Any], weights: dict[str, Tensor]) -> None:
        if "base" in description:
            description, weights = merge_adapter(description, weights)
        weights = dequantize_weights(weights)
        if description["lora_rank"] != self.lora_rank:
            raise ValueError(
                f"The encoder was saved with lora_rank = {description['lora_rank']}, which can't "
                f"be changed to {self.lora_rank}."
            )
        model = _make_empty_model(description["config"])
        self.sources = list(description["sources"])
        self._build_network(
            model, PieceTokenizer(description["tokenizer"], "case_embedding.weight" in weights)
        )
        self._add_modules(knowledge="knowledge.inner" in weights, exits="exits.bias" in weights)
        self._has_stale_exits = description.get("stale_exits", False)
        # Assigning avoids a second copy of the weights in memory.
        self.load_state_dict(weights, assign=True)

    def get_learning_rate_factors(self) -> list[tuple[nn.Module, float]]:
        added = self.source_embedding, self.case_embedding, self.knowledge, self.exits
        return [
            (self.transformer, 1.0),
            *((module, _ADDED_LEARNING_RATE_FACTOR) for module in added if module is not None),
        ]

    def prepare_update(self) -> None:
        self._has_stale_exits = self.exits is not None and not self.train_exits

    def invalidate_derived_weights(self) -> None:
        if self._quantized_for_training is False:
            drop_int8(self.transformer)
            self._quantized_for_training = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_quantized_for_training": None}

    @property
    def _depth(self) -> int:
        return self.transformer.config.num_hidden_layers

    def embed_pieces(self, piece_ids: Sequence[int]) -> Tensor:
        ids = make_index_tensor(piece_ids, self.device)
        table = self.transformer.get_input_embeddings()
        if self.case_embedding is None:
            return table(ids)
        return table(ids % CASE_STEP) + self.case_embedding(ids // CASE_STEP)

    def _run_batches(
        self, sequences: Sequence[PieceSequence], layer: int | None
    ) -> Iterator[tuple[list[int], Tensor]]:
        device_kind = "cpu" if self.device.type == "cpu" else "gpu"
        if self._uses_int8:
            self._quantize_model()
        lengths = [len(sequence.input_ids) for sequence in sequences]
        if isinstance(self.transformer, UnpaddedBert):
            max_pieces = _UNPADDED_PIECES[device_kind]
            if device_kind == "cpu" and not self.training:
                max_pieces = min(max_pieces, _PIECES_PER_THREAD * torch.get_num_threads())
            batches = group_unpadded(lengths, max_pieces=max_pieces)
        else:
            # Padding changes the last bits of a result, and int8 would amplify that.
            exact = {"max_waste": 0} if self._uses_int8 and not self.training else {}
            batches = group_by_length(lengths, **_PADDED_LIMITS[device_kind] | exact)
        for batch in batches:
            yield batch, self._run_batch([sequences[i] for i in batch], layer)

    @property
    def _uses_int8(self) -> bool:
        return self.precision == "int8" and self.device.type == "cpu" and has_int8()

    def _run_batch(self, sequences: list[PieceSequence], layer: int | None) -> Tensor:
        lengths = [len(sequence.input_ids) for sequence in sequences]
        is_unpadded = isinstance(self.transformer, UnpaddedBert)
        widths = lengths if is_unpadded else [max(lengths)] * len(lengths)
        indices = get_flat_indices([item.output_indices for item in sequences], widths, self.device)
        embeddings = self._embed_sequences(sequences, 0 if is_unpadded else max(lengths))
        embeddings, output_offsets = self._add_knowledge(embeddings, sequences, widths)
        exits = self._make_exit_tracker(sequences) if layer is None else None
        # An adapter beside int8 weights is too small to offset the casts to bfloat16.
        precision = "fp32" if self._uses_int8 and self.lora_rank else self.precision
        with autocast(precision, self.device, training=self.training):
            if is_unpadded:
                states = self.transformer(embeddings, lengths, indices, layer, exits).float()
            else:
                states = self._run_padded(embeddings, lengths, layer).flatten(0, 1)[indices].float()
        if exits is not None:
            states = exits.adapt_outputs(states, indices)
        if output_offsets is not None:
            states = states + output_offsets.index_select(0, indices)
        if exits is not None and self.training:
            return torch.cat([states, exits.get_logits(indices)], 1)
        return states

    def _run_padded(self, embeddings: Tensor, lengths: list[int], layer: int | None) -> Tensor:
        mask = pad_rows([[1] * length for length in lengths], 0, self.device)
        output = self.transformer(
            inputs_embeds=embeddings.unflatten(0, mask.shape),
            attention_mask=mask,
            output_hidden_states=layer is not None,
        )
        return output.last_hidden_state if layer is None else output.hidden_states[layer]

    def _add_knowledge(
        self, embeddings: Tensor, sequences: list[PieceSequence], widths: list[int]
    ) -> tuple[Tensor, Tensor | None]:
        """Offset each word's first embedding. Also return the offset for each piece's output."""
        features = [item.features for item in sequences if item.features is not None]
        if self.knowledge is None or not features:
            return embeddings, None
        starts = [() if item.features is None else item.word_offsets[:-1] for item in sequences]
        indices = get_flat_indices(starts, widths, self.device)
        inputs, outputs = self.knowledge(features, self.transformer.get_input_embeddings())
        output_offsets = outputs.new_zeros(len(embeddings), self.hidden_width)
        return embeddings.index_add(0, indices, inputs), output_offsets.index_copy(
            0, indices, outputs
        )

    def _make_exit_tracker(self, sequences: list[PieceSequence]) -> ExitTracker | None:
        """Return None if no probe needs to run."""
        if self.training:
            threshold = _TRAINING_EXIT_THRESHOLD if self.train_exits else None
        else:
            is_needed = not self._has_stale_exits and any(item.may_exit for item in sequences)
            threshold = self.exit_threshold if is_needed else None
        if self.exits is None or threshold is None:
            return None
        first_pieces = numpy.arange(sum(len(item.input_ids) for item in sequences))
        may_exit = numpy.zeros(len(first_pieces), dtype=bool)
        start = 0
        for item in sequences:
            if item.may_exit and (not self.training or random.random() < _TRAINING_EXIT_RATE):
                offsets = start + numpy.array(item.word_offsets)
                first_pieces[offsets[0] : offsets[-1]] = offsets[:-1].repeat(numpy.diff(offsets))
                may_exit[offsets[0] : offsets[-1]] = True
            start += len(item.input_ids)
        return ExitTracker(
            self.exits,
            copy_to_device(torch.from_numpy(first_pieces), self.device),
            copy_to_device(torch.from_numpy(may_exit), self.device),
            threshold,
        )

    def _quantize_model(self) -> None:
        """Calibrate on a fixed text, so that results don't depend on the first input."""
        with _QUANTIZATION_LOCK:
            if self._quantized_for_training != self.training:
                pieces = self.tokenizer.encode_text(_CALIBRATION_TEXT)[: self.max_pieces]
                ids = self.build_sequence(EncoderInput([pieces], 0, 1)).input_ids
                with torch.no_grad(), quantize_on_forward(self.transformer):
                    self._run_batch([PieceSequence(ids, [], range(len(ids)))], None)
                self._quantized_for_training = self.training

    def _build_network(self, model: Any, tokenizer: PieceTokenizer) -> None:
        if model.config.is_encoder_decoder:
            raise ValueError(f"{self.name} has a decoder. Choose an encoder, such as RoBERTa.")
        _remove_pooler(model)
        if self.lora_rank:
            from .lora import add_adapter

            model = add_adapter(model, self.lora_rank)
        model.get_input_embeddings().requires_grad_(False)
        if self.frozen_layers:
            freeze_below(model, self.frozen_layers)
        for module in model.modules():
            if isinstance(module, nn.Dropout) and self.dropout is not None:
                module.p = self.dropout
        use_onednn(model)
        self.transformer = model
        self.tokenizer = tokenizer
        self._quantized_for_training = None
        width = model.get_input_embeddings().weight.shape[1]
        self._create_source_embedding(width)
        self.case_embedding = None
        if tokenizer.adds_case:
            self.case_embedding = nn.Embedding.from_pretrained(
                torch.zeros(CASE_COUNT, width), False
            )

    def _add_modules(self, *, knowledge: bool, exits: bool) -> None:
        widths = self.embedding_width, self.hidden_width
        self.knowledge = KnowledgeProjection(*widths) if knowledge else None
        self.exits = ExitProbes(self._depth, self.hidden_width) if exits else None
        self.eval()


def _make_empty_model(settings: dict[str, Any]) -> Any:
    """Build the model of a transformers config's `settings`, without initializing its weights."""
    from transformers import AutoConfig

    config = AutoConfig.for_model(**settings)
    if is_supported(config):
        return UnpaddedBert(config)
    from transformers import AutoModel
    from transformers.initialization import no_init_weights

    with no_init_weights():
        return AutoModel.from_config(config)


def _remove_pooler(model: Any) -> None:
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
