"""Convert a Wikimedia XML dump to the two files that build.py requires.

Usage: python -m scripts.knowledge.convert_dump DUMP OUTPUT_DIRECTORY

DUMP is a `pages-articles` file, which may be compressed.
"""

import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import mwparserfromhell
import smart_open

from spacy_globalner.io.atomic import atomic_write

_MAX_LEAD_LENGTH = 1000


def read_pages(path):
    """Yield the title and the wikitext of each article and redirect."""
    with smart_open.open(path, "rb") as file:
        events = ElementTree.iterparse(file, ("start", "end"))
        _, root = next(events)
        for event, element in events:
            if event == "end" and element.tag.endswith("}page"):
                if element.findtext("{*}ns") == "0":
                    yield element.findtext("{*}title"), element.findtext("{*}revision/{*}text")
                root.clear()


def extract_lead(wikitext):
    """Return the plain text before the first heading, without footnotes and captions."""
    code = mwparserfromhell.parse(wikitext.partition("\n==")[0])
    for tag in code.filter_tags(recursive=False, matches=lambda tag: tag.tag in ("ref", "table")):
        code.remove(tag)
    for link in code.filter_wikilinks(recursive=False, matches=r"^\[\[(File|Image|Category):"):
        code.remove(link)
    return " ".join(code.strip_code().split())[:_MAX_LEAD_LENGTH]


def convert_dump(dump_path, output_directory):
    with (
        atomic_write(output_directory / "pages.jsonl.gz") as pages_path,
        atomic_write(output_directory / "leads.jsonl.gz") as leads_path,
        smart_open.open(pages_path, "w", encoding="utf-8") as pages,
        smart_open.open(leads_path, "w", encoding="utf-8") as leads,
    ):
        for title, wikitext in read_pages(dump_path):
            print(json.dumps({"title": title, "wikitext": wikitext}), file=pages)
            if not wikitext.lstrip().lower().startswith("#redirect"):
                print(json.dumps({"title": title, "text": extract_lead(wikitext)}), file=leads)


if __name__ == "__main__":
    convert_dump(*map(Path, sys.argv[1:]))
