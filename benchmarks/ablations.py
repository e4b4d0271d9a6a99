"""Ablate the references of trained WNUT17 pipelines, and score each variant on test, in int8.

Usage: python -m benchmarks.ablations PIPELINE...

Each pipeline is an output of the workflow `wnut17-paper`. Its rows go into results/ablations.json,
under its seed.
"""

import sys
from collections import defaultdict

import numpy
import spacy
from spacy.tokens import Span
from spacy.training import Corpus
from spacy.util import minibatch
from tqdm import tqdm

from spacy_globalner.sources.analysis.snippets import SnippetExtractor

from .record import add_seed
from .significance import compute_f1, compute_p_value, count_entities

COMMAND = "python -m benchmarks.ablations training/wnut17-paper/model-best"
# Each row's baseline, which differs from it in one factor.
BASELINES = {
    "paper-sentence-queries": "paper-no-references",
    "paper-equal-weights": "paper-sentence-queries",
    "paper-hard-weights": "paper-equal-weights",
    "paper": "paper-equal-weights",
    "paper-gold-mentions-oracle": "paper",
    "paper-cut": "paper",
}


def load_in_int8(path):
    components = spacy.util.load_config(f"{path}/config.cfg")["components"]
    encoders = [name for name, c in components.items() if c["factory"] == "globalner_encoder"]
    return spacy.load(path, config={f"components.{e}.model.precision": "int8" for e in encoders})


def cache_piece_states(network):
    """Memoize `encode_pieces`, since the variants share most references. Return the cache."""
    cache, encode = {}, network.encode_pieces

    def encode_pieces(texts, layer):
        missing = list({tuple(text): None for text in texts if tuple(text) not in cache})
        cache.update(zip(missing, encode(missing, layer), strict=True))
        return [cache[tuple(text)] for text in texts]

    network.encode_pieces = encode_pieces
    return cache


def generate_paper_references(nlp, docs, golds):
    """Yield (row name, each Doc's references). The detector must have annotated `docs`."""
    retriever, reranker = nlp.get_pipe("reference_retriever"), nlp.get_pipe("mention_reranker")

    def rerank(retrieved, weighting, snippet_extractor=None):
        for doc, references in zip(docs, retrieved, strict=True):
            doc._.references = references
        reranker.weighting, reranker.snippet_extractor = weighting, snippet_extractor
        return reranker.predict(docs)

    retrieved = [retrieval.references for retrieval in retriever.predict(docs)]
    yield "paper-no-references", [[] for _ in docs]
    web = [[r for r in references if r.source == "web"] for references in retrieved]
    yield "paper-sentence-queries", rerank(web, "equal")
    yield "paper-equal-weights", rerank(retrieved, "equal")
    yield "paper-hard-weights", rerank(retrieved, "hard")
    yield "paper", (selected := rerank(retrieved, "soft"))
    yield "paper-cut", rerank(selected, "soft", SnippetExtractor(4, 12))
    for doc, gold in zip(docs, golds, strict=True):
        doc.spans["mentions"] = [Span(doc, entity.start, entity.end) for entity in gold.ents]
    retrieved = [retrieval.references for retrieval in retriever.predict(docs)]
    yield "paper-gold-mentions-oracle", rerank(retrieved, "soft")


def tag_paper_variants(nlp, examples):
    """Yield (row name, tagged Docs), batch by batch."""
    tagger = nlp.get_pipe("context_tagger")
    cache = cache_piece_states(nlp.get_pipe("reranker_encoder").network)
    for batch in minibatch(tqdm(examples, disable=None), 64):
        docs = list(nlp.get_pipe("mention_detector").pipe(eg.predicted for eg in batch))
        encodings = tagger.encoder.predict(docs)
        tagged = {}
        for name, retrieved in generate_paper_references(nlp, docs, [eg.reference for eg in batch]):
            keys = [(i, *(r.content for r in references)) for i, references in enumerate(retrieved)]
            untagged = {key: docs[key[0]].copy() for key in keys if key not in tagged}
            for (i, *_), doc in untagged.items():
                doc._.references = retrieved[i]
                tagger.encoder.set_annotations([doc], [encodings[i]])
            tagged.update(zip(untagged, tagger.pipe(untagged.values()), strict=True))
            yield name, [tagged[key] for key in keys]
        cache.clear()


def measure_pipeline(path):
    nlp = load_in_int8(path)
    examples = list(Corpus("corpus/wnut17/test.spacy")(nlp))
    tagged = defaultdict(list)
    for name, docs in tag_paper_variants(nlp, examples):
        tagged[name] += docs
    golds = [example.reference for example in examples]
    counts = {name: list(map(count_entities, docs, golds)) for name, docs in tagged.items()}
    encode_text = nlp.get_pipe("globalner_encoder").network.tokenizer.encode_text
    rows = {}
    for name, docs in tagged.items():
        piece_count = sum(
            len(encode_text(text)) for d in docs for text in {r.content for r in d._.references}
        )
        rows[name] = {
            "test_f1": round(float(compute_f1(numpy.sum(counts[name], 0))), 2),
            "reference_pieces": round(piece_count / len(docs)),
        }
        if name in BASELINES:
            rows[name]["p"] = round(compute_p_value(counts[name], counts[BASELINES[name]]), 4)
        print(name, rows[name], flush=True)
    add_seed("ablations", nlp.config["system"]["seed"], rows, command=COMMAND, baselines=BASELINES)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        measure_pipeline(path)
