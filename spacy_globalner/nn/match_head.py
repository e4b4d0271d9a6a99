"""The linker's network in component format 3, which runs the weights that users trained for it.

    logit = MLP([m, e, m * e, overlap, features])

`m` is a projection of the mention's first and last hidden states, and `e` is a small CNN's
encoding of the entry's piece embeddings. `overlap` is a MentionScore-like similarity between the
entry's description and the words around the mention. No input needs an encoder pass of its own.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .batching import make_index_tensor, pad_rows
from .pieces import Tokenizer

_WIDTH = 128
_POOLING_HEADS = 4
_FEATURE_COUNT = 12
_OVERLAP_EXPONENTS = (2, 8)
_MAX_TITLE_PIECES = 14
_MAX_ENTRY_PIECES = 40
_MAX_DESCRIPTION_CHARACTERS = 400
_CONTEXT_WORDS = 24
_PAIRS_PER_CHUNK = {"cpu": 256, "gpu": 4096}

# Segment ids of an entry's pieces.
_PADDING, _MATCHED_TITLE, _UNMATCHED_TITLE, _DESCRIPTION = range(4)

_WORD = re.compile(r"\w+|[^\w\s]")
_NON_WORD = re.compile(r"\W+")
_PARENTHETICAL = re.compile(r" ?\([^()]*\)")


class MatchInput(NamedTuple):
    """One (mention, entry) pair. `start` and `end` index the hidden states of the document."""

    start: int
    end: int
    context_ids: Sequence[int]
    entry_ids: tuple[int, ...]
    segment_ids: tuple[int, ...]
    features: Sequence[float]


def build_match_input(
    tokenizer: Tokenizer,
    words: Sequence[str],
    start: int,
    end: int,
    *,
    name: str,
    title: str,
    description: str,
) -> MatchInput:
    """Tokenize one (mention, entry) pair. The entry's part is cached.

    tokenizer: The encoder's tokenizer.
    words: All words of the document.
    start, end: The mention's range in `words`.
    name: The entry's title or alias that matched the mention.
    title: The entry's title.
    description: The entry's description, category or label. May be empty.
    """
    context = [*words[max(0, start - _CONTEXT_WORDS) : start], *words[end : end + _CONTEXT_WORDS]]
    context_ids = [ids[0] for ids in tokenizer.encode_words(map(str.lower, context))]
    mention = " ".join(words[start:end])
    entry = _encode_entry(
        tokenizer, mention, name, title, description[:_MAX_DESCRIPTION_CHARACTERS]
    )
    return MatchInput(start, end, context_ids, *entry)


@lru_cache(10_000)
def _encode_entry(
    tokenizer: Tokenizer, mention: str, name: str, title: str, description: str
) -> tuple[tuple[int, ...], tuple[int, ...], list[float]]:
    mention_words = set(_WORD.findall(mention.lower()))
    title_words = _WORD.findall(title or name)[:_MAX_TITLE_PIECES]
    entry_ids: list[int] = []
    segment_ids: list[int] = []
    for word, ids in zip(title_words, tokenizer.encode_words(title_words), strict=True):
        entry_ids += ids
        is_matched = word.lower() in mention_words
        segment_ids += [_MATCHED_TITLE if is_matched else _UNMATCHED_TITLE] * len(ids)
    del entry_ids[_MAX_TITLE_PIECES:], segment_ids[_MAX_TITLE_PIECES:]
    # Birth dates, pronunciations and the repeated title would use up the piece budget.
    bare_title = _PARENTHETICAL.sub("", title).lower()
    text = _PARENTHETICAL.sub("", description).lower().removeprefix(bare_title + " ")
    for ids in tokenizer.encode_words([":", *_WORD.findall(text)[:_MAX_ENTRY_PIECES]]):
        entry_ids += ids
    del entry_ids[_MAX_ENTRY_PIECES:]
    segment_ids += [_DESCRIPTION] * (len(entry_ids) - len(segment_ids))
    return (
        tuple(entry_ids),
        tuple(segment_ids),
        _compute_features(mention, name, title, description),
    )


def _compute_features(mention: str, name: str, title: str, description: str) -> list[float]:
    bare_name = _PARENTHETICAL.sub("", name)
    mention_key, name_key, bare_key = (_NON_WORD.sub("", s) for s in (mention, name, bare_name))
    features = (
        mention_key == name_key,
        mention_key.lower() == name_key.lower(),
        mention_key.lower() == bare_key.lower(),
        min(1.0, len(mention_key) / max(1, len(bare_key))),
        name != title,
        name != bare_name,
        bool(description),
        mention.islower(),
        mention.isupper(),
        " " in mention,
        name.islower(),
        name.isupper(),
    )
    return list(map(float, features))


class MatchHead(nn.Module):
    """Scores each (mention, entry) pair independently.

    hidden_width: The width of the encoder's hidden states.
    embedding_width: The width of the encoder's piece embeddings.
    """

    def __init__(self, hidden_width: int, embedding_width: int) -> None:
        super().__init__()
        self.mention_projection = nn.Linear(2 * hidden_width, 2 * _WIDTH)
        self.piece_projection = nn.Linear(embedding_width, 2 * _WIDTH)
        self.positions = nn.Parameter(torch.zeros(_MAX_ENTRY_PIECES, _WIDTH))
        self.segments = nn.Embedding(4, _WIDTH)
        self.convolutions = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(2))
        self.gates = nn.Linear(_WIDTH, _POOLING_HEADS + 1)
        self.entry_projection = nn.Linear(_POOLING_HEADS * _WIDTH, 2 * _WIDTH)
        self.feature_projection = nn.Linear(_FEATURE_COUNT + len(_OVERLAP_EXPONENTS), _WIDTH // 2)
        self.hidden = nn.Linear(6 * _WIDTH + _WIDTH // 2, _WIDTH)
        self.output = nn.Linear(_WIDTH, 1)

    def forward(
        self,
        hidden_states: Tensor,
        embed_pieces: Callable[[Sequence[int]], Tensor],
        inputs: Sequence[MatchInput],
    ) -> Tensor:
        """Compute one logit per pair: (pairs). Its sigmoid is the match probability.

        hidden_states: First-pass states of the document: (words, hidden_width).
        embed_pieces: The encoder's `embed_pieces`.
        inputs: The pairs, from `build_match_input`.
        """
        size = _PAIRS_PER_CHUNK["cpu" if hidden_states.is_cpu else "gpu"]
        logits = [
            self._score_pairs(hidden_states, embed_pieces, inputs[i : i + size])
            for i in range(0, len(inputs), size)
        ]
        return torch.cat([hidden_states.new_zeros(0).float(), *logits])

    def _score_pairs(
        self,
        hidden_states: Tensor,
        embed_pieces: Callable[[Sequence[int]], Tensor],
        inputs: Sequence[MatchInput],
    ) -> Tensor:
        device = hidden_states.device
        starts, ends, context_ids, entry_ids, segment_ids, features = zip(*inputs, strict=True)
        # Each distinct entry and piece is encoded once. Piece ids of WholeWords exceed int64.
        distinct_entries: dict[tuple[tuple[int, ...], tuple[int, ...]], int] = {}
        pairs = zip(entry_ids, segment_ids, strict=True)
        rows = make_index_tensor(
            [distinct_entries.setdefault(pair, len(distinct_entries)) for pair in pairs], device
        )
        entry_ids, segment_ids = zip(*distinct_entries, strict=True)
        distinct_pieces = list(dict.fromkeys(chain(*entry_ids, *context_ids)))
        get_index = {piece: index for index, piece in enumerate(distinct_pieces)}.__getitem__
        context_indices = pad_rows(
            [list(map(get_index, ids)) for ids in context_ids], -1, device, 2 * _CONTEXT_WORDS
        )
        entry_indices = pad_rows([list(map(get_index, ids)) for ids in entry_ids], 0, device)
        embeddings = _normalize(embed_pieces(distinct_pieces).detach())
        pieces, keys = self.piece_projection(embeddings).chunk(2, 1)

        lookup = nn.functional.embedding
        segments = pad_rows(segment_ids, _PADDING, device)
        entries, importance = self._encode_entries(lookup(entry_indices, pieces), segments)
        entries, importance, entry_indices = entries[rows], importance[rows], entry_indices[rows]
        keys = nn.functional.normalize(keys, dim=1)
        similarity = lookup(entry_indices, keys) @ lookup(context_indices.clamp(min=0), keys).mT
        best = (similarity * (context_indices >= 0)[:, None]).amax(2).clamp(min=0)
        overlap = [(importance * best**n).sum(1, keepdim=True) for n in _OVERLAP_EXPONENTS]
        scalars = torch.cat([torch.tensor(features, device=device), *map(torch.log1p, overlap)], 1)

        boundaries = torch.tensor([starts, [end - 1 for end in ends]], device=device).T
        mentions = self.mention_projection(_normalize(hidden_states[boundaries].float()).flatten(1))
        joint = [mentions, entries, mentions * entries, self.feature_projection(scalars)]
        return self.output(nn.functional.gelu(self.hidden(torch.cat(joint, 1))))[:, 0]

    def _encode_entries(self, pieces: Tensor, segments: Tensor) -> tuple[Tensor, Tensor]:
        """Return the entry vectors (pairs, width) and each piece's importance (pairs, pieces)."""
        mask = (segments != _PADDING)[:, :, None]
        states = pieces + self.positions[: pieces.shape[1]] + self.segments(segments)
        for convolution in self.convolutions:
            padded = nn.functional.pad(_normalize(states) * mask, (0, 0, 1, 1))
            windows = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], 2)
            states = states + nn.functional.gelu(convolution(windows))
        states = _normalize(states)
        gates = self.gates(states)
        weights = gates[:, :, 1:].masked_fill(~mask, -torch.inf).softmax(1)
        importance = gates[:, :, 0].sigmoid() * (segments == _DESCRIPTION)
        return self.entry_projection((weights.mT @ states).flatten(1)), importance


def _normalize(values: Tensor) -> Tensor:
    return nn.functional.layer_norm(values, values.shape[-1:])
