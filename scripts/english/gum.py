"""Names derived from GUM, which marks whole mentions: "the old city of Lima", and "it" too."""

import calendar
import re
from collections import Counter
from typing import NamedTuple

GENRES = ("bio", "court", "interview", "news", "voyage")
LABELS = {"person": "PERSON", "organization": "ORG", "place": "PLACE", "time": ""}

DATES = {*calendar.day_name, *calendar.month_name}

BRACKET = re.compile(r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)")
INNER_RELATIONS = ("flat", "compound", "amod", "nummod", "case", "cc", "det", "punct")
JOINERS = ("of", "for", "on", "and", "the", "&", "-", "'s", "\u2019s")


class Word(NamedTuple):
    text: str
    pos: str
    head: int
    relation: str
    brackets: str


def read_gum(directory):
    """Yield each document as a list of (words, gold spans)."""
    paths = [path for genre in GENRES for path in sorted(directory.rglob(f"GUM_{genre}_*.conllu"))]
    documents = [list(read_sentences(path)) for path in paths]
    nouns = Counter(w.text for d in documents for s in d for w in s if w.pos == "NOUN")
    common_nouns = {noun for noun, count in nouns.items() if count > 1 and noun.islower()}
    labelled = [
        [([word.text for word in words], find_spans(words, common_nouns)) for words in sentences]
        for sentences in documents
    ]
    names = [
        (" ".join(words[span[0] : span[1]]), span)
        for sentences in labelled
        for words, spans in sentences
        for span in spans
    ]
    # GUM labels a country that acts as an organization. The other corpora label it as a place.
    locations = {name for name, span in names if span[2] == "PLACE" and span[1] - span[0] < 3}
    for name, span in names:
        if span[2] == "ORG" and name in locations:
            span[2] = "PLACE"
    return labelled


def read_sentences(path):
    words = []
    for line in path.read_text("utf-8").split("\n"):
        cells = line.split("\t")
        if cells[0].isdigit():
            brackets = "".join(re.findall(r"Entity=([^|]*)", cells[9]))
            words.append(Word(cells[1], cells[3], int(cells[6]) - 1, cells[7], brackets))
        elif not line and words:
            yield words
            words = []


def find_mentions(words):
    opened = []
    for i, word in enumerate(words):
        for number, kind, is_single_word, closed in BRACKET.findall(word.brackets):
            if number:
                opened.append((number, i, kind))
            match = [
                entry for entry in opened if entry[0] == (number if is_single_word else closed)
            ]
            if match:
                opened.remove(match[-1])
                yield match[-1][1], i + 1, match[-1][2]


def find_spans(words, common_nouns):
    """Derive gold spans. A proper noun that the rules don't cover gets the label "?"."""
    spans, covered = [], set()
    names = filter(None, (find_name(words, *m, common_nouns) for m in find_mentions(words)))
    for start, end, label in sorted(names, key=lambda name: name[0] - name[1]):
        if covered.isdisjoint(range(start, end)):
            covered.update(range(start, end))
            spans += [[start, end, label, ""]] if label else []
    for i, word in enumerate(words):
        is_name = word.pos == "PROPN" and word.relation != "nmod:desc" and word.text not in DATES
        if is_name and i not in covered:
            spans.append([i, i + 1, "?", ""])
    return sorted(spans)


def find_name(words, start, end, kind, common_nouns):
    """Find the capitalized words around a mention's head, if that is a proper noun."""
    head = next(i for i in range(start, end) if not start <= words[i].head < end)
    if words[head].pos != "PROPN":
        return None

    def is_in_name(i):
        word = words[i]
        if i == head:
            return True
        if not start <= i < end or not (word.text[0].isupper() or word.text in JOINERS):
            return word.relation == "flat" and word.head == head
        linked = word.relation in INNER_RELATIONS or (
            kind != "person" and word.relation in ("nmod", "nmod:poss", "conj")
        )
        is_list = word.relation == "conj" and word.head == head
        return linked and not is_list and start <= word.head < end and is_in_name(word.head)

    first = last = head
    while first > start and is_in_name(first - 1):
        first -= 1
    while last + 1 < end and is_in_name(last + 1):
        last += 1
    # "Kim Jong - un"
    while last + 1 < end and words[last].text == "-" and words[last + 1].pos == "PROPN":
        last += 1
    while first < head and words[first].text.lower() in (*JOINERS, "a", "an"):
        first += 1
    while last > head and words[last].text in JOINERS:
        last -= 1
    if kind == "person":
        first = head
    # "the President" and "the Court" are no names, and other corpora differ over them.
    if words[head].text.lower() in common_nouns and (first == last or kind == "person"):
        return None
    if kind == "person" and re.search("(ans|ists|ese)$", words[head].text) and first == last:
        return first, last + 1, ""
    return first, last + 1, LABELS.get(kind, "?")
