import textwrap

import pytest

from .util import get_sentences, nlp

PARAGRAPH = (
    "The Bank of New Zealand said on Monday that Prime Minister Ingrid Holm had met Tomas Berg, "
    "the head of the World Health Organization, in San Francisco. Maria Gonzalez of Acme Corp "
    "later flew to New York City, where she gave a talk at Columbia University."
)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n  "])
@pytest.mark.parametrize(
    "text",
    [
        "Attendees:\nAnna\nTomas\nPriya",
        "Anna\nTomas",
        "anna\ntomas\npriya",
        "new york\nlos angeles\nsan francisco",
        "Hi Anna\nTomas is late.",
        "Anna\nTomas\nPriya will join later.",
        "Maria Gonzalez\nAcme Corp\n12 Baker Street",
        "Best regards,\nIngrid Holm\nHead of Sales\nAcme Inc.",
        "Ingrid Holm\nSenior engineer at Siemens\nOslo, Norway\nih@example.com",
        "Please send it to Anna\nTomas Berg\nAcme Corp",
        "Bank of New Zealand\nUniversity of Oslo",
        "Norwegian University of Science and Technology\nTrondheim",
        "Anna works in Oslo\nTomas works in Bergen",
        "Call Anna\nEmail Tomas\nBook a flight to Oslo",
        "good luck with it Anna\nWe will call you.",
        "From: Ingrid Holm\nTo: Tomas Berg\nSubject: a trip to Oslo\nAnna has booked it.",
        "Anna: have you met Tomas\nPriya: not yet.",
        "Ingrid Holm,lives in Oslo\nTomas Berg,works in Bergen.",
        "Storm hits Oslo\n" + PARAGRAPH,
    ],
)
def test_each_line_is_a_sentence(text, newline):
    expected = [" ".join(token.text for token in nlp(line)) for line in text.split("\n")]
    assert get_sentences(text.replace("\n", newline)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n      "])
@pytest.mark.parametrize(
    "text",
    [
        "went to Ingrid\nHolm, who",
        "The prize went to Ingrid\nHolm.",
        "She met Ingrid\nHolm in Oslo on Tuesday, and they talked about the budget.",
        "The prize went to Ingrid\nHolm, " + "who lives in Oslo and " * 5 + "works.",
        "I bought a Nintendo\nSwitch",
        "The World Health\nOrganization said so on Monday.",
        "Yesterday Ingrid\nHolm flew home.",
        "Ingrid Holm\nflew to Oslo.",
        "Bank of\nNew Zealand",
        "She works for the U.S.\nArmy in Texas.",
        "She wrote to Ingrid K.\nHolm",
        "The top colleges in Delhi are Miranda\nHouse, Hindu College and Kirori Mal\nCollege.",
        "It was written by Ludwig\nvan Beethoven.",
    ],
)
def test_hard_wrapped_prose_is_one_sentence(text, newline):
    assert get_sentences(text.replace("\n", newline)) == get_sentences(text.replace("\n", " "))


@pytest.mark.parametrize("quote", ["", "> ", ">> ", "> > "])
def test_a_paragraph_has_no_break_within_a_sentence_at_any_wrap_width(quote):
    for width in range(30, 121):
        text = textwrap.indent(textwrap.fill(PARAGRAPH, width), quote)
        sentences = get_sentences(text)
        assert [" ".join(sentences)] == get_sentences(PARAGRAPH)
        assert all(sentence.endswith(".") for sentence in sentences), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It went to Ingrid\n\nHolm, who", ["It went to Ingrid", "Holm , who"]),
        ("It went to Ingrid\r\n \r\nHolm, who", ["It went to Ingrid", "Holm , who"]),
        ("It went to Ingrid\n\tHolm, who", ["It went to Ingrid", "Holm , who"]),
        ("It went to Ingrid\fHolm, who", ["It went to Ingrid", "Holm , who"]),
        ("Anna\tOslo\nTomas\tSiemens", ["Anna", "Oslo", "Tomas", "Siemens"]),
        ("Anna\tlives in Oslo\nTomas\tleft.", ["Anna", "lives in Oslo", "Tomas", "left ."]),
        ("Ingrid Holm  Oslo\nAnna         Bergen", ["Ingrid Holm", "Oslo", "Anna", "Bergen"]),
        ("Ingrid  Holm left.  She ran.", ["Ingrid Holm left . She ran ."]),
        ("> I will ask Anna\nTomas is away.", ["I will ask Anna", "Tomas is away ."]),
        ("> I met Anna\n>\n> Tomas is away.", ["I met Anna", "Tomas is away ."]),
        ("- It went to Ingrid\n  Holm.\n- Oslo", ["It went to Ingrid Holm .", "Oslo"]),
    ],
)
def test_blank_lines_cells_and_quote_levels_are_breaks(text, expected):
    assert get_sentences(text) == expected
