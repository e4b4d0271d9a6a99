"""The base class of components that train a torch network on the encoder's hidden states."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, noop
from torch import Tensor, nn

from ...nn.optimizer import GroupedAdamW
from ..shared.devices import get_device
from ..shared.encoding import DocEncoding
from ..shared.updates import get_step_settings
from .component import Component, make_uninitialized_error
from .serialization import SerializationMixin, State


class TorchPipe(SerializationMixin, Component):
    """Implements training and serialization, and checks that the encoder is the trained one.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    learn_rate_factor: The network's learning rate, as a multiple of the encoder's.
    """

    def __init__(self, vocab: Vocab, name: str, *, learn_rate_factor: float) -> None:
        super().__init__(vocab, name)
        # spaCy trains only components that have a thinc model.
        self.model: Model = noop()
        self.cfg: dict[str, Any] = {"encoder": None}
        self.learn_rate_factor = learn_rate_factor
        self._network: Any = None
        self._optimizer: GroupedAdamW | None = None

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def network(self) -> Any:
        """The module that `_make_network` created."""
        if self._network is None:
            raise make_uninitialized_error(self.name)
        return self._network

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Backpropagate the loss of `examples`, with the dropout rate `drop`.

        With `sgd`, also take an optimizer step. Returns `losses` with this component's added.
        """
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        encodings = self.encoder.get_encodings([eg.predicted for eg in examples], train=True)
        word_count = sum(len(encoding.pieces) for encoding in encodings)
        if word_count:
            self.cfg["encoder"] = self.encoder.fingerprint
            loss = self.get_loss(examples, encodings, drop=drop)
            # A later component may backpropagate through states that this one computed.
            (loss / word_count).backward(retain_graph=True)
            losses[self.name] += loss.item()
        if sgd:
            self.finish_update(sgd)
        return losses

    def get_loss(
        self, examples: Sequence[Example], encodings: Sequence[DocEncoding], *, drop: float = 0.0
    ) -> Tensor:
        """Compute the summed loss of `examples` from their `encodings`, with dropout `drop`."""
        raise NotImplementedError

    def finish_update(self, sgd: Optimizer) -> None:
        """Take an optimizer step with the settings of `sgd`."""
        if self._optimizer is None:
            self._optimizer = GroupedAdamW(self._get_learning_rate_factors())
        self._optimizer.step(get_step_settings(sgd))
        self.encoder.notify_update_finished(self)

    def _make_network(self, input_width: int) -> nn.Module:
        raise NotImplementedError

    def _get_saved_width(self, weights: dict[str, Tensor]) -> int:
        """Return the `input_width` that `weights` were created with."""
        raise NotImplementedError

    def _get_input_width(self) -> int:
        return self.encoder.require_network().hidden_width

    def _get_learning_rate_factors(self) -> list[tuple[nn.Module, float]]:
        return [(self.network, self.learn_rate_factor)]

    def _initialize_network(self) -> None:
        self._set_network(self._make_network(self._get_input_width()))
        self.cfg["encoder"] = self.encoder.fingerprint

    def _set_network(self, network: nn.Module) -> None:
        self._network = network.to(get_device())
        self._optimizer = None

    def _get_encodings(self, docs: Sequence[Doc]) -> list[DocEncoding]:
        encodings = self.encoder.get_encodings(docs)
        if self._network is not None and self.cfg["encoder"] != self.encoder.fingerprint:
            raise ValueError(
                f"'{self.name}' was trained with other weights than '{self.encoder.name}' has. "
                "Source both from the same pipeline, or retrain it with this encoder."
            )
        return encodings

    def _get_state(self) -> State:
        if self._encoder is not None:
            self._encoder.prepare_to_save()
        return dict(self.cfg), {} if self._network is None else self._network.state_dict()

    def _set_state(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        self.cfg = cfg
        if weights:
            network = self._make_network(self._get_saved_width(weights))
            if _get_shapes(network.state_dict()) != _get_shapes(weights):
                raise ValueError(
                    f"The saved weights of '{self.name}' don't have the shapes that its settings "
                    "require. Settings that determine shapes can't be changed without retraining."
                )
            network.load_state_dict(weights)
            self._set_network(network)


def _get_shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}
