"""The encoder's optimizer step, which is deferred until downstream components have their loss."""

from thinc.api import Optimizer
from torch import Tensor

from ...nn.encoder import WordEncoder
from ...nn.gradients import GradientAccumulator
from ...nn.optimizer import GroupedAdamW, StepSettings
from .cache import EncodingCache


class DeferredUpdate:
    """Holds the training batch and its gradients between the forward pass and the step.

    batch: The encodings, with gradients enabled, and the tagging states of the training batch.
    gradients: Sums the gradients that downstream components send into the hidden states.
    exit_loss: The loss of the encoder's own exit probes, if it trains them.
    """

    def __init__(self, network: WordEncoder) -> None:
        self.batch = EncodingCache()
        self.gradients = GradientAccumulator()
        self.exit_loss: Tensor | None = None
        self._network = network
        self._optimizer: GroupedAdamW | None = None
        self._pending_step: StepSettings | None = None

    @property
    def has_pending_step(self) -> bool:
        return self._pending_step is not None

    def schedule_step(self, sgd: Optimizer) -> None:
        self._pending_step = get_step_settings(sgd)

    def flush(self) -> bool:
        """Backpropagate the gradients and take any pending step. Return whether there was one."""
        if self.exit_loss is not None:
            self.exit_loss.backward()
            self.exit_loss = None
        self.gradients.backward()
        self.batch = EncodingCache()
        if self._pending_step is None:
            return False
        if self._optimizer is None:
            self._optimizer = GroupedAdamW(self._network.get_learning_rate_factors())
        self._optimizer.step(self._pending_step)
        self._pending_step = None
        self._network.invalidate_derived_weights()
        return True


def get_step_settings(sgd: Optimizer) -> StepSettings:
    """Read the current values of `[training.optimizer]`. torch takes the step, as it is faster."""
    return StepSettings(sgd.learn_rate, (sgd.b1, sgd.b2), sgd.eps, sgd.L2, sgd.grad_clip)
