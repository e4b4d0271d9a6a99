"""Texts with links to the knowledge base, from GUM, Wikipedia's own links and Wikinews."""

import json
import re
import tarfile
import zipfile
import zlib
from typing import NamedTuple
from urllib.parse import unquote

import smart_open

from spacy_globalner.knowledge import load_knowledge_base

# The `target` of a mention that the knowledge base has no entry for.
NO_ARTICLE = ""

_WIKI_LINK = re.compile(r"\[\[([^]|#:]+)(?:\|([^]|]+))?\]\](s?)")
_WIKI_MARKUP = re.compile(r"[][{}<>|=_*#]|&\w+;")
_ENTITY_BRACKET = re.compile(r"\(([^()]+)(\))?|(\d+)\)")


class Text(NamedTuple):
    """`links` are (start, end, target). With `is_complete`, other names have no article."""

    text: str
    links: list
    is_complete: bool = False


def read_json_lines(path):
    with smart_open.open(path, encoding="utf-8") as file:
        yield from map(json.loads, file)


def resolve_title(title):
    """Return the title of the entry that `title` is or redirects to, or None."""
    knowledge_base, title = load_knowledge_base(), title.replace("_", " ").strip()
    index = knowledge_base.find_title(title[:1].upper() + title[1:]) if title else None
    return None if index is None else knowledge_base.get_entry(index).title


def read_news_articles(assets):
    """Yield the paragraphs of each English Wikinews article."""
    path = assets / "open-text/en_and_linked_multilingual_wikinews-v1.jsonl.zip"
    with zipfile.ZipFile(path) as archive:
        for row in map(json.loads, archive.open(archive.namelist()[0])):
            if row["lang"] == "en":
                yield row["text"]


def read_wikitext(assets):
    """Yield the plain paragraphs of the articles whose links the knowledge base didn't count."""
    for page in read_json_lines(assets / "wikitext/pages.jsonl.xz"):
        if zlib.crc32(page["title"].encode()) % 4 == 0:
            for paragraph in re.sub("'{2,}", "", page["wikitext"]).split("\n"):
                if 150 < len(paragraph) < 1000 and (text := _parse_paragraph(paragraph)):
                    yield text


def _parse_paragraph(paragraph):
    text, links, position = "", [], 0
    for match in _WIKI_LINK.finditer(paragraph):
        text += paragraph[position : match.start()]
        anchor, position = (match[2] or match[1]).strip() + match[3], match.end()
        if anchor and not anchor[0].isdigit() and (title := resolve_title(match[1])):
            links.append((len(text), len(text) + len(anchor), title))
        text += anchor
    text += paragraph[position:]
    return Text(text, links) if len(links) > 1 and not _WIKI_MARKUP.search(text) else None


def read_gum(assets):
    """Yield GUM's documents. A link covers the proper nouns at the head of a linked mention."""
    with tarfile.open(assets / "gum/open-genres.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".conllu"):
                yield _parse_conllu(archive.extractfile(member).read().decode())


def _parse_conllu(content):
    text, tokens, open_mentions, mentions = "", [], {}, []
    for row in (line.split("\t") for line in content.splitlines()):
        if not (len(row) == 10 and row[0].isdigit()):
            text += "\n\n" if row[0].startswith("# newpar") and text else ""
            continue
        tokens.append(
            (len(text), len(text) + len(row[1]), row[1][0].isupper() and row[3] != "PRON")
        )
        text += row[1] + ("" if "SpaceAfter=No" in row[9] else " ")
        brackets = re.search(r"Entity=([^|]+)", row[9])
        for opening, is_closed, closing in _ENTITY_BRACKET.findall(brackets[1] if brackets else ""):
            if opening:
                fields = opening.split("-", 7)
                open_mentions.setdefault(fields[0], []).append((len(tokens) - 1, fields))
                closing = fields[0] if is_closed else ""
            if open_mentions.get(closing):
                mentions.append((*open_mentions[closing].pop(), len(tokens)))
    links = []
    for first, fields, last in mentions:
        heads = [first + int(i) - 1 for i in re.findall(r"\d+", fields[5])] if fields[7:] else []
        if heads and heads[-1] < last and tokens[heads[0]][2]:
            target = resolve_title(unquote(fields[7])) or NO_ARTICLE
            links.append((tokens[heads[0]][0], tokens[heads[-1]][1], target))
    return Text(text, links, is_complete=True)
