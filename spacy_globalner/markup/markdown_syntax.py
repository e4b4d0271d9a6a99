"""Markdown, and the similar conventions of mail, wikis and forums.

Every pattern runs in linear time on unterminated input.
"""

import re
from collections import Counter
from collections.abc import Iterator

from .plain_text import BLOCK_BREAK, CELL_BREAK, Edit, keep_ranges

# A URL ends at a comma or semicolon that starts the next field of a row.
URL_PATTERN = r"""(?:https?://|www\.)(?:[^\s<>"|\[\],;]|[,;](?![A-Z"\s])){1,2000}"""

BULLETS = "\u2022\u2023\u2043\u2219\u25a0\u25aa\u25b8\u25ba\u25cb\u25cf\u25e6\u27a2\u27a4\uf0b7"
ZERO_WIDTH = "\u200b\u200e\u200f\u2060\ufeff"
_LINE = re.compile(
    rf"""(?<![^\n\r{BLOCK_BREAK}])(?=[^\n\r{BLOCK_BREAK}])
    (?P<quote>(?:\ {{0,3}}>(?![.:=<\d]))*+)[ \t]*+
    (?:
        (?P<rule>
            (?:[-=_*+~:|\ ]{{2,}}+(?<=[-=_*+~|\ ]) | ```\w*+ | \[[^\[\]\s]++\]:\ ++https?://\S++)
            (?![^\n\r])
        )
        | (?P<heading>(?:\#{{1,6}}|={{2,6}})\ )
        | (?P<bullet>
            (?:[-+*\u00b7\u2013\u2014\u2713\u2714]|\*{{2,3}})[ \t]++(?:\[[ xX]\]\ )? | [{BULLETS}]
        )
        | (?P<enumerator>\(?(?P<ordinal>\d{{1,3}}|[a-z])[.)](?:[ \t]|(?=[A-Z][a-z])))
    )?
    (?P<content>[^\n\r{BLOCK_BREAK}]*+)""",
    re.VERBOSE,
)
_LINK_TEXT = r"(?:[^\[\]]|\[[^\[\]]*+\]){0,500}+"
_INLINE_MARKUP = re.compile(
    rf"""(?=[hw\x1b!\[|=_*~\#\u00b7\u00b2\u00b3\u00b9\u2070-\u2079{BULLETS}{ZERO_WIDTH}-])(?:
    {URL_PATTERN}
    | \[\[(?:[^\[\]|\n]{{1,200}}+\|)?(?P<wiki_link>[^\[\]\n]{{1,200}}+)\]\]
    | !?\[(?P<link>{_LINK_TEXT})\]
        \((?![A-Z][^\W\d_]*+\))(?:[^\s()]|\([^\s()]*+\)){{0,2000}}+
        (?:\ "(?P<link_title>[^"\n]{{0,200}}+)")?\)
    | \[quote="?(?P<author>[^\[\]\n";]{{1,200}}+)[^\[\]\n]{{0,300}}+\]
    | (?P<removed>
        [{ZERO_WIDTH}]++
        # A terminal's color code
        | \x1b\[[\d;]{{0,40}}+m
        | \[(?:\^[\w-]{{1,30}}|(?:note\ |nb\ )?\d{{1,3}}(?:[,\u2013-]\ ?\d{{1,3}}){{0,9}}
            |edit|[a-z]{{1,20}}\ needed)\]
        | \[/?(?:[biu]|url|quote|color|size)(?:=[^\[\]\n]{{1,500}}+)?\](?![a-z])
        | (?<=\S)\[[a-z]\](?!\w)
        | (?:(?<=[^\W\d]{{3}})|(?<=[.,]))[\u00b2\u00b3\u00b9\u2070\u2074-\u2079]++
    )
    | \[(?P<reference_link>[^\[\]\n]{{1,200}}+)\]\[(?![A-Z])[\w\ -]{{0,50}}+\]
    | (?P<delimiter>
        (?<!\s[:=])(?<!\s:-)\|++ | [{BULLETS}] | (?<=\s)\u00b7(?=\s)
        | -{{4,}}+ | ={{4,}}+ | _{{4,}}+ | ~{{4,}}+ | (?<!\w)[*\#]{{4,}}+
    ))""",
    re.VERBOSE,
)
_ADJACENT_LINK = re.compile(r"\s{0,80}+!?\[{1,2}[A-Z]")
_EMPHASIS_MARK = re.compile(r"\*++|_++|`++|~~|''++")
_EMPHASIS_START = re.compile(r"""[*_~`]{0,3}+(?:[^\W_]|["'(\[$@#\u201c\u2018])""")
_MAX_EMPHASIS_LENGTH = 1000


def find_line_markers(text: str) -> Iterator[Edit]:
    """Remove quote prefixes, and replace list markers, heading marks and rules with breaks."""
    lines = list(_LINE.finditer(text))
    ordinal_counts = Counter([_parse_ordinal(line) for line in lines if line["ordinal"]])
    previous_depth = 0
    for line in lines:
        start, content_start = line.start(), line.start("content")
        depth = line["quote"].count(">")
        is_item = line["ordinal"] and _is_in_sequence(_parse_ordinal(line), ordinal_counts)
        if is_item or line["bullet"] or line["rule"] or line["heading"]:
            yield Edit(start, content_start, BLOCK_BREAK)
        elif depth:
            yield Edit(start, line.end("quote"), BLOCK_BREAK if depth != previous_depth else "")
        elif previous_depth:
            yield Edit(start - 1, start, BLOCK_BREAK)
        if line["heading"]:
            # The character after the heading is its line ending.
            end = min(line.end() + 1, len(text))
            title_end = content_start + len(line["content"].rstrip("= "))
            if title_end < end:
                yield Edit(title_end, end, BLOCK_BREAK)
        previous_depth = 0 if line["heading"] else depth


def find_inline_markup(text: str, start: int = 0, end: int | None = None) -> Iterator[Edit]:
    """Remove link targets and footnote marks from `text[start:end]`, and mark cell delimiters."""
    for match in _INLINE_MARKUP.finditer(text, start, len(text) if end is None else end):
        group = match.lastgroup
        if group in ("removed", "delimiter"):
            yield Edit(*match.span(), CELL_BREAK if group == "delimiter" else "")
        elif group == "author":
            yield from keep_ranges(*match.span(), [match.span(group)])
        elif group == "link_title":
            yield Edit(match.start(), match.start("link"))
            yield from find_inline_markup(text, *match.span("link"))
            yield from keep_ranges(match.end("link"), match.end(), [match.span(group)])
        elif group is not None:
            yield Edit(match.start(), match.start(group))
            yield from find_inline_markup(text, *match.span(group))
            # Two links in a row are two names.
            is_adjacent = _ADJACENT_LINK.match(text, match.end())
            yield Edit(match.end(group), match.end(), BLOCK_BREAK if is_adjacent else "")


def find_emphasis_marks(text: str) -> Iterator[Edit]:
    """Remove paired emphasis and code marks. Those in `snake_case` and `2 * 3` have no pair."""
    openers: dict[str, re.Match[str]] = {}
    for match in _EMPHASIS_MARK.finditer(text):
        mark, (start, end) = match[0], match.span()
        before, after = text[start - 1 : start] or " ", text[end : end + 1]
        can_close = not before.isspace() and (mark == "**" or not after.isalnum())
        opener = openers.pop(mark, None) if can_close else None
        if opener and start - opener.end() <= _MAX_EMPHASIS_LENGTH:
            yield from (Edit(*opener.span()), Edit(start, end))
        elif not before.isalnum() and before not in "@#/" and _EMPHASIS_START.match(text, end):
            openers[mark] = match


def _parse_ordinal(line: re.Match[str]) -> int:
    """Convert a list item's number or letter to an integer. Letters are numbered from 10,097."""
    ordinal = line["ordinal"]
    return int(ordinal) if ordinal.isdigit() else 10_000 + ord(ordinal)


def _is_in_sequence(ordinal: int, counts: Counter[int]) -> bool:
    """Distinguish a list item from a line that starts with a number, such as `1. FC Union`."""
    return ordinal - 1 in counts or ordinal + 1 in counts or (ordinal == 1 and counts[1] > 1)
