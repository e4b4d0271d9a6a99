"""The order in which markup syntaxes are removed."""

import re

from .html_syntax import find_character_references, find_tags
from .json_syntax import find_json_syntax
from .markdown_syntax import (
    BULLETS,
    ZERO_WIDTH,
    find_emphasis_marks,
    find_inline_markup,
    find_line_markers,
)
from .plain_text import PlainText

# A text has no markup unless it has one of these characters or sequences, or starts with a marker.
_MARKUP_CHARACTER = re.compile(
    rf"[\n\r\u2029<&\[{{*_`~|=\u00b2\u00b3\u00b7\u00b9\u2070-\u2079{BULLETS}{ZERO_WIDTH}]"
)
_MARKUP_SEQUENCES = ("''", "----", "####")
_PLAIN_START = re.compile(r"""[\w@"]|#\w""")


def strip_markup(text: str) -> PlainText:
    """Remove JSON, HTML, XML, Markdown and wiki markup from `text`, and decode its escapes.

    Syntaxes are removed from the outermost inward, so that HTML in a JSON string is removed too.
    Block-level markup becomes `BLOCK_BREAK`, and a cell delimiter becomes `CELL_BREAK`.
    """
    plain = PlainText(text)
    if _is_plain(text):
        return plain
    for find_edits in (
        find_json_syntax,
        find_tags,
        find_character_references,
        # Feeds store HTML with its tags escaped.
        find_tags,
        find_line_markers,
        find_inline_markup,
        find_emphasis_marks,
    ):
        plain = plain.apply_edits(find_edits(plain.text))
    return plain


def _is_plain(text: str) -> bool:
    return not (
        _MARKUP_CHARACTER.search(text)
        or any(map(text.__contains__, _MARKUP_SEQUENCES))
        or not _PLAIN_START.match(text)
    )
