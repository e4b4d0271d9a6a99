"""Data augmentation: other names, letter case, tokenization, line breaks and markup."""

import random

from spacy_globalner.training.augmentation import split_punctuation

from .segments import NAME_LABELS, Segment, make_break, tokenize
from .wording import sample_weighted

MAX_SHORT_SEGMENTS = 60
DELIMITERS = ['" "', "* *", "[ ]", "( )", "' '", "_ _", "` `", "| |", "< >"]


def swap_names(segments, sample_name):
    """Replace entities by others of the same label. In long texts, short forms would not match."""
    if len(segments) < MAX_SHORT_SEGMENTS:
        for segment in segments:
            if segment.label in NAME_LABELS and random.random() < 0.8:
                words = sample_name(segment.label) or segment.words
                segment.words = [w.lower() for w in words] if segment.text.islower() else words
                segment.category = ""


def change_case(segments):
    if len(segments) > 2 * MAX_SHORT_SEGMENTS:
        return
    convert = sample_weighted({None: 83, str.lower: 11, str.upper: 2, capitalize_first_letter: 4})
    if convert:
        for segment in segments:
            segment.words = list(map(convert, segment.words))
        # Posts and headlines have no final full stop.
        if len(segments) > 1 and segments[-1].words == ["."] and random.random() < 0.7:
            segments.pop()


def capitalize_first_letter(word):
    return word[0].upper() + word[1:]


def retokenize(segments):
    """Split words as spaCy's tokenizer does, or at all punctuation."""
    split = sample_weighted(
        {None: 35, split_punctuation: 20, lambda ws: tokenize(" ".join(ws)): 45}
    )
    for segment in segments if split else ():
        if not all(map(str.isalpha, segment.words)):
            words = split(segment.words) or segment.words
            # The corpus has no label for the "London" in "London-based".
            if (
                segment.label == ""
                and len(words) > len(segment.words)
                and "-" in words
                and not segment.text.islower()
            ):
                segment.label = None
            segment.words = words


def add_markup(segments):
    """Put delimiters around one segment, or a break between two words of a wrapped line."""
    index = random.randrange(len(segments))
    if random.random() < 0.3:
        segments.insert(index, make_break())
    else:
        entities = [i for i, segment in enumerate(segments) if segment.label]
        index = random.choice(entities) if entities and random.random() < 0.5 else index
        left, right = (Segment([word]) for word in random.choice(DELIMITERS).split())
        segments[index : index + 1] = [left, segments[index], right]
