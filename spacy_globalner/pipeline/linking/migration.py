"""Linking with a match head that a user trained, from a pipeline in component format 3."""

from collections.abc import Sequence

from torch import Tensor

from ...nn.encoder import WordEncoder, compute_digest
from ...nn.match_head import MatchHead, build_match_input
from ...sources.analysis.name_keys import make_name_key
from ..shared.encoding import DocEncoding
from .matches import Match

# The heads that the English pipelines shipped with. The built-in ranker replaces them.
_SHIPPED_DIGESTS = ("f4c5128c85f7533d", "e4cc3991c608caa7")


def is_match_head(weights: dict[str, Tensor]) -> bool:
    return "mention_projection.weight" in weights


def load_trained_head(weights: dict[str, Tensor]) -> MatchHead | None:
    """Return the head with `weights`, or None if they are a shipped pipeline's, unchanged."""
    if compute_digest([weights["output.weight"].flatten()]) in _SHIPPED_DIGESTS:
        return None
    hidden_width = weights["mention_projection.weight"].shape[1] // 2
    head = MatchHead(hidden_width, weights["piece_projection.weight"].shape[1])
    head.load_state_dict(weights)
    return head


def rescore_exact_matches(
    head: MatchHead, encoder: WordEncoder, encoding: DocEncoding, matches: Sequence[Match]
) -> list[Match]:
    """Score with `head` the spans that are spelled like a name, as it was trained on no others."""
    segmentation = encoding.segmentation
    exact = [m for m in matches if _is_exact(segmentation.get_text(m.start, m.end), m.name)]
    inputs = [
        build_match_input(
            encoder.tokenizer,
            segmentation.words,
            match.start,
            match.end,
            name=match.name,
            title=match.entry.title,
            description=match.entry.description,
        )
        for match in exact
    ]
    states = encoding.hidden_states
    scores = head.to(states.device)(states, encoder.embed_pieces, inputs).sigmoid().tolist()
    spans = {match[:2] for match in exact}
    return [
        *(match._replace(score=score) for match, score in zip(exact, scores, strict=True)),
        *(match for match in matches if match[:2] not in spans),
    ]


def _is_exact(mention: str, name: str) -> bool:
    shorter, longer = sorted(map(make_name_key, (mention, name)), key=len)
    return longer.startswith(shorter)
