"""HTML and XML tags and character references.

An HTML parser reports no offsets, and takes any `<Ingrid Holm>` for a tag, so this module matches
tags itself. Every pattern runs in linear time on unterminated input.
"""

import html
import re
from collections.abc import Iterator

from .plain_text import BLOCK_BREAK, Edit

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

_NAME = r"[^\W\d][\w.:-]*+"
_VALUE = r"""(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)"""
_MARKUP = re.compile(
    rf"""<(?:
        (?P<comment>
            !--(?:(?!<!--).)*?-->
            | sup>[\d,\ *\u2020-]{{1,12}}</sup>
        )
        | (?P<non_text>
            (?P<raw_element>script|style)(?:\s[^<>]*+)?>
                (?:(?!<(?P=raw_element)).)*?</(?P=raw_element)\s*+>
            | !DOCTYPE[^<>]*+> | \?\w[^<>]*\?>
        )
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
    """Remove inline tags and comments, and replace other tags, scripts and styles with breaks."""
    if "<" not in text:
        return
    closed_elements = {name.lower() for name in _CLOSING_TAG.findall(text)}
    previous_tag = None
    for match in _MARKUP.finditer(text):
        start, end = match.span()
        if match["comment"]:
            yield Edit(start, end)
        elif match["non_text"]:
            yield Edit(start, end, BLOCK_BREAK)
        elif match["cdata"] is not None:
            yield Edit(start, match.start("cdata"))
            yield Edit(match.end("cdata"), end)
        elif not _is_tag(match, closed_elements):
            continue
        elif values := list(_find_text_attributes(match)):
            bounds = iter([start, *values, end])
            yield from (Edit(*span, BLOCK_BREAK) for span in zip(bounds, bounds, strict=True))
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
    if name in closed_elements or match["empty"] or "=" in attributes:
        return True
    return name in _HTML_ELEMENTS and not attributes


def _find_text_attributes(tag: re.Match[str]) -> Iterator[int]:
    """Yield the start and end offsets of `alt` texts and of capitalized XML attribute values."""
    is_xml = tag["name"].lower() not in _HTML_ELEMENTS
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        value = attribute[2] or ""
        is_quoted = len(value) > 2 and value[0] in "\"'"
        if is_quoted and (attribute[1].lower() == "alt" or (is_xml and value[1].isupper())):
            yield from (attribute.start(2) + 1, attribute.end(2) - 1)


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
