"""Unpadded and int8 execution of the transformer."""

import os
import pickle
from functools import partial

import numpy
import pytest
import spacy
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoConfig, AutoModel, AutoTokenizer

from spacy_globalner.nn import bert, int8, self_attention, transformer
from spacy_globalner.nn.encoder import EncoderInput
from spacy_globalner.nn.int8 import Int8Matmul, has_int8
from spacy_globalner.nn.knowledge import FEATURE_WIDTH
from spacy_globalner.nn.quantized_weights import dequantize_weights, quantize_weights
from spacy_globalner.registrations.training import make_transformer_encoder

from ..util import SENTENCES, list_entities, make_examples, make_nlp, run_python, train_pipeline

INT8 = {"components.globalner_encoder.model.precision": "int8"}
needs_int8 = pytest.mark.skipif(not has_int8(), reason="needs an x86 processor with AVX2")


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta", "distilbert"])
def model_path(request, encoder_path, tmp_path_factory):
    path, tokenizer = tmp_path_factory.mktemp("model"), AutoTokenizer.from_pretrained(encoder_path)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(request.param, vocab_size=len(tokenizer), **sizes)
    torch.manual_seed(0)
    for part in (tokenizer, AutoModel.from_config(config)):
        part.save_pretrained(path)
    return str(path)


def make_network(path, **options):
    network = make_transformer_encoder(path, **options)
    network.initialize()
    return network


def make_rows(lengths):
    return [
        EncoderInput([[5 + n + i, 9] for i in range(n)], n // 3, n, [("a", [7] * n)])
        for n in lengths
    ]


@pytest.mark.parametrize("uses_blocks", [False, True])
def test_unpadded_rows_match_padded_states_and_gradients(model_path, uses_blocks, monkeypatch):
    if uses_blocks:
        attention = partial(self_attention.BlockAttention, device=torch.device("cpu"))
        monkeypatch.setattr(bert, "SequenceAttention", attention)
    rng = numpy.random.default_rng(0)
    rows = [
        row._replace(features=rng.integers(3, size=(len(row.words), FEATURE_WIDTH)).astype("f"))
        for row in make_rows([7, 1, 30, 7])
    ]

    def compute_results():
        network = make_network(model_path)
        network.add_source("a")
        torch.manual_seed(0)
        for weight in network.knowledge.parameters():
            torch.nn.init.normal_(weight, std=0.02)
        trained = [weight for weight in network.parameters() if weight.requires_grad]
        vectors = network(rows)
        layers = [network.encode_pieces([[5, 6], [7]], layer) for layer in range(3)]
        gradients = torch.autograd.grad(vectors.sin().sum(), trained)
        return (vectors, layers, gradients), list(network.state_dict())

    actual, names = compute_results()
    monkeypatch.setattr(transformer, "is_supported", lambda config: False)
    expected, expected_names = compute_results()
    torch.testing.assert_close(actual, expected, atol=1e-3, rtol=1e-3)
    assert names == expected_names


def test_loading_imports_none_of_the_modelling_code_of_transformers():
    code = (
        "import sys, spacy_globalner; spacy_globalner.load(size='small')('Mira lives in Oslo.');"
        "print('transformers.modeling_utils' in sys.modules)"
    )
    assert run_python("-c", code).stdout.strip() == "False"


@needs_int8
def test_int8_is_near_fp32_and_the_same_to_the_bit_in_any_batch(model_path):
    exact, network = make_network(model_path), make_network(model_path, precision="int8")

    @settings(derandomize=True, max_examples=15, deadline=None)
    @given(st.lists(st.integers(1, 60), min_size=1, max_size=12))
    @torch.no_grad()
    def check(lengths):
        rows = make_rows(lengths)
        together = network(rows)
        assert together.equal(torch.cat([network([row]) for row in rows]))
        assert 0 < (together - exact(rows)).norm() / together.norm() < 0.02

    check()


@needs_int8
def test_an_outlier_channel_keeps_the_other_channels_precise():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(128, 32).requires_grad_(False), torch.randn(200, 128)
    inputs[:, 3] = 500 + 20 * inputs[:, 3]
    product = Int8Matmul(layer.weight, layer.bias, inputs[:100])
    actual, expected = product(inputs[100:]), layer(inputs[100:])
    assert (actual - expected).std() < 0.02 * expected.std(0).mean()


@needs_int8
def test_int8_does_not_overflow_without_vnni():
    code = (
        "import torch; from spacy_globalner.nn.int8 import Int8Matmul;"
        "product = Int8Matmul(torch.ones(64, 64), None, torch.zeros(1, 64));"
        "print(product(torch.ones(8, 64)).mean().item())"
    )
    printed = run_python("-c", code, env={**os.environ, "ONEDNN_MAX_CPU_ISA": "AVX2"}).stdout
    assert float(printed) == pytest.approx(64, rel=1e-3)


@needs_int8
def test_a_trained_pipeline_is_quantized_independently_of_its_first_input(trained, trained_path):
    texts = [example.text for example in make_examples(trained, SENTENCES)]
    nlp, other = (spacy.load(trained_path, config=INT8) for _ in range(2))
    other("zzz")
    for text in texts:
        assert list_entities(nlp(text)) == list_entities(trained(text))
    copy = pickle.loads(pickle.dumps(nlp))
    *actual, fp32 = (
        pipeline.get_pipe("globalner_encoder")
        .predict([pipeline.make_doc(texts[0])])[0]
        .hidden_states
        for pipeline in (nlp, other, copy, trained)
    )
    assert actual[0].equal(actual[1])
    assert actual[0].equal(actual[2])
    assert not actual[0].equal(fp32)
    assert nlp.get_pipe("globalner_encoder").to_bytes() == (
        trained.get_pipe("globalner_encoder").to_bytes()
    )


@pytest.mark.parametrize("lora_rank", [0, 4])
def test_int8_follows_the_weights_as_they_are_trained(encoder_path, lora_rank, tmp_path):
    nlp = make_nlp(encoder_path, model={"precision": "int8", "lora_rank": lora_rank})
    examples = make_examples(nlp, SENTENCES)
    train_pipeline(nlp, examples, steps=1)
    assert nlp.evaluate(examples)["ents_f"] < 0.5
    train_pipeline(nlp, examples, steps=100, initialize=False)
    assert nlp.evaluate(examples)["ents_f"] == 1.0
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(examples[0].text)._.entities == nlp(examples[0].text)._.entities


@needs_int8
@pytest.mark.parametrize("frozen", [{"lora_rank": 4}, {"frozen_layers": 1}])
def test_training_in_int8_has_nearly_the_gradients_of_fp32(model_path, frozen):
    gradients = []
    for precision in ("fp32", "int8"):
        torch.manual_seed(0)
        network = make_network(model_path, precision=precision, dropout=0.0, **frozen).train()
        words = network.tokenizer.encode_words(["Mira", "lives", "in", "Oslo", "."])
        vectors = network(
            [EncoderInput(words, 0, 5, [("web", words[3])]), EncoderInput(words[1:], 0, 4)]
        )
        (vectors * torch.linspace(-1, 1, vectors.numel()).sin().view(9, -1)).sum().backward()
        trained = [part for part in network.transformer.parameters() if part.requires_grad]
        gradients.append(torch.cat([part.grad.flatten() for part in trained]))
    assert not gradients[0].equal(gradients[1])
    assert (gradients[0] - gradients[1]).norm() < 0.05 * gradients[0].norm()


def test_an_encoder_of_fewer_layers_gives_that_layers_vectors(model_path):
    whole, truncated = make_network(model_path), make_network(model_path, layers=1)
    pieces = [whole.tokenizer.encode_text("Mira lives in Oslo")]
    with torch.no_grad():
        actual = truncated([EncoderInput(pieces, 0, 1)])
    torch.testing.assert_close(actual[0], whole.encode_pieces(pieces, 1)[0][1])
    with pytest.raises(ValueError, match="`layers` must be from 1 to 2"):
        make_network(model_path, layers=3)


def test_an_uncased_encoder_learns_from_letter_case(encoder_path, tmp_path):
    AutoModel.from_pretrained(encoder_path).save_pretrained(tmp_path / "uncased")
    tokenizer = AutoTokenizer.from_pretrained(encoder_path, do_lower_case=True)
    tokenizer.save_pretrained(tmp_path / "uncased")
    assert tokenizer.encode("river") == tokenizer.encode("River")
    nlp = make_nlp(str(tmp_path / "uncased"))
    markups = ["the river called", "the [River|PERSON] called", "the [RIVER|ORG] called"]
    examples = make_examples(nlp, markups)
    train_pipeline(nlp, examples, steps=80)
    nlp.to_disk(tmp_path / "saved")
    assert spacy.load(tmp_path / "saved").evaluate(examples)["ents_f"] == 1.0


def test_int8_is_disabled_if_the_onednn_operators_fail(monkeypatch):
    monkeypatch.setattr(torch.ops, "onednn", object())
    assert not int8.has_int8.__wrapped__()


def test_stored_int8_weights_are_close_to_the_originals():
    torch.manual_seed(0)
    weights = {"matrix": torch.randn(256, 128), "bias": torch.randn(256)}
    stored = quantize_weights(weights)
    assert stored["matrix"].dtype == torch.int8
    torch.testing.assert_close(dequantize_weights(stored), weights, atol=0.02, rtol=0)


def test_a_missing_tokenizer_library_is_named(encoder_path, monkeypatch):
    def raise_import_error(*args, **kwargs):
        raise ImportError("No module named 'sentencepiece'")

    monkeypatch.setattr(AutoTokenizer, "from_pretrained", raise_import_error)
    with pytest.raises(ValueError, match="pip install sentencepiece protobuf"):
        make_network(encoder_path)
