"""JSON and Python literals, anywhere in a text, including truncated ones.

A JSON parser reports no offsets and rejects a fragment, so this module scans the tokens itself.
"""

import json
import re
from collections.abc import Generator, Iterator

from .plain_text import BLOCK_BREAK, Edit

_STRING = r"""(?:"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+')"""
_CONTAINER_START = re.compile(
    rf"(?=[\[{{])(?:\[\s*+){{0,4}}(?:\{{\s*+{_STRING}\s*+:|\[\s*+{_STRING}\s*+[,\]])"
)
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?P<string>{_STRING})(?P<colon>\s*+:)?
        | (?P<punctuation>[\[\]{{}},"])
        | -?\d[\d.eE+-]*+ | true | false | null | True | False | None
    )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(
    r"""\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|["'\\/bfnrt])"""
)


def find_json_syntax(text: str) -> Iterator[Edit]:
    """Replace brackets, commas and quotes with breaks, and decode escapes in strings.

    Keys and their colons are kept: they are context for the value, and can be names.
    """
    position = 0
    while start := _CONTAINER_START.search(text, position):
        position = yield from _scan_container(text, start.start())


def _scan_container(text: str, position: int) -> Generator[Edit, None, int]:
    """Yield the edits of the container at `position`. Return the offset where scanning ended."""
    depth = 0
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["string"]:
            start, end = token.span("string")
            yield Edit(start, start + 1, BLOCK_BREAK)
            for escape in _ESCAPE.finditer(text, start, end):
                yield Edit(*escape.span(), _decode_escape(escape[0]))
            yield Edit(end - 1, end, " " if token["colon"] else BLOCK_BREAK)
        elif punctuation := token["punctuation"]:
            yield Edit(position - 1, position, BLOCK_BREAK)
            depth += (punctuation in "[{") - (punctuation in "]}")
            if depth == 0:
                break
    return position


def _decode_escape(escape: str) -> str:
    character = "'" if escape == r"\'" else json.loads(f'"{escape}"')
    # spaCy can't store an unpaired surrogate.
    return "\ufffd" if "\ud800" <= character <= "\udfff" else character
