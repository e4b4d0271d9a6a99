"""Rehearsal examples in which only a reference determines the label."""

import random
from collections.abc import Collection

from spacy.language import Language
from spacy.tokens import Doc

from ...annotations import Reference
from ..segments import Segment, segments_to_doc
from .general_text import fill_slots, read_english_data, split_items

# The fraction of examples whose reference is about a namesake of an ordinary word.
_DISTRACTOR_FRACTION = 0.2
_LOWER_CASE_FRACTION = 0.35


def make_reference_docs(nlp: Language, labels: Collection[str], word_count: float) -> list[Doc]:
    """Make gold Docs of about `word_count` tokens in total, each with one name and its reference.

    labels: The labels to use. If the package has descriptions for none of them, the list is empty.
    """
    data, slots = read_english_data()
    settings = data["references"]
    kinds = {
        label: split_items(text) for label, text in settings["kinds"].items() if label in labels
    }
    rng = random.Random(0)

    def sample_item(key: str) -> str:
        return rng.choice(split_items(settings[key]))

    def make_segment(text: str, label: str = "", *references: Reference) -> Segment:
        return Segment([token.text for token in nlp.make_doc(text)], label, list(references))

    docs = []
    while kinds and word_count > 0:
        label = rng.choice(list(kinds))
        entry = sample_item("entries").replace("KIND", rng.choice(kinds[label]))
        if rng.random() < _DISTRACTOR_FRACTION:
            mention, label = sample_item("ordinary_words"), ""
            title = mention.title()
        else:
            title = fill_slots(sample_item("names"), slots, rng)
            mention = title.lower() if rng.random() < _LOWER_CASE_FRACTION else title
        reference = Reference(fill_slots(entry, slots, rng).replace("NAME", title), title)
        before, after = map(str.strip, sample_item("sentences").split("NAME"))
        segments = [
            make_segment(before),
            make_segment(mention, label, reference),
            make_segment(after),
        ]
        docs.append(segments_to_doc([s for s in segments if s.words], nlp.vocab, None))
        word_count -= len(docs[-1])
    return docs
