import pytest
import spacy
import torch

from spacy_globalner.nn.encoder import EncoderInput

from ..util import (
    SENTENCES,
    list_entities,
    make_doc,
    make_examples,
    make_nlp,
    save_encoder,
    train_pipeline,
)

ENCODER = "globalner_encoder"


@pytest.fixture(scope="module")
def pipeline_path(tmp_path_factory):
    """A four-layer int8 pipeline with one probe, overfitted on SENTENCES."""
    encoder_path = save_encoder(tmp_path_factory.mktemp("deep"), layer_count=4)
    model = {"train_exits": True, "exit_threshold": 0.98, "knowledge_base": True}
    nlp = make_nlp(encoder_path, model=model | {"precision": "int8"})
    train_pipeline(nlp, make_examples(nlp, SENTENCES), steps=80)
    path = tmp_path_factory.mktemp("exits")
    nlp.to_disk(path)
    return path


def load_pipeline(path, **settings):
    overrides = {f"components.{ENCODER}.model.{key}": value for key, value in settings.items()}
    return spacy.load(path, config=overrides)


def count_upper_rows(nlp, references=()):
    """Return the number of pieces of "Mira lives in Oslo ." that the third layer processes."""
    encoder, row_counts = nlp.get_pipe(ENCODER), []
    encoding = encoder.predict([nlp.make_doc("Mira lives in Oslo .")])[0]
    item = EncoderInput(encoding.pieces, 0, 5, references, encoding.features)
    layer = encoder.network.transformer.encoder.layer[2]
    with layer.register_forward_hook(lambda _, __, output: row_counts.append(len(output))):
        encoder.encode([item], train=False)
    return sum(row_counts)


def test_only_names_and_special_tokens_reach_the_upper_layers(pipeline_path):
    nlp = load_pipeline(pipeline_path)
    assert count_upper_rows(nlp) == 4
    for gold in (make_doc(nlp, markup) for markup in SENTENCES):
        assert list_entities(nlp(gold.text)) == list_entities(gold)


def test_null_threshold_switches_exits_off(pipeline_path):
    assert count_upper_rows(load_pipeline(pipeline_path, exit_threshold=None)) == 7


def test_no_word_exits_beside_a_reference(pipeline_path):
    assert count_upper_rows(load_pipeline(pipeline_path), [("", [9])]) == 9


def test_states_are_independent_of_the_batch(pipeline_path):
    nlp = load_pipeline(pipeline_path)
    encoder = nlp.get_pipe(ENCODER)
    docs = [make_doc(nlp, markup) for markup in [*SENTENCES, "", "in", "Zürich " * 70]]
    for doc, together in zip(docs, encoder.predict(docs), strict=True):
        assert torch.equal(encoder.predict([doc])[0].hidden_states, together.hidden_states)


def test_training_without_the_probes_disables_them(pipeline_path, tmp_path):
    nlp = load_pipeline(pipeline_path, train_exits=False)
    assert count_upper_rows(nlp) == 4
    train_pipeline(nlp, make_examples(nlp, SENTENCES), steps=1, initialize=False)
    nlp.to_disk(tmp_path)
    assert count_upper_rows(nlp) == count_upper_rows(spacy.load(tmp_path)) == 7


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"exit_threshold": 1.0}, "below 1, got 1.0"), ({"train_exits": True}, "more than 2 layers")],
)
def test_invalid_settings_raise_an_error(encoder_path, settings, message):
    with pytest.raises(ValueError, match=message):
        make_nlp(encoder_path, model=settings).get_pipe(ENCODER).initialize(list)
