"""Make the ranker's word vectors: all-MiniLM-L6-v2's embeddings of frequent words, after PCA.

Usage: python -m scripts.linker.vectors ASSETS OUTPUT_DIRECTORY

Saved rankers depend on the shipped vectors, so new ones need a new version of the architecture.
"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy
import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from scripts.linker.corpora import read_json_lines, read_news_articles
from spacy_globalner.pipeline.linking.vocabulary import VECTOR_WIDTH
from spacy_globalner.sources.analysis.normalization import normalize_name

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORD_COUNT = 45_000
BATCH_SIZE = 256


def list_frequent_words(assets):
    counts = Counter()
    for row in islice(read_json_lines(assets / "wikipedia/leads.jsonl.xz"), 0, None, 3):
        counts.update(row["text"][:300].split())
    for paragraphs in read_news_articles(assets):
        counts.update(" ".join(paragraphs).split() * 2)
    terms = Counter()
    for word, count in counts.items():
        for term in normalize_name(word) if count > 1 else ():
            terms[term] += count
    return [t for t, _ in terms.most_common() if t.isascii() and t.isalpha()][:WORD_COUNT]


@torch.no_grad()
def embed_words(words):
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    lengths = [len(ids) for ids in tokenizer(words).input_ids]
    vectors = torch.empty(len(words), model.config.hidden_size)
    for indices in tqdm(torch.tensor(lengths).argsort().split(BATCH_SIZE), mininterval=10):
        batch = tokenizer([words[i] for i in indices], padding=True, return_tensors="pt")
        states = model(**batch).last_hidden_state * batch.attention_mask[:, :, None]
        vectors[indices] = torch.nn.functional.normalize(states.sum(1), dim=1)
    return vectors - vectors.mean(0)


def main(assets, output_directory):
    words = list_frequent_words(assets)
    vectors = embed_words(words)
    components = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -VECTOR_WIDTH:]
    reduced = torch.nn.functional.normalize(vectors @ components, dim=1)
    table = (256 * torch.cat([torch.zeros(1, VECTOR_WIDTH), reduced])).round().clamp(-127, 127)
    numpy.save(output_directory / "vectors.npy", table.to(torch.int8).numpy())
    (output_directory / "words.txt").write_text("\n".join(words) + "\n", "ascii")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
