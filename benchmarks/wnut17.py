"""Score trained WNUT17 pipelines, and record each in results/wnut17.json under its seed.

Usage: python -m benchmarks.wnut17 [--controls] PIPELINE...

A pipeline from the workflow `wnut17` gives the rows `base` and `base-no-references`, and one from
`wnut17-large` gives `large` and `large-retriever-off`. --controls adds a row for each source alone,
and one for random references. A GPU is used if there is one, and otherwise int8.
"""

import argparse
import random
from collections import defaultdict

import spacy
from spacy.scorer import get_ner_prf
from spacy.training import Corpus, Example

from .encoder_cache import load_with_cache
from .record import add_seed, get_commit, get_percent_scores

COMMAND = (
    "for each SEED, and each WORKFLOW of wnut17 and wnut17-large: "
    "spacy project run WORKFLOW . --vars.seed SEED && "
    "python -m benchmarks.wnut17 [--controls] training/WORKFLOW/model-best"
)
RETRIEVAL = ["mention_detector", "reference_retriever"]


def shuffle_references(docs):
    """Replace each reference by one that another text got from the same source, as a control."""
    rng = random.Random(0)
    pools = defaultdict(list)
    for index, doc in enumerate(docs):
        for reference in doc._.references:
            pools[reference.source].append((index, reference))

    def draw_replacement(index, reference):
        others = (other for i, other in rng.choices(pools[reference.source], k=20) if i != index)
        return next(others)._replace(start=reference.start, end=reference.end)

    for index, doc in enumerate(docs):
        doc._.references = [draw_replacement(index, reference) for reference in doc._.references]
    return docs


def tag_variants(nlp, docs, row_name, with_controls):
    """Yield each row's name and its tagged Docs."""
    retrieved = list(nlp.pipe(docs, disable=["mention_reranker", "context_tagger"]))

    def tag_with_sources(sources, disable=()):
        copies = [doc.copy() for doc in retrieved]
        for copy in copies:
            copy._.references = [r for r in copy._.references if r.source in sources]
        return list(nlp.pipe(copies, disable=[*RETRIEVAL, *disable]))

    sources = list(nlp.get_pipe("reference_retriever").sources)
    yield row_name, tag_with_sources(sources)
    # The tagger of `base` is also the output of the workflow `wnut17-no-references`.
    suffix = "no-references" if row_name == "base" else "retriever-off"
    yield f"{row_name}-{suffix}", tag_with_sources([])
    if with_controls:
        for source in sources:
            yield f"{row_name}-{source}-only", tag_with_sources([source])
        shuffled = shuffle_references(tag_with_sources(sources, disable=["context_tagger"]))
        tagged = nlp.pipe(shuffled, disable=[*RETRIEVAL, "mention_reranker"])
        yield f"{row_name}-random-references", tagged


def record_pipeline(path, with_controls):
    nlp = load_with_cache(path)
    network = nlp.get_pipe("globalner_encoder").network
    row_name = "large" if "large" in network.name else "base"
    provenance = {
        "device": "cpu" if network.device.type == "cpu" else "gpu",
        "commit": get_commit(),
    }
    rows = defaultdict(provenance.copy)
    for split in ("dev", "test"):
        examples = list(Corpus(f"corpus/wnut17/{split}.spacy")(nlp))
        untagged = [example.predicted for example in examples]
        for name, docs in tag_variants(nlp, untagged, row_name, with_controls):
            pairs = zip(docs, examples, strict=True)
            scores = get_ner_prf([Example(doc, example.reference) for doc, example in pairs])
            rows[name] |= get_percent_scores(split, scores)
            print(path, split, name, rows[name][f"{split}_f1"], flush=True)
    add_seed("wnut17", nlp.config["system"]["seed"], rows, command=COMMAND)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipelines", nargs="+")
    parser.add_argument("--controls", action="store_true")
    arguments = parser.parse_args()
    spacy.prefer_gpu()
    for pipeline in arguments.pipelines:
        record_pipeline(pipeline, arguments.controls)
