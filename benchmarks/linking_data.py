"""Read the evaluation sets of `benchmarks.linking`.

names/nasdaq.tsv is model-labelled. It marks each mention of a listed company as [text|SYMBOL],
with a slash between share classes that are equally right. Its splits share no company.
"""

import csv
import re
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.training.iob_utils import iob_to_biluo, tags_to_entities

ASSETS = Path("assets/linking")
NASDAQ = ASSETS / "nasdaq.csv"
CHEMICAL = "CHEMICAL"

_LINK = re.compile(r"\[([^]|]+)\|([A-Z/]+)\]")


class Case(NamedTuple):
    """A text, the accepted ids of each gold (start, end), and the ranges that aren't scored."""

    text: str
    gold: dict
    ignored: tuple = ()


def restrict_gold(case, is_known):
    """Stop scoring the gold links for whose ids `is_known` is false."""
    gold = {span: ids for span, ids in case.gold.items() if any(map(is_known, ids))}
    return Case(case.text, gold, (*case.ignored, *(case.gold.keys() - gold.keys())))


def read_nasdaq_rows():
    with NASDAQ.open(encoding="utf-8", newline="") as file:
        return [(row["Symbol"], row["Security Name"]) for row in csv.DictReader(file)]


def read_nasdaq_cases(split):
    with (Path(__file__).parent / "names" / "nasdaq.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [parse_markup(row["sentence"]) for row in rows if row["split"] == split]


def parse_markup(markup):
    gold = {}
    for match in _LINK.finditer(markup):
        start = len(_LINK.sub(r"\1", markup[: match.start()]))
        gold[start, start + len(match[1])] = match[2].split("/")
    return Case(_LINK.sub(r"\1", markup), gold)


def read_bc5cdr_cases(split):
    """Return one case per sentence, with the corpus's tokens joined by spaces."""
    cases = []
    for block in (ASSETS / f"bc5cdr-{split}.tsv").read_text("utf-8").strip().split("\n\n"):
        words, tags = zip(*(line.split("\t") for line in block.splitlines()), strict=True)
        gold = {}
        for _, first, last in tags_to_entities(iob_to_biluo(tags)):
            start = len(" ".join([*words[:first], ""]))
            gold[start, len(" ".join(words[: last + 1]))] = [CHEMICAL]
        cases.append(Case(" ".join(words), gold))
    return cases


def list_bc5cdr_names():
    cases = read_bc5cdr_cases("train")
    return sorted({case.text[start:end] for case in cases for start, end in case.gold})


def read_tweeki_cases():
    cases = []
    for row in srsly.read_jsonl(ASSETS / "tweeki.jsonl"):
        links = zip(row["index"], row["wikipedia_titles"], strict=True)
        cases.append(Case(row["text"], {tuple(span): [title] for span, title in links}))
    return cases


def read_wiki_fair_cases():
    """Return each article's evaluation span, with its outermost labels as the gold links."""
    cases = []
    for row in srsly.read_jsonl(ASSETS / "wiki-fair.jsonl"):
        offset, end = row["evaluation_span"]
        gold, ignored = {}, []
        for label in row["labels"]:
            span = tuple(index - offset for index in label["span"])
            if label.get("parent") is not None:
                continue
            if label["entity_id"].startswith("Q") and label["entity_id"] != "QUANTITY":
                gold[span] = [label["name"]]
            elif label["entity_id"] in ("DATETIME", "QUANTITY"):
                ignored.append(span)
        cases.append(Case(row["text"][offset:end], gold, tuple(ignored)))
    return cases
