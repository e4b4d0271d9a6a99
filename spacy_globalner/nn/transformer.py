"""A word encoder on any Hugging Face encoder model."""

import json
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .adapter import merge_adapter
from .batching import (
    get_flat_indices,
    group_by_length,
    group_unpadded,
    make_index_tensor,
    pad_rows,
    select_outputs,
)
from .bert import UnpaddedBert, is_supported
from .encoder import EncoderInput, PieceSequence, WordEncoder
from .int8 import has_int8
from .layers import freeze_below, keep_layers
from .linear import drop_int8, quantize_on_forward, use_onednn
from .pieces import CASE_COUNT, CASE_STEP, PieceTokenizer
from .precision import PRECISIONS, autocast
from .quantized_weights import dequantize_weights

# The source and case embeddings are trained from zero, while the rest is only fine-tuned.
_EMBEDDING_LEARNING_RATE_FACTOR = 10.0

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
    """The piece embeddings are frozen, so that rare pieces stay consistent with frequent ones."""

    tokenizer: PieceTokenizer
    case_embedding: nn.Embedding | None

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
    ) -> None:
        super().__init__()
        if precision not in PRECISIONS:
            raise ValueError(f"`precision` must be one of {PRECISIONS}, not {precision!r}.")
        self.name = name
        self.revision = revision
        self.frozen_layers = frozen_layers
        self.lora_rank = lora_rank
        self.precision = precision
        self.dropout = dropout
        self.layers = layers
        self.transformer: Any = None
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
        self.sources = []
        self._build_network(
            model, PieceTokenizer(tokenizer.backend_tokenizer.to_str(), keep_case=True)
        )

    def describe(self) -> dict[str, Any]:
        return {
            "config": json.loads(self.transformer.config.to_json_string(use_diff=False)),
            "tokenizer": self.tokenizer.definition,
            "lora_rank": self.lora_rank,
            "sources": self.sources,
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
        # Assigning avoids a second copy of the weights in memory.
        self.load_state_dict(weights, assign=True)

    def get_learning_rate_factors(self) -> list[tuple[nn.Module, float]]:
        added = [table for table in (self.source_embedding, self.case_embedding) if table]
        return [
            (self.transformer, 1.0),
            *((table, _EMBEDDING_LEARNING_RATE_FACTOR) for table in added),
        ]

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
        output_indices = [sequence.output_indices for sequence in sequences]
        # An adapter beside int8 weights is too small to offset the casts to bfloat16.
        precision = "fp32" if self._uses_int8 and self.lora_rank else self.precision
        with autocast(precision, self.device, training=self.training):
            if isinstance(self.transformer, UnpaddedBert):
                indices = get_flat_indices(output_indices, lengths, self.device)
                embeddings = self._embed_sequences(sequences)
                return self.transformer(embeddings, lengths, indices, layer).float()
            mask = pad_rows([[1] * length for length in lengths], 0, self.device)
            embeddings = self._embed_sequences(sequences, max(lengths))
            output = self.transformer(
                inputs_embeds=embeddings.unflatten(0, mask.shape),
                attention_mask=mask,
                output_hidden_states=layer is not None,
            )
        hidden = output.last_hidden_state if layer is None else output.hidden_states[layer]
        return select_outputs(hidden, output_indices).float()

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
