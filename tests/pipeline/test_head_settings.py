"""The heads' `model`, `label_groups` and `share_head` settings."""

import pickle

import pytest
import spacy
import torch
from spacy.tokens import Span

from spacy_globalner.nn.crf import BiluoCRF
from spacy_globalner.nn.head import TaggingHead
from spacy_globalner.pipeline.base.tag_mask import make_tag_mask
from spacy_globalner.segmentation import Segmentation

from ..util import SENTENCES, list_entities, make_doc, make_examples, train_pipeline

SHARED = {"components.mention_detector.share_head": True}


class NormalizedHead(TaggingHead):
    def __init__(self, hidden_width, label_count):
        super().__init__(hidden_width, label_count)
        self.norm = torch.nn.LayerNorm(hidden_width)

    def forward(self, hidden_states, dropout=0.0):
        return super().forward(self.norm(hidden_states), dropout)


def make_pipeline(encoder_path, **configs):
    nlp = spacy.blank("en")
    nlp.add_pipe("globalner_encoder", config={"model": {"name": str(encoder_path)}})
    for name, config in configs.items():
        nlp.add_pipe(name, config=config)
    return nlp


@pytest.fixture
def crf_calls(monkeypatch):
    """The names of the CRF's methods, once for each call."""
    calls = []
    for name in ("compute_posterior", "compute_loss"):

        def record_call(*arguments, name=name, method=getattr(BiluoCRF, name)):  # noqa: B008
            calls.append(name)
            return method(*arguments)

        monkeypatch.setattr(BiluoCRF, name, record_call)
    return calls


def test_registered_heads_train_and_reload(encoder_path, tmp_path):
    spacy.registry.architectures.register("test.NormalizedHead.v1", func=lambda: NormalizedHead)
    tagger = {"model": {"@architectures": "test.NormalizedHead.v1"}}
    attention = {"model": {"attention_width": 8}}
    nlp = make_pipeline(encoder_path, context_tagger=tagger, doc_attention=attention)
    train_pipeline(nlp, make_examples(nlp, ["Visit [Lima|LOC]"]), steps=30)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert isinstance(loaded.get_pipe("context_tagger").network, NormalizedHead)
    assert loaded.get_pipe("doc_attention").network.semantic.query.out_features == 8
    assert list_entities(loaded("Visit Lima")) == [("Lima", "LOC")]


def test_a_label_group_allows_each_of_its_labels(encoder_path):
    groups = {"PLACE": ["GPE", "LOC"]}
    nlp = make_pipeline(encoder_path, context_tagger={"label_groups": groups})
    [example] = make_examples(nlp, ["[Mira|PERSON] visits [Lima|PLACE]"])
    nlp.initialize(lambda: [example])
    assert nlp.get_pipe("context_tagger").labels == ("GPE", "LOC", "PERSON")
    assert nlp.update([example])["context_tagger"] > 0
    label_ids = {"GPE": 0, "LOC": 1, "PERSON": 2}
    mask = make_tag_mask(example, Segmentation(example.predicted), label_ids, 3, groups)
    assert [row.nonzero()[:, 0].tolist() for row in mask] == [[12], [0], [4, 8]]


def test_a_shared_head_has_one_loss_and_one_posterior(encoder_path, crf_calls, tmp_path):
    nlp = make_pipeline(encoder_path, mention_detector={"share_head": True}, context_tagger={})
    train_pipeline(nlp, make_examples(nlp, ["Visit [Lima|LOC]"]), steps=30)
    assert crf_calls == ["compute_loss"] * 30
    crf_calls.clear()
    assert list_entities(nlp("Visit Lima")) == [("Lima", "LOC")]
    assert crf_calls == ["compute_posterior"]
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path, exclude=["context_tagger"]), pickle.loads(pickle.dumps(nlp))):
        doc = copy("Visit Lima")
        assert [span.text for span in doc.spans["mentions"]] == ["Lima"]


@pytest.mark.parametrize(
    "settings", [{}, {"temperature": 2.0}, {"min_confidence": None}, {"calibration": [[0.9, 0.6]]}]
)
def test_a_shared_head_predicts_as_a_copy_does(trained_path, settings):
    overrides = {f"components.context_tagger.{key}": value for key, value in settings.items()}
    shared = spacy.load(trained_path, config=overrides | SHARED)
    copied = spacy.load(trained_path, config=overrides)
    copied.get_pipe("mention_detector").initialize(list, nlp=copied, copy_from="context_tagger")

    def tag_texts(nlp, has_preset):
        docs = [nlp.make_doc(make_doc(nlp, markup).text) for markup in SENTENCES]
        if has_preset:
            docs[0].set_ents([Span(docs[0], 0, 1, "PRESET")], default="unmodified")
        return [doc._.entities for doc in nlp.pipe([nlp.make_doc(""), *docs])]

    for has_preset in (False, True):
        assert tag_texts(shared, has_preset) == tag_texts(copied, has_preset)


def test_an_untyped_detector_cannot_share_the_head(encoder_path):
    with pytest.raises(ValueError, match="`share_head` needs `typed = true`"):
        make_pipeline(encoder_path, mention_detector={"share_head": True, "typed": False})
