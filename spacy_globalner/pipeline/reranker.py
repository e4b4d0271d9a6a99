"""`mention_reranker`: reduces references to snippets, and keeps the most relevant."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, starmap
from typing import NamedTuple

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..annotations import Reference, get_references, get_references_in_range, set_references
from ..nn.mention_score import ScoringGroup, Weighting, compute_mention_scores
from ..segmentation import Segmentation
from ..sources.analysis.snippets import SnippetExtractor
from .base.component import Component
from .retrieval.deduplication import deduplicate_references
from .retrieval.mentions import group_mentions_by_passage
from .retrieval.selection import Limits, select_top_references
from .retrieval.snippets import extract_snippets
from .retriever import ReferenceRetriever

DEFAULT_CONFIG = {
    "weighting": "soft",
    "layer": None,
    "cut": True,
    "words_before": 4,
    "words_after": 12,
    "top_n": 6,
    "per_name": None,
    "budget": 96,
    "take_turns": True,
}

_PASSAGES_PER_BATCH = 32


@Language.factory(
    "mention_reranker",
    requires=["doc._.references"],
    assigns=["doc._.references"],
    default_config=DEFAULT_CONFIG,
)
def make_reranker(
    nlp: Language,
    name: str,
    weighting: Weighting,
    layer: int | None,
    cut: bool,
    words_before: int,
    words_after: int,
    top_n: int,
    per_name: int | None,
    budget: int,
    take_turns: bool,
) -> "MentionReranker":
    return MentionReranker(
        nlp.vocab,
        name,
        weighting=weighting,
        layer=layer,
        snippet_extractor=SnippetExtractor(words_before, words_after) if cut else None,
        top_n=top_n,
        per_name=per_name,
        budget=budget,
        take_turns=take_turns,
    )


class _RerankInput(NamedTuple):
    """A passage's pieces, which of them are in a mention, and its references with their pieces."""

    doc_index: int
    pieces: list[int]
    in_mention: list[bool]
    references: Sequence[Reference]
    reference_pieces: Sequence[list[int]]


class MentionReranker(Component):
    """Scores each passage's references with MentionScore, and keeps the best.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    weighting: The weights of the passage's pieces: "equal", "hard" or "soft".
    layer: The encoder layer whose hidden states are compared, or None for the input embeddings.
    snippet_extractor: Reduces a reference to the words around a name, or None to keep all.
    top_n: The maximum number of references for a passage.
    per_name: The maximum number of references for a name from each source, or None.
    budget: The maximum number of reference pieces for a passage.
    take_turns: Whether every name's best reference precedes any name's second best. A name
        then keeps its best entry from each catalogue, even beyond `top_n` and `budget`.
    """

    factory = "mention_reranker"

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        weighting: Weighting,
        layer: int | None,
        snippet_extractor: SnippetExtractor | None,
        top_n: int,
        per_name: int | None,
        budget: int,
        take_turns: bool,
    ) -> None:
        super().__init__(vocab, name)
        if top_n < 1 or budget < 1 or (per_name is not None and per_name < 1):
            raise ValueError(
                f"'{name}' needs `top_n`, `per_name` and `budget` of at least 1, "
                f"got {top_n}, {per_name} and {budget}."
            )
        self.weighting = weighting
        self.layer = layer
        self.snippet_extractor = snippet_extractor
        self.top_n = top_n
        self.per_name = per_name
        self.budget = budget
        self.take_turns = take_turns

    def predict(self, docs: Sequence[Doc]) -> list[list[Reference]]:
        """Select the references to keep for each of `docs`, without modifying them."""
        self.encoder.require_network()
        selected: list[list[Reference]] = [[] for _ in docs]
        limits = Limits(self.top_n, self.per_name, self.budget, self.take_turns)
        catalogue_sources = self._find_catalogue_sources()
        inputs = chain.from_iterable(map(self._build_inputs, range(len(docs)), docs))
        for batch in minibatch(inputs, _PASSAGES_PER_BATCH):
            for item, scores in zip(batch, self._score_references(batch), strict=True):
                scored = [
                    r._replace(score=score)
                    for r, score in zip(item.references, scores, strict=True)
                ]
                piece_counts = list(map(len, item.reference_pieces))
                selected[item.doc_index] += select_top_references(
                    scored, piece_counts, limits, catalogue_sources
                )
        return selected

    def set_annotations(self, docs: Sequence[Doc], references: list[list[Reference]]) -> None:
        """Replace the references of `docs` with `references`."""
        for doc, selected in zip(docs, references, strict=True):
            if selected or doc.user_data:
                set_references(doc, selected)
        self._release_encodings(docs)

    def _build_inputs(self, doc_index: int, doc: Doc) -> Iterator[_RerankInput]:
        if not doc.user_data or not get_references(doc):
            return
        segmentation = self._get_segmentation(doc)
        for passage, mentions in group_mentions_by_passage(doc, segmentation).items():
            start, end = segmentation.get_char_offsets(passage.start, passage.end)
            references = get_references_in_range(doc, start, end)
            if not references:
                continue
            names = {segmentation.get_char_offsets(*m[:2]): m[:2] for m in mentions}
            # A source may have spotted names that the detector missed.
            for target in sorted({r[-2:] for r in references} - {(start, end), *names}):
                names[target] = _find_word_range(segmentation, *target)
            if (extractor := self.snippet_extractor) is not None:
                texts = {key: segmentation.get_text(*words) for key, words in names.items()}
                references = deduplicate_references(
                    snippet for r in references for snippet in extract_snippets(extractor, r, texts)
                )
            words = self.encoder.network.tokenizer.encode_words(
                segmentation.words[passage.start : passage.end]
            )
            in_name = set(chain.from_iterable(starmap(range, names.values())))
            yield _RerankInput(
                doc_index,
                list(chain.from_iterable(words)),
                [i in in_name for i, word in enumerate(words, passage.start) for _ in word],
                *zip(*map(self._truncate_reference, references), strict=True),
            )

    def _truncate_reference(self, reference: Reference) -> tuple[Reference, list[int]]:
        """Drop trailing words until `reference` fits the budget, and return it with its pieces."""
        encode_text = self.encoder.network.tokenizer.encode_text
        pieces = encode_text(reference.content)
        words = reference.text.split()[: self.budget] if len(pieces) > self.budget else []
        while len(pieces) > self.budget and words:
            reference = reference._replace(text=" ".join(words))
            pieces = encode_text(reference.content)
            words.pop()
        return reference, pieces

    def _score_references(self, batch: list[_RerankInput]) -> list[list[float]]:
        network = self.encoder.network
        prefix_ids, suffix_ids = network.tokenizer.prefix_ids, network.tokenizer.suffix_ids
        max_pieces = network.max_pieces
        texts, groups, offset = [], [], 0
        for item in batch:
            rows = [pieces[:max_pieces] for pieces in (item.pieces, *item.reference_pieces)]
            lengths = (len(prefix_ids) + len(row) + len(suffix_ids) for row in rows)
            start, *offsets = accumulate(lengths, initial=offset)
            # As in BERTScore, special tokens can be matched but have no weight of their own.
            start += len(prefix_ids)
            groups.append(ScoringGroup(start, item.in_mention[:max_pieces], offsets))
            texts += rows
            offset = offsets[-1]
        vectors = torch.cat(network.encode_pieces(texts, self.layer))
        return compute_mention_scores(vectors, groups, self.weighting)

    def _find_catalogue_sources(self) -> set[str]:
        """Return the names of the sources that spot their own names in any text."""
        retriever = self.encoder.find_component(ReferenceRetriever)
        return {
            name
            for name, source in (retriever.sources.items() if retriever else ())
            if hasattr(source, "spot") and getattr(source, "spots_names", True)
        }


def _find_word_range(segmentation: Segmentation, start: int, end: int) -> tuple[int, int]:
    """Expand the characters `start` to `end` to a non-empty range of words."""
    first = max(bisect_right(segmentation.offsets, start) - 1, 0)
    return first, max(first + 1, bisect_left(segmentation.offsets, end))
