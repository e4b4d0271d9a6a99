import random

import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from spacy_globalner import Reference
from spacy_globalner.training.augmentation import Augmenter
from spacy_globalner.training.batcher import batch_examples
from spacy_globalner.training.splitting import split_doc, split_example

from ..util import list_entities, make_doc, make_examples

blank = spacy.blank("en")


def test_augmentation_keeps_labels_and_references_on_their_words():
    random.seed(0)
    examples = make_examples(blank, ["@fan saw [Oslo|LOC] 24/7", "[New York|LOC] now"] * 10)
    for example in examples:
        gold, [name] = example.reference, example.reference.ents
        gold._.references = [Reference(f"On {name}", start=name.start_char, end=name.end_char)]
        gold._.annotated_labels = ["LOC"]
        gold.set_ents([gold.char_span(name.start_char, name.end_char, "LOC", name.text)])
    augmented = [example.reference for example in Augmenter(1.0, 1.0, 1.0).apply(examples)]
    assert "@fan saw new york 24 / 7 " in {doc.text for doc in augmented}
    for doc in augmented:
        [name], [reference] = doc.ents, doc._.references
        assert reference.text.lower() == f"on {name}"
        assert (reference.start, reference.end) == (name.start_char, name.end_char)
        assert name.kb_id_.lower() == name.text
        assert doc._.annotated_labels == ["LOC"]


def test_the_batcher_subsamples_only_examples_without_entities():
    random.seed(0)
    examples = make_examples(blank, ["Visit [Lima|LOC]", "and so on"] * 200)
    batches = list(batch_examples(examples, words=30, keep_empty=0.25, augmenter=Augmenter()))
    texts = [example.text for batch in batches for example in batch]
    assert texts.count("Visit Lima") == 200
    assert 30 < texts.count("and so on") < 70
    assert max(sum(map(len, batch)) for batch in batches) <= 36


def test_a_long_doc_never_exceeds_the_batch_size():
    [example] = make_examples(blank, ["so [New York|LOC] and " * 500])
    batcher = spacy.registry.batchers.get("spacy-globalner.Batcher.v1")
    batches = list(batcher(words=100)([example]))
    assert max(sum(map(len, batch)) for batch in batches) <= 120
    assert sum(len(part.reference.ents) for batch in batches for part in batch) == 500
    assert list(batcher(words=100, max_doc_words=10_000)([example])) == [[example]]


def test_long_docs_are_split_between_sentences():
    parts = split_doc(make_doc(blank, "Visit [Lima|LOC] now . " * 4), 10)
    assert [part.text for part in parts] == ["Visit Lima now . " * 2] * 2


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["a", ".", "isn't", "\n\n", "[New York|LOC]"]), min_size=1),
    st.integers(3, 12),
    st.booleans(),
)
def test_splitting_keeps_all_annotations(words, max_tokens, is_pretokenized):
    gold = make_doc(blank, " ".join(words))
    gold._.references = [Reference("a", start=e.start_char, end=e.end_char) for e in gold.ents]
    gold._.annotated_labels = ["LOC"]
    predicted = Doc(blank.vocab, gold.text.split() or ["\n"]) if is_pretokenized else gold.copy()
    parts = split_example(Example(predicted, gold), max_tokens)
    golds = [part.reference for part in parts]
    assert "".join(doc.text for doc in golds) == gold.text
    assert [entity for doc in golds for entity in list_entities(doc)] == list_entities(gold)
    for part, doc in zip(parts, golds, strict=True):
        assert part.predicted.text.split() == doc.text.split()
        assert len(part) <= max_tokens + 1
        assert [doc.text[r.start : r.end] for r in doc._.references] == [e.text for e in doc.ents]
        assert doc._.annotated_labels == ["LOC"]
