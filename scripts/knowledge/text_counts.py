"""Counts from running text: words, capitalized names, and the anchors of Wikipedia's links."""

import json
import re
import zipfile
import zlib
from collections import Counter

import smart_open

from spacy_globalner.knowledge import fold_name

from .leads import read_records

_WORD = re.compile(r"[^\W\d_]+")
_MID_SENTENCE_WORD = re.compile(r"[a-z,] ([^\W\d_]+)")
_MID_SENTENCE_NAME = re.compile(
    r"[a-z,] ([a-z]?[A-Z][\w&-]*(?: (?:of (?:the )?|de |van |von )?[A-Z][\w&-]*)*)"
)
_LINK = re.compile(r"\[\[([^\[\]|#:<>{}]+)(?:\|([^\[\]|<>{}]+))?\]\]([a-z]*)")
_REDIRECT = re.compile(r"\s*#redirect\W*?\[\[([^\]|#]+)\]\]", re.IGNORECASE)
# Leads repeat a few formulas, so a word of other text counts several times.
_OPEN_TEXT_WEIGHT = 4
_MIN_WORD_COUNT = 5
_MIN_MID_SENTENCE_COUNT = 3


def _read_wikinews(path):
    with zipfile.ZipFile(path) as archive:
        for row in map(json.loads, archive.open(archive.namelist()[0])):
            if row["lang"] == "en":
                yield from row["text"]


def _read_squad(path):
    with smart_open.open(path, encoding="utf-8") as file:
        for article in json.load(file)["data"]:
            yield from (paragraph["context"] for paragraph in article["paragraphs"])


def _fold_counts(counts):
    folded = Counter()
    for text, count in counts.items():
        folded[fold_name(text)] += count
    del folded[""]
    return folded


def count_words(leads_path, *open_text_paths):
    """Return {word key: (relative frequency, capitalization rate or None)} and {name key: count}.

    open_text_paths: Wikinews' .zip archive and SQuAD's .json file, where available.
    """
    sources = [((row["text"] for row in read_records(leads_path)), 1)]
    for path in open_text_paths:
        read_texts = _read_wikinews if path.suffix == ".zip" else _read_squad
        sources.append((read_texts(path), _OPEN_TEXT_WEIGHT))
    words, mid_sentence, names = Counter(), Counter(), Counter()
    for texts, weight in sources:
        counters = {
            pattern: Counter() for pattern in (_WORD, _MID_SENTENCE_WORD, _MID_SENTENCE_NAME)
        }
        for text in texts:
            for pattern, counter in counters.items():
                counter.update(pattern.findall(text))
        for total, counter in zip((words, mid_sentence, names), counters.values(), strict=True):
            total.update({text: weight * count for text, count in counter.items()})
    word_count = words.total()
    capitalized = _fold_counts({word: n for word, n in mid_sentence.items() if not word.islower()})
    mid_sentence = _fold_counts(mid_sentence)
    statistics = {
        key: (
            count / word_count,
            capitalized[key] / mid_sentence[key]
            if mid_sentence[key] >= _MIN_MID_SENTENCE_COUNT
            else None,
        )
        for key, count in _fold_counts(words).items()
        if count >= _MIN_WORD_COUNT
    }
    return statistics, _fold_counts(names)


def normalize_title(title):
    """Return a link target as Wikipedia spells the title."""
    title = " ".join(title.replace("_", " ").split())
    return title[:1].upper() + title[1:]


def is_held_out(title):
    """Return whether the links of the article `title` are left for training the linker.

    A linker that trained on links that the priors count would trust the priors too much.
    """
    return zlib.crc32(title.encode("utf-8")) % 4 == 0


def count_anchors(pages_path):
    """Return {(anchor, target): count} and {redirect: target} for a file of wikitext pages."""
    anchors, redirects = Counter(), {}
    for page in read_records(pages_path):
        if match := _REDIRECT.match(page["wikitext"]):
            redirects[page["title"]] = normalize_title(match[1])
        elif not is_held_out(page["title"]):
            # A page counts once for a link, so that tables don't dominate.
            anchors.update(
                {
                    ((anchor or target).strip("' ") + suffix, normalize_title(target))
                    for target, anchor, suffix in _LINK.findall(page["wikitext"])
                }
            )
    return anchors, redirects
