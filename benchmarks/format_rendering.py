"""Render labelled sentences as raw text in several formats, with the entities' offsets."""

import html
import json
import re
from itertools import groupby
from typing import NamedTuple

WRAP_WIDTH = 60
# The fractions of entities and of other words that get inline markup. Other words get it too, so
# that markup doesn't reveal the labels.
ENTITY_MARKUP_RATE = 0.5
WORD_MARKUP_RATE = 0.05
FOOTNOTE_RATE = 0.3

HTML_MARKS = [("<b>", "</b>"), ('<a href="/wiki/Page?id=7&amp;v=2" class="link">', "</a>")]
MARKDOWN_MARKS = [("**", "**"), ("_", "_"), ("[", "](https://example.com/page_7)")]
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]\u201d-]+|['\u2019](s|m|d|re|ve|ll)|\u2019|n['\u2019]t")
_CONTRACTION = re.compile(r"['\u2019] (s|t|m|d|re|ve|ll)")
_NO_SPACE_AFTER = re.compile(r"[(\[$@#\u201c-]")


class Word(NamedTuple):
    """`prefix` is the space before the word, if any. `entity` is (id, label) or None."""

    prefix: str
    text: str
    entity: tuple[int, str] | None


def detokenize(texts, entities):
    """Create a sentence's words from its tokens, with conventional spacing."""
    words = []
    for text, entity in zip(texts, entities, strict=True):
        is_attached = (
            not words
            or _NO_SPACE_BEFORE.fullmatch(text)
            or _NO_SPACE_AFTER.fullmatch(words[-1].text)
            or _CONTRACTION.fullmatch(f"{words[-1].text} {text}")
        )
        words.append(Word("" if is_attached else " ", text, entity))
    return words


def join_parts(parts):
    """Join strings and Words. Return the text, and its entities as (start, end, label)."""
    text, spans = "", {}
    for part in parts:
        if isinstance(part, str):
            text += part
            continue
        text += part.prefix + part.text
        if part.entity:
            start = spans.get(part.entity, [len(text) - len(part.text)])[0]
            spans[part.entity] = start, len(text), part.entity[1]
    return text, set(spans.values())


def render_plain(sentences, rng):
    for sentence in sentences:
        yield from (*sentence, "\n\n")


def render_lines(sentences, rng):
    for sentence in sentences:
        yield from (*sentence, "\n")


def render_list(sentences, rng):
    marker = rng.choice(["- ", "* ", "\u2022\t", "{}. ", "{}) "])
    for number, sentence in enumerate(sentences, 1):
        yield from (marker.format(number), *sentence, "\n")


def render_html(sentences, rng):
    container, item = rng.choice([("div", "p"), ("ul", "li"), ("tr", "td")])
    yield f'<html><head><style>p{{color:red}}</style></head><body><{container} id="main">'
    for sentence in sentences:
        words = _escape(sentence, _escape_html)
        yield from (f"<{item}>", *_add_marks(words, HTML_MARKS, rng))
        yield "<sup>[1]</sup>" * (rng.random() < FOOTNOTE_RATE) + f"</{item}>"
    yield f"</{container}></body></html>"


def render_markdown(sentences, rng):
    for sentence in sentences:
        yield rng.choice(["", "", "## ", "> ", "- "])
        yield from _add_marks(sentence, MARKDOWN_MARKS, rng)
        yield "[^1]" * (rng.random() < FOOTNOTE_RATE) + "\n\n"


def render_json(sentences, rng):
    for i, sentence in enumerate(sentences):
        yield ("," if i else "[") + f'{{"id":{rng.randrange(1000)},"text":"'
        yield from (*_escape(sentence, lambda text: json.dumps(text)[1:-1]), '"}')
    yield "]"


def render_mail(sentences, rng):
    quote, newline = rng.choice(["", "> ", ">> "]), rng.choice(["\n", "\r\n"])
    for sentence in sentences:
        yield quote
        column = 0
        for word in sentence:
            column += len(word.prefix + word.text)
            if word.prefix and column > WRAP_WIDTH:
                word, column = word._replace(prefix=newline + quote), len(word.text)
            yield word
        yield newline + quote.strip() + newline


def render_names_with_commas(sentences, rng):
    return _render_names(sentences, ", ")


def render_names_on_lines(sentences, rng):
    return _render_names(sentences, "\n")


def _render_names(sentences, separator):
    """Keep only the entities, as in a list of attendees or customers."""
    words = (word for sentence in sentences for word in sentence if word.entity)
    for i, (_, (first, *rest)) in enumerate(groupby(words, lambda word: word.entity)):
        yield from (first._replace(prefix=separator if i else ""), *rest)


def _escape(sentence, escape_text):
    return [word._replace(text=escape_text(word.text)) for word in sentence]


def _escape_html(text):
    return html.escape(text).encode("ascii", "xmlcharrefreplace").decode()


def _add_marks(sentence, marks, rng):
    """Enclose random entities and words in one of the pairs of `marks`."""
    groups = groupby(enumerate(sentence), lambda item: item[1].entity or item[0])
    for _, items in groups:
        first, *rest = (word for _, word in items)
        rate = ENTITY_MARKUP_RATE if first.entity else WORD_MARKUP_RATE
        if first.text[0].isalpha() and rng.random() < rate:
            opening, closing = rng.choice(marks)
            yield from (first._replace(prefix=first.prefix + opening), *rest, closing)
        else:
            yield from (first, *rest)


RENDERERS = {
    "plain": render_plain,
    "lines": render_lines,
    "list": render_list,
    "html": render_html,
    "markdown": render_markdown,
    "json": render_json,
    "mail": render_mail,
    "names-commas": render_names_with_commas,
    "names-lines": render_names_on_lines,
}
