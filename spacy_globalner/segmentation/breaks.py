"""Structural breaks in plain text: blank lines, table cells, and line endings that aren't wraps."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy.lang.en.stop_words import STOP_WORDS

from ..markup.plain_text import BLOCK_BREAK

_LAYOUT_WHITESPACE = re.compile(r"[\t-\r\x1c-\x1e\x85\u2028\u2029]|[ \xa0]{4}")
_BLOCK_ENDINGS = (BLOCK_BREAK, "\f")
_COLUMN_GAP = re.compile(r"\t|[ \xa0]{2,}")
_GAP_HINTS = ("\t", "  ", "\xa0")
_MIN_UNALIGNED_GAP = 4

_SENTENCE_END = re.compile(r"""[.!?:\u2026\u3002]["'\u201d\u2019)\]]{0,3}$""")
_CLAUSE_BOUNDARY = re.compile(r"\w{3}[.!?] |, [a-z]")
_FIELD_NAME = re.compile(r"[^\W\d][\w-]*+(?: [\w-]++){0,2}:\s")
_DELIMITED_FIELD = re.compile(r"""\S[,;](?:"|[^\W\d])|[^\s\d][,;]\d""")
# Lower-case words that are no evidence of prose, because names and job titles contain them.
_NAME_PARTICLE = re.compile("al|and|bin|da|de|del|der|di|du|for|la|le|of|plc|the|van|von")
_NAME_PREFIX = re.compile(r"(?:[A-Z]|Dr|Mrs?|Ms|Prof|St)\.")
# Words that don't end a heading or a list item.
_CONNECTOR = re.compile("&|a|an|and|as|at|by|for|from|in|of|on|or|that|the|to|with")
# Words that are capitalized only at the start of a sentence.
_SENTENCE_OPENERS = frozenset(
    map(str.title, (STOP_WORDS - {"i", "may", "will"}) | {"today", "tomorrow", "yesterday"})
)

# A line is full if it and the next word exceed this fraction of the paragraph's width.
_FULL_RATIO = 0.85
# A line below this fraction is a heading, if the paragraph is wider than a usual wrap width.
_HEADING_RATIO = 0.6
_MAX_WRAP_WIDTH = 80
# In a narrower paragraph, a full line is no evidence of wrapping: list items have similar widths.
_MIN_WRAP_WIDTH = 50
# The same limit for a paragraph of several lines that are all full.
_MIN_FILLED_WIDTH = 36


class _Line:
    """The features of one non-blank line."""

    def __init__(self, text: str, offset: int) -> None:
        content = text.strip()
        self.offset = offset
        self.width = len(content)
        self.words = content.split()
        self.starts_lowercase = _is_lowercase_word(self.words[0])
        self.starts_sentence = self.words[0].rstrip(",") in _SENTENCE_OPENERS
        self.starts_with_clause_end = self.words[0][-1] in ",." and not self.starts_sentence
        self.is_prose = len(self.words) > 1 and any(
            _is_lowercase_word(word) and not _NAME_PARTICLE.fullmatch(word) for word in self.words
        )
        self.ends_sentence = bool(_SENTENCE_END.search(content[-4:]))
        self.has_clause_boundary = bool(_CLAUSE_BOUNDARY.search(content))
        self.is_field = bool(_FIELD_NAME.match(content))
        self.is_delimited = bool(_DELIMITED_FIELD.search(content))
        indent = len(text) - len(text.lstrip())
        self.has_tab_indent = "\t" in text[:indent]
        self.has_trailing_tab = "\t" in text[indent + self.width :]
        # The text of each tab or run of spaces, by the column at which it ends.
        self.gaps = {indent + gap.end(): gap[0] for gap in _COLUMN_GAP.finditer(content)}
        self.is_row = False


def find_breaks(text: str) -> Iterator[int]:
    """Yield the offsets of structural breaks in `text`, which has no markup, in any order."""
    if not _LAYOUT_WHITESPACE.search(text):
        return
    for block in _split_blocks(text):
        first_line, offset = block[0]
        yield offset
        if len(block) == 1 and not any(map(first_line.strip().__contains__, _GAP_HINTS)):
            continue
        lines = [_Line(*line) for line in block]
        for i, line in enumerate(lines):
            for column in _find_columns(line, lines[max(0, i - 1) : i] + lines[i + 1 : i + 2]):
                line.is_row = True
                yield line.offset + column
        start = 0
        for end, line in enumerate(lines, 1):
            if line.ends_sentence or end == len(lines):
                group = _LineGroup(lines[start:end])
                yield from (
                    b.offset for a, b in pairwise(group.lines) if not group.is_wrapped(a, b)
                )
                start = end
        for line, next_line in pairwise(lines):
            if _is_record_boundary(line, next_line) or _is_paragraph_end(line, next_line):
                yield next_line.offset


def _split_blocks(text: str) -> Iterator[list[tuple[str, int]]]:
    """Group lines and their offsets into blocks, which end at a blank line or a block break."""
    lines: list[tuple[str, int]] = []
    offset = 0
    for line in text.splitlines(keepends=True):
        is_blank = line.isspace()
        if not is_blank:
            lines.append((line, offset))
        if lines and (is_blank or line.endswith(_BLOCK_ENDINGS)):
            yield lines
            lines = []
        offset += len(line)
    if lines:
        yield lines


def _find_columns(line: _Line, neighbours: Sequence[_Line]) -> Iterator[int]:
    """Yield the columns that follow a tab, a wide gap, or a gap aligned with a neighbour's."""
    for column, gap in line.gaps.items():
        # Two spaces on both lines align by chance in text with two spaces after each sentence.
        is_aligned = any(
            column in other.gaps and len(gap) + len(other.gaps[column]) > 4 for other in neighbours
        )
        if gap == "\t" or len(gap) >= _MIN_UNALIGNED_GAP or is_aligned:
            yield column


def _is_record_boundary(line: _Line, next_line: _Line) -> bool:
    """Check for table rows, delimited records and header fields, none of which are wrapped."""
    return (
        line.is_row
        or next_line.is_row
        or line.has_trailing_tab
        or next_line.has_tab_indent
        or (line.is_field and next_line.is_field)
        or (line.is_delimited and next_line.is_delimited)
    )


def _is_paragraph_end(line: _Line, next_line: _Line) -> bool:
    """Check for a line that ends in sentence punctuation, and isn't followed by more prose."""
    is_continued = (
        next_line.is_prose or next_line.ends_sentence or _NAME_PREFIX.fullmatch(line.words[-1])
    )
    return line.ends_sentence and not (line.is_prose and is_continued)


class _LineGroup:
    """Consecutive lines of which only the last can end a sentence: a wrapped one, or a list."""

    def __init__(self, lines: Sequence[_Line]) -> None:
        self.lines = lines
        self.is_terminated = lines[-1].ends_sentence
        self.lowercase_count = sum(line.starts_lowercase for line in lines[1:])
        # A line of one word can be a URL that exceeds the wrap width.
        self.width = max((line.width for line in lines if len(line.words) > 1), default=1)
        is_filled = (
            len(lines) > 2
            and self.width >= _MIN_FILLED_WIDTH
            and any(line.is_prose for line in lines)
            and all(self._get_fill_ratio(*pair) >= _FULL_RATIO for pair in pairwise(lines))
        )
        if self.is_terminated:
            self.is_paragraph = is_filled or self.lowercase_count >= len(lines) / 4
        else:
            self.is_paragraph = is_filled and any(line.has_clause_boundary for line in lines)
        self.is_list = (
            not (self.is_terminated or self.is_paragraph)
            and len(lines) > 2
            and (not self.lowercase_count or all(len(line.words) <= 3 for line in lines))
        )

    def is_wrapped(self, line: _Line, next_line: _Line) -> bool:
        """Check whether `next_line` continues `line`. The most reliable evidence comes first."""
        if _CONNECTOR.fullmatch(line.words[-1]):
            return True
        if self.is_list:
            return False
        fill_ratio = self._get_fill_ratio(line, next_line)
        if self.width > _MAX_WRAP_WIDTH and fill_ratio < _HEADING_RATIO:
            return line.is_prose and next_line.starts_with_clause_end
        has_prose = self.is_terminated or line.is_prose or next_line.is_prose
        is_full = fill_ratio >= _FULL_RATIO
        if next_line.starts_lowercase or (
            is_full and (self.is_paragraph or self.width >= _MIN_WRAP_WIDTH)
        ):
            return has_prose
        if line.is_field or next_line.is_field or next_line.starts_sentence:
            return False
        if not line.is_prose:
            # A sentence can start with a long name: "The World Health / Organization said so."
            min_word_count = 2 if line.starts_sentence else 3 if is_full else math.inf
            is_opening = line is self.lines[0] and len(line.words) >= min_word_count
            return is_opening and self.is_terminated and next_line.is_prose
        if next_line.is_prose:
            return self.is_terminated or self.lowercase_count > 0 or next_line.has_clause_boundary
        return next_line is self.lines[-1] or (
            is_full and self.is_terminated and len(line.words) > 2
        )

    def _get_fill_ratio(self, line: _Line, next_line: _Line) -> float:
        return (line.width + 1 + len(next_line.words[0])) / self.width


def _is_lowercase_word(word: str) -> bool:
    return word.islower() and word.rstrip(".,;:!?").replace("'", "").isalpha()
