"""All code that depends on undocumented behaviour of spaCy or spacy-transformers."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab
from spacy_transformers import Transformer, TransformerData
from spacy_transformers.layers import TransformerListener
from thinc.api import Model, get_current_ops, torch2xp, xp2torch

from .encoding import DocEncoding

# A span in `SpanGroup.to_bytes`: id, kb_id, label, start, end, start_char, end_char.
_SERIALIZED_SPAN = struct.Struct(">QQQllll")
_BASE_ATTRS: Any = SpanGroup.attrs


class ListenerHost(Transformer):
    """A pipe that spaCy links to later components, and that `TransformerListener` can read.

    Whenever a pipeline changes or loads, spaCy assigns an empty `listener_map` and then passes
    each later enabled component to `find_listeners`. Subclasses receive these two events as
    `_reset_links` and `_link_component`.
    """

    def __init__(self, vocab: Vocab, name: str) -> None:
        # spaCy and the listeners require a thinc model, but read only its output width.
        super().__init__(vocab, Model(name, _forward_identity, dims={"nO": None}), name=name)
        self._has_listeners = False

    @property
    def listener_map(self) -> dict[str, list[TransformerListener]]:
        return self._listener_map

    @listener_map.setter
    def listener_map(self, value: dict[str, list[TransformerListener]]) -> None:
        self._listener_map = value
        self._reset_links()

    def find_listeners(self, component: Any) -> None:
        super().find_listeners(component)
        is_listener = getattr(component, "name", None) in self.listener_map
        self._has_listeners |= is_listener
        self._link_component(component, is_listener=is_listener)

    def __call__(self, doc: Doc) -> Doc:
        return TrainablePipe.__call__(self, doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        # `Transformer.pipe` would sort by Doc length. The network sorts by window length.
        return TrainablePipe.pipe(self, stream, batch_size=batch_size)

    def _reset_links(self) -> None:
        raise NotImplementedError

    def _link_component(self, component: Any, *, is_listener: bool) -> None:
        raise NotImplementedError

    def _set_listener_width(self, width: int) -> None:
        self.model.set_dim("nO", width, force=True)
        for name, listeners in list(self.listener_map.items()):
            for listener in listeners:
                self.add_listener(listener, name)

    def _set_listener_data(self, doc: Doc, encoding: DocEncoding | None) -> None:
        """Set or clear `doc._.trf_data`, which listeners read at inference."""
        if self._has_listeners:
            doc._.trf_data = None if encoding is None else _make_transformer_data(encoding)

    def _send_to_listeners(self, docs: list[Doc], encodings: Sequence[DocEncoding]) -> None:
        """Give each listener the training batch and a callback for its gradients."""
        for listener in self.listeners:
            listener.receive(
                TransformerListener.get_batch_id(docs),
                [_make_transformer_data(encoding) for encoding in encodings],
                partial(_backpropagate, encodings),
            )


def pin_listeners(nlp: Language) -> None:
    """Bind wildcard listeners to their present transformer, so that no new encoder claims them."""
    for name, pipe in nlp.components:
        if isinstance(pipe, Transformer):
            for component, listeners in pipe.listener_map.items():
                for listener in listeners:
                    listener.upstream_name = name
                _set_upstream(nlp.get_pipe_config(component), name)


def _set_upstream(config: Any, name: str) -> None:
    if isinstance(config, dict):
        if "TransformerListener" in config.get("@architectures", ""):
            config["upstream"] = name
        for section in config.values():
            _set_upstream(section, name)


def _forward_identity(model: Model, docs: Any, is_train: bool) -> tuple[Any, Any]:
    return docs, list


def _make_transformer_data(encoding: DocEncoding) -> TransformerData:
    """Convert to one piece per token, with zeros for whitespace."""
    if not encoding.token_count:
        return TransformerData.empty()
    states = encoding.hidden_states.detach().float()
    by_token = states.new_zeros(1, encoding.token_count, states.shape[1])
    by_token[0, encoding.segmentation.tokens] = states
    data = TransformerData.zeros(encoding.token_count, states.shape[1], xp=get_current_ops().xp)
    data.model_output["last_hidden_state"] = torch2xp(by_token)
    return data


def _backpropagate(encodings: Sequence[DocEncoding], gradients: list[TransformerData]) -> list[Any]:
    """Backpropagate a listener's `gradients`, which omit empty Docs, into the hidden states."""
    non_empty = [encoding for encoding in encodings if encoding.token_count]
    by_word = [
        xp2torch(gradient.model_output["last_hidden_state"])[0, encoding.segmentation.tokens]
        for encoding, gradient in zip(non_empty, gradients, strict=True)
    ]
    torch.autograd.backward([encoding.hidden_states for encoding in non_empty], by_word)
    return []


class ScoredSpanGroup(SpanGroup):
    """A SpanGroup with `attrs["scores"]` that stays valid when its Doc is retokenized.

    The retokenizer doesn't update `doc.spans`. On the first access after a merge or split, this
    group realigns its spans by character offsets, and drops those that end inside a token.
    """

    def __init__(self, doc: Doc, name: str, spans: list[Span], scores: list[float]) -> None:
        self._token_count = len(doc)
        super().__init__(doc, name=name, spans=spans, attrs={"scores": scores})

    @property
    def attrs(self) -> dict[str, Any]:
        self._realign()
        return _BASE_ATTRS.__get__(self)

    @attrs.setter
    def attrs(self, value: dict[str, Any]) -> None:
        _BASE_ATTRS.__set__(self, value)

    def __len__(self) -> int:
        self._realign()
        return super().__len__()

    def __getitem__(self, index: int) -> Span:
        self._realign()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Span]:
        return map(super().__getitem__, range(len(self)))

    def to_bytes(self) -> bytes:
        self._realign()
        return super().to_bytes()

    def _realign(self) -> None:
        doc = self._doc_ref()  # type: ignore[attr-defined]
        if doc is None or len(doc) == self._token_count:
            return
        self._token_count = len(doc)
        stored: Any = srsly.msgpack_loads(super().to_bytes())
        spans = [
            doc.char_span(start_char, end_char, label, kb_id, span_id=span_id)
            for span_id, kb_id, label, _, _, start_char, end_char in map(
                _SERIALIZED_SPAN.unpack, stored["spans"]
            )
        ]
        attrs = _BASE_ATTRS.__get__(self)
        scores = zip(attrs.get("scores", ()), spans, strict=False)
        attrs["scores"] = [score for score, span in scores if span is not None]
        aligned = [span for span in spans if span is not None]
        self.from_bytes(SpanGroup(doc, name=self.name, spans=aligned).to_bytes())
        self.attrs = attrs
