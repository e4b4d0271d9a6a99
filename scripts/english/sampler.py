"""An endless stream of real and synthetic training texts."""

import json
import random
from collections import Counter, defaultdict

from .amounts_and_products import make_amount_example, make_product_example
from .augmentation import add_markup, change_case, retokenize, swap_names
from .layouts import LayoutGenerator
from .merge import merge_annotations, trim_span
from .names import CATEGORY_WEIGHTS, NameGenerator, sample_category
from .segments import ENGLISH, NAME_LABELS, Segment, tokenize
from .synthetic import SyntheticExampleGenerator
from .wording import get_label, sample_weighted

SYNTHETIC_SOURCES = ("references", "layouts", "amounts", "products")
INFORMAL_SOURCES = ("wnut17", "btc", "ewt")
SHORT_TEXT_SOURCES = {"wnut17": 3, "btc": 3, "ewt": 3, "fewnerd": 3, "wikinews": 5}
# The fraction of swapped names that are Wikipedia's titles. The encoder memorizes the corpora's own
# names, so only these teach it to use the knowledge base.
TITLE_RATE = 0.5
CATEGORY_LABELS = frozenset(map(get_label, CATEGORY_WEIGHTS))


class TextSampler:
    """Draws texts so that each source gets its weight's fraction of the words.

    records: Records with `predicted` spans.
    weights: By source. Those in SYNTHETIC_SOURCES need no records.
    articles: Wikipedia's articles, or None for texts without references.
    article_rate: The fraction of real texts that get Wikipedia's articles as references.
    """

    def __init__(self, records, weights, articles, article_rate):
        self.weights = weights
        self.article_rate = article_rate
        # Serialized records take less memory, and aren't scanned by garbage collection.
        self._records = defaultdict(list)
        self._word_counts = Counter()
        names, word_frequencies = defaultdict(set), Counter()
        for record in records:
            source, words = record["source"].partition("-")[0], record["words"]
            self._records[source].append(json.dumps(record))
            if source in ("ewt", "wikinews", "wnut17"):
                word_frequencies.update(words)
            if source not in ("multiconer", "stackoverflow"):
                gold_spans = [span[:3] for span in record["gold"]]
                for start, end, label in record["predicted"]:
                    is_reliable = [start, end, label] in gold_spans or not record[
                        "annotated_labels"
                    ]
                    name = tuple(words[slice(*trim_span(words, start, end, label))])
                    if (
                        is_reliable
                        and label in NAME_LABELS
                        and len(name) < 6
                        and not name[0].islower()
                    ):
                        names[label].add(name)
        if missing_sources := sorted(weights.keys() - {*self._records, *SYNTHETIC_SOURCES}):
            raise ValueError(f"`source_weights` has sources with no records: {missing_sources}.")
        if "references" in weights and articles is None:
            raise ValueError('The source "references" needs articles. Set --paths.wikipedia.')
        self.names_by_label = {label: sorted(map(list, spans)) for label, spans in names.items()}
        self.layouts = LayoutGenerator(self.names_by_label)
        self.synthetic = None
        if articles is not None:
            common_words = [
                word
                for word, count in word_frequencies.items()
                if count > 4
                and word.isalpha()
                and word.islower()
                and len(word) > 2
                and word not in ENGLISH.Defaults.stop_words
            ]
            self.synthetic = SyntheticExampleGenerator(NameGenerator(articles, common_words))

    def sample_text(self):
        source = min(self.weights, key=lambda name: self._word_counts[name] / self.weights[name])
        if source == "references":
            segments = self._make_reference_example()
        elif source == "layouts":
            segments = self._make_layout_example()
        elif source == "amounts":
            segments = make_amount_example()
        elif source == "products":
            segments = make_product_example(self.names_by_label["PRODUCT"])
        else:
            segments = self._sample_real_text(source)
            if random.random() < (0.45 if source in INFORMAL_SOURCES else 0.2):
                swap_names(segments, self._sample_name)
            if self.synthetic and random.random() < self.article_rate:
                self.synthetic.add_articles(segments)
        retokenize(segments)
        change_case(segments)
        if random.random() < 0.04:
            add_markup(segments)
        self._word_counts[source] += len(segments)
        return segments

    def _sample_name(self, label):
        """Return the words of a name with `label`, or None if there is none."""
        if self.synthetic and label in CATEGORY_LABELS and random.random() < TITLE_RATE:
            return tokenize(self.synthetic.names.sample_real_name(sample_category(label)))
        return random.choice(self.names_by_label.get(label, [None]))

    def _sample_real_text(self, source):
        segments = merge_annotations(json.loads(random.choice(self._records[source])))
        # Headlines and single sentences must be tagged without their article, too.
        is_long = len(segments) > 80
        return sample_sentence(segments) if is_long and random.random() < 0.75 else segments

    def _sample_short_text(self, sources=SHORT_TEXT_SOURCES):
        return sample_sentence(self._sample_real_text(sample_weighted(sources)))

    def _sample_text_with_name(self, sources=SHORT_TEXT_SOURCES):
        while True:
            segments = self._sample_short_text(sources)
            if len(segments) < 40 and any(segment.label in NAME_LABELS for segment in segments):
                return segments

    def _make_reference_example(self):
        synthetic, informal = self.synthetic, {"wnut17": 1, "btc": 1}
        makers = {
            synthetic.make_neutral_example: 26,
            synthetic.make_ordinary_example: 5,
            synthetic.make_finance_example: 12,
            lambda: synthetic.rename_entity(self._sample_text_with_name()): 26,
            lambda: synthetic.rename_entity(
                self._sample_text_with_name(informal), keeps_label=False
            ): 3,
            lambda: synthetic.add_namesake(self._sample_text_with_name()): 8,
            lambda: synthetic.add_distractor(self._sample_short_text()): 20,
        }
        return sample_weighted(makers)()

    def _make_layout_example(self):
        makers = [
            self.layouts.make_list,
            self.layouts.make_table,
            lambda: self.layouts.make_mail(self._sample_short_text({"ewt": 1})),
        ]
        return random.choice(makers)()


def sample_sentence(segments):
    sentences = [[]]
    for segment in segments:
        sentences[-1] += [segment] if segment.words else []
        if segment.words in ([], ["."]) and len(sentences[-1]) > 3:
            sentences.append([])
    return random.choice([sentence for sentence in sentences if sentence] or [[Segment(["."])]])
