"""The tests on the simulated device. `test_devices` runs them in a process of their own."""

from functools import cache
from pathlib import Path

import pytest
import spacy
import torch

import spacy_globalner
from spacy_globalner.english import SIZES
from spacy_globalner.nn.crf import BiluoCRF

from ..util import make_examples, make_nlp, parse_json_lines, train_pipeline
from .simulation import DEVICE, DeviceTensor

CATALOGUE_PATH = Path(__file__).parents[2] / "examples/catalogue.jsonl"
TEXTS = [
    "finally got a copper wren last week",
    "Ingrid Holm joined Siemens in Lima last year. Holm was born in Norway.",
    "",
]
LINKED_SENTENCES = ["[Mira|PERSON|NIL] lives in [Oslo|LOC|Oslo] .", "Visit [Lima|LOC|Lima]"]


@pytest.fixture(params=[True, False], ids=["float64", "no_float64"])
def gpu(request, monkeypatch):
    monkeypatch.setattr(DeviceTensor, "has_float64", request.param)
    assert spacy.prefer_gpu()


@pytest.fixture(autouse=True)
def restore_cpu():
    yield
    spacy.require_cpu()


def get_devices(nlp):
    networks = [pipe.network for _, pipe in nlp.pipeline if hasattr(pipe, "network")]
    return {parameter.device for network in networks for parameter in network.parameters()}


def predict_entities(nlp, texts):
    """Return each entity's confidence, keyed by its text's index, offsets, label and link."""
    return {
        (index, entity.start, entity.end, entity.label_, entity.kb_id_): entity._.confidence
        for index, doc in enumerate(nlp.pipe(texts))
        for entity in doc.ents
    }


@cache
def predict_on_cpu(size):
    spacy.require_cpu()
    fp32 = {"components.globalner_encoder.model.precision": "fp32"}
    return predict_entities(spacy_globalner.load(CATALOGUE_PATH, size, config=fp32), TEXTS)


def test_the_device_rejects_what_a_gpu_rejects(gpu):
    tensor = torch.tensor([1.0, 2.0], device=DEVICE)
    assert (tensor * torch.arange(2, device=DEVICE)).tolist() == [0.0, 2.0]
    with pytest.raises(RuntimeError, match="same device"):
        tensor + torch.ones(2)
    with pytest.raises(RuntimeError, match="same device"):
        torch.ones(2)[tensor > 1]
    with pytest.raises(RuntimeError, match="non-blocking"):
        torch.ones(2).to(DEVICE, non_blocking=True)
    with pytest.raises(TypeError, match="numpy"):
        tensor.numpy()
    if DeviceTensor.has_float64:
        assert tensor.double().dtype == torch.float64
    else:
        with pytest.raises(TypeError, match="float64"):
            tensor.double()


@pytest.mark.parametrize("size", SIZES)
def test_a_shipped_pipeline_predicts_as_on_the_cpu(gpu, size):
    nlp = spacy_globalner.load(CATALOGUE_PATH, size)
    assert get_devices(nlp) == {DEVICE}
    entities = predict_entities(nlp, TEXTS)
    assert any(kb_id for *_, kb_id in entities)
    assert entities == pytest.approx(predict_on_cpu(size), abs=1e-3)


def test_a_pipeline_trains_on_the_device_and_loads_on_the_cpu(
    gpu, encoder_path, index_path, tmp_path
):
    nlp = make_nlp(encoder_path, index_path, model={"knowledge_base": True})
    nlp.add_pipe("doc_attention", config={"learn_rate_factor": 3.0})
    nlp.add_pipe("reference_linker", config={"learn_rate_factor": 0.5})
    examples = make_examples(nlp, LINKED_SENTENCES, prepare=True)
    first_losses = train_pipeline(nlp, examples, steps=1)
    last_losses = train_pipeline(nlp, examples, steps=9, initialize=False)
    assert get_devices(nlp) == {DEVICE}
    for name in ("mention_detector", "context_tagger", "doc_attention", "reference_linker"):
        assert last_losses[name] < first_losses[name] / 2, name

    texts = [example.text for example in examples]
    entities = predict_entities(nlp, texts)
    assert entities
    nlp.to_disk(tmp_path)
    spacy.require_cpu()
    assert predict_entities(spacy.load(tmp_path), texts) == pytest.approx(entities, abs=1e-3)


def test_the_tag_command_uses_the_device(globalner):
    Path("texts.txt").write_text(TEXTS[1])
    DeviceTensor.operator_counts.clear()
    (record,) = parse_json_lines(globalner("tag", "texts.txt", "--size", "small", "--gpu-id", 0))
    assert record["entities"][0]["text"] == "Ingrid Holm"
    assert DeviceTensor.operator_counts.total()


def count_crf_operators(word_count):
    crf = BiluoCRF(18).to(DEVICE)
    emissions = torch.randn(word_count, len(crf.transitions)).to(DEVICE).requires_grad_()
    allowed = torch.ones_like(emissions, dtype=torch.bool)
    DeviceTensor.operator_counts.clear()
    crf.viterbi_decode(emissions, [word_count])
    crf.compute_posterior(emissions, [word_count]).decode_best_spans(0.5, 64)
    crf.compute_loss(emissions, [word_count], allowed).sum().backward()
    return DeviceTensor.operator_counts.total()


def test_the_crf_launches_no_kernels_per_word():
    assert count_crf_operators(500) == count_crf_operators(5) < 100
