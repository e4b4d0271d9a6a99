"""The detector and the tagger: training, and the handling of gold annotation."""

import random

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_globalner.pipeline.base.tag_mask import make_tag_mask
from spacy_globalner.segmentation import Segmentation
from spacy_globalner.sources.collection import Entry
from spacy_globalner.sources.index.tantivy.indexing import build_index

from ..util import SENTENCES, list_entities, make_doc, make_examples, make_nlp, train_pipeline


def test_overfit_save_and_reload(trained, trained_path):
    from_bytes = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    for nlp in (trained, spacy.load(trained_path), from_bytes):
        for markup in SENTENCES:
            gold = make_doc(nlp, markup)
            doc = nlp(gold.text)
            assert list_entities(doc) == list_entities(gold)
            assert [(m.text, m.label_) for m in doc.spans["mentions"]] == list_entities(gold)
            assert all(0.9 < score <= 1.0 for score in doc.spans["mentions"].attrs["scores"])
            assert all(0.9 < entity._.confidence <= 1.0 for entity in doc.ents)
            assert doc._.entities == trained(gold.text)._.entities


def test_an_untyped_detector_is_confident_where_only_the_type_is_ambiguous(encoder_path, tmp_path):
    mentions_by_typed = {}
    for typed in (True, False):
        nlp = make_nlp(encoder_path, mention_detector={"typed": typed, "learn_rate_factor": 3.0})
        train_pipeline(nlp, make_examples(nlp, ["Visit [Lima|LOC]", "Visit [Lima|ORG]"]), steps=60)
        nlp.to_disk(tmp_path)
        doc = spacy.load(tmp_path)("Visit Lima")
        mentions = doc.spans["mentions"]
        assert [mention.text for mention in mentions] == ["Lima"]
        mentions_by_typed[typed] = mentions[0].label_, mentions.attrs["scores"][0]
    assert mentions_by_typed[False] == ("MENTION", pytest.approx(1.0, abs=0.05))
    assert mentions_by_typed[True][1] == pytest.approx(0.5, abs=0.15)


def test_a_detector_copies_a_trained_tagger(trained_path, tmp_path):
    nlp = spacy.load(trained_path, exclude=["mention_detector"])
    detector = nlp.add_pipe("mention_detector", after="globalner_encoder")
    detector.initialize(list, nlp=nlp, copy_from="context_tagger")
    assert detector.network is not nlp.get_pipe("context_tagger").network
    nlp.to_disk(tmp_path)
    gold = make_doc(nlp, SENTENCES[0])
    doc = spacy.load(tmp_path)(gold.text)
    assert [(span.text, span.label_) for span in doc.spans["mentions"]] == list_entities(gold)


@pytest.mark.parametrize(
    ("config", "name", "message"),
    [
        ({}, "absent", "got 'absent'"),
        ({}, "reference_retriever", "must name a `context_tagger`"),
        ({"typed": False}, "context_tagger", "`typed = true`"),
    ],
)
def test_a_detector_rejects_an_incompatible_copy(trained_path, config, name, message):
    nlp = spacy.load(trained_path)
    detector = nlp.replace_pipe("mention_detector", "mention_detector", config=config)
    with pytest.raises(ValueError, match=message):
        detector.initialize(list, nlp=nlp, copy_from=name)


def test_a_task_that_only_the_reference_can_solve(encoder_path, tmp_path):
    rng = random.Random(0)
    descriptions = {"LOC": "river", "ORG": "company", "PERSON": "singer"}
    names = {
        "Z" + "".join(rng.choices("bdfgkqvxz", k=4)): rng.choice([*descriptions])
        for _ in range(260)
    }
    build_index(
        [Entry(name, f"{name} is a {descriptions[names[name]]}") for name in names], tmp_path
    )
    nlp = make_nlp(encoder_path, tmp_path, context_tagger={"reference_dropout": 0.0})
    markups = [f"ask about [{name}|{label}] ." for name, label in names.items()]
    examples = make_examples(nlp, markups[:200], prepare=True)
    nlp.initialize(lambda: examples)
    optimizer = nlp.create_optimizer()
    for _ in range(250):
        nlp.update(rng.sample(examples, 16), sgd=optimizer)

    unseen = make_examples(nlp, markups[200:])
    assert nlp.evaluate(unseen)["ents_f"] > 0.95
    with nlp.select_pipes(disable=["reference_retriever"]):
        assert nlp.evaluate(unseen)["ents_f"] < 0.55
        plain_labels = [doc[2].ent_type_ for doc in nlp.pipe(eg.text for eg in unseen)]
    spans = [nlp(eg.text)[2:3] for eg in unseen]
    assert all(name._.first_label in (None, a) for name, a in zip(spans, plain_labels, strict=True))
    assert any(name._.first_label not in (None, name[0].ent_type_) for name in spans)


def test_unknown_and_partial_labels_are_not_trained_as_outside(encoder_path):
    nlp = make_nlp(encoder_path)
    markups = ["[Mira|PERSON] lives in Oslo", "Mira lives in [Oslo|LOC]", "Mira lives in Oslo"]
    people, locations, unknown = make_examples(nlp, markups)
    people.reference._.annotated_labels = ["PERSON"]
    locations.reference._.annotated_labels = ["LOC"]
    unknown.reference.set_ents([], default="missing")
    train_pipeline(nlp, [people, locations, unknown, unknown], steps=80)
    doc = nlp("Mira lives in Oslo")
    assert list_entities(doc) == [("Mira", "PERSON"), ("Oslo", "LOC")]
    assert all(entity._.confidence > 0.9 for entity in doc.ents)


def test_gold_spans_inside_a_token_are_reported_and_unannotated(encoder_path):
    nlp = make_nlp(encoder_path)
    gold = Doc(nlp.vocab, ["hi", "@", "Oslo", "_fan"], [True, False, False, False])
    gold.set_ents([Span(gold, 2, 3, "LOC")])
    example = Example(nlp.make_doc(gold.text), gold)
    with pytest.warns(UserWarning, match="inside a token: 1"):
        nlp.initialize(lambda: [example])
    allowed = make_tag_mask(example, Segmentation(example.predicted), {"LOC": 0}, 1, {})
    assert allowed.sum(1).tolist() == [1, 5]


def test_a_gold_entity_across_sentences_has_a_finite_loss(encoder_path):
    nlp = make_nlp(encoder_path)
    [example] = make_examples(nlp, ["ask [Yahoo ! Inc|ORG] about it"])
    example.predicted[3].is_sent_start = True
    assert 0 < train_pipeline(nlp, [example], steps=1)["context_tagger"] < 100


def test_labels_can_be_added_after_training(trained_path):
    nlp = spacy.load(trained_path)
    examples = make_examples(nlp, [*SENTENCES, "a [river|THING] called ."])
    with pytest.raises(ValueError, match=r"'THING'.*add_label"):
        nlp.update(examples)
    for name in ("mention_detector", "context_tagger", "doc_attention"):
        assert nlp.get_pipe(name).add_label("THING") == 1
    assert list_entities(nlp("Visit Lima")) == [("Lima", "LOC")]
    train_pipeline(nlp, examples, steps=40, initialize=False)
    assert list_entities(nlp("a river called .")) == [("river", "THING")]


def test_training_without_references_warns(encoder_path, index_path):
    nlp = make_nlp(encoder_path, index_path)
    with pytest.warns(UserWarning, match="no references.*globalner prepare"):
        nlp.initialize(lambda: make_examples(nlp, SENTENCES))


def test_entities_set_earlier_are_kept(trained_path):
    nlp = spacy.load(trained_path)
    ruler = nlp.add_pipe("entity_ruler", before="context_tagger")
    ruler.add_patterns([{"label": "RULED", "pattern": "New", "id": "n1"}])
    doc = nlp("Ingrid Holm works at Bank of New Zealand .")
    assert list_entities(doc)[0] == ("Ingrid Holm", "PERSON")
    [preset] = [entity for entity in doc.ents if "New" in entity.text]
    assert (preset.text, preset.label_, preset.id_, preset._.confidence) == (
        "New",
        "RULED",
        "n1",
        1.0,
    )


def test_blocked_words_stay_blocked(trained):
    doc = trained.make_doc("Mira lives in Oslo .")
    doc.set_ents([], blocked=[doc[3:4]], default="unmodified")
    assert list_entities(trained(doc)) == [("Mira", "PERSON")]
    assert doc[3].ent_iob_ == "B"


def test_temperature_lowers_confidence_and_no_reference_weight_ignores_references(trained_path):
    def get_confidence(disable=(), **settings):
        config = {f"components.context_tagger.{key}": value for key, value in settings.items()}
        nlp = spacy.load(trained_path, config=config, disable=["doc_attention", *disable])
        [entity] = nlp("Visit Lima").ents
        return entity._.confidence

    assert get_confidence(temperature=1.5) < get_confidence()
    assert (
        get_confidence(reference_weight=0.0)
        == get_confidence(["reference_retriever"])
        != get_confidence()
    )


def test_cooperative_learning_adds_a_divergence_only_with_references(trained_path):
    nlp = spacy.load(trained_path, config={"components.context_tagger.reference_dropout": 0.0})
    tagger = nlp.get_pipe("context_tagger")

    def compute_loss(weight, *, prepare):
        tagger.cooperative_weight = weight
        examples = make_examples(nlp, ["Lima about Oslo"], prepare=prepare)
        return tagger.get_loss(examples, tagger.encoder.predict([examples[0].predicted])).item()

    plain, single, double = (compute_loss(weight, prepare=True) for weight in (0, 1, 2))
    assert double - single == pytest.approx(single - plain, abs=1e-4)
    assert single > plain
    assert compute_loss(1, prepare=False) == compute_loss(0, prepare=False)
