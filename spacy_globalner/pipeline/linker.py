"""`reference_linker`: links mentions to the entries of the sources, and to Wikipedia."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from torch import Tensor

from ..annotations import get_references
from ..nn.link_ranker import LinkRanker, RankerBatch, compute_ranking_loss, make_batch
from ..nn.match_head import MatchHead
from ..sources.protocol import AnySource
from .base.component import GetExamples, check_probability
from .base.serialization import State
from .base.torch_pipe import TorchPipe
from .linking.candidates import CandidateGenerator, find_wikipedia_matches
from .linking.context import TaggedText
from .linking.entities import read_tagged_text, restore_entities, write_candidates, write_links
from .linking.evidence import update_references
from .linking.features import Group, build_groups
from .linking.matches import Entity, EntityIndex, Match
from .linking.migration import is_match_head, load_trained_head, rescore_exact_matches
from .linking.selection import (
    MIN_RELABELLING_SCORE,
    find_misled_entities,
    is_eligible,
    select_links,
)
from .linking.short_forms import (
    ShortFormLabels,
    drop_redefined_acronyms,
    link_acronyms,
    link_short_forms,
)
from .linking.targets import assign_targets, get_gold_entities, has_links, score_links
from .linking.vocabulary import load_vectors
from .retriever import ReferenceRetriever
from .shared.encoding import DocEncoding, EncodedBatch
from .shared.tagging_state import LatestStates
from .tagger import ContextTagger

DEFAULT_CONFIG = {
    "model": {"@architectures": "spacy-globalner.LinkRanker.v1"},
    "get_candidates": {"@misc": "spacy-globalner.CandidateGenerator.v1"},
    "threshold": 0.5,
    "wikipedia": False,
    "skip_labels": ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"],
    "person_labels": ["PER", "PERSON"],
    "no_short_form_labels": ["GPE", "LANGUAGE", "LOC", "NORP"],
    "learn_rate_factor": 20.0,
}

# For an entity that only the linker finds, if neither its entry nor a tagger supplies a label.
_DEFAULT_LABEL = "ENTITY"
_MENTIONS_PER_CHUNK = 256
# A repeated name takes the link of its first mention, unless that entry scores below this.
_MIN_REPEATED_SCORE = 0.05


@Language.factory(
    "reference_linker",
    requires=["doc.ents", "token.ent_iob", "token.ent_type"],
    assigns=[
        *("doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"),
        *("span._.entry", "span._.candidates"),
    ],
    default_config=DEFAULT_CONFIG,
    default_score_weights={"nel_micro_f": 1.0, "nel_micro_p": None, "nel_micro_r": None},
)
def make_linker(
    nlp: Language,
    name: str,
    model: Any,
    get_candidates: Callable[..., Any],
    threshold: float,
    wikipedia: bool,
    skip_labels: list[str],
    person_labels: list[str],
    no_short_form_labels: list[str],
    learn_rate_factor: float,
) -> "ReferenceLinker":
    return ReferenceLinker(
        nlp.vocab,
        model,
        name,
        get_candidates=get_candidates,
        threshold=threshold,
        wikipedia=wikipedia,
        skip_labels=skip_labels,
        person_labels=person_labels,
        no_short_form_labels=no_short_form_labels,
        learn_rate_factor=learn_rate_factor,
    )


class Linking(NamedTuple):
    """The prediction for one Doc.

    restored: The first-pass entities that replace those that a rejected entry caused.
    entities: The Doc's entities with those, before linking.
    candidates: The scored matches, accepted or not.
    links: The selected matches and the ties, in text order.
    labels: The entity label of each link.
    """

    restored: list[Entity]
    entities: EntityIndex
    candidates: list[Match]
    links: list[Match]
    labels: list[str]


class ReferenceLinker(TorchPipe):
    """Ranks each mention's candidate entries and "none", and sets `kb_id_` and `_.entry`.

    It starts with trained weights, which don't depend on the encoder.

    vocab: The shared vocabulary.
    network: The ranker: the config's `model`.
    name: The component's name in the pipeline.
    get_candidates: The function that proposes entries of the retriever's sources for a Doc.
    threshold: The lowest probability at which an entry is linked.
    wikipedia: Whether to also link to the built-in knowledge base, below all sources.
    skip_labels: The labels of entities that aren't names, for which no entry is retrieved.
    person_labels: The labels whose short forms always refer to the latest full name.
    no_short_form_labels: The labels of names that are never short for a longer one.
    learn_rate_factor: The ranker's learning rate, as a multiple of the optimizer's.
    """

    factory = "reference_linker"

    def __init__(
        self,
        vocab: Vocab,
        network: LinkRanker,
        name: str,
        *,
        get_candidates: CandidateGenerator,
        threshold: float,
        wikipedia: bool,
        skip_labels: Iterable[str],
        person_labels: Iterable[str],
        no_short_form_labels: Iterable[str],
        learn_rate_factor: float,
    ) -> None:
        super().__init__(vocab, name, learn_rate_factor=learn_rate_factor)
        self.get_candidates = get_candidates
        self.threshold = check_probability("threshold", threshold)
        self.wikipedia = wikipedia
        self.skip_labels = frozenset(skip_labels)
        self.scorer = score_links
        self._policy = ShortFormLabels(frozenset(person_labels), frozenset(no_short_form_labels))
        self._migrated_head: MatchHead | None = None
        self._set_network(network)

    @property
    def entry_labels(self) -> set[str]:
        """The labels that the entries of the attached sources can give to entities."""
        sources = self._get_attached_sources().values()
        return {label for source in sources for label in getattr(source, "labels", ())}

    @torch.no_grad()
    def predict(self, docs: Sequence[Doc]) -> list[Linking | None]:
        """Return each Doc's links, or None for a Doc that has no candidate."""
        linkings: list[Linking | None] = []
        for doc, encoding in zip(docs, self.encoder.get_encodings(docs), strict=True):
            state = self.encoder.get_tagging_state(doc)
            candidates: list[Match] = []
            if (state.sources or self.wikipedia) and encoding.segmentation:
                text = read_tagged_text(
                    doc, encoding.segmentation, state.is_predicted, self.skip_labels
                )
                candidates = self.score_groups(self.find_groups(doc, text, state.sources))
            linkings.append(
                self._decide_links(doc, encoding, text, candidates) if candidates else None
            )
        return linkings

    def find_groups(
        self, doc: Doc, text: TaggedText, sources: Mapping[str, AnySource]
    ) -> Iterable[Group]:
        """Retrieve and featurize the candidates of `doc`, whose entities are those of `text`."""
        matches = self.get_candidates(doc, text, sources)
        if self.wikipedia:
            matches += find_wikipedia_matches(text, self.skip_labels)
        statistics = {
            name: source.get_term_statistics()
            for name, source in sources.items()
            if hasattr(source, "get_term_statistics")
        }
        return build_groups(text, [m for m in matches if is_eligible(m, text.entities)], statistics)

    def score_groups(self, groups: Iterable[Group]) -> list[Match]:
        """Return the matches of `groups` with their probabilities."""
        matches: list[Match] = []
        for chunk in minibatch(groups, _MENTIONS_PER_CHUNK):
            scores = self.network(self._make_batch(chunk)).exp().tolist()
            pairs = zip(chain.from_iterable(group.matches for group in chunk), scores, strict=False)
            matches += [match._replace(score=score) for match, score in pairs]
        return matches

    def set_annotations(self, docs: Sequence[Doc], linkings: Sequence[Linking | None]) -> None:
        """Write the links and candidates in `linkings` to `docs`, and update their references."""
        for doc, linking in zip(docs, linkings, strict=True):
            if linking is not None:
                restored, entities, candidates, links, labels = linking
                segmentation = self._get_segmentation(doc)
                if restored:
                    restore_entities(doc, segmentation, restored)
                if links:
                    write_links(doc, segmentation, entities, links, labels)
                links = [link for link in links if not link.is_tie]
                write_candidates(doc, segmentation, links, candidates)
                update_references(doc, segmentation, links, candidates)
        self.encoder.release_encodings(docs, self)

    def initialize(self, get_examples: GetExamples, *, nlp: Language | None = None) -> None:
        """Keep the ranker's weights. The linker has no labels, so it reads no examples."""

    def get_loss(
        self, examples: Sequence[Example], encodings: Sequence[DocEncoding], *, drop: float = 0.0
    ) -> Tensor:
        """Return the summed loss of the mentions, which is 0 for a batch with no `kb_id`."""
        sources = self._get_attached_sources()
        if not any(has_links(example.reference) for example in examples):
            return torch.zeros((), requires_grad=True)
        if not sources and not self.wikipedia:
            raise ValueError(
                f"'{self.name}' got gold entities with a `kb_id`, but has no entries to train on. "
                "Add the list to the `sources` of a `reference_retriever` before it."
            )
        rows: list[tuple[Group, Sequence[bool]]] = []
        for example, encoding in zip(examples, encodings, strict=True):
            segmentation = encoding.segmentation
            gold = get_gold_entities(example, segmentation, self.skip_labels)
            # The gold entities stand for the tagger's, but their ids must not select candidates.
            entities = EntityIndex(entity._replace(kb_id="") for entity in gold.entities)
            first_pass = {entity[:2]: (entity.label, 1.0) for entity in entities.entities}
            text = TaggedText(segmentation, entities, first_pass)
            groups = self.find_groups(example.predicted, text, sources)
            rows += assign_targets(example, segmentation, gold, groups)
        if not rows:
            return torch.zeros((), requires_grad=True)
        self._migrated_head = None
        batch = self._make_batch([group for group, _ in rows])
        targets = torch.tensor([t for _, row in rows for t in row], device=batch.features.device)
        return compute_ranking_loss(self.network(batch, drop), batch, targets).sum()

    def _get_attached_sources(self) -> Mapping[str, AnySource]:
        retriever = self.encoder.find_component(ReferenceRetriever)
        return {} if retriever is None else retriever.sources

    def _make_batch(self, groups: Sequence[Group]) -> RankerBatch:
        device = next(self.network.parameters()).device
        return make_batch([group.input for group in groups], load_vectors(), device)

    def _decide_links(
        self, doc: Doc, encoding: DocEncoding, text: TaggedText, candidates: list[Match]
    ) -> Linking:
        state, words = self.encoder.get_tagging_state(doc), tuple(text.segmentation.words)
        entities, restored = text.entities, []
        if self._migrated_head is not None:
            head, network = self._migrated_head, self.encoder.network
            candidates = rescore_exact_matches(head, network, encoding, candidates)
        elif state.augmented_states is not None and state.first_labels is not None:
            referenced = {(r.start, r.end, r.source) for r in get_references(doc)}
            restored = list(find_misled_entities(text, candidates, state.first_labels, referenced))
            entities = entities.replace(restored)
        links = select_links(candidates, entities, words, self.threshold)
        links = drop_redefined_acronyms(links, entities, words)
        links = link_acronyms(links, entities, words, self._policy.no_short_form_labels)
        vetoed = (match for match in candidates if match.score < _MIN_REPEATED_SCORE)
        links = link_short_forms(links, vetoed, entities, words, self._policy)
        states = LatestStates(EncodedBatch([encoding]), [state.augmented_states])
        labels = [self._choose_label(link, entities, states) for link in links]
        return Linking(restored, entities, candidates, links, labels)

    def _choose_label(self, link: Match, entities: EntityIndex, states: LatestStates) -> str:
        """Return the first of: a fixed entity's label, a probable entry's, the tagger's."""
        entity = entities.find_exact(link.start, link.end)
        is_name = entity is not None and entity.is_name
        if entity is not None and entity.is_fixed:
            return entity.label
        if link.entry.label and (link.score >= MIN_RELABELLING_SCORE or not is_name):
            return link.entry.label
        if entity is not None and is_name:
            return entity.label
        tagger = self.encoder.find_component(ContextTagger)
        if tagger is None:
            return _DEFAULT_LABEL
        emissions = tagger.network(states.gather(numpy.arange(link.start, link.end)))
        # Tag 0 is O, and each label has four tags.
        label_scores = emissions[:, 1:].unflatten(1, (-1, 4)).logsumexp(2).sum(0).tolist()
        ranked = sorted(zip(label_scores, tagger.labels, strict=True), reverse=True)
        return next((label for _, label in ranked if label not in self.skip_labels), _DEFAULT_LABEL)

    def _get_state(self) -> State:
        network = self.network if self._migrated_head is None else self._migrated_head
        return {}, network.state_dict()

    def _set_state(self, cfg: dict[str, Any], weights: dict[str, Tensor]) -> None:
        self._migrated_head = load_trained_head(weights) if is_match_head(weights) else None
        if weights and not is_match_head(weights):
            self.network.load_state_dict(weights)
