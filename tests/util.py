"""Tiny corpora and pipelines for tests. An entity is [text|LABEL] or [text|LABEL|kb_id]."""

import json
import os
import re
import string
import subprocess
import sys

import pytest
import spacy
import torch
from spacy.training import Example
from thinc.api import Adam, fix_random_seed
from transformers import BertConfig, BertModel, BertTokenizer

from spacy_globalner.training.prepare import prepare_references

SENTENCES = [
    "[Mira|PERSON] lives in [Oslo|LOC] .",
    "[Ingrid Holm|PERSON] works at [Bank of New Zealand|ORG] .",
    "Visit [Lima|LOC]",
    "ask [Tomas Berg|PERSON] about the [Copper Wren|PRODUCT]",
    "[Mira|PERSON] called .",
    "and so on and so on",
]
CATALOGUE = [
    {"title": "Copper Wren", "text": "The Copper Wren is a machine .", "url": "https://x.test/1"},
    {"title": "Oslo", "text": "Oslo is a city .", "aliases": ["Christiania"]},
    {"title": "Mira (singer)", "text": "Mira is a singer ."},
    {"title": "Lima", "text": "a city"},
]
WORDS = sorted(set(re.findall(r"[A-Za-z]+", f"{SENTENCES} {CATALOGUE} company river")))

_ENTITY = re.compile(r"\[([^]|]+)\|(\w+)(?:\|([\w-]+))?\]")


def make_doc(nlp, markup):
    doc = nlp.make_doc(_ENTITY.sub(r"\1", markup))
    spans = []
    for match in _ENTITY.finditer(markup):
        start = len(_ENTITY.sub(r"\1", markup[: match.start()]))
        spans.append(doc.char_span(start, start + len(match[1]), match[2], match[3] or ""))
    doc.set_ents(spans)
    return doc


def make_examples(nlp, markups, prepare=False):
    golds = [make_doc(nlp, markup) for markup in markups]
    if prepare:
        golds = list(prepare_references(nlp, golds))
    return [Example(nlp.make_doc(gold.text), gold) for gold in golds]


def save_encoder(path, layer_count=2):
    """Save a small BERT with random weights in the hub's format."""
    characters = string.ascii_letters + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [*(f"##{c}" for c in characters), *WORDS]
    vocab = {piece: i for i, piece in enumerate(dict.fromkeys(pieces))}
    BertTokenizer(vocab=vocab, do_lower_case=False, model_max_length=128).save_pretrained(path)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocab),
        hidden_size=32,
        num_hidden_layers=layer_count,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        initializer_range=0.1,
    )
    BertModel(config).save_pretrained(path)
    return str(path)


def make_index_config(path, **settings):
    return {"@misc": "spacy-globalner.IndexSource.v1", "path": str(path), **settings}


def make_nlp(encoder_path, index_path=None, *, model=None, **configs):
    """Create the encoder and both heads and, with an index, the retriever and reranker."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    # By default, a tiny pipeline's predictions don't depend on the built-in knowledge base.
    model = {"name": encoder_path, "knowledge_base": False, **(model or {})}
    pipes = {
        "globalner_encoder": {"model": model, "window": 48},
        "mention_detector": {},
        "reference_retriever": {
            "sources": {"catalogue": make_index_config(index_path)},
            "doubt_below": None,
        },
        "mention_reranker": {},
        "context_tagger": {"learn_rate_factor": 3.0},
    }
    if index_path is None:
        del pipes["reference_retriever"], pipes["mention_reranker"]
    for name, config in pipes.items():
        nlp.add_pipe(name, config={**config, **configs.get(name, {})})
    return nlp


def train_pipeline(nlp, examples, steps, initialize=True, **update_settings):
    if initialize:
        nlp.initialize(lambda: examples)
    optimizer = Adam(0.003)
    for _ in range(steps):
        losses = nlp.update(examples, sgd=optimizer, **update_settings)
    return losses


def make_ontonotes_part(name, *sentences):
    """Format a part of a CoNLL-2012 document, from sentences such as "Visit *, Lima (GPE)"."""
    lines = [f"#begin document ({name}); part 000"]
    for sentence in sentences:
        for i, (word, brackets) in enumerate(map(str.split, sentence.split(", "))):
            lines.append(f"{name}   0  {i}  {word}  NNP  (NP*)  -  -  -  -  {brackets}  (ARG0*)  -")
        lines.append("")
    return "\n".join([*lines, "#end document\n"])


def list_entities(doc):
    return [(entity.text, entity.label_) for entity in doc.ents]


def parse_json_lines(output):
    return [json.loads(line) for line in output.splitlines()]


def skip_missing_tool(reason):
    (pytest.fail if os.environ.get("GLOBALNER_REQUIRE_TOOLS") else pytest.skip)(reason)


def run_python(*args, check=True, **kwargs):
    """Run Python in a new process."""
    command = [sys.executable, *map(str, args)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **kwargs)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result
