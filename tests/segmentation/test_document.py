import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from spacy_globalner.segmentation import MAX_PASSAGE_WORDS, Segmentation

from .util import get_sentences, marked_up_texts, nlp, seeded

stock_tokenizer = spacy.blank("en").tokenizer


@pytest.mark.parametrize("tokenize", [nlp.tokenizer, stock_tokenizer], ids=["markup", "stock"])
@seeded
@given(marked_up_texts | st.text(), st.integers(1, 8))
def test_offsets_match_the_doc(tokenize, text, repeat_count):
    doc = tokenize(text * repeat_count)
    segmentation = Segmentation(doc)
    assert segmentation.text == doc.text
    for i, word in enumerate(segmentation.words):
        token = doc[segmentation.tokens[i]]
        assert word.strip()
        assert segmentation.plain_text.startswith(word, segmentation.plain_offsets[i])
        assert segmentation.get_char_offsets(i, i + 1) == (token.idx, token.idx + len(token))
        assert segmentation.get_word_range(token.i, token.i + 1) == (i, i + 1)
    passages = list(segmentation.passages)
    assert [i for p in passages for i in range(p.start, p.end)] == list(range(len(segmentation)))
    for passage in passages:
        assert 0 < passage.end - passage.start <= MAX_PASSAGE_WORDS
        span = doc[slice(*segmentation.get_token_range(passage.start, passage.end))]
        offsets = segmentation.get_char_offsets(passage.start, passage.end)
        assert offsets == (span.start_char, span.end_char)
    sentence_ends = {end for _, end in segmentation.sentences[:-1]}
    assert {i + 1 for i in segmentation.separator_indices} <= sentence_ends


def test_sentences_come_from_the_doc_or_else_from_punctuation():
    assert get_sentences("One. Two.") == ["One . Two ."]
    marked = Doc(nlp.vocab, words=["a", " ", "b", "c"], sent_starts=[True, True, False, True])
    assert get_sentences(marked) == ["a", "b", "c"]
    sentences = get_sentences("A heading\n\n" + "It rained (all day!) " * 20)
    assert sentences == ["A heading", *["It rained ( all day ! )"] * 20]


def test_an_initial_ends_no_sentence():
    words = ["so"] * 80 + ["Mira", "K", ".", "Holm", "called", ".", "Then"]
    assert Segmentation(Doc(nlp.vocab, words=words)).sentences == [(0, 86), (86, 87)]


def test_breaks_are_added_to_the_boundaries_of_a_sentencizer():
    doc = Sentencizer()(nlp("It rained. Attendees:\nAnna\nTomas"))
    assert get_sentences(doc) == ["It rained .", "Attendees :", "Anna", "Tomas"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Attendees:\nAnna\nTomas\nPriya\n\n", ["Anna", "Tomas"]),
        ("A heading \n\n It rained . \n\n Really ?! \n\n Yes", ["heading"]),
        ("<td>Anna</td><td>Acme Inc.</td><td>Oslo</td>", ["Anna", "Inc."]),
        ("It went to Ingrid\nHolm. She left.", []),
    ],
)
def test_separators_follow_breaks_without_punctuation(text, expected):
    segmentation = Segmentation(nlp(text))
    assert [segmentation.words[i] for i in segmentation.separator_indices] == expected


def test_passage_texts_have_no_markup_or_line_wraps():
    segmentation = Segmentation(nlp("<p>It went to <b>Holt</b> &amp;\nVarga.[1]</p><p>Oslo</p>"))
    assert segmentation.passage_texts == ["It went to Holt & Varga.", "Oslo"]


def test_is_within_sentence():
    segmentation = Segmentation(nlp("Ingrid Holm\tTomas Berg"))
    assert segmentation.is_within_sentence(0, 2)
    assert segmentation.is_within_sentence(2, 4)
    assert not segmentation.is_within_sentence(1, 3)


def test_markup_is_removed_from_the_words_of_a_pretokenized_doc():
    words = ["<b>Ingrid", "Holm</b>", "<br>", "&amp;", "Oslo"]
    assert get_sentences(Doc(nlp.vocab, words=words)) == ["Ingrid Holm", "& Oslo"]
