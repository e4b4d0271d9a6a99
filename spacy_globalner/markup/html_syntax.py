"""HTML and XML tags and character references.

An HTML parser reports no offsets, and takes any `<Ingrid Holm>` for a tag, so this module matches
tags itself. Every pattern runs in linear time on unterminated input.
"""

import html
import re
from collections.abc import Iterator

from .embedded_text import find_text_in_code, is_text
from .plain_text import BLOCK_BREAK, Edit, keep_ranges

_INLINE_NAMES = """a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd mark
nobr q s samp small span strike strong sub sup time tt u var wbr"""
_BLOCK_NAMES = """address area article aside audio base blockquote body br button canvas caption
center col colgroup dd details dialog div dl dt embed fieldset figcaption figure footer form h1 h2
h3 h4 h5 h6 head header hr html iframe input label legend li link main menu meta nav noscript
object ol optgroup option p picture pre ref script section select source style summary svg table
tbody td template textarea tfoot th thead title tr ul video"""
_INLINE_ELEMENTS = frozenset(_INLINE_NAMES.split())
_BLOCK_ELEMENTS = frozenset(_BLOCK_NAMES.split())
_HTML_ELEMENTS = _INLINE_ELEMENTS | _BLOCK_ELEMENTS
_STYLE_ATTRIBUTES = frozenset({"class", "style", "face", "font-family"})
# The attributes of HTML elements whose values are keywords, identifiers or URLs.
_TECHNICAL_NAMES = """accept align autocomplete bgcolor charset color crossorigin for href
http-equiv id lang media method rel role sandbox src srcset target type valign"""
_TECHNICAL_ATTRIBUTES = frozenset(_TECHNICAL_NAMES.split())
_BOOLEAN_NAMES = """allowfullscreen async autofocus autoplay checked controls crossorigin defer
disabled download hidden itemscope loop multiple muted novalidate open playsinline readonly required
selected"""
_BOOLEAN_ATTRIBUTES = frozenset(_BOOLEAN_NAMES.split())
_MAX_UNKNOWN_BOOLEAN_ATTRIBUTES = 2

_NAME = r"[^\W\d][\w.:-]*+"
_VALUE = r"""(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)"""
_MARKUP = re.compile(
    rf"""<(?:
        !--(?P<comment>(?:(?!<!--).)*?)-->
        | (?P<footnote>sup>[\d,\ *\u2020-]{{1,12}}</sup>)
        | (?P<raw_element>script|style)(?:\s[^<>]*+)?>
            (?P<code>(?:(?!<(?P=raw_element)).)*?)</(?P=raw_element)\s*+>
        | (?P<declaration>!DOCTYPE[^<>]*+> | \?xml[^<>]*\?>)
        | \?(?P<instruction>\w[^<>]*)\?>
        | !\[CDATA\[(?P<cdata>(?:(?!<!\[CDATA\[).)*?)\]\]>
        | (?P<closing>/)?(?P<name>{_NAME})
            (?P<attributes>(?:\s*+[\w@:.-]++(?:\s*+=\s*+{_VALUE})?+){{0,64}}+)\s*+(?P<empty>/)?>
    )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*+>")
_ATTRIBUTE = re.compile(rf"([\w@:.-]++)(?:\s*+=\s*+({_VALUE}))?")
_LINE_END = re.compile(r"[ \t]*+\r?\n")
_MAX_INDENT = 200
_CHARACTER_REFERENCE = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});")


def find_tags(text: str) -> Iterator[Edit]:
    """Remove inline tags and comments, and replace other tags, scripts and styles with breaks.

    Text in attributes, comments and scripts is kept between breaks.
    """
    if "<" not in text:
        return
    closed_elements = {name.lower() for name in _CLOSING_TAG.findall(text)}
    previous_tag = None
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        if is_text(match["comment"] or ""):
            yield from keep_ranges(start, end, [match.span("comment")])
        elif match["comment"] is not None or match["footnote"]:
            yield Edit(start, end)
        elif match["declaration"]:
            yield Edit(start, end, BLOCK_BREAK)
        elif match["raw_element"] or match["instruction"]:
            code_range = match.span("code" if match["raw_element"] else "instruction")
            yield from keep_ranges(start, end, find_text_in_code(text, *code_range))
        elif match["cdata"] is not None:
            yield Edit(start, match.start("cdata"))
            yield Edit(match.end("cdata"), end)
        elif not _is_tag(match, closed_elements):
            continue
        elif values := list(_find_text_attributes(match)):
            yield from keep_ranges(start, end, values)
        elif _is_block_boundary(match, previous_tag):
            yield Edit(start, end, BLOCK_BREAK)
        else:
            yield Edit(start, _find_inline_tag_end(match))
        previous_tag = match if match["name"] else None


def find_character_references(text: str) -> Iterator[Edit]:
    """Decode `&amp;`, `&eacute;`, `&#39;` and doubly escaped `&amp;#39;`."""
    for match in _CHARACTER_REFERENCE.finditer(text):
        if len(character := html.unescape(f"&{match[1]};")) == 1:
            yield Edit(*match.span(), character)
        elif match[0].startswith("&amp;"):
            yield Edit(match.start(), match.start(1), "&")


def _is_tag(match: re.Match[str], closed_elements: set[str]) -> bool:
    """Distinguish a tag from text in angle brackets, such as `<Oslo>` or `a <b and c> d`."""
    name, attributes = match["name"].lower(), match["attributes"]
    words = [
        word
        for word, value in _ATTRIBUTE.findall(attributes)
        if not value and word.isalpha() and word.lower() not in _BOOLEAN_ATTRIBUTES
    ]
    if len(words) > _MAX_UNKNOWN_BOOLEAN_ATTRIBUTES or any(map(str.istitle, words)):
        return False
    if name in closed_elements or match["empty"] or "=" in attributes:
        return True
    return name in _HTML_ELEMENTS and not attributes


def _find_text_attributes(tag: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Yield the range of each `alt` text, and of each other attribute value that is text."""
    is_html = tag["name"].lower() in _HTML_ELEMENTS
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        name, value = attribute[1].lower(), attribute[2]
        if not value or name in _STYLE_ATTRIBUTES or (is_html and name in _TECHNICAL_ATTRIBUTES):
            continue
        is_quoted = value[0] in "\"'"
        if is_text(value) or (name == "alt" and len(value) > 2):
            yield attribute.start(2) + is_quoted, attribute.end(2) - is_quoted


def _is_block_boundary(tag: re.Match[str], previous_tag: re.Match[str] | None) -> bool:
    name = tag["name"].lower()
    if name in _BLOCK_ELEMENTS or (tag["empty"] and name not in _INLINE_ELEMENTS):
        return True
    if previous_tag is None or not previous_tag["closing"] or tag["closing"]:
        return False
    # Sibling elements with no text between them are fields of a record or items of a menu.
    gap = tag.string[previous_tag.end() : tag.start()]
    if gap.strip():
        return False
    if name not in _INLINE_ELEMENTS or (not gap and name in ("a", "span")):
        return True
    # Each word of one name can have its own emphasis, but not its own link or its own style.
    is_capitalized = tag.string[tag.end() : tag.end() + 1].isupper()
    return is_capitalized and (name == "a" or name != previous_tag["name"].lower())


def _find_inline_tag_end(tag: re.Match[str]) -> int:
    """Include the line ending of a tag that is alone on its line, which would leave a blank one."""
    text, start = tag.string, tag.start()
    line_end = _LINE_END.match(text, tag.end())
    if line_end and text[max(0, start - _MAX_INDENT) : start].rstrip(" \t").endswith("\n"):
        return line_end.end()
    return tag.end()
