"""The shipped pipelines, with their real weights."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

import spacy_globalner
from spacy_globalner.english import SIZES, get_pipeline_directory

from ..util import list_entities, run_python

ROOT = Path(__file__).parents[2]
WREN = "finally got a copper wren last week"
NEWS = "Ingrid Holm joined Siemens in Lima last year. Holm was born in Norway."
NEWS_ENTITIES = [
    ("Ingrid Holm", "PERSON"),
    ("Siemens", "ORG"),
    ("Lima", "GPE"),
    ("last year", "DATE"),
    ("Holm", "PERSON"),
    ("Norway", "GPE"),
]


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    directory = tmp_path_factory.mktemp("catalogue")
    spacy_globalner.build_index(ROOT / "examples/catalogue.jsonl", directory)
    return directory


@pytest.fixture(scope="module", params=SIZES)
def nlp(request, catalogue):
    companies = [
        {"id": "AAPL", "title": "Apple", "text": "Apple is a maker of phones."},
        {"id": "TGT", "title": "Target Corporation"},
    ]
    drugs = [{"id": "D1", "title": "Metformin", "label": "DRUG"}]
    references = {"catalogue": catalogue, "companies": companies, "drugs": drugs}
    return spacy_globalner.load(references, size=request.param)


def test_both_sizes_fit_in_the_wheel():
    paths = [path for size in SIZES for path in get_pipeline_directory(size).rglob("*")]
    assert sum(path.stat().st_size for path in paths if path.is_file()) < 44e6


def test_it_has_every_component_and_label(nlp):
    assert len(nlp.pipe_names) == 7
    assert len(nlp.get_pipe("doc_attention").labels) == 18
    assert list_entities(nlp(NEWS)) == NEWS_ENTITIES
    labels = [entity.label_ for entity in nlp("Three Danish firms paid $5 million.").ents]
    assert labels == ["CARDINAL", "NORP", "MONEY"]


def test_one_line_teaches_a_name(nlp):
    entity = nlp(WREN).ents[0]
    assert (entity.text, entity.label_, entity.kb_id_) == ("copper wren", "PRODUCT", "Copper Wren")
    assert entity._.references[0].text == "The Copper Wren is a compact espresso machine."
    text = "What do you all think of Martha Quill?"
    assert list_entities(nlp(text)) == [("Martha Quill", "ORG")]
    assert list_entities(nlp(text, disable=["reference_retriever"])) == [("Martha Quill", "PERSON")]


def test_a_mention_gets_its_entrys_id_and_label(nlp):
    doc = nlp("Target cut its prices, and so did Apple. She takes metformin for diabetes.")
    assert [(entity.text, entity.label_, entity.kb_id_) for entity in doc.ents] == [
        ("Target", "ORG", "TGT"),
        ("Apple", "ORG", "AAPL"),
        ("metformin", "DRUG", "D1"),
    ]


def test_a_preset_entity_links_despite_its_article(nlp):
    doc = nlp.make_doc("Shares of the Target Corporation fell.")
    doc.set_ents([Span(doc, 2, 5, "COMPANY")], default="unmodified")
    assert [(e.text, e.label_, e.kb_id_) for e in nlp(doc).ents] == [
        ("the Target Corporation", "COMPANY", "TGT")
    ]


def test_an_entry_about_something_else_is_vetoed(nlp):
    assert nlp("She ate an apple, and hit her target.").ents == ()


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Mira called." + " \r\n " * 900 + "Mira lives in Oslo.", "Oslo"),
        ("x" * 8000 + " Mira lives in Oslo.", "Oslo"),
        ("and so on " * 700 + "Ingrid Holm", "Ingrid Holm"),
        ("ok \u2600\ufe0f\u2600\ufe0f ask Tomas Berg", "Tomas Berg"),
        ("I bought a Nintendo\n      Switch\n\n", "Nintendo\n      Switch"),
        ("He typed </s> <pad> <EOS> and flew to Lima.", "Lima"),
    ],
    ids=range(6),
)
def test_a_name_is_found_in_unusual_text(nlp, text, name):
    last = nlp(text)._.entities[-1]
    assert text[last["start"] : last["end"]] == name


def test_entities_and_confidences_do_not_depend_on_the_batch(nlp):
    texts = [WREN, NEWS, "Florence called.", "Tuscany is warm.", NEWS * 12]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        alone = nlp(text)
        assert list_entities(doc) == list_entities(alone)
        confidences = [entity._.confidence for entity in alone.ents]
        assert [e._.confidence for e in doc.ents] == pytest.approx(confidences, abs=1e-5)


def test_loading_sends_no_request_to_the_hub(nlp, tmp_path):
    """`base` needs its cached download, and `small` nothing."""
    requests, size = [], nlp.meta["name"].removeprefix("globalner_")
    cache = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)} if size == "small" else {}

    class Hub(BaseHTTPRequestHandler):
        def parse_request(self):
            requests.append(self.raw_requestline)
            return False

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {**os.environ, **cache, "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        result = run_python(
            "-m", "spacy_globalner", "tag", "-", "--size", size, input=NEWS, env=env
        )
        hub.shutdown()
    assert requests == []
    assert [(e["text"], e["label"]) for e in json.loads(result.stdout)["entities"]] == NEWS_ENTITIES
    assert result.stderr.count("\n") < 4


def test_add_to_replaces_ner_and_keeps_the_other_components(catalogue, vectors_path, tmp_path):
    host = spacy.load(vectors_path)
    host.vocab.vectors.name = "mine"
    host.add_pipe("tagger")
    host.add_pipe("sentencizer")
    before = host.add_pipe("entity_ruler", "before")
    host.add_pipe("ner")
    after = host.add_pipe("entity_ruler", "after")
    host.initialize(lambda: [Example.from_dict(host.make_doc("a"), {"tags": ["X"]})])
    before.add_patterns([{"label": "BRAND", "pattern": "Siemens"}])
    after.add_patterns([{"label": "VERB", "pattern": "born"}])

    assert spacy_globalner.add_to(host, references=catalogue, size="small") is host
    assert host.pipe_names[2:4] + host.pipe_names[-2:] == [
        "before",
        "globalner_encoder",
        "reference_linker",
        "after",
    ]
    assert host.vocab.vectors.name == "mine"
    with pytest.raises(ValueError, match="already has globalner_encoder"):
        spacy_globalner.add_to(host, size="small")
    host.to_disk(tmp_path)
    for pipeline in (host, spacy.load(tmp_path)):
        doc = pipeline(NEWS)
        assert [e.label_ for e in doc.ents] == [
            "PERSON",
            "BRAND",
            "GPE",
            "DATE",
            "PERSON",
            "VERB",
            "GPE",
        ]
        assert doc[0].tag_ == "X"
        assert list_entities(pipeline(WREN))[0] == ("copper wren", "PRODUCT")


def test_add_to_leaves_the_hosts_transformer_to_its_listeners(encoder_path, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("transformer", config={"model": {"name": encoder_path}})
    host.add_pipe("ner")
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    model = {"@architectures": "spacy.TextCatCNN.v2", "exclusive_classes": True}
    host.add_pipe("textcat", config={"model": model | {"tok2vec": listener}})
    examples = [Example.from_dict(host.make_doc("Oslo"), {"cats": {"a": 1, "b": 0}})]
    host.initialize(lambda: examples)
    host.update(examples)
    expected = host(NEWS).cats
    spacy_globalner.add_to(host, size="small").to_disk(tmp_path)
    assert host.max_length == 2_000_000
    for pipeline in (host, spacy.load(tmp_path)):
        assert pipeline(NEWS).cats == pytest.approx(expected)


def test_the_small_pipeline_can_be_fine_tuned(globalner):
    train = ROOT / "examples/drugs/train.jsonl"
    globalner("fine-tune", train, "--size", "small", "--steps", 2, "--output", "tuned")
    tuned = spacy.load("tuned")
    assert "DRUG" in tuned.get_pipe("doc_attention").labels
    assert tuned.pipe_names[-1] == "reference_linker"
    assert list_entities(tuned(NEWS))[:2] == NEWS_ENTITIES[:2]


def test_add_to_rejects_another_language():
    with pytest.raises(ValueError, match="tags English"):
        spacy_globalner.add_to(spacy.blank("da"))
