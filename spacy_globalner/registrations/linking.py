"""Registered functions for the settings of `reference_linker`."""

from typing import Any

from spacy import registry


@registry.architectures("spacy-globalner.LinkRanker.v1")
def make_link_ranker(pretrained: bool = True) -> Any:
    """Make a `LinkRanker`, with the built-in weights if `pretrained`, or else with random ones."""
    from safetensors.torch import load_file

    from ..nn.link_ranker import LinkRanker
    from ..pipeline.linking.vocabulary import VECTOR_WIDTH, WEIGHTS_DIRECTORY

    ranker = LinkRanker(VECTOR_WIDTH, width=32)
    if pretrained:
        ranker.load_state_dict(load_file(WEIGHTS_DIRECTORY / "ranker.safetensors"))
    return ranker


@registry.misc("spacy-globalner.CandidateGenerator.v1")
def make_candidate_generator() -> Any:
    """Return the function that collects the candidates of every source."""
    from ..pipeline.linking.candidates import find_matches

    return find_matches
