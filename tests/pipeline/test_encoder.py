import pytest
import spacy
import torch
from thinc.api import Adam
from transformers import AutoConfig, AutoModel, AutoTokenizer

from spacy_globalner.nn import linear
from spacy_globalner.nn.encoder import EncoderInput, PieceSequence
from spacy_globalner.nn.gradients import GradientAccumulator
from spacy_globalner.nn.pieces import MAX_WORD_PIECES, PieceTokenizer

from ..util import SENTENCES, list_entities, make_examples, make_nlp, train_pipeline

LISTENER = {
    "@architectures": "spacy-transformers.TransformerListener.v1",
    "pooling": {"@layers": "reduce_mean.v1"},
}


def copy_weights(nlp):
    network = nlp.get_pipe("globalner_encoder").network
    return {name: weight.detach().clone() for name, weight in network.named_parameters()}


def find_changed_weights(before, after):
    return {name for name in before if not torch.equal(before[name], after[name])}


@pytest.fixture
def make_pipeline(encoder_path, index_path):
    """Create the same initialized pipeline each time, with examples that are all re-encoded."""

    def make(doc_attention=None, **model):
        tagger = {"reference_dropout": 0.0}
        nlp = make_nlp(encoder_path, index_path, model=model, context_tagger=tagger)
        if doc_attention is not None:
            nlp.add_pipe("doc_attention", config=doc_attention)
        examples = make_examples(nlp, SENTENCES, prepare=True)
        nlp.initialize(lambda: examples)
        return nlp, examples

    return make


def test_shared_gradient_equals_a_single_graphs(make_pipeline, monkeypatch):
    nlp, examples = make_pipeline(doc_attention={})
    encoder = nlp.get_pipe("globalner_encoder")
    nlp.update(examples, sgd=False)
    encoder.flush_pending_update()
    shared = {n: p.grad for n, p in encoder.network.named_parameters() if p.grad is not None}

    # With nothing detached, both passes and all heads are one graph.
    monkeypatch.setattr(GradientAccumulator, "record", lambda self, output: output)
    nlp, examples = make_pipeline(doc_attention={})
    encoder = nlp.get_pipe("globalner_encoder")
    encoder.update(examples)
    encodings = encoder.get_encodings([example.predicted for example in examples], train=True)
    heads = map(nlp.get_pipe, ["mention_detector", "context_tagger", "doc_attention"])
    loss = sum(head.get_loss(examples, encodings) for head in heads)
    (loss / sum(len(example) for example in examples)).backward()
    single = {n: p.grad for n, p in encoder.network.named_parameters() if p.grad is not None}

    assert single["source_embedding.weight"].abs().sum() > 0
    torch.testing.assert_close(shared, single)


def test_update_with_an_optimizer_steps_as_the_training_loop_does(make_pipeline):
    nlp, examples = make_pipeline()
    before = copy_weights(nlp)
    train_pipeline(nlp, examples, steps=3, initialize=False)

    loop, examples = make_pipeline()
    optimizer = Adam(0.003)
    for _ in range(3):
        loop.update(examples, sgd=False)
        for _, pipe in loop.pipeline:
            if pipe.is_trainable:
                pipe.finish_update(optimizer)
    assert find_changed_weights(before, copy_weights(nlp))
    torch.testing.assert_close(copy_weights(nlp), copy_weights(loop))


def test_annotating_components_dont_change_the_gradient(make_pipeline):
    plain, examples = make_pipeline()
    train_pipeline(plain, examples, steps=2, initialize=False)
    annotating, examples = make_pipeline()
    annotates = ["globalner_encoder", "mention_detector"]
    train_pipeline(annotating, examples, steps=2, initialize=False, annotates=annotates)
    torch.testing.assert_close(copy_weights(annotating), copy_weights(plain))


@pytest.mark.parametrize("trigger", ["update", "save"])
def test_a_step_after_a_frozen_head_waits_for_an_update_or_save_but_not_inference(
    make_pipeline, trigger
):
    nlp, examples = make_pipeline()
    before = copy_weights(nlp)
    train_pipeline(nlp, examples, steps=1, initialize=False, exclude=["context_tagger"])
    nlp("Mira called .")
    assert not find_changed_weights(before, copy_weights(nlp))
    if trigger == "update":
        nlp.update(examples, sgd=False)
    else:
        nlp = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert find_changed_weights(before, copy_weights(nlp))
    assert nlp("Mira called .").has_annotation("ENT_IOB")


def test_heads_learn_on_a_frozen_encoder(make_pipeline):
    nlp, examples = make_pipeline()
    before = copy_weights(nlp)
    first, last = (
        train_pipeline(nlp, examples, steps, initialize=False, exclude=["globalner_encoder"])
        for steps in (1, 40)
    )
    assert last["context_tagger"] < first["context_tagger"] / 2
    assert not find_changed_weights(before, copy_weights(nlp))


def test_frozen_layers_are_unchanged(make_pipeline):
    nlp, examples = make_pipeline(frozen_layers=1)
    before = copy_weights(nlp)
    train_pipeline(nlp, examples, steps=1, initialize=False)
    changed_names = find_changed_weights(before, copy_weights(nlp)) - {"source_embedding.weight"}
    assert changed_names
    assert all(".layer.1." in name for name in changed_names)


@pytest.mark.parametrize("model", [{"lora_rank": 4}, {"precision": "bf16"}])
def test_lora_and_bf16_overfit_and_reload(make_pipeline, model, tmp_path):
    nlp, examples = make_pipeline(**model)
    before = copy_weights(nlp)
    train_pipeline(nlp, examples, steps=80, initialize=False)
    if "lora_rank" in model:
        changed_names = find_changed_weights(before, copy_weights(nlp))
        assert all("lora" in name for name in changed_names if name.startswith("transformer."))
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).evaluate(examples)["ents_f"] == 1.0


@pytest.mark.parametrize(
    "family", ["roberta", "distilbert", "modernbert", "deberta-v2", "electra", "albert", "mpnet"]
)
def test_other_encoders_train_and_reload(family, encoder_path, index_path, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(encoder_path)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(family, vocab_size=len(tokenizer), pad_token_id=0, **sizes)
    for part in (tokenizer, AutoModel.from_config(config)):
        part.save_pretrained(tmp_path / "encoder")
    nlp = make_nlp(str(tmp_path / "encoder"), index_path, mention_reranker={"layer": 1})
    examples = make_examples(nlp, SENTENCES, prepare=True)
    first = train_pipeline(nlp, examples, steps=1)
    last = train_pipeline(nlp, examples, steps=30, initialize=False)
    assert last["mention_detector"] < first["mention_detector"] / 2
    nlp.to_disk(tmp_path / "saved")
    text = "Mira lives in Oslo ."
    assert spacy.load(tmp_path / "saved")(text)._.entities == nlp(text)._.entities != []


def test_stock_ner_can_listen(encoder_path, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("globalner_encoder", config={"model": {"name": encoder_path}})
    model = {"tok2vec": LISTENER, "use_upper": False}
    nlp.add_pipe("ner", config={"model": model})
    examples = make_examples(nlp, [*SENTENCES, "", "Visit \n [Lima|LOC]"])
    nlp.initialize(lambda: examples)
    before = copy_weights(nlp)
    train_pipeline(nlp, examples, steps=80, initialize=False)
    nlp.to_disk(tmp_path)
    assert find_changed_weights(before, copy_weights(nlp))
    doc = spacy.load(tmp_path)("Mira lives in Oslo .")
    assert list_entities(doc) == [("Mira", "PERSON"), ("Oslo", "LOC")]


def test_hidden_states_are_those_of_the_first_pieces(trained):
    network = trained.get_pipe("globalner_encoder").network.eval()
    tokenizer = network.tokenizer
    words = tokenizer.encode_words(["Mira", "xyz", "Oslo"])
    ids = [
        *tokenizer.prefix_ids,
        *(piece for word in words for piece in word),
        *tokenizer.suffix_ids,
    ]
    hidden = network.encode_sequences([PieceSequence(ids, [], range(len(ids)))])
    vectors = network([EncoderInput(words * 3, 0, 9), EncoderInput(words, 1, 3)])
    torch.testing.assert_close(vectors[9:], hidden[[2, 5]])


def test_the_source_embedding_changes_the_output(trained):
    network = trained.get_pipe("globalner_encoder").network.eval()
    words, text = (
        network.tokenizer.encode_words(["Mira"]),
        network.tokenizer.encode_text("a singer"),
    )
    known, new, other = (
        network([EncoderInput(words, 0, 1, [(s, text)])]) for s in ("catalogue", "a", "b")
    )
    assert not torch.allclose(known, new)
    assert torch.equal(new, other)


def test_hidden_states_are_released_after_the_last_component(trained):
    doc = trained("Mira lives in Oslo .")
    assert doc not in trained.get_pipe("globalner_encoder").cache
    assert len(doc.to_bytes()) < 4000


@pytest.mark.parametrize(
    "name",
    ["FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base", "google-bert/bert-base-cased"],
)
def test_real_tokenizers_give_no_word_a_special_token(name):
    original = AutoTokenizer.from_pretrained(name)
    tokenizer = PieceTokenizer(original.backend_tokenizer.to_str())
    text = "Mira lives in Skarsvåg"
    assert tokenizer.prefix_ids + tokenizer.encode_text(
        text
    ) + tokenizer.suffix_ids == original.encode(f" {text}" if "/roberta" in name else text)
    special_ids = set(original.all_special_ids) - {original.unk_token_id}
    for pieces in tokenizer.encode_words(
        [*original.all_special_tokens, "a</s>b", "\u200b", "x" * 8000]
    ):
        assert 1 <= len(pieces) <= MAX_WORD_PIECES
        assert special_ids.isdisjoint(pieces)


def test_onednn_layers_agree_with_torchs_own(monkeypatch):
    monkeypatch.setattr(linear, "_is_onednn_faster", torch.backends.mkldnn.is_available)
    model = torch.nn.Sequential(torch.nn.Linear(8, 5), torch.nn.Linear(5, 3, bias=False))
    rows = torch.randn(4, 2, 8).transpose(0, 1)
    expected = model(rows)
    linear.use_onednn(model)
    with torch.no_grad():
        torch.testing.assert_close(model(rows), expected)
    assert model(rows).requires_grad


def test_cached_bf16_weights_follow_load_state_dict():
    layer, inputs = linear.OneDnnLinear(4, 3).requires_grad_(False), torch.randn(2, 4)
    for _ in range(2):
        layer.load_state_dict(torch.nn.Linear(4, 3).state_dict())
        with torch.autocast("cpu", torch.bfloat16):
            assert layer(inputs).equal(torch.nn.functional.linear(inputs, layer.weight, layer.bias))
