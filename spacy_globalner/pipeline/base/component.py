"""The base class of every component after the encoder."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...annotations import register_extensions
from ...segmentation import Segmentation
from ..shared.encoder_service import EncoderService
from ..shared.order import ORDER as ORDER

GetExamples = Callable[[], Iterable[Example]]


class Component(TrainablePipe):
    """A component without weights. TrainablePipe provides batching and error handling.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    """

    factory: ClassVar[str]

    def __init__(self, vocab: Vocab, name: str) -> None:
        super().__init__(vocab, None, name)
        self._encoder: EncoderService | None = None
        register_extensions()

    @property
    def is_trainable(self) -> bool:
        return False

    @property
    def encoder(self) -> EncoderService:
        """The nearest encoder before this component."""
        if self._encoder is None:
            raise ValueError(
                f"'{self.name}' needs a `globalner_encoder` before it in the pipeline. "
                'Add one: nlp.add_pipe("globalner_encoder", first=True).'
            )
        return self._encoder

    def link(self, encoder: EncoderService) -> None:
        """Set the encoder, which calls this whenever the pipeline changes or loads."""
        self._encoder = encoder

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        pass

    def use_params(self, params: dict[Any, Any]) -> Any:
        # thinc's averaged parameters include no torch weights.
        yield

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return b""

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Any:
        return self

    def to_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> None:
        pass

    def from_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> Any:
        return self

    def _get_segmentation(self, doc: Doc) -> Segmentation:
        return Segmentation(doc) if self._encoder is None else self._encoder.get_segmentation(doc)

    def _release_encodings(self, docs: Sequence[Doc]) -> None:
        if self._encoder is not None:
            self._encoder.release_encodings(docs, self)


def check_probability(name: str, value: float) -> float:
    """Return `value`, or raise a ValueError if the setting `name` is outside [0, 1]."""
    if not 0.0 <= value <= 1.0:
        raise ValueError(f"`{name}` must be between 0 and 1, got {value}.")
    return value


def make_uninitialized_error(name: str) -> ValueError:
    return ValueError(
        f"'{name}' has no weights yet. Train the pipeline, call nlp.initialize(), "
        "or load a trained one."
    )
