import pytest
import spacy
from thinc.compat import has_cupy_gpu

from ..util import SENTENCES, make_examples, make_nlp, train_pipeline


@pytest.mark.skipif(not has_cupy_gpu, reason="needs a CUDA GPU and cupy")
def test_a_pipeline_trained_on_the_gpu_loads_on_the_cpu(encoder_path, index_path, tmp_path):
    spacy.require_gpu()
    try:
        nlp = make_nlp(encoder_path, index_path)
        nlp.add_pipe("doc_attention", config={"learn_rate_factor": 3.0})
        examples = make_examples(nlp, SENTENCES, prepare=True)
        train_pipeline(nlp, examples, steps=120)
        assert nlp.get_pipe("globalner_encoder").network.device.type == "cuda"
        assert nlp.evaluate(examples)["ents_f"] == 1.0
        nlp.to_disk(tmp_path)
        for precision in ("bf16", "int8"):
            config = {"components.globalner_encoder.model.precision": precision}
            assert spacy.load(tmp_path, config=config).evaluate(examples)["ents_f"] == 1.0
    finally:
        spacy.require_cpu()
    assert spacy.load(tmp_path).evaluate(examples)["ents_f"] == 1.0
