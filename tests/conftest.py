import json
import sys

import numpy
import pytest
import spacy
import torch
from tenacity import wait_fixed

from spacy_globalner.cli.app import main
from spacy_globalner.sources.collection import read_collection
from spacy_globalner.sources.index.tantivy.indexing import build_index
from spacy_globalner.sources.web import client

from .util import CATALOGUE, SENTENCES, WORDS, make_examples, make_nlp, save_encoder, train_pipeline
from .web_server import KEY, Server

torch.set_num_threads(1)


@pytest.fixture(scope="session")
def encoder_path(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def vectors_path(tmp_path_factory):
    """A pipeline that has nothing but random word vectors."""
    nlp, rng = spacy.blank("en"), numpy.random.default_rng(0)
    for word in WORDS:
        nlp.vocab.set_vector(word.lower(), rng.normal(size=16).astype("float32"))
    path = tmp_path_factory.mktemp("vectors")
    nlp.to_disk(path)
    return path


@pytest.fixture(scope="session")
def collection_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("collection") / "catalogue.jsonl"
    path.write_text("".join(json.dumps(entry) + "\n" for entry in CATALOGUE), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def index_path(tmp_path_factory, collection_path):
    path = tmp_path_factory.mktemp("index")
    build_index(read_collection(collection_path), path)
    return path


@pytest.fixture(scope="session")
def trained(encoder_path, index_path):
    """All six components, overfitted on SENTENCES. Tests must not modify it."""
    nlp = make_nlp(encoder_path, index_path)
    nlp.add_pipe("doc_attention", config={"learn_rate_factor": 3.0})
    edge_cases = ["ok ☀️☀️ ask [Tomas Berg|PERSON]", "=SUM(A1) Visit [Lima|LOC]"]
    train_pipeline(nlp, make_examples(nlp, [*SENTENCES, *edge_cases], prepare=True), steps=120)
    return nlp


@pytest.fixture(scope="session")
def trained_path(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("pipeline")
    trained.to_disk(path)
    return path


@pytest.fixture
def globalner(monkeypatch, capfd, tmp_path):
    """Run a CLI command in `tmp_path`, and return its stdout or its error message."""
    monkeypatch.chdir(tmp_path)

    def call(*args):
        monkeypatch.setattr(sys, "argv", ["globalner", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        stdout = capfd.readouterr().out
        return stop.value.code or stdout

    return call


@pytest.fixture
def server(request, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", KEY)
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "BACK_OFF", wait_fixed(0))
    with Server(getattr(request, "param", "serper")) as server:
        yield server
