"""The interface through which components use their encoder."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import torch
from spacy.tokens import Doc
from torch import Tensor

from ...nn.encoder import EncoderInput, WordEncoder
from ...segmentation import Segmentation
from .encoding import DocEncoding
from .tagging_state import TaggingState

ComponentT = TypeVar("ComponentT")


class EncoderService(Protocol):
    """`pipeline.encoder.Encoder` implements and documents these members."""

    name: str
    network: WordEncoder
    window: int
    fingerprint: str

    def initialize(self, get_examples: Any) -> None: ...

    def require_network(self) -> WordEncoder: ...

    def find_component(self, component_type: type[ComponentT]) -> ComponentT | None: ...

    def encode(
        self, inputs: Sequence[EncoderInput], *, train: bool, dtype: torch.dtype = ...
    ) -> Tensor: ...

    def get_encodings(self, docs: Sequence[Doc], *, train: bool = False) -> list[DocEncoding]: ...

    def get_segmentation(self, doc: Doc) -> Segmentation: ...

    def get_tagging_state(self, doc: Doc, *, train: bool = False) -> TaggingState: ...

    def set_tagging_state(self, doc: Doc, state: TaggingState, *, train: bool = False) -> None: ...

    def release_encodings(self, docs: Sequence[Doc], component: Any) -> None: ...

    def notify_update_finished(self, component: Any) -> None: ...

    def prepare_to_save(self) -> None: ...
