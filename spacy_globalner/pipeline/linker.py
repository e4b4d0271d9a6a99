"""`reference_linker`: links mentions to the entries of the retriever's sources."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor

from ..nn.batching import make_index_tensor
from ..nn.match_head import MatchHead, build_match_input, compute_match_loss
from .base.component import GetExamples, check_probability
from .base.torch_pipe import TorchPipe
from .linking.candidates import find_matches
from .linking.entities import read_entities, write_candidates, write_links
from .linking.evidence import update_references
from .linking.matches import NUMERIC_LABELS, EntityIndex, Match
from .linking.selection import is_eligible, select_links
from .linking.short_forms import link_acronyms, link_short_forms
from .linking.targets import assign_targets, get_gold_entities, has_links, score_links
from .retriever import ReferenceRetriever
from .shared.encoding import DocEncoding, EncodedBatch
from .shared.tagging_state import LatestStates
from .tagger import ContextTagger

DEFAULT_CONFIG = {"threshold": 0.5, "learn_rate_factor": 20.0}

# For an entity that only the linker finds, if neither its entry nor a tagger supplies a label.
_DEFAULT_LABEL = "ENTITY"


@Language.factory(
    "reference_linker",
    requires=["doc.ents", "token.ent_iob", "token.ent_type"],
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id", "span._.entry"],
    default_config=DEFAULT_CONFIG,
    default_score_weights={"nel_micro_f": 1.0, "nel_micro_p": None, "nel_micro_r": None},
)
def make_linker(
    nlp: Language, name: str, threshold: float, learn_rate_factor: float
) -> "ReferenceLinker":
    return ReferenceLinker(
        nlp.vocab, name, threshold=threshold, learn_rate_factor=learn_rate_factor
    )


class Linking(NamedTuple):
    """The prediction for one Doc.

    entities: Its entities before linking.
    candidates: The scored matches, accepted or not.
    links: The selected matches, in text order.
    labels: The entity label of each link.
    """

    entities: EntityIndex
    candidates: list[Match]
    links: list[Match]
    labels: list[str]


class ReferenceLinker(TorchPipe):
    """Accepts or vetoes each (span, entry) candidate, and sets `kb_id_` and `_.entry`.

    vocab: The shared vocabulary.
    name: The component's name in the pipeline.
    threshold: The lowest match probability at which an entry is accepted.
    learn_rate_factor: The head's learning rate, as a multiple of the optimizer's.
    """

    factory = "reference_linker"

    def __init__(
        self, vocab: Vocab, name: str, *, threshold: float, learn_rate_factor: float
    ) -> None:
        super().__init__(vocab, name, learn_rate_factor=learn_rate_factor)
        self.threshold = check_probability("threshold", threshold)
        self.scorer = score_links
        self._embedding_width = 0

    @property
    def entry_labels(self) -> set[str]:
        """The labels that the entries of the attached sources can give to entities."""
        retriever = self.encoder.find_component(ReferenceRetriever)
        sources = retriever.sources.values() if retriever is not None else ()
        return {label for source in sources for label in getattr(source, "labels", ())}

    @torch.no_grad()
    def predict(self, docs: Sequence[Doc]) -> list[Linking | None]:
        """Return each Doc's links, or None for a Doc that the retriever had no source for."""
        encodings = self._get_encodings(docs)
        indexes: list[EntityIndex | None] = []
        matches: list[list[Match]] = []
        for doc, encoding in zip(docs, encodings, strict=True):
            state = self.encoder.get_tagging_state(doc)
            if not state.sources or not encoding.segmentation:
                indexes.append(None)
                matches.append([])
                continue
            entities = read_entities(doc, encoding.segmentation, state.is_predicted)
            proposed = find_matches(doc, encoding.segmentation, entities, state.sources)
            indexes.append(entities)
            matches.append([match for match in proposed if is_eligible(match, entities)])
        scores = iter(self._compute_logits(encodings, matches).sigmoid().tolist())
        linkings: list[Linking | None] = []
        for doc, index, group in zip(docs, indexes, matches, strict=True):
            scored = [
                match._replace(score=score)
                for match, score in zip(group, islice(scores, len(group)), strict=True)
            ]
            linkings.append(None if index is None else self._decide_links(doc, index, scored))
        return linkings

    def set_annotations(self, docs: Sequence[Doc], linkings: Sequence[Linking | None]) -> None:
        """Write the links and candidates in `linkings` to `docs`, and update their references."""
        for doc, encoding, linking in zip(docs, self._get_encodings(docs), linkings, strict=True):
            if linking is not None:
                entities, candidates, links, labels = linking
                if links:
                    write_links(doc, encoding.segmentation, entities, links, labels)
                write_candidates(doc, encoding.segmentation, links, candidates)
                update_references(doc, encoding.segmentation, links, candidates)
        self.encoder.release_encodings(docs, self)

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        """Create an untrained head. The linker has no labels, so it reads no examples."""
        self._embedding_width = self.encoder.require_network().embedding_width
        self._initialize_network()

    def get_loss(
        self, examples: Sequence[Example], encodings: Sequence[DocEncoding], *, drop: float = 0.0
    ) -> Tensor:
        """Return the summed loss of the candidates, which is 0 for a batch with no `kb_id`."""
        retriever = self.encoder.find_component(ReferenceRetriever)
        if not any(has_links(example.reference) for example in examples):
            return torch.zeros((), requires_grad=True)
        if retriever is None or not retriever.sources:
            raise ValueError(
                f"'{self.name}' got gold entities with a `kb_id`, but has no entries to train on. "
                "Add the list to the `sources` of a `reference_retriever` before it."
            )
        matches: list[list[Match]] = []
        targets: list[float] = []
        group_ids: list[int] = []
        groups: dict[tuple[int, int, int], int] = {}
        for i, (example, encoding) in enumerate(zip(examples, encodings, strict=True)):
            segmentation = encoding.segmentation
            gold = get_gold_entities(example, segmentation)
            proposed = find_matches(example.predicted, segmentation, gold, retriever.sources)
            matches.append([])
            for match, target in assign_targets(example, segmentation, gold, proposed):
                matches[-1].append(match)
                targets.append(target)
                group_ids.append(groups.setdefault((i, match.start, match.end), len(groups)))
        if not targets:
            return torch.zeros((), requires_grad=True)
        logits = self._compute_logits(encodings, matches)
        return compute_match_loss(
            logits, logits.new_tensor(targets), torch.tensor(group_ids, device=logits.device)
        )

    def _compute_logits(
        self, encodings: Sequence[DocEncoding], matches: Sequence[Sequence[Match]]
    ) -> Tensor:
        """Score the matches of all Docs in one call: (matches)."""
        head, encoder = self.network, self.encoder.network
        inputs = []
        mention_states = []
        row_count = 0
        for encoding, group in zip(encodings, matches, strict=True):
            if not group:
                continue
            # Only the mentions' states are copied, since a long Doc's can take a gigabyte.
            word_indices = sorted({i for match in group for i in range(match.start, match.end)})
            rows = {word_index: row for row, word_index in enumerate(word_indices, row_count)}
            indices = make_index_tensor(word_indices, encoding.hidden_states.device)
            mention_states.append(encoding.hidden_states[indices].float())
            row_count += len(word_indices)
            inputs += [
                build_match_input(
                    encoder.tokenizer,
                    encoding.segmentation.words,
                    match.start,
                    match.end,
                    offset=rows[match.start] - match.start,
                    name=match.name,
                    title=match.entry.title,
                    description=match.entry.description,
                )
                for match in group
            ]
        if not inputs:
            return torch.zeros(0)
        return head(torch.cat(mention_states), encoder.embed_pieces, inputs)

    def _decide_links(self, doc: Doc, entities: EntityIndex, candidates: list[Match]) -> Linking:
        if not candidates:
            return Linking(entities, [], [], [])
        encodings, state = self._get_encodings([doc]), self.encoder.get_tagging_state(doc)
        words = tuple(encodings[0].segmentation.words)
        links = select_links(candidates, entities, words, self.threshold)
        links = link_acronyms(links, entities, words)
        vetoed = (match for match in candidates if match.score < self.threshold)
        links = link_short_forms(links, vetoed, entities, words)
        states = LatestStates(EncodedBatch(encodings), [state.augmented_states])
        labels = [self._choose_label(link, entities, states) for link in links]
        return Linking(entities, candidates, links, labels)

    def _choose_label(self, link: Match, entities: EntityIndex, states: LatestStates) -> str:
        """Return the first of: a fixed entity's label, the entry's, the tagger's likeliest."""
        overlapping = entities.find_overlapping(link.start, link.end)
        if overlapping and overlapping[0].is_fixed:
            return overlapping[0].label
        if link.entry.label:
            return link.entry.label
        if len(overlapping) == 1 and overlapping[0].is_name and overlapping[0][:2] == link[:2]:
            return overlapping[0].label
        tagger = self.encoder.find_component(ContextTagger)
        if tagger is None:
            return _DEFAULT_LABEL
        emissions = tagger.network(states.gather(numpy.arange(link.start, link.end)))
        # Tag 0 is O, and each label has four tags.
        label_scores = emissions[:, 1:].unflatten(1, (-1, 4)).logsumexp(2).sum(0).tolist()
        ranked = sorted(zip(label_scores, tagger.labels, strict=True), reverse=True)
        return next((label for _, label in ranked if label not in NUMERIC_LABELS), _DEFAULT_LABEL)

    def _make_network(self, input_width: int) -> MatchHead:
        return MatchHead(input_width, self._embedding_width)

    def _set_state(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        if weights:
            self._embedding_width = weights["piece_projection.weight"].shape[1]
        super()._set_state(cfg, weights)

    def _get_saved_width(self, weights: dict[str, Tensor]) -> int:
        return weights["mention_projection.weight"].shape[1] // 2
