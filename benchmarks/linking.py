"""Link F1 beside rule-based baselines, and the cost of a large list: results/linking.json.

Usage: python -m benchmarks.linking [PART...] [--size SIZE] [--split dev]

Only the test split is recorded. Settings are chosen on the dev split, which only `nasdaq`,
`bc5cdr` and `invented` have. `throughput` needs a quiet machine.
"""

import argparse
import random
import re
import time
from pathlib import Path
from statistics import median

import spacy
from filelock import FileLock
from spacy.tokens import DocBin

import spacy_globalner
from spacy_globalner.annotations import get_entry
from spacy_globalner.pipeline.linking.matches import NUMERIC_LABELS
from spacy_globalner.sources.collection import read_collection
from spacy_globalner.sources.index.tantivy.source import IndexSource
from spacy_globalner.sources.protocol import Query

from . import linking_data, new_names
from .record import get_lock_path, read_results, write_results

WIKIPEDIA_INDEX = Path("corpus/wikipedia")
LARGE_INDEX = Path("corpus/million-names")
LARGE_LIST_SIZE = 1_000_000
THROUGHPUT_WORDS = 8_000
THROUGHPUT_ROUNDS = 3

SHARE_CLASS = re.compile(r"\s+- .*")
LEGAL_SUFFIX = re.compile(
    r"(,?\s+(Inc|Incorporated|Corp|Corporation|Company|Co|Ltd|Limited|plc|N\.V|S\.A|SE|AB|"
    r"Holdings?|Group|\(The\))\.?)+$",
    re.IGNORECASE,
)


def compute_scores(cases, predictions):
    """Score each case's predicted (start, end, id) triples. The span and the id must be right."""
    correct_count = predicted_count = 0
    for case, links in zip(cases, predictions, strict=True):
        for start, end, kb_id in links:
            if kb_id in case.gold.get((start, end), ()):
                correct_count += 1
            elif any(start < right and left < end for left, right in case.ignored):
                continue
            predicted_count += 1
    gold_count = sum(len(case.gold) for case in cases)
    return {
        "f1": round(200 * correct_count / (predicted_count + gold_count), 2),
        "precision": round(100 * correct_count / max(predicted_count, 1), 2),
        "recall": round(100 * correct_count / gold_count, 2),
        "links": gold_count,
    }


def score_pipeline(nlp, cases, attribute):
    """Score the entities of `nlp`, taking each one's id from the Span attribute `attribute`."""
    return compute_scores(cases, list_links(nlp.pipe(case.text for case in cases), attribute))


def list_links(docs, attribute):
    return [
        [(e.start_char, e.end_char, getattr(e, attribute)) for e in doc.ents if e.kb_id or e.id]
        for doc in docs
    ]


def make_ruler(names_and_ids, attribute):
    """Build an EntityRuler that matches on a token attribute. A repeated name has its first id."""
    ids = dict(reversed(names_and_ids))
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": attribute})
    ruler.add_patterns([{"label": "ENTRY", "pattern": n, "id": i} for n, i in ids.items()])
    return nlp


def score_rulers(names_and_ids, cases):
    return {
        name: score_pipeline(make_ruler(names_and_ids, attribute), cases, "id_")
        for name, attribute in (("entity_ruler", "ORTH"), ("entity_ruler-lower", "LOWER"))
    }


def measure_nasdaq(size, split):
    cases = linking_data.read_nasdaq_cases(split)
    rows = linking_data.read_nasdaq_rows()
    names = [(LEGAL_SUFFIX.sub("", SHARE_CLASS.sub("", name)), symbol) for symbol, name in rows]
    full_names = [(SHARE_CLASS.sub("", name), symbol) for symbol, name in rows]
    symbols = [(symbol, symbol) for symbol, _ in rows]
    nlp = spacy_globalner.load(references=linking_data.NASDAQ, size=size)
    return {
        size: score_pipeline(nlp, cases, "kb_id_"),
        "entity_ruler": score_rulers(names + full_names, cases)["entity_ruler"],
        "entity_ruler-symbols": score_rulers(names + full_names + symbols, cases)["entity_ruler"],
    }


def measure_bc5cdr(size, split):
    """Score CHEMICAL spans, since the corpus has no ids."""
    cases = linking_data.read_bc5cdr_cases("devel" if split == "dev" else split)
    names = linking_data.list_bc5cdr_names()
    rows = [{"name": name, "label": linking_data.CHEMICAL} for name in names]
    nlp = spacy_globalner.load(references=rows, size=size)
    return {
        size: score_pipeline(nlp, cases, "label_"),
        **score_rulers([(name, linking_data.CHEMICAL) for name in names], cases),
    }


def measure_wikipedia(size, cases):
    """Score the links whose article the index has, beside linking each name to its exact title."""
    source = IndexSource(WIKIPEDIA_INDEX)

    def has_article(title):
        return any(hit.title == title for hit in source.search([Query(title, exact=True)])[0])

    cases = [linking_data.restrict_gold(case, has_article) for case in cases]
    nlp = spacy_globalner.load(references={"wikipedia": WIKIPEDIA_INDEX}, size=size)
    docs = list(nlp.pipe(case.text for case in cases))
    links = [
        [(e.start_char, e.end_char, get_entry(e)["title"]) for e in doc.ents if e.kb_id]
        for doc in docs
    ]
    exact_titles = [
        [
            (e.start_char, e.end_char, e.text)
            for e in doc.ents
            if e.label_ not in NUMERIC_LABELS and has_article(e.text)
        ]
        for doc in docs
    ]
    return {
        size: compute_scores(cases, links),
        f"{size}-exact_title": compute_scores(cases, exact_titles),
    }


def measure_invented(size, split):
    cases = new_names.read_cases("invented", split)
    _, verdicts = new_names.check_without_and_with_entries(spacy_globalner.load(size=size), cases)
    return {size: {"percent": round(100 * sum(verdicts) / len(cases), 1), "cases": len(cases)}}


def generate_names(count):
    """Yield distinct names of people and companies, made of the words of Wikipedia's titles."""
    titles = (entry.title.split() for entry in read_collection(Path("assets/wikipedia")))
    pairs = [t for t in titles if len(t) == 2 and all(w.isalpha() and w.istitle() for w in t)]
    rng = random.Random(0)
    names = {}
    while len(names) < count:
        suffix = rng.choice(["", "", "", "", " Inc.", " Ltd", " Holdings", " Group"])
        names[f"{rng.choice(pairs)[0]} {rng.choice(pairs)[1]}{suffix}"] = None
    yield from names


def measure_throughput(size, split):
    """Time news with and without the list, alternately, on newly loaded pipelines."""
    if not LARGE_INDEX.exists():
        names = enumerate(generate_names(LARGE_LIST_SIZE))
        spacy_globalner.build_index(({"id": str(i), "name": n} for i, n in names), LARGE_INDEX)
    texts, word_count = [], 0
    for doc in DocBin().from_disk(f"corpus/news/{split}.spacy").get_docs(spacy.blank("en").vocab):
        if word_count < THROUGHPUT_WORDS:
            texts.append(doc.text)
            word_count += len(doc.text.split())
    seconds = {None: [], LARGE_INDEX: []}
    for _ in range(THROUGHPUT_ROUNDS):
        for references, times in seconds.items():
            nlp = spacy_globalner.load(references=references, size=size)
            nlp("This sentence warms up the pipeline. " * 12)
            start = time.perf_counter()
            list(nlp.pipe(texts))
            times.append(time.perf_counter() - start)
    without_list, with_list = (word_count / median(times) for times in seconds.values())
    return {
        size: {
            "no_list_words_per_second": round(without_list),
            "list_words_per_second": round(with_list),
            "cost_percent": round(100 * (1 - with_list / without_list), 1),
            "names": LARGE_LIST_SIZE,
        }
    }


PARTS = {
    "nasdaq": measure_nasdaq,
    "bc5cdr": measure_bc5cdr,
    "tweeki": lambda size, _: measure_wikipedia(size, linking_data.read_tweeki_cases()),
    "wiki-fair": lambda size, _: measure_wikipedia(size, linking_data.read_wiki_fair_cases()),
    "invented": measure_invented,
    "throughput": measure_throughput,
}
DEV_PARTS = ("nasdaq", "bc5cdr", "invented")


def record_part(part, measured):
    """Merge one part's scores into the rows, which are keyed by system and then by part."""
    with FileLock(get_lock_path("linking")):
        rows = read_results("linking")["rows"]
        for system, scores in measured.items():
            rows.setdefault(system, {})[part] = scores
        write_results("linking", rows, command="python -m benchmarks.linking")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--size", choices=["base", "small"], help="The default is both.")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    arguments = parser.parse_args()
    available = DEV_PARTS if arguments.split == "dev" else PARTS
    if unknown := set(arguments.parts) - set(available):
        parser.error(f"--split {arguments.split} has no part {', '.join(sorted(unknown))}.")
    for part in arguments.parts or available:
        for size in [arguments.size] if arguments.size else ["base", "small"]:
            measured = PARTS[part](size, arguments.split)
            print(part, measured, flush=True)
            if arguments.split == "test":
                record_part(part, measured)


if __name__ == "__main__":
    main()
