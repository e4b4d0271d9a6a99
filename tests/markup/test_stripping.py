import json
import re

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_globalner.markup import strip_markup

from ..segmentation.util import marked_up_texts, seeded


def get_blocks(text):
    """Return the non-empty blocks and cells of the plain text, with single spaces."""
    blocks = re.split("[\u2029\t]", strip_markup(text).text)
    return [" ".join(block.split()) for block in blocks if block.strip()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # HTML and XML
        ('See <a href="/x?a=1&b=2" title="a > b">Ingrid Holm</a>.', ["See Ingrid Holm."]),
        ("<UL><LI>Anna<LI class=last>Tomas<BR/>Oslo</UL>", ["Anna", "Tomas", "Oslo"]),
        ("<span>Anna</span><span>Tomas</span>", ["Anna", "Tomas"]),
        ("<a>Anna</a> <a>Tomas</a> <i>Oslo</i>", ["Anna", "Tomas", "Oslo"]),
        ("<b>Ingrid</b> <b>Holm</b>", ["Ingrid Holm"]),
        ("in <!-- wp:paragraph --><!---->Oslo<sup>12</sup>", ["in Oslo"]),
        ('<script>if (a<b) f(new Date(), "id")</script><style>p{top:0}</style>Oslo', ["Oslo"]),
        ('<style>ul li { font-family: "Helvetica Neue", Times New Roman }</style>Oslo', ["Oslo"]),
        ('<meta http-equiv="Content-Type" content="text/html; charset=UTF-8">Oslo', ["Oslo"]),
        ('<input class="Big Box" type=text value="x7Yz9" disabled required readonly>', []),
        # Text that a browser doesn't display
        ('<input value="Ingrid Holm"><input value=Oslo>', ["Ingrid Holm", "Oslo"]),
        ("<p title='Ingrid Holm' data-city=\"Oslo\">Hi</p>", ["Ingrid Holm", "Oslo", "Hi"]),
        ('<meta name="author" content="ingrid holm">', ["ingrid holm"]),
        ("<!-- Reviewed by Ingrid Holm -->Hi", ["Reviewed by Ingrid Holm", "Hi"]),
        ("<!-- <li>Oslo</li> -->Hi", ["Oslo", "Hi"]),
        ('<script>var a = "Ingrid Holm"; // of Oslo\n</script>', ["Ingrid Holm", "of Oslo"]),
        ('<script>{"author": {"name": "Ingrid Holm"}}</script>', ["Ingrid Holm"]),
        ('<script type="text/template"><p class="a">Oslo</p></script>', ["Oslo"]),
        ("<style>/* By Ingrid Holm */ p {top: 0}</style>", ["By Ingrid Holm"]),
        ('<?php echo("Ingrid Holm"); ?>', ["Ingrid Holm"]),
        ('[quote="Ingrid Holm;12"]Hi[/quote]', ["Ingrid Holm", "Hi"]),
        # Prose that mentions tags
        (
            "Put it in a <script> tag. Ingrid Holm in Oslo knows. Close it with </script> then.",
            ["Put it in a", "tag. Ingrid Holm in Oslo knows. Close it with", "then."],
        ),
        (
            "<style> sets p {top: 0}; Anna's friend Tomas ends it with </style>",
            ["Anna's friend Tomas ends it with"],
        ),
        ('<!DOCTYPE html><img src="Bergen.png" alt="Ingrid Holm">', ["Ingrid Holm"]),
        ("AT&amp;T, Jos&eacute;&nbsp;O&#39;Hara &amp;amp; Co", ["AT&T, Jos\u00e9 O'Hara & Co"]),
        ("&lt;p&gt;Anna&lt;/p&gt;Tomas", ["Anna", "Tomas"]),
        ('<?xml version="1.0"?><name>Anna</name> <city>Oslo</city>', ["Anna", "Oslo"]),
        ("born in <placeName>Oslo</placeName> in May", ["born in Oslo in May"]),
        ('<row id="7" name="Ingrid Holm" city="Oslo"/>', ["Ingrid Holm", "Oslo"]),
        ("<title><![CDATA[<b>Anna</b> left]]></title>", ["Anna left"]),
        # Markdown and wikis
        ("[Copper Wren](https://example.com/a_(b)) sells", ["Copper Wren sells"]),
        ('[Copper Wren](/wren "Bergen")', ["Copper Wren", "Bergen"]),
        ("[![Oslo](a.png)](b) and [Anna][ref]\n[ref]: https://example.com", ["Oslo and Anna"]),
        ("**Anna**, _Tomas_, ***Priya***, `Oslo`, ~~Mira~~", ["Anna, Tomas, Priya, Oslo, Mira"]),
        ("\x1b[1;32mIngrid Holm\x1b[0m left", ["Ingrid Holm left"]),
        ("[Anna](a) [Tomas](b)", ["Anna", "Tomas"]),
        ("\ufeffAnna\u200b", ["Anna"]),
        ("**Name:**Anna and **_Tomas_**", ["Name:Anna and Tomas"]),
        ("## Oslo\nAnna\n=====\n== Bergen ==\nTomas", ["Oslo", "Anna", "Bergen", "Tomas"]),
        ("- Anna\n  * [x] Tomas\n\u2022Priya", ["Anna", "Tomas", "Priya"]),
        ("1. Anna\n2)Tomas\n(a) Oslo\n(b) Bergen", ["Anna", "Tomas", "Oslo", "Bergen"]),
        ("|Anna|Oslo|\n|:--|--:|\n| Tomas | Bergen |", ["Anna", "Oslo", "Tomas", "Bergen"]),
        ("Anna \u00b7 Tomas \u2022 Priya", ["Anna", "Tomas", "Priya"]),
        ("in Oslo.[1][2, 3][^a][b][note 4][citation needed] Next", ["in Oslo. Next"]),
        ("in Oslo\u00b9, on 4 km\u00b2", ["in Oslo, on 4 km\u00b2"]),
        ("[[Oslo]], [[Holm (poet)|Holm]], '''Anna''', [b]Mira[/b]", ["Oslo, Holm, Anna, Mira"]),
        ("-----Original Message-----\n-- \nAnna", ["Original Message", "Anna"]),
        # JSON
        ('{"name":"Ingrid Holm","n":[1,null]}', ["name :", "Ingrid Holm", "n :", "1", "null"]),
        ('INFO ["Anna", "Tomas"] sent', ["INFO", "Anna", "Tomas", "sent"]),
        ("{'name': 'O\\'Hara'}", ["name :", "O'Hara"]),
        ('["<a href=\\"x\\">Anna<\\/a>\\tOslo"]', ["Anna", "Oslo"]),
        ('{"a":"Anna","b":"Tom', ["a :", "Anna", "b :", "Tom"]),
        ('["\\ud83d"]', ["\ufffd"]),
    ],
)
def test_markup_is_removed(text, expected):
    assert get_blocks(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "a <b and c> d, 1 < 2 > 0, <3",
        "<Ingrid Holm> wrote from <ih@example.com> about <Oslo>",
        "an unclosed <!-- comment",
        "if x<y and Ingrid Holm sets a=b then z>w",
        "<Ingrid Holm/> and [INFO][Ingrid Holm] at [HQ](Oslo)",
        "snake_case_name, @_anna_ and 2 * 3 * 4",
        "R&D; Holt & Varga",
        "1. FC Union won.",
        "It was in\n1990. Then it ended.",
        '["Hello," she said] [sic] [2019] [t]he',
        "C:\\new\\table",
        "https://example.com/a----b",
        "#oslo is cold :| brr",
        "-5 degrees",
    ],
)
def test_text_that_resembles_markup_is_kept(text):
    plain = strip_markup(text)
    assert (plain.text, plain.is_modified) == (text, False)


@seeded
@given(marked_up_texts)
def test_source_offsets_are_ordered_and_in_range(text):
    plain = strip_markup(text)
    starts, ends = plain.source_offsets
    assert len(starts) == len(plain.text)
    assert (starts < ends).all()
    assert (numpy.append(starts, len(text)) >= numpy.append(0, ends)).all()
    for character, start, end in zip(plain.text, starts, ends, strict=True):
        assert character.isspace() or text[start:end] == character or text[start] in "&\\"


@seeded
@given(marked_up_texts.map(lambda text: re.sub("[\n\r\u2029]", "", text)))
def test_the_plain_text_shortcut_changes_no_result(text):
    for line in re.split("[<&[{]", text):
        # A leading line ending disables the shortcut.
        assert strip_markup(line).text == strip_markup("\n" + line).text[1:]


@seeded
@given(st.lists(st.text('Aa\u00e9\U0001f600"\\/', min_size=1), min_size=1), st.booleans())
def test_json_strings_are_decoded_as_by_the_json_module(values, ensure_ascii):
    assert get_blocks(json.dumps(values, ensure_ascii=ensure_ascii)) == values
