"""The whole pipeline on hard input, out of order, and stored."""

import json
import os
import pickle
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_globalner import Reference
from spacy_globalner.references import attach_indexes
from spacy_globalner.sources.collection import Entry
from spacy_globalner.sources.index.tantivy.indexing import build_index

from ..util import (
    SENTENCES,
    WORDS,
    list_entities,
    make_examples,
    make_nlp,
    run_python,
    train_pipeline,
)

TEXT = "ask Tomas Berg about the Copper Wren"


def assert_same_entities(doc, other):
    assert list_entities(doc) == list_entities(other)
    confidences = [entity._.confidence for entity in other.ents]
    assert [entity._.confidence for entity in doc.ents] == pytest.approx(confidences, abs=1e-3)


def test_an_entity_has_its_references(trained):
    doc = trained(TEXT)
    person, product = doc._.entities
    assert person["references"] == []
    [reference] = product["references"]
    assert TEXT[product["start"] : product["end"]] == reference["query"] == "Copper Wren"
    assert (reference["source"], reference["url"]) == ("catalogue", "https://x.test/1")
    assert doc.ents[1]._.references == doc._.references == [Reference(**reference)]
    assert json.loads(json.dumps(doc._.entities)) == doc._.entities


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.one_of(st.sampled_from(WORDS), st.text(max_size=5)), max_size=120))
def test_any_text_is_tagged_identically_alone_in_a_batch_and_after_docbin(trained, words):
    text = " ".join(words)
    doc = trained(text)
    assert doc.text == text
    for entity in doc._.entities:
        assert text[entity["start"] : entity["end"]] == entity["text"]
        assert not doc.char_span(entity["start"], entity["end"])[0].is_space
        assert 0.0 <= entity["confidence"] <= 1.0
    assert_same_entities(list(trained.pipe([TEXT, text, "", "Visit Lima " * 30]))[1], doc)
    stored = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [restored] = DocBin().from_bytes(stored).get_docs(spacy.vocab.Vocab())
    assert restored._.entities == doc._.entities
    assert restored.spans["mentions"].attrs == doc.spans["mentions"].attrs


def test_whitespace_and_invisible_words_change_nothing(trained):
    with_whitespace = trained("Mira lives" + " \r\n " * 900 + "in Oslo .")
    assert_same_entities(with_whitespace, trained("Mira lives in Oslo ."))
    invisible = Doc(trained.vocab, words=["Visit", "\u200b", "\u00ad", "Lima"])
    assert list_entities(trained(invisible)) == [("Lima", "LOC")]
    assert (
        list_entities(trained(TEXT.replace("Copper ", "Copper\n   ") + "\n\n"))[1][0]
        == "Copper\n   Wren"
    )
    assert [doc.ents for doc in trained.pipe(["", "   "])] == [(), ()]


def test_a_name_is_whole_wherever_a_window_ends(encoder_path):
    nlp = make_nlp(encoder_path)
    markups = [f"{'so ' * n}[Bank of New Zealand|ORG]{' on' * (110 - n)}" for n in range(110)]
    train_pipeline(nlp, make_examples(nlp, markups[::7]), steps=40)
    for example in make_examples(nlp, [*markups, "so " * 2100 + "[Bank of New Zealand|ORG] on"]):
        assert list_entities(nlp(example.text)) == [("Bank of New Zealand", "ORG")]


def test_references_longer_than_max_pieces_are_truncated(trained):
    doc = trained.make_doc("Visit Lima")
    doc._.references = [Reference(f"a city [SEP] {n} " * 200, start=6, end=10) for n in range(3)]
    assert trained(doc, disable=["reference_retriever", "mention_reranker"]).has_annotation(
        "ENT_IOB"
    )


def test_a_doc_retokenized_between_components_is_re_encoded(trained):
    doc = trained.get_pipe("globalner_encoder")(trained.make_doc("Mira lives in Os lo ."))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    fresh = Doc(trained.vocab, words=[token.text for token in doc])
    assert_same_entities(trained(doc, disable=["globalner_encoder"]), trained(fresh))


def test_evidence_moves_with_the_text(trained):
    doc = trained(TEXT)
    joined = Doc.from_docs([trained("Mira called ."), doc])
    sliced = doc[4:].as_doc(copy_user_data=True)
    assert doc[:4].as_doc(copy_user_data=True)._.references == []
    for moved in (joined, sliced):
        entity = moved.ents[-1]
        assert entity._.confidence == doc.ents[-1]._.confidence
        assert [moved.text[r.start : r.end] for r in entity._.references] == ["Copper Wren"]


def test_threads_forks_and_pickles_give_equal_results(trained):
    texts = [TEXT, "Visit Lima", "Mira lives in Oslo ."] * 4
    with ThreadPoolExecutor(4) as pool:
        threaded = list(pool.map(trained, texts))
    forked = list(trained.pipe(texts, n_process=2, batch_size=3))
    unpickled = list(pickle.loads(pickle.dumps(trained)).pipe(texts))
    for text, *docs in zip(texts, threaded, forked, unpickled, strict=True):
        for doc in docs:
            assert_same_entities(doc, trained(text))
            assert [r.text for r in doc._.references] == [
                r.text for r in trained(text)._.references
            ]


def test_spawned_processes_give_equal_results_with_an_open_index(trained, trained_path):
    code = (
        "import json, multiprocessing, spacy, sys; multiprocessing.set_start_method('spawn');"
        "nlp = spacy.load(sys.argv[1]); nlp(sys.argv[2]);"
        "docs = nlp.pipe([sys.argv[2]] * 2, n_process=2, batch_size=1);"
        "print(json.dumps([[r.text for r in doc.ents[-1]._.references] for doc in docs]))"
    )
    expected = [reference.text for reference in trained(TEXT).ents[-1]._.references]
    assert (
        json.loads(run_python("-c", code, trained_path, TEXT).stdout) == [expected] * 2 != [[], []]
    )


def test_a_saved_pipeline_needs_no_import_no_hub_and_no_other_directory(
    encoder_path, index_path, tmp_path
):
    shutil.copytree(encoder_path, tmp_path / "deleted/encoder")
    shutil.copytree(index_path, tmp_path / "deleted/index")
    nlp = make_nlp(str(tmp_path / "deleted/encoder"), tmp_path / "deleted/index")
    train_pipeline(nlp, make_examples(nlp, SENTENCES, prepare=True), steps=40)
    nlp.to_disk(tmp_path / "saved")
    expected = nlp(TEXT)
    shutil.rmtree(tmp_path / "deleted")
    (tmp_path / "saved").rename(tmp_path / "moved")
    code = f"import spacy; spacy.load('moved')({TEXT!r}).to_disk('doc')"
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    run_python("-c", code, cwd=tmp_path, env=offline)
    doc = Doc(spacy.vocab.Vocab()).from_disk(tmp_path / "doc")
    assert_same_entities(doc, expected)
    assert doc.ents[-1]._.references[0].title == "Copper Wren"


def test_a_pipeline_can_use_another_index(trained_path, tmp_path):
    build_index([Entry("Lima", "Lima is a river")], tmp_path / "new")
    setting = "components.reference_retriever.sources.catalogue.path"
    overridden = spacy.load(trained_path, config={setting: str(tmp_path / "new")})
    attached = spacy.load(trained_path)
    attached("Visit Lima")
    attach_indexes(attached, {"catalogue": tmp_path / "new"})
    attached.to_disk(tmp_path / "saved")
    for nlp in (overridden, attached):
        assert [r.text for r in nlp("Visit Lima")._.references] == ["Lima is a river"]
    shutil.rmtree(tmp_path / "new")
    assert spacy.load(tmp_path / "saved")("Visit Lima")._.references[0].text == "Lima is a river"
    with pytest.raises(ValueError, match="no index at"):
        spacy.load(trained_path, config={setting: str(tmp_path / "new")})


def test_saving_over_the_loaded_directory_loses_nothing(trained_path, tmp_path):
    shutil.copytree(trained_path, tmp_path / "copy")
    spacy.load(tmp_path / "copy").to_disk(tmp_path / "copy")
    assert spacy.load(tmp_path / "copy")("Visit Lima")._.references


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("globalner_encoder/weights.safetensors", "abc", "'globalner_encoder' is truncated"),
        ("context_tagger/cfg", '{"format": 99}', "format 99.*Upgrade"),
        ("reference_retriever/sources.json", '{"format": 99}', "format 99.*Upgrade"),
    ],
)
def test_a_corrupt_or_newer_pipeline_is_rejected(trained_path, tmp_path, file, content, message):
    shutil.copytree(trained_path, tmp_path / "copy")
    (tmp_path / "copy" / file).write_text(content)
    with pytest.raises(ValueError, match=message):
        spacy.load(tmp_path / "copy")


@pytest.mark.parametrize(
    ("pipes", "message"),
    [
        (["context_tagger"], "needs a `globalner_encoder`"),
        (["mention_detector", "globalner_encoder"], "needs a `globalner_encoder`"),
        (["reference_retriever"], "Put a `mention_detector`"),
        (["globalner_encoder", "context_tagger"], "'globalner_encoder' has no weights"),
        (
            ["globalner_encoder", "context_tagger", "reference_retriever"],
            "'reference_retriever' must come before 'context_tagger'",
        ),
    ],
)
def test_a_missing_component_is_named(pipes, message):
    nlp = spacy.blank("en")
    for name in pipes:
        nlp.add_pipe(name)
    with pytest.raises(ValueError, match=message):
        nlp("Visit Lima")


def test_sourcing_works_only_with_the_heads_own_encoder(trained_path, encoder_path):
    source = spacy.load(trained_path)
    nlp = spacy.blank("en")
    for name in source.pipe_names:
        nlp.add_pipe(name, source=source)
    assert list_entities(nlp("Visit Lima")) == [("Lima", "LOC")]

    other = spacy.blank("en")
    other.add_pipe("globalner_encoder", config={"model": {"name": encoder_path}})
    other.initialize()
    other.add_pipe("context_tagger", source=source)
    with pytest.raises(ValueError, match="trained with other weights"):
        other("Visit Lima")
