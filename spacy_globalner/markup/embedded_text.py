"""Text in the parts of a page that a browser doesn't display: attributes, comments and scripts.

It is kept, because it holds names that a redactor must find. Every pattern runs in linear time.
"""

from collections.abc import Iterator
from itertools import pairwise

import regex

from .plain_text import BLOCK_BREAK

# A capitalized or caseless word, or two words, unless in a path, an identifier or a call.
_TEXT = regex.compile(
    r"""(?<![\w/=.#$%\\-])(?:\p{Lu}[\p{L}\p{M}]++|\p{Lo}[\p{L}\p{M}]++|\p{L}{2,}+\ \p{L}{2,}+)
    (?![\w/=(]|-\d|\.[a-z])""",
    regex.VERBOSE,
)
_CODE_SYNTAX = regex.compile(rf"[={{{BLOCK_BREAK}]|\w\(")
_TEMPLATE_START = regex.compile(r"\s*+<\w")
# A closing delimiter is optional, so that no match fails after a long scan.
_CODE_TOKEN = regex.compile(
    rf"""font[\w-]{{0,8}}\s*+:[^;}}\n]*+
    | (?<!\w)(?:
        "(?P<literal>(?:[^"\\\n]|\\.)*+)"? | '(?P<literal>(?:[^'\\\n]|\\.)*+)'?
        | `(?P<literal>[^`]*+)`?
    )
    # What remains of a JSON string.
    | {BLOCK_BREAK}(?P<literal>[^{BLOCK_BREAK}]*+)(?={BLOCK_BREAK})
    | (?<!:)//(?P<literal>[^\n]*+) | /\*(?P<literal>.*?)(?:\*/|\Z)
    | (?P<statement>(?:(?!font[\w-]{{0,8}}\s*+:)[^"'`;{{}}\n/{BLOCK_BREAK}]|(?<=\w)')++)""",
    regex.VERBOSE | regex.DOTALL,
)
_WORD_RUN = regex.compile(r"(?<![\w.#$-])\p{L}++(?: \p{L}++)*+")
_KEYWORD_NAMES = """as async await case class const default delete do echo else export extends from
function get if import in instanceof let new of return set static throw typeof var void yield"""
_KEYWORDS = frozenset(_KEYWORD_NAMES.split())


def is_text(value: str) -> bool:
    """Check whether `value` may hold a name, unlike an identifier, a number or a URL."""
    return bool(_TEXT.search(value))


def find_text_in_code(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the ranges of text in the content `text[start:end]` of a script or a style sheet.

    They are its strings and comments, and any prose, as when a sentence mentions `<script>`.
    """
    content = text[start:end]
    if _TEMPLATE_START.match(content) or not _CODE_SYNTAX.search(content):
        if is_text(content):
            yield start, end
        return
    for token in _CODE_TOKEN.finditer(content):
        if is_text(token["literal"] or ""):
            yield start + token.start("literal"), start + token.end("literal")
        elif _is_prose(token["statement"] or ""):
            yield start + token.start(), start + token.end()


def _is_prose(statement: str) -> bool:
    """Check for a capitalized word beside another word. In code, one of the two is a keyword."""
    return any(
        (first.istitle() or second.istitle()) and _KEYWORDS.isdisjoint((first, second))
        for run in _WORD_RUN.findall(statement)
        for first, second in pairwise(run.split())
    )
