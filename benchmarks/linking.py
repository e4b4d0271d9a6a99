"""Link F1 beside simple baselines, and the cost of a large list: results/linking.json.

Usage: python -m benchmarks.linking [PART...] [--size SIZE] [--split dev] [--release VERSION]

Settings are chosen on `dev`, which is not recorded. A set without splits of its own has every
second text in each. The smallest sets are also scored whole, as `all`. `throughput` needs a quiet
machine. To measure an earlier release, put it first on the import path and name it in --release.
"""

import argparse
import re
from functools import cache, partial
from pathlib import Path

from filelock import FileLock
from spacy.tokens import Span

import spacy_globalner.settings

from . import linking_baselines as baselines
from . import linking_data as data
from .linking_throughput import measure_throughput
from .record import get_lock_path, read_results, write_results

INDEXES = Path("corpus")
FUZZY_CUTOFFS = range(60, 101, 10)


def summarize_counts(correct_count, predicted_count, gold_count):
    return {
        "f1": round(200 * correct_count / max(predicted_count + gold_count, 1), 2),
        "precision": round(100 * correct_count / max(predicted_count, 1), 2),
        "recall": round(100 * correct_count / max(gold_count, 1), 2),
        "links": gold_count,
    }


def score_spans(cases, predictions):
    """Score each case's predicted (start, end, id) triples. The span and the id must be right."""
    correct_count = predicted_count = 0
    for case, links in zip(cases, predictions, strict=True):
        for start, end, kb_id in links:
            if kb_id in case.gold.get((start, end), ()):
                correct_count += 1
            elif any(start < right and left < end for left, right in case.ignored):
                continue
            predicted_count += 1
    return summarize_counts(correct_count, predicted_count, sum(len(c.gold) for c in cases))


def score_documents(cases, predictions):
    """Score the (text, row) pairs."""
    counts = []
    for case, links in zip(cases, predictions, strict=True):
        ids = {kb_id for _, _, kb_id in links} - case.ignored_ids
        counts.append((len(ids & case.expected_ids), len(ids), len(case.expected_ids)))
    return summarize_counts(*map(sum, zip(*counts, strict=True)))


def score_halves(score, cases, predictions_by_system, split):
    """Score `dev`, which `cases` then are, or else the test half and the whole of `cases`."""
    return {
        system: score(cases, predictions)
        if split == "dev"
        else score(*(data.select_split(rows, split) for rows in (cases, predictions)))
        | {"all": score(cases, predictions)}
        for system, predictions in predictions_by_system.items()
    }


@cache
def load_pipeline(size):
    return spacy_globalner.load(size=size)


def tag_cases(size, references, cases):
    nlp = load_pipeline(size)
    spacy_globalner.attach_indexes(nlp, references)
    return list(nlp.pipe(case.text for case in cases))


def list_links(docs, attribute="kb_id_"):
    return [
        [(e.start_char, e.end_char, getattr(e, attribute)) for e in doc.ents if e.kb_id]
        for doc in docs
    ]


def get_index(name, rows, **settings):
    if not (INDEXES / name).exists():
        spacy_globalner.build_index(rows, INDEXES / name, **settings)
    return INDEXES / name


def measure_list(rows, names_and_ids, cases, size, split):
    cases = data.select_split(cases, "dev" if split == "dev" else "all")
    docs = tag_cases(size, rows, cases)
    fuzzy_links = baselines.link_fuzzily(docs, names_and_ids, FUZZY_CUTOFFS)
    dev = slice(None, None, 1 if split == "dev" else 2)
    best = max(fuzzy_links, key=lambda links: score_documents(cases[dev], links[dev])["f1"])
    predictions = {size: list_links(docs), f"{size}-fuzzy": best}
    return score_halves(score_documents, cases, predictions, split)


def measure_watchlist(size, split):
    rows = data.read_ofac_rows()
    names = [(name, row["id"]) for row in rows for name in (row["name"], *row["aliases"])]
    cases = data.read_document_cases("watchlist.jsonl.xz")
    return measure_list(get_index("ofac", rows), names, cases, size, split)


def measure_products(size, split):
    path = data.ASSETS / "headphones.csv"
    names = [(line.split(",")[0],) * 2 for line in path.read_text("utf-8").splitlines()[1:]]
    index = get_index("headphones", path, title_column="Headphone Name")
    cases = data.read_document_cases("products.jsonl")
    return measure_list(index, names, cases, size, split)


def measure_places(size, split):
    rows = data.read_settlement_rows()
    cases = data.select_split(data.read_lgl_cases({row["id"] for row in rows}), split)
    cases = cases[:: 4 if split == "dev" else 2]
    docs = tag_cases(size, get_index("settlements", rows), cases)
    ids = {row["name"]: row["id"] for row in sorted(rows, key=lambda row: row["population"])}
    most_populous = baselines.link_entities(docs, lambda e: e.label_ == "GPE" and ids.get(e.text))
    return {
        size: score_spans(cases, list_links(docs)),
        f"{size}-most_populous": score_spans(cases, most_populous),
    }


def measure_nasdaq(size, split):
    cases = data.read_nasdaq_cases(split)
    names = baselines.list_company_names(data.read_nasdaq_rows())
    ruler_links = baselines.link_with_ruler([case.text for case in cases], names, "ORTH")
    return {
        size: score_spans(cases, list_links(tag_cases(size, data.NASDAQ, cases))),
        "entity_ruler": score_spans(cases, ruler_links),
    }


def measure_bc5cdr(size, split):
    """Score CHEMICAL spans, since the corpus has no ids."""
    cases = (
        data.read_bc5cdr_cases("devel")[::6] if split == "dev" else data.read_bc5cdr_cases(split)
    )
    names = [(name, data.CHEMICAL) for name in data.list_bc5cdr_names()]
    docs = tag_cases(size, [{"name": name, "label": label} for name, label in names], cases)
    ruler_links = baselines.link_with_ruler([case.text for case in cases], names, "ORTH")
    return {
        size: score_spans(cases, list_links(docs, "label_")),
        "entity_ruler": score_spans(cases, ruler_links),
    }


def measure_wikipedia(read_cases, size, split, *, has_titles):
    """Count every gold link. A release with no knowledge base gets an index of the leads."""
    cases = data.select_split(read_cases(), "dev" if split == "dev" else "all")

    def get_id(title, wikidata_id=""):
        return title if has_titles else wikidata_id or re.sub(r" \(.*|, .*", "", title)

    if not hasattr(spacy_globalner.settings, "enable_wikipedia"):
        docs = tag_cases(size, get_index("wikipedia", "assets/wikipedia"), cases)
        links = baselines.link_entities(docs, lambda e: e.kb_id and get_id(e._.entry["title"]))
        return score_halves(score_spans, cases, {size: links}, split)

    from spacy_globalner.knowledge import load_knowledge_base

    def find_top_sense(entity):
        senses = load_knowledge_base().find_senses(entity.text)
        article = senses and load_knowledge_base().get_entry(senses[0].index)
        return article and get_id(article.title, article.wikidata_id)

    def get_link(entity):
        return entity.kb_id and get_id(entity.kb_id_, entity._.entry.get("wikidata_id"))

    docs = list(spacy_globalner.load(size=size, wikipedia=True).pipe(case.text for case in cases))
    finders = {size: get_link, f"{size}-prior": find_top_sense}
    predictions = {name: baselines.link_entities(docs, find) for name, find in finders.items()}
    return score_halves(score_spans, cases, predictions, split)


def measure_pairs(read_pairs, size, split):
    """Make each pair's first name an entity, and its second the only row of a list."""
    nlp, pairs, is_linked = load_pipeline(size), read_pairs(split), []
    for mention, label, name, _ in pairs:
        spacy_globalner.attach_indexes(nlp, [{"id": "row", "name": name}])
        doc = nlp.make_doc(mention)
        doc.set_ents([Span(doc, 0, len(doc), label)])
        is_linked.append(nlp(doc).ents[0].kb_id_ == "row")

    def score_pairs(rows, verdicts):
        outcomes = [row[3] for row, verdict in zip(rows, verdicts, strict=True) if verdict]
        return summarize_counts(sum(outcomes), len(outcomes), sum(row[3] for row in rows))

    def score_fuzzy(rows, cutoff):
        return score_pairs(rows, [baselines.compare_word_sets(r[0], r[2]) >= cutoff for r in rows])

    dev_pairs = read_pairs("dev")
    cutoff = max(range(0, 101, 5), key=lambda value: score_fuzzy(dev_pairs, value)["f1"])
    return {size: score_pairs(pairs, is_linked), "fuzzy": score_fuzzy(pairs, cutoff)}


PARTS = {
    "watchlist": measure_watchlist,
    "products": measure_products,
    "places": measure_places,
    "tweeki": partial(measure_wikipedia, data.read_tweeki_cases, has_titles=True),
    **{
        name: partial(measure_wikipedia, partial(data.read_fair_cases, file), has_titles=False)
        for name, file in (
            ("wiki-fair", "wiki-fair.jsonl"),
            ("news-fair", "news-fair-v2-no-coref.benchmark.jsonl.xz"),
        )
    },
    "nasdaq": measure_nasdaq,
    "bc5cdr": measure_bc5cdr,
    "name-pairs": partial(measure_pairs, data.read_name_pairs),
    "abt-buy": partial(measure_pairs, data.read_product_pairs),
    "throughput": measure_throughput,
}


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
    parser.add_argument("--release", help="Record only the pipelines, as this version's.")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"There is no part {', '.join(sorted(unknown))}.")
    for size in [arguments.size] if arguments.size else ["base", "small"]:
        for part in arguments.parts or PARTS:
            measured = PARTS[part](size, arguments.split)
            if arguments.release:
                measured = {f"{size}-{arguments.release}": measured[size]}
            print(part, measured, flush=True)
            if arguments.split == "test":
                record_part(part, measured)


if __name__ == "__main__":
    main()
