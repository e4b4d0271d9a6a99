"""The ranker's input for each mention: its alignment with each name, its context, its senses."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy

from ...knowledge import load_knowledge_base
from ...nn.link_ranker import LABELS, NEARBY_WORDS, TYPE_WORDS, MentionInput
from ...sources.analysis.alignment import align_terms
from ...sources.analysis.normalization import normalize_name
from ...sources.protocol import TermStatistics
from .context import SECTION_WORDS, Section, TaggedText, get_words, list_stems
from .matches import KNOWLEDGE_BASE, USER_LIST, Match
from .name_features import NameContext, compare_names
from .profiles import (
    Profile,
    find_article,
    get_entry_profile,
    get_log_popularity,
    get_senses,
    sum_shared_weights,
)
from .vocabulary import compute_mean_vector

_ADJACENT_WORDS = 3
_SENTENCE_WORDS = 16
_SENTENCE_ENDS = frozenset('.!?:"\u201c')
_LABEL_SYNONYMS = {"PER": "PERSON", "LOCATION": "LOC", "ORGANIZATION": "ORG", "COMPANY": "ORG"}
_LABEL_IDS = {label: index for index, label in enumerate(LABELS)}


class Group(NamedTuple):
    """The `matches` of one span in one source, which compete in one softmax, and their `input`."""

    matches: list[Match]
    input: MentionInput


def build_groups(
    text: TaggedText, matches: Sequence[Match], statistics: Mapping[str, TermStatistics | None]
) -> Iterator[Group]:
    """Group and featurize the `matches` of `text`. `statistics` are those of each source."""
    word_count = len(text.segmentation)
    section_size = math.ceil(word_count / math.ceil(word_count / SECTION_WORDS)) if matches else 1
    ordered = sorted(matches, key=lambda match: match.start)
    for index, selected in groupby(ordered, key=lambda match: match.start // section_size):
        by_source: dict[str, list[Match]] = defaultdict(list)
        for match in selected:
            by_source[match.source].append(match)
        # Each source has its own Section, so that attaching one doesn't change another's scores.
        for source, source_matches in by_source.items():
            bounds = index * section_size, (index + 1) * section_size
            section = Section(text, *bounds, source_matches)
            by_span: dict[tuple[int, int], list[Match]] = defaultdict(list)
            for match in source_matches:
                by_span[match[:2]].append(match)
            for span, group in by_span.items():
                mention = _Mention(text, section, *span, statistics.get(source))
                yield Group(group, mention.build_input(group))


def get_label_id(label: str) -> int:
    """Return the index of `label` in LABELS, whose last item stands for all other labels."""
    name = label.upper()
    return _LABEL_IDS.get(_LABEL_SYNONYMS.get(name, name), len(LABELS) - 1)


def _compute_coverage(terms: tuple[str, ...], name: str) -> list[float]:
    """Return the fraction of `terms` that `name` matches, and the reverse."""
    alignment = align_terms(terms, normalize_name(name))
    return [sum(match.similarity for match in side) / (len(side) or 1) for side in alignment]


class _Mention:
    """What all candidates for the words `start` to `end` share."""

    def __init__(
        self,
        text: TaggedText,
        section: Section,
        start: int,
        end: int,
        statistics: TermStatistics | None,
    ) -> None:
        self._text, self._section, self._start, self._end = text, section, start, end
        self._written = text.segmentation.get_text(start, end)
        self._terms = normalize_name(self._written)
        self._senses = get_senses(self._written)
        self._adjacent_stems = list_stems(self._list_neighbours(_ADJACENT_WORDS))
        self._adjacent_stems.update(self._list_qualifier_stems())
        neighbours = self._list_neighbours(_SENTENCE_WORDS)
        self._sentence_stems = list_stems(neighbours)
        self._vector = compute_mean_vector(w for written in neighbours for w in get_words(written))
        self._names = NameContext(statistics, self._sentence_stems, section.stems)
        self._longer_names = section.list_longer_names(self._terms)
        entity = text.entities.find_exact(start, end)
        overlapping = text.entities.find_overlapping(start, end)
        self._entity = entity = entity or (overlapping[0] if overlapping else None)
        self._label_id = get_label_id(
            "" if entity is None else entity.label if entity.is_name else "NUMBER"
        )

    def build_input(self, matches: Sequence[Match]) -> MentionInput:
        pairs, term_rows, term_ids, term_counts = [], [], [], []
        profiles = [get_entry_profile(match.entry) for match in matches]
        max_popularity = max(get_log_popularity(match.entry) for match in matches)
        for match, profile in zip(matches, profiles, strict=True):
            comparison = compare_names(self._written, match.name, profile.stems, self._names)
            term_rows += comparison.term_rows
            term_ids += comparison.term_ids
            term_counts.append(len(comparison.term_ids))
            pairs.append(
                [
                    *comparison.features,
                    *self._describe_entry(match, profile, max_popularity),
                    *self._compare_contexts(profile),
                    *self._compare_senses(match, profile),
                ]
            )
        first_label, _ = self._text.first_pass.get((self._start, self._end), ("", 0.0))
        return MentionInput(
            numpy.array(self._describe_mention(matches), "float32"),
            numpy.array([self._label_id, get_label_id(first_label)]),
            numpy.array(self._list_nearby_ids()),
            numpy.array(self._senses[0].profile.word_ids if self._senses else [0] * TYPE_WORDS),
            numpy.array(pairs, "float32"),
            numpy.array([profile.word_ids for profile in profiles]),
            numpy.array(term_counts),
            numpy.array(term_rows, "float32"),
            numpy.array(term_ids),
        )

    def _list_neighbours(self, count: int) -> list[str]:
        words = self._text.segmentation.words
        return (
            words[max(0, self._start - count) : self._start] + words[self._end : self._end + count]
        )

    def _get_word(self, index: int) -> str:
        words = self._text.segmentation.words
        return words[index] if 0 <= index < len(words) else ""

    def _list_nearby_ids(self) -> list[int]:
        """Return the id of the last term of each nearby word: those before, then those after."""
        count = NEARBY_WORDS // 2
        indices = [*range(self._start - count, self._start), *range(self._end, self._end + count)]
        neighbours = [get_words(self._get_word(index)) for index in indices]
        return [words[-1].id if words else 0 for words in neighbours]

    def _list_qualifier_stems(self) -> set[str]:
        """Return the stems of the senses of a name after a comma, as in "Portland, Ore."."""
        following = self._text.entities.find_overlapping(self._end + 1, self._end + 2)
        if not following or self._get_word(self._end) not in (",", "(", "in"):
            return set()
        senses = get_senses(self._text.segmentation.get_text(*following[0][:2]))
        return {word.stem for s in senses[:3] for t in s.title_terms for word in get_words(t)}

    def _describe_mention(self, matches: Sequence[Match]) -> list[float]:
        start, end, written, entity = self._start, self._end, self._written, self._entity
        before, after = self._get_word(start - 1), self._get_word(end)
        neighbours = [w for w in self._list_neighbours(_SENTENCE_WORDS) if w[0].isalpha()]
        following = self._text.entities.find_overlapping(end + 1, end + 2)
        statistics, priority = self._names.statistics, matches[0].priority
        top_sense = self._senses[0].sense if self._senses else None
        return [
            written.islower(),
            written.isupper(),
            written[0].isupper(),
            written[1:] != written[1:].lower() and " " not in written,
            min(len(self._terms), 6) / 3,
            min(len(written), 24) / 12,
            not before or before in _SENTENCE_ENDS,
            sum(word[0].isupper() for word in neighbours) / (1 + len(neighbours)),
            not any(word[0].isupper() for word in neighbours),
            *(word[:1].isupper() for word in (before, after)),
            *(any(map(str.isdigit, word)) for word in (before, after)),
            *(word == "-" for word in (before, after)),
            before == "$" or written[0] == "$",
            before == "(",
            before == ":",
            after == "(",
            after == ",",
            after == "," and bool(following) and following[0].label in ("GPE", "LOC"),
            entity is not None and entity[:2] == (start, end),
            entity is not None and (entity.start < start or entity.end > end),
            entity is not None and (entity.start > start or entity.end < end),
            entity.confidence if entity else 0.0,
            self._text.first_pass.get((start, end), ("", 0.0))[1],
            bool(self._longer_names),
            priority == USER_LIST,
            priority == KNOWLEDGE_BASE,
            math.log(statistics.entry_count) / 10 if statistics else 0.0,
            math.log(len(matches)) / 2,
            math.log1p(len(self._senses)) / 2,
            top_sense.prior if top_sense else 0.0,
            top_sense.popularity if top_sense else 0.0,
            top_sense is not None and top_sense.is_title,
        ]

    def _describe_entry(self, match: Match, profile: Profile, max_popularity: float) -> list[float]:
        entry = match.entry
        name_terms = normalize_name(match.name)
        longer_alignments = [align_terms(name, name_terms).mention for name in self._longer_names]
        is_matched = [all(term.kind for term in terms) for terms in longer_alignments]
        popularity = get_log_popularity(entry)
        return [
            match.name != entry.title,
            math.log1p(len(entry.aliases)) / 2,
            bool(entry.label),
            bool(entry.label) and get_label_id(entry.label) == self._label_id,
            bool(entry.label) and get_label_id(entry.label) == len(LABELS) - 1,
            math.log1p(len(profile.stems)) / 3,
            math.log1p(len(profile.proper_stems)) / 3,
            entry.popularity is not None,
            max(popularity - max_popularity, -10) / 4,
            any(is_matched),
            not all(is_matched),
            *_compute_coverage(self._terms, entry.title),
        ]

    def _compare_contexts(self, profile: Profile) -> list[float]:
        own_stems = {word.stem for word in get_words(self._written)}
        features = [
            float(profile.vector @ self._vector),
            float(profile.vector @ self._section.vector),
        ]
        for stems in (self._adjacent_stems, self._sentence_stems, self._section.stems):
            shared = (profile.stems.keys() & stems) - own_stems
            features += [
                math.log1p(3 * sum_shared_weights(profile, shared)),
                math.log1p(3 * sum_shared_weights(profile, shared & profile.proper_stems)),
            ]
        supports = [
            [profile.stems[stem] * s for s in self._section.compute_support(stem, self._terms)]
            for stem in sorted(profile.proper_stems - own_stems)
        ]
        for values in zip(*supports or [[0.0, 0.0]], strict=True):
            features += [3 * max(values), math.log1p(3 * sum(values))]
        return features

    def _compare_senses(self, match: Match, profile: Profile) -> list[float]:
        """Compare the entry with the mention's senses, which it is one of or competes with."""
        title_index, name_index = find_article(match.entry.title), find_article(match.name)
        index = name_index if title_index is None else title_index
        senses = (sense for sense, _, _ in self._senses)
        own = next((sense for sense in senses if sense.index in (title_index, name_index)), None)
        features: list[float] = [
            index is not None,
            0.0 if index is None else load_knowledge_base().get_entry(index).popularity,
            own is not None and own.index == title_index,
            own is not None,
            own.prior if own else 0.0,
            math.log(own.prior + 1e-3) / 4 if own else 0.0,
            own.popularity if own else 0.0,
            own is not None and own.is_title,
        ]
        if not self._senses:
            return features + [0.0] * 9
        similarities = [float(profile.vector @ sense.profile.vector) for sense in self._senses]
        _, title_terms, top = self._senses[0]
        own_stems = {word.stem for word in get_words(self._written)}
        return [
            *features,
            similarities[0],
            max(similarities),
            *_compute_coverage(title_terms, match.name),
            *_compute_coverage(title_terms, match.entry.title),
            math.log1p(3 * sum_shared_weights(profile, top.stems.keys() - own_stems)),
            math.log1p(3 * sum_shared_weights(profile, top.proper_stems - own_stems)),
            bool(top.proper_stems - own_stems),
        ]
