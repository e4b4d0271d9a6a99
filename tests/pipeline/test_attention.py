"""`doc_attention` in a pipeline."""

import random
from pathlib import Path

import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as train_loop
from thinc.api import Adam, fix_random_seed
from torch.utils.flop_counter import FlopCounterMode

from ..util import SENTENCES, list_entities, make_examples, make_nlp, train_pipeline

CONFIG = Path(__file__).parents[2] / "configs/add-attention.cfg"
FULL_NAMES = {"PERSON": "Ingrid {}", "ORG": "{} company"}


def make_document(name, label):
    """Only the first sentence determines the label."""
    return f"ask [{FULL_NAMES[label].format(name)}|{label}] . [{name.lower()}|{label}] called ."


def make_sentence_pipeline(encoder_path, **settings):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    config = {"model": {"name": encoder_path}, "pack_sentences": False}
    nlp.add_pipe("globalner_encoder", config=config)
    nlp.add_pipe("doc_attention", config={"learn_rate_factor": 3.0, **settings})
    return nlp


def train_and_score(nlp):
    """Return the F-score on unseen names."""
    rng = random.Random(0)
    names = ["Z" + "".join(rng.choices("bdfgkqvxz", k=3)) for _ in range(120)]
    examples = make_examples(
        nlp, [make_document(name, label) for name in names for label in FULL_NAMES]
    )
    for example in examples:
        nlp.get_pipe("sentencizer")(example.predicted)
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.002)
    for _ in range(100):
        nlp.update(rng.sample(examples[:200], 8), sgd=optimizer)
    return nlp.evaluate(examples[200:])["ents_f"]


@pytest.fixture(scope="module")
def attention_nlp(encoder_path):
    nlp = make_sentence_pipeline(encoder_path)
    assert train_and_score(nlp) == 1.0
    return nlp


@pytest.mark.parametrize(
    ("semantic", "me_informed", "solves"),
    [(True, False, True), (False, True, True), (False, False, False)],
)
def test_a_task_that_only_the_document_can_solve(
    encoder_path, tmp_path, semantic, me_informed, solves
):
    nlp = make_sentence_pipeline(encoder_path, semantic=semantic, me_informed=me_informed)
    score = train_and_score(nlp)
    assert score > 0.95 if solves else score < 0.8
    nlp.to_disk(tmp_path)
    text = "ask Ingrid Zbd . zbd called ."
    assert spacy.load(tmp_path)(text)._.entities == nlp(text)._.entities
    with pytest.raises(ValueError, match="can't be changed"):
        spacy.load(tmp_path, config={"components.doc_attention.semantic": not semantic})


def test_an_entity_shows_the_occurrences_that_it_attended_to(attention_nlp):
    doc = attention_nlp("ask Ingrid Zbd . zbd called .")
    [(text, start, end, weight)] = doc.ents[1]._.occurrences
    assert text == doc.text[start:end] == "Ingrid Zbd"
    assert 0.3 < weight <= 1.0
    assert doc._.entities[1]["occurrences"] == [doc.ents[1]._.occurrences[0]._asdict()]

    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [restored] = DocBin().from_bytes(stored).get_docs(spacy.vocab.Vocab())
    assert restored._.entities == doc._.entities
    joined = Doc.from_docs([attention_nlp("and so on"), doc])
    assert joined.ents[-1]._.occurrences == [(text, start + 10, end + 10, weight)]
    assert doc[4:].as_doc(copy_user_data=True).ents[0]._.occurrences == []


def test_a_full_name_is_attended_beyond_the_nearest_occurrences(attention_nlp):
    doc = attention_nlp("zbd called . " * 10 + "ask Ingrid Zbd . " + "zbd called . " * 40)
    assert "Ingrid Zbd" in [occurrence.text for occurrence in doc.ents[-1]._.occurrences]


def test_docs_of_a_batch_dont_attend_to_each_other(attention_nlp):
    texts = ["ask Ingrid Zbd . zbd called .", "", "ask Zbd company . zbd called ."]
    first, _, last = attention_nlp.pipe(texts)
    assert (list_entities(first)[1], list_entities(last)[1]) == (("zbd", "PERSON"), ("zbd", "ORG"))
    assert [occurrence[:3] for occurrence in last.ents[1]._.occurrences] == [("Zbd company", 4, 15)]


def test_work_is_linear_however_often_a_word_recurs(attention_nlp):
    def count_operations(repeats):
        with FlopCounterMode(display=False) as counter:
            attention_nlp("zbd called . " * repeats)
        return counter.get_total_flops()

    assert count_operations(2000) < 10.2 * count_operations(200)


def test_it_overrides_the_tagger_but_not_a_ruler(trained_path):
    nlp = spacy.load(trained_path)
    attention = nlp.get_pipe("doc_attention")
    with torch.no_grad():
        attention.network.linear.bias[0] += 1000
    assert list_entities(nlp("Mira lives in Oslo .", disable=["doc_attention"])) != []
    doc = nlp("Mira lives in Oslo .")
    assert list_entities(doc) == []
    assert doc.char_span(0, 4, "PERSON")._.confidence is None

    for position, word in (("before", "Oslo"), ("after", "lives")):
        ruler = nlp.add_pipe("entity_ruler", position, **{position: "context_tagger"})
        ruler.add_patterns([{"label": "LOC", "pattern": word}])
    assert list_entities(nlp("Mira lives in Oslo .")) == [("lives", "LOC"), ("Oslo", "LOC")]


def test_it_uses_the_augmented_states(trained):
    def get_weights(*disabled):
        doc = trained("ask Lima about Lima", disable=[*disabled, "doc_attention"])
        return trained.get_pipe("doc_attention").predict([doc])[0].weights.tolist()

    assert get_weights("context_tagger") == get_weights("reference_retriever") != get_weights()


def test_it_can_be_added_to_a_trained_pipeline_that_stays_frozen(
    encoder_path, index_path, tmp_path
):
    base = make_nlp(encoder_path, index_path, context_tagger={"reference_dropout": 0.0})
    examples = make_examples(base, SENTENCES, prepare=True)
    train_pipeline(base, examples, steps=25)
    base.to_disk(tmp_path / "base")
    corpus = tmp_path / "corpus.spacy"
    DocBin(docs=[eg.reference for eg in examples], store_user_data=True).to_disk(corpus)
    settings = {"paths.train": corpus, "paths.dev": corpus, "paths.model": tmp_path / "base"}
    settings = {name: str(path) for name, path in settings.items()} | {"training.max_steps": 100}

    nlp = init_nlp(spacy.util.load_config(CONFIG, overrides=settings))
    text = "ask Tomas Berg about the Copper Wren"
    before = base(text)._.entities
    assert nlp(text)._.entities == before != []

    encoder, encoder_inputs = nlp.get_pipe("globalner_encoder"), []
    encoder.network.register_forward_pre_hook(lambda _, inputs: encoder_inputs.extend(inputs[0]))
    nlp.update(examples, exclude=base.pipe_names)
    assert any(item.references for item in encoder_inputs)

    (tmp_path / "out").mkdir()
    train_loop(nlp, tmp_path / "out")
    nlp = spacy.load(tmp_path / "out/model-last")
    assert nlp(text, disable=["doc_attention"])._.entities == before != nlp(text)._.entities
    assert nlp.evaluate(examples)["ents_f"] == 1.0
