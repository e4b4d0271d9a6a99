import pytest
import spacy
import torch
from thinc.api import Adam

from ..util import SENTENCES, make_examples, make_nlp

make_averager = spacy.registry.callbacks.get("spacy-globalner.AverageWeights.v1")


def test_a_run_ends_on_the_mean_of_its_later_weights(encoder_path, tmp_path):
    nlp = make_nlp(encoder_path, model={"precision": "int8", "lora_rank": 2})
    examples = make_examples(nlp, SENTENCES)
    nlp.initialize(lambda: examples)

    def get_weights():
        parameters = [weight for _, pipe in nlp.pipeline for weight in pipe.network.parameters()]
        return torch.cat([weight.detach().flatten() for weight in parameters])

    average, optimizer, history = make_averager(6, 0.5), Adam(0.01), []
    for step in range(7):
        history.append(get_weights())
        average(nlp, {"step": step, "epoch": 0})
        optimizer.learn_rate = 0.01 * (step < 6)
        nlp.update(examples, sgd=optimizer)
    torch.testing.assert_close(get_weights(), torch.stack(history[3:]).mean(0))
    assert not torch.allclose(get_weights(), history[-1])
    nlp.to_disk(tmp_path)
    scores = [
        pipeline(examples[0].text).spans["mentions"].attrs["scores"]
        for pipeline in (nlp, spacy.load(tmp_path))
    ]
    assert scores[0] == scores[1]


def test_averaging_requires_max_steps():
    with pytest.raises(ValueError, match="requires max_steps >= 1, got 0"):
        make_averager(0)
