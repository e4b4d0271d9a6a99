import pickle

import pytest
import spacy
from hypothesis import given
from spacy.tokens import Doc
from spacy.util import compile_infix_regex

from spacy_globalner.tokenization import MarkupTokenizer, enable_markup_tokenization

from .segmentation.util import marked_up_texts, nlp, seeded

stock_tokenizer = nlp.tokenizer.wrapped


def get_texts(doc):
    return [token.text for token in doc]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("born in Oslo.[1]", "born in Oslo . [1]"),
        ("Organization(WHO)said", "Organization ( WHO ) said"),
        ("<b>Ingrid Holm</b>'s", "<b> Ingrid Holm </b> 's"),
        ("<b>Oslo</b>ites", "<b> Oslo </b> ites"),
        ("[Copper Wren](https://example.com).", "[ Copper Wren ](https://example.com) ."),
        ("Ingrid Holm<ih@example.com>", "Ingrid Holm < ih@example.com >"),
        ("Holm;Tomas Berg", "Holm ; Tomas Berg"),
        ("|Ingrid Holm|Oslo|", "| Ingrid Holm | Oslo |"),
        ('{"name":"Jos\\u00e9"}', '{" name " : " Jos\\u00e9 "}'),
        ("AT&amp;T and Jos&eacute;", "AT&amp;T and Jos&eacute;"),
        ('"Holm",42,Acme Inc.,Oslo', '" Holm " , 42 , Acme Inc. , Oslo'),
        ("name=Holm&city=Oslo", "name = Holm & city = Oslo"),
        ("U.S./China Oslo/2020 /Bergen/", "U.S. / China Oslo / 2020 / Bergen /"),
        ("Oslo\u2192Bergen --Ingrid Holm\u2020", "Oslo \u2192 Bergen -- Ingrid Holm \u2020"),
    ],
)
def test_tokens_are_split_at_markup_and_delimiters(text, expected):
    assert get_texts(nlp(text)) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        "I don't think Dr. Holm's friend(s) paid $1,000.50 (or 3:30 p.m.) for a 401(k).",
        "C++, C#, AT&T, P!nk, Disney+, M*A*S*H and Booking.com -- e.g. in the U.S.",
        "See example.com/Oslo or https://example.com/Oslo,b;c?" + "x=1&" * 100 + "y.",
        "a" * 8000,
        " Two  spaces\n\nand\ta tab ",
        " and ".join(stock_tokenizer.rules),
    ],
    ids=["prose", "names", "urls", "long word", "whitespace", "special cases"],
)
@pytest.mark.parametrize("suffix", ["", "<br>"])
def test_plain_text_keeps_its_tokens_and_norms(text, suffix):
    expected = [(t.text, t.whitespace_, t.norm_) for t in stock_tokenizer(text)]
    doc = nlp(text + suffix)
    assert [(t.text, t.whitespace_, t.norm_) for t in doc[: len(doc) - bool(suffix)]] == expected
    assert not doc.has_annotation("SENT_START") or len(doc) == 1


@seeded
@given(marked_up_texts)
def test_the_text_is_unchanged(text):
    doc = nlp(text)
    assert doc.text == text
    assert all(text[token.idx : token.idx + len(token)] == token.text for token in doc)


@pytest.mark.parametrize("unit", ["=", "(", "!?", "a:", "\U0001f600", '{"a":"b"},', "'s"])
def test_the_wrapped_tokenizer_gets_no_long_chunk(unit):
    """spaCy's tokenizer takes quadratic time in the length of a chunk."""
    inputs = []

    def tokenize(text):
        inputs.append(text)
        return stock_tokenizer(text)

    text = "x" + unit * 2000
    assert MarkupTokenizer(tokenize)(text).text == text
    assert max(map(len, inputs[0].split())) < 100


def test_the_wrapped_tokenizer_can_be_customized_and_serialized():
    host = spacy.blank("en")
    enable_markup_tokenization(host)
    enable_markup_tokenization(host)
    assert not isinstance(host.tokenizer.wrapped, MarkupTokenizer)
    host.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    host.tokenizer.infix_finditer = compile_infix_regex(["%"]).finditer
    restored = MarkupTokenizer(spacy.blank("en").tokenizer)
    restored.from_bytes(host.tokenizer.to_bytes())
    for tokenizer in (host.tokenizer, restored, pickle.loads(pickle.dumps(host.tokenizer))):
        (doc,) = tokenizer.pipe(["<b>gimme</b> a%b-c"])
        assert get_texts(doc) == ["<b>", "gim", "me", "</b>", "a", "%", "b-c"]


def test_a_custom_tokenizer_keeps_its_annotations():
    def tokenize(text):
        words = text.split(" ")
        spaces = [True] * (len(words) - 1) + [False]
        return Doc(nlp.vocab, words, spaces, tags=["X"] * len(words), user_data={"key": 1})

    doc = MarkupTokenizer(tokenize)("<b>Holm</b> left.")
    assert [(t.text, t.tag_) for t in doc] == [
        ("<b>", ""),
        ("Holm", "X"),
        ("</b>", ""),
        ("left.", "X"),
    ]
    assert doc.user_data == {"key": 1}


def test_a_tokenizer_that_changes_the_text_is_left_to_do_so():
    tokenizer = MarkupTokenizer(lambda text: Doc(nlp.vocab, words=text.lower().split()))
    assert get_texts(tokenizer("<b>Ingrid  Holm</b>")) == ["<b>ingrid", "holm</b>"]
