"""Configuring sourced components for fine-tuning."""

from typing import Any

import spacy
from spacy.language import Language

from ...nn.layers import freeze_below
from ...nn.transformer import TransformerEncoder
from ...pipeline.base.crf_pipe import CrfPipe
from ...pipeline.encoder import Encoder
from ...pipeline.linker import ReferenceLinker
from ...references import replace_sources
from ...tokenization import enable_markup_tokenization

_INHERITED_META_KEYS = ("license", "sources")
# The linker has nothing new to learn quickly, and no rehearsal.
_LINKER_RATE_FACTOR = 2.0
_MAX_RATE_FACTOR = 10.0


def adapt_to_source(nlp: Language, *, reference_width: int | None) -> Language:
    """Attach `paths.index`, and scale the learning rate, in the config of `nlp`.

    `paths.index` is a path, or a list of paths and [name, path] pairs. It isn't a parameter,
    because spaCy doesn't interpolate variables in the callbacks of `[nlp]`.

    reference_width: The encoder width that the learning rate is for, or None not to scale it.
    """
    config = nlp.config.interpolate()
    _attach_references(nlp, config["paths"].get("index"))
    if reference_width:
        # An Adam step moves a layer's output in proportion to its width.
        encoders = (pipe for _, pipe in nlp.components if isinstance(pipe, Encoder))
        width = max(encoder.network.hidden_width for encoder in encoders)
        factor = min(_MAX_RATE_FACTOR, reference_width / width)
        schedule = config["training"]["optimizer"]["learn_rate"]
        if not isinstance(schedule, dict) or "initial_rate" not in schedule:
            raise ValueError("Set `reference_width` to null for a schedule with no `initial_rate`.")
        rate = schedule["initial_rate"] * factor
        nlp.config["training"]["optimizer"]["learn_rate"]["initial_rate"] = rate
    # Otherwise this callback would run again whenever the saved pipeline is loaded.
    nlp.config["nlp"]["after_pipeline_creation"] = None
    return nlp


def set_up_fine_tuning(
    nlp: Language,
    *,
    model: str,
    trained_layers: int,
    head_rate_factor: float,
    references: list[Any],
) -> Language:
    """Apply what a config can't set on sourced components.

    model: The starting pipeline, whose tokenizer, linker, licence and data credits are copied.
    trained_layers: The number of upper transformer layers to train.
    head_rate_factor: The tagging heads' learning rate, as a multiple of the encoder's.
    references: The indexes or list files to attach, each a path or a [name, path] pair.
    """
    source = spacy.load(model, exclude=[*nlp.component_names, "vocab"])
    nlp.tokenizer.from_bytes(source.tokenizer.to_bytes(exclude=["vocab"]))  # type: ignore[union-attr]
    # The encoder's factory would do this, but it doesn't run for a sourced component.
    enable_markup_tokenization(nlp)
    nlp.meta.update({key: source.meta[key] for key in _INHERITED_META_KEYS if key in source.meta})
    _copy_linker(nlp, source)
    nlp.config["nlp"]["after_pipeline_creation"] = source.config["nlp"]["after_pipeline_creation"]
    _attach_references(nlp, references)
    for _, pipe in nlp.components:
        if isinstance(pipe, CrfPipe):
            pipe.learn_rate_factor = head_rate_factor
        elif isinstance(pipe, ReferenceLinker):
            pipe.learn_rate_factor = _LINKER_RATE_FACTOR
    freeze_lower_layers(nlp, trained_layers)
    return nlp


def _attach_references(nlp: Language, references: str | list[Any] | None) -> None:
    items = [references] if isinstance(references, str) else references
    if items:
        replace_sources(nlp, [item if isinstance(item, str) else tuple(item) for item in items])


def _copy_linker(nlp: Language, source: Language) -> None:
    """Append the linker that the config omits, as it must also suit pipelines without one."""
    for name, pipe in source.components:
        if isinstance(pipe, ReferenceLinker):
            # spaCy disables sourced components during initialization, and links only enabled ones.
            disabled = list(nlp.disabled)
            for disabled_name in disabled:
                nlp.enable_pipe(disabled_name)
            nlp.add_pipe(name, source=source)
            for disabled_name in disabled:
                nlp.disable_pipe(disabled_name)


def freeze_lower_layers(nlp: Language, trained_layers: int) -> None:
    """Freeze all but the top layers. Frozen layers need no backward pass, and can run in int8."""
    for _, pipe in nlp.components:
        if isinstance(pipe, Encoder) and isinstance(pipe.network, TransformerEncoder):
            network = pipe.network
            frozen_layers = network.transformer.config.num_hidden_layers - trained_layers
            if frozen_layers > 0:
                freeze_below(network.transformer, frozen_layers)
                # These feed the first layer, so training them would backpropagate through all.
                for module in (network.source_embedding, network.case_embedding, network.knowledge):
                    if module is not None:
                        module.requires_grad_(False)
