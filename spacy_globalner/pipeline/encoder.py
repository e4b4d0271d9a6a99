"""`globalner_encoder`: encodes each word once, for all later components."""

import os
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Optimizer
from torch import Tensor

from ..annotations import register_extensions
from ..knowledge import load_knowledge_base
from ..nn.encoder import EncoderInput, WordEncoder
from ..nn.pieces import MAX_WORD_PIECES
from ..segmentation import Segmentation, pack_windows
from ..tokenization import enable_markup_tokenization
from .base.component import Component, GetExamples, make_uninitialized_error
from .base.serialization import SerializationMixin, State
from .base.tag_mask import find_entity_words
from .shared.cache import EncodingCache
from .shared.devices import get_device
from .shared.encoder_service import ComponentT
from .shared.encoding import MAX_FLOAT32_WORDS, DocEncoding, make_encoder_input, split_into_chunks
from .shared.knowledge_features import KnowledgeFeaturizer
from .shared.order import check_order
from .shared.spacy_internals import ListenerHost
from .shared.static_vectors import VocabVectors
from .shared.tagging_state import TaggingState
from .shared.updates import DeferredUpdate

DEFAULT_CONFIG = {
    "model": {"@architectures": "spacy-globalner.TransformerEncoder.v1"},
    "window": 160,
    "pack_sentences": True,
}

# The maximum characters in a text. spaCy's default is for its parser, and rejects a long novel.
MAX_LENGTH = 2_000_000
_SPACY_MAX_LENGTH = 1_000_000
# The weight of the exit probes' loss beside each head's.
_EXIT_LOSS_WEIGHT = 0.3


@Language.factory("globalner_encoder", default_config=DEFAULT_CONFIG)
def make_encoder(
    nlp: Language, name: str, model: Any, window: int, pack_sentences: bool
) -> "Encoder":
    prepare_host(nlp)
    return Encoder(nlp.vocab, model, name=name, window=window, pack_sentences=pack_sentences)


def prepare_host(nlp: Language) -> None:
    """Make the tokenizer of `nlp` markup-aware, and raise a default `max_length`."""
    if nlp.max_length == _SPACY_MAX_LENGTH:
        nlp.max_length = MAX_LENGTH
    enable_markup_tokenization(nlp)


class Encoder(SerializationMixin, ListenerHost):
    """Runs the network for the first pass and, on request, for the retrieval-augmented pass.

    In training, downstream components backpropagate into the hidden states, and the encoder
    takes its optimizer step after the last of them.

    vocab: The shared vocabulary.
    network: The transformer or BiLSTM: the config's `model`.
    name: The component's name in the pipeline.
    window: The maximum number of pieces in a first-pass input.
    pack_sentences: Whether consecutive sentences share an input.
    """

    def __init__(
        self, vocab: Vocab, network: WordEncoder, *, name: str, window: int, pack_sentences: bool
    ):
        if window < 2 * MAX_WORD_PIECES:
            raise ValueError(f"`window` must be at least {2 * MAX_WORD_PIECES}, got {window}.")
        super().__init__(vocab, name)
        self.network = network
        self.network.static_vectors = VocabVectors(vocab)
        self.window = window
        self.pack_sentences = pack_sentences
        self.fingerprint = ""
        self.cache = EncodingCache()
        self._update = DeferredUpdate(network)
        self._featurizer: KnowledgeFeaturizer | None = None
        # An ordered set of all components ever linked, including those disabled since.
        self._dependents: dict[Component, None] = {}
        register_extensions()
        _register_fork_handler()

    # Links to downstream components

    def find_component(self, component_type: type[ComponentT]) -> ComponentT | None:
        """Return the first downstream component of `component_type`, or None."""
        return next((c for c in self.downstream_components if isinstance(c, component_type)), None)

    def _reset_links(self) -> None:
        self.downstream_components: list[Any] = []
        self._next_encoder: Encoder | None = None

    def _link_component(self, component: Any, *, is_listener: bool) -> None:
        """Link this package's components up to the next encoder, and listeners anywhere."""
        if isinstance(component, Encoder):
            self._next_encoder = self._next_encoder or component
        elif isinstance(component, Component) and self._next_encoder is None:
            component.link(self)
            self._dependents[component] = None
            self.downstream_components.append(component)
        elif is_listener:
            self.downstream_components.append(component)

    # Inference

    def predict(self, docs: Iterable[Doc]) -> list[DocEncoding]:  # type: ignore[override]
        """Run the first pass over `docs`, without modifying them or the pipeline."""
        encodings, inputs = self._prepare_docs(list(docs), train=False)
        word_counts = [len(encoding.pieces) for encoding in encodings]
        states: list[Tensor] = []
        for chunk in split_into_chunks(word_counts):
            dtype = torch.float16 if sum(word_counts[chunk]) > MAX_FLOAT32_WORDS else torch.float32
            output = self.encode([*chain.from_iterable(inputs[chunk])], train=False, dtype=dtype)
            states += output.split(word_counts[chunk])
        return _attach_states(encodings, states)

    def set_annotations(self, docs: Iterable[Doc], encodings: Any) -> None:
        """Make the `encodings` from `predict` available to downstream components."""
        for doc, encoding in zip(docs, encodings, strict=True):
            self.cache.remove(doc)
            self.cache.set_encoding(doc, encoding)
            self._set_listener_data(doc, encoding)

    def get_encodings(self, docs: Sequence[Doc], *, train: bool = False) -> list[DocEncoding]:
        """Return the first pass of `docs`, running it if it is missing or a Doc was retokenized.

        With `train`, the hidden states accept gradients, unless the encoder is frozen.
        """
        in_batch = train and all(doc in self._update.batch for doc in docs)
        cache = self._update.batch if in_batch else self.cache
        encodings: list[Any] = [cache.get_encoding(doc) for doc in docs]
        if missing := [i for i, encoding in enumerate(encodings) if encoding is None]:
            for i, encoding in zip(missing, self.predict(docs[i] for i in missing), strict=True):
                cache.set_encoding(docs[i], encoding)
                encodings[i] = encoding
        return encodings

    def get_segmentation(self, doc: Doc) -> Segmentation:
        """Return the segmentation that the first pass used, or segment `doc` if there was none."""
        for cache in (self.cache, self._update.batch):
            if (encoding := cache.get_encoding(doc)) is not None:
                return encoding.segmentation
        return self._segment(doc)

    def get_tagging_state(self, doc: Doc, *, train: bool = False) -> TaggingState:
        """Return what earlier NER components recorded for `doc`, at inference or in training."""
        return (self._update.batch if train else self.cache).get_tagging_state(doc)

    def set_tagging_state(self, doc: Doc, state: TaggingState, *, train: bool = False) -> None:
        """Replace the tagging state of `doc`, at inference or in training."""
        (self._update.batch if train else self.cache).set_tagging_state(doc, state)

    def release_encodings(self, docs: Sequence[Doc], component: Component) -> None:
        """Free the hidden states of `docs` if `component` is the last that reads them."""
        if self.downstream_components[-1:] != [component]:
            return
        for doc in docs:
            if self._next_encoder and (encoding := self.cache.get_encoding(doc)) is not None:
                self._next_encoder.cache.inherit_segmentation(doc, encoding)
            self.cache.remove(doc)
            self._set_listener_data(doc, None)

    def encode(
        self, inputs: Sequence[EncoderInput], *, train: bool, dtype: torch.dtype = torch.float32
    ) -> Tensor:
        """Run the network: (words, hidden_width).

        With `train`, the output is recorded for backpropagation. Otherwise it has `dtype`.
        """
        if train:
            return self._encode_for_training(inputs)[0]
        if self.network.training:
            self.network.eval()
        word_counts = [item.end - item.start for item in inputs]
        # Concatenating the chunks' outputs would double the peak memory.
        shape = sum(word_counts), self.network.hidden_width
        states = torch.empty(shape, dtype=dtype, device=self.network.device)
        chunks = list(split_into_chunks(word_counts))
        parts = states.split([sum(word_counts[chunk]) for chunk in chunks])
        with torch.no_grad():
            for chunk, part in zip(chunks, parts, strict=True):
                part.copy_(self.network(inputs[chunk]))
        return states

    def _encode_for_training(self, inputs: Sequence[EncoderInput]) -> Sequence[Tensor]:
        """Return the hidden states, and the logits of any exit probes: (words, probes)."""
        if not self.network.training:
            self.network.train()
        with torch.enable_grad():
            output = self._update.gradients.record(self.network(inputs))
            return output.tensor_split([self.network.hidden_width], 1)

    def require_network(self) -> WordEncoder:
        """Return the network, or raise a ValueError if it has no weights."""
        if not self.network.is_loaded:
            raise make_uninitialized_error(self.name)
        return self.network

    def _segment(self, doc: Doc) -> Segmentation:
        inherited = self.cache.get_inherited_segmentation(doc)
        return Segmentation(doc) if inherited is None else inherited

    def _prepare_docs(
        self, docs: Sequence[Doc], *, train: bool
    ) -> tuple[list[DocEncoding], list[list[EncoderInput]]]:
        """Return each Doc's encoding without hidden states, and its first-pass inputs."""
        check_order(c for c in self.downstream_components if isinstance(c, Component))
        network = self.require_network()
        window_size = min(self.window, network.max_pieces)
        encodings, inputs, no_states = [], [], torch.empty(0)
        for doc in docs:
            segmentation = self._segment(doc)
            words, sentences = segmentation.words, segmentation.sentences
            pieces = network.tokenizer.encode_words(words, segmentation.separator_indices)
            offsets = [0, *accumulate(map(len, pieces))]
            features = None
            if self._featurizer is not None:
                features = self._featurizer.compute_features(words, sentences, train=train)
            windows = pack_windows(sentences, offsets, window_size, self.pack_sentences)
            encodings.append(
                DocEncoding(segmentation, len(doc), pieces, offsets, no_states, features)
            )
            inputs.append([make_encoder_input(pieces, features, window) for window in windows])
        return encodings, inputs

    # Training

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        """Load the network's initial weights. `get_examples` and `nlp` are unused."""
        self.network.initialize()
        self._reset_derived_state()

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Run the first pass over `examples` with gradients, for the downstream components.

        `drop` is unused, because the network has its own dropout rate. With `sgd`, a step is
        scheduled. Returns `losses`, in which the encoder's own loss is that of its exit probes.
        """
        examples = list(examples)
        validate_examples(examples, "Encoder.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        self.flush_pending_update()
        docs = [example.predicted for example in examples]
        encodings, inputs = self._prepare_docs(docs, train=True)
        self.network.prepare_update()
        states, exit_logits = self._encode_for_training([*chain.from_iterable(inputs)])
        encodings = _attach_states(encodings, states.split([len(e.pieces) for e in encodings]))
        if exit_logits.numel():
            loss = _compute_exit_loss(exit_logits, examples, encodings)
            self._update.exit_loss = _EXIT_LOSS_WEIGHT * loss / len(states)
            losses[self.name] += loss.item()
        for doc, encoding in zip(docs, encodings, strict=True):
            self._update.batch.set_encoding(doc, encoding)
        self._send_to_listeners(docs, encodings)
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Take a step with the settings of `sgd` as soon as the gradients are complete.

        `nlp.update(sgd=...)` calls this before the downstream components see the batch. The step
        then waits for the last of them or, if that one is frozen, for the next update or save.
        """
        self._update.schedule_step(sgd)
        if self._update.gradients.has_gradient:
            self.flush_pending_update()

    def notify_update_finished(self, component: Component) -> None:
        """Take the pending step if `component` is the last downstream component."""
        if self.downstream_components[-1:] == [component]:
            self.flush_pending_update()

    def flush_pending_update(self) -> None:
        """Backpropagate the accumulated gradients, and take the pending step if there is one."""
        if self._update.flush():
            previous, self.fingerprint = self.fingerprint, self.network.compute_fingerprint()
            for component in self._dependents:
                if component.cfg.get("encoder") == previous:
                    component.cfg["encoder"] = self.fingerprint

    # Serialization

    def prepare_to_save(self) -> None:
        """Take a step that was already requested, so that the saved weights include it."""
        if self._update.has_pending_step:
            self.flush_pending_update()

    def _get_state(self) -> State:
        self.prepare_to_save()
        if not self.network.is_loaded:
            return {}, {}
        return self.network.describe(), self.network.state_dict()

    def _set_state(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        if weights:
            self.network.restore(cfg, weights)
            self._reset_derived_state()

    def _reset_derived_state(self) -> None:
        self.network.to(get_device())
        self._set_listener_width(self.network.hidden_width)
        self.fingerprint = self.network.compute_fingerprint()
        self._update = DeferredUpdate(self.network)
        self._featurizer = None
        if source := self.network.knowledge_source:
            knowledge_base = load_knowledge_base(None if source is True else source)
            self._featurizer = KnowledgeFeaturizer(knowledge_base, self.network.tokenizer)


def _attach_states(encodings: Sequence[DocEncoding], states: Sequence[Tensor]) -> list[DocEncoding]:
    return [item._replace(hidden_states=part) for item, part in zip(encodings, states, strict=True)]


def _compute_exit_loss(
    logits: Tensor, examples: Sequence[Example], encodings: Sequence[DocEncoding]
) -> Tensor:
    """Sum the probes' cross-entropy for "outside all entities" over the annotated words."""
    masks = map(find_entity_words, examples, (encoding.segmentation for encoding in encodings))
    is_outside, is_entity = torch.cat(list(masks), 1).to(logits)[:, :, None]
    log_sigmoid = torch.nn.functional.logsigmoid
    return -(is_outside * log_sigmoid(logits) + is_entity * log_sigmoid(-logits)).sum()


@lru_cache
def _register_fork_handler() -> None:
    """Use one thread in forked children: OpenMP's threads don't survive a fork, so it hangs."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))
