"""A wrapper that makes any spaCy tokenizer split at markup, in linear time."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy
import regex
from numpy.typing import NDArray
from spacy.attrs import IDX, LEMMA, LENGTH, MORPH, NORM, POS, SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc

from .markup import PlainText, strip_markup
from .markup.markdown_syntax import URL_PATTERN

# The attributes that tokenizers set.
_TOKEN_ATTRIBUTES = [NORM, LEMMA, TAG, POS, MORPH, SENT_START]

# spaCy's tokenizer takes quadratic time in the length of a chunk of non-whitespace characters.
_MAX_CHUNK_LENGTH = 64
_LONG_CHUNK = re.compile(rf"(?<!\S)\S{{{_MAX_CHUNK_LENGTH + 1},}}")
_CHUNK_PART = regex.compile(
    rf"""\W{{0,4}}(?>{URL_PATTERN}(?<=[\w/]))[^\w\s]{{0,4}}
    | .{{1,{_MAX_CHUNK_LENGTH}}}[^\p{{P}}\p{{S}}]*+""",
    regex.VERBOSE,
)

# Strong delimiters separate any two words, and weak ones a capitalized word from another word.
_STRONG = r"""()\[\]{}<>,;"\u201c\u201d\u00ab\u00bb\u2190\u2192\u2020\u2021"""
_WEAK = r"/\\:=+!?*~^\u2013\u2014"
_DELIMITER = re.compile(rf"[{_STRONG}{_WEAK}]|^-+|-+$|^&$")
_CANDIDATE_CHUNK = re.compile(
    rf"(?<!\S)(?:[-~/\\\u2192]|\S[^\s{_STRONG}{_WEAK}]*+(?:\S\S|[/\\=\u2020\u2021]))\S*+"
)
_JOINING_PUNCTUATION = regex.compile(
    rf"""(?:{URL_PATTERN}|(?<![\w.-])[a-z\d][a-z\d.-]*+(?<=\.[a-z]{{2,6}})/\S*+)(*SKIP)(*FAIL)
    # Optional letters, as in "friend(s)" and "(re)build"
    | [(\[]\p{{Ll}}{{1,2}}[)\]](?!\p{{Lu}})(*SKIP)(*FAIL)
    | (?<=\w)(?=[^\w\s]{{1,8}}\w)(?:
        (?=[^\w\s]*[{_STRONG}])(?:(?<=\p{{L}}{{2}})|(?=[^\w\s]++\p{{L}}{{2}}))
        | (?=[^\w\s]*[{_WEAK}])(?:(?<=\p{{Lu}}\p{{L}}{{1,30}})|(?=[^\w\s]++\p{{Lu}}\p{{L}}))
    )[^\w\s]++
    # The next parameter of a query string
    | (?<=\w)&(?=\w{{1,30}}=)
    # Affixes that spaCy doesn't split off
    | (?<!\S)(?:-{{1,3}}|[~/\\\u2192])(?=\p{{Lu}}\p{{Ll}})
    | (?<=\p{{Lu}}\p{{Ll}}{{2,30}})[/\\=\u2020\u2021](?!\w)""",
    regex.VERBOSE,
)
_WHITESPACE_OR_CHUNK = re.compile(r"\s+|\S+")


def enable_markup_tokenization(nlp: Language) -> None:
    """Wrap the tokenizer of `nlp` in a `MarkupTokenizer`, unless it is one already."""
    if not isinstance(nlp.tokenizer, MarkupTokenizer):
        nlp.tokenizer = MarkupTokenizer(nlp.tokenizer)


class MarkupTokenizer:
    """Tokenize a text without its markup, and map the tokens back onto the original text.

    All other attributes are those of the wrapped tokenizer, for reading and for assignment, so
    `add_special_case`, `infix_finditer` and serialization work as without the wrapper.
    """

    wrapped: Callable[[str], Doc]

    def __init__(self, wrapped: Callable[[str], Doc]) -> None:
        """Wrap the tokenizer `wrapped`."""
        vars(self)["wrapped"] = wrapped

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wrapped, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.wrapped, name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return MarkupTokenizer, (self.wrapped,)

    def __call__(self, text: str) -> Doc:
        """Tokenize `text`. Markup becomes tokens of its own, and `doc.text` equals `text`."""
        plain = strip_markup(text)
        plain = plain.insert_spaces(_find_delimiter_boundaries(plain.text))
        plain = plain.insert_spaces(_find_long_chunk_boundaries(plain.text))
        doc = self.wrapped(plain.text)
        if not plain.is_modified:
            return doc
        if doc.text != plain.text:
            # The wrapped tokenizer normalizes text, so its offsets can't be mapped.
            return self.wrapped(text)
        return _project_tokens(doc, plain, text)

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """Tokenize `texts` one at a time. `batch_size` is unused, as in spaCy's tokenizer."""
        return map(self, texts)


def _find_delimiter_boundaries(text: str) -> list[int]:
    """Find the offsets around delimiters that join words, as in `Holm;Tomas`."""
    boundaries = {
        chunk.start() + run.start() + offset
        for chunk in _CANDIDATE_CHUNK.finditer(text)
        for run in _JOINING_PUNCTUATION.finditer(chunk[0])
        for delimiter in _DELIMITER.finditer(run[0])
        for offset in delimiter.span()
    }
    return sorted(boundaries - {0, len(text)})


def _find_long_chunk_boundaries(text: str) -> list[int]:
    """Find offsets that split long chunks at punctuation. URLs and long words stay whole."""
    return [
        chunk.start() + part.start()
        for chunk in _LONG_CHUNK.finditer(text)
        for part in _CHUNK_PART.finditer(chunk[0])
        if part.start()
    ]


def _project_tokens(plain_doc: Doc, plain: PlainText, text: str) -> Doc:
    """Create the Doc of `text` from `plain_doc`, the Doc of its plain text."""
    starts, ends, plain_indices = _find_source_spans(plain_doc, plain)
    words: list[str] = []
    spaces: list[bool] = []
    token_indices = []
    position = 0
    # The last span is empty: it only flushes the final gap.
    for start, end in zip([*starts.tolist(), len(text)], [*ends.tolist(), len(text)], strict=True):
        for run in _WHITESPACE_OR_CHUNK.findall(text, position, start):
            if words and run[0] == " ":
                spaces[-1], run = True, run[1:]
            if run:
                words.append(run)
                spaces.append(False)
        token_indices.append(len(words))
        words.append(text[start:end])
        spaces.append(False)
        position = end
    doc = Doc(plain_doc.vocab, words=words[:-1], spaces=spaces[:-1], user_data=plain_doc.user_data)
    if len(starts):
        values: Any = doc.to_array(_TOKEN_ATTRIBUTES)
        is_whole = plain_indices >= 0
        plain_values = plain_doc.to_array(_TOKEN_ATTRIBUTES)[plain_indices[is_whole]]
        if not plain_values[1:, -1].any():
            # Only the first token of a Doc is a sentence start by default.
            plain_values[:, -1] = 0
        values[numpy.array(token_indices[:-1])[is_whole]] = plain_values
        doc.from_array(_TOKEN_ATTRIBUTES, values)
    return doc


def _find_source_spans(plain_doc: Doc, plain: PlainText) -> tuple[NDArray, NDArray, NDArray]:
    """Map non-whitespace tokens to source offsets, splitting those that markup interrupts.

    Return the start offsets, the end offsets, and each span's index in `plain_doc`, which is -1
    for a part of a split token.
    """
    offsets, lengths = plain_doc.to_array([IDX, LENGTH]).astype(int).T
    indices = numpy.flatnonzero([not plain.text[offset].isspace() for offset in offsets.tolist()])
    starts, ends = offsets[indices], (offsets + lengths)[indices]
    source_starts, source_ends = plain.source_offsets
    cuts = numpy.flatnonzero(source_starts[1:] != source_ends[:-1]) + 1
    # A cut is inside a token if more tokens have started before it than have ended.
    owners = numpy.searchsorted(starts, cuts) - 1
    is_inside = owners == numpy.searchsorted(ends, cuts, side="right")
    cuts, owners = cuts[is_inside], owners[is_inside]
    indices[owners] = -1
    return (
        source_starts[numpy.insert(starts, owners + 1, cuts)],
        source_ends[numpy.insert(ends, owners, cuts) - 1],
        numpy.insert(indices, owners, -1),
    )
