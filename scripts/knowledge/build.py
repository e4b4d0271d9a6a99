"""Build a knowledge base.

Usage: python -m scripts.knowledge.build SOURCE_DIRECTORY OUTPUT_DIRECTORY

Each source may be compressed. Only leads.jsonl and pages.jsonl are required. The slow steps are
cached, so an interrupted build resumes. See docs/guides/knowledge-base.md.
"""

import gc
import sys
from pathlib import Path

import typer

from spacy_globalner.knowledge import layout

from .caching import run_cached
from .duplicates import TitleResolver, read_redirects
from .entries import Entry, EntryTable
from .entry_types import (
    add_brands,
    add_cities,
    mark_common_nouns,
    type_from_descriptions,
    type_from_titles,
)
from .leads import parse_leads
from .names import add_regions, compute_senses, count_mentions
from .text_counts import count_anchors, count_words
from .type_phrases import learn_person_nouns
from .writer import write_knowledge_base

_PERSON_SAMPLE_SIZE = 200_000


def _require_source(directory, name):
    paths = sorted(directory.glob(f"{name}*"))
    if not paths:
        sys.exit(f"Error: {directory} has no {name}.")
    return paths[0]


def _collect_entries(directory, leads):
    table = EntryTable(leads)
    for pattern, add_source in {
        "frequent-titles.txt*": table.add_frequent_titles,
        "top100*.tsv*": table.add_chart,
        "wikitrivia.jsonl*": table.add_wikitrivia,
        "codex-entities.json*": table.add_codex,
    }.items():
        for path in sorted(directory.glob(pattern)):
            add_source(path)
    table.remove_disambiguation_pages()
    return table


def build_knowledge_base(
    source_directory: Path,
    output_directory: Path,
    cache_directory: Path = Path("corpus/knowledge/cache"),
    max_entry_count: int = typer.Option(1_000_000, min=1, max=layout.SENSE_INDEX_MASK),
):
    """Build a knowledge base of the `max_entry_count` best known entries."""
    leads_path = _require_source(source_directory, "leads.jsonl")
    pages_path = _require_source(source_directory, "pages.jsonl")
    open_text_paths = [
        *source_directory.glob("*wikinews*.zip"),
        *source_directory.glob("train-v1.1.json*"),
    ]
    words, mention_counts = run_cached(cache_directory, count_words, leads_path, *open_text_paths)
    anchors, page_redirects = run_cached(cache_directory, count_anchors, pages_path)
    leads = run_cached(cache_directory, parse_leads, leads_path)

    print("Collecting entries")
    table = _collect_entries(source_directory, leads)
    person_nouns = learn_person_nouns(
        list(leads.values())[:: len(leads) // _PERSON_SAMPLE_SIZE + 1]
    )
    type_from_descriptions(table.entries.values(), person_nouns)

    print("Merging duplicates")
    redirects = {alias.lower(): title.lower() for alias, title in page_redirects.items()}
    for path in source_directory.glob("redirects.tsv*"):
        redirects |= read_redirects(path)
    resolver = TitleResolver(table, redirects, person_nouns)
    resolver.merge_duplicates()
    resolver.attach_redirects(words)
    anchors = resolver.attach_anchors(anchors, page_redirects)

    print("Completing types")
    entries = list(table.entries.values())
    for path in source_directory.glob("brands.jsonl*"):
        add_brands(path, table, resolver, person_nouns)
    for path in source_directory.glob("cities500.jsonl*"):
        add_cities(path, entries, mention_counts)
    type_from_titles(entries, person_nouns)
    mark_common_nouns(entries, words, person_nouns)

    print("Computing priors")
    add_regions(resolver)
    count_mentions(entries, mention_counts)
    entries = sorted(entries, key=Entry.compute_fame, reverse=True)[:max_entry_count]
    senses = compute_senses(entries, anchors, person_nouns)
    write_knowledge_base(output_directory, entries, senses, words)
    typed_count = sum(bool(entry.type_phrase) for entry in entries)
    print(f"Wrote {len(entries):,} entries, {typed_count:,} with a type, and {len(senses):,} names")


if __name__ == "__main__":
    # The build allocates millions of objects and frees few, so garbage collection only slows it.
    gc.disable()
    typer.run(build_knowledge_base)
