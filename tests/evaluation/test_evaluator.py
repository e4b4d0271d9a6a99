import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_globalner import Outage, Reference
from spacy_globalner.annotations import set_annotated_labels, set_references
from spacy_globalner.evaluation.entities import align_predictions
from spacy_globalner.evaluation.evaluator import Evaluator
from spacy_globalner.evaluation.predictions import (
    Predictions,
    collect_predictions,
    predict_entities,
)

from ..util import make_doc

nlp = spacy.blank("en")


def evaluate_markup(predicted, gold, without_references=None, **settings):
    golds = [make_doc(nlp, gold)]
    with_entities, without_entities = (
        markup and align_predictions([make_doc(nlp, markup)], golds)
        for markup in (predicted, without_references)
    )
    return Evaluator(golds, **settings).evaluate("x", Predictions(with_entities, without_entities))


def test_other_label_names_and_unannotated_labels_are_not_errors():
    texts = "[Mira|PERSON] left [Oslo|GPE] [today|DATE]", "[Mira|PER] left [Oslo|LOC] today"
    evaluation = evaluate_markup(*texts)
    scores = evaluation.scores
    assert (scores["gold_labels"]["ents_f"], evaluation.errors) == (1, [])
    assert scores["label_map"] == {"GPE": "LOC", "PERSON": "PER"}
    assert scores["unannotated_counts"] == {"DATE": 1}
    assert scores["ents_p"] == 2 / 3
    assert evaluate_markup(*texts, infer_labels=False).scores["ents_f"] == 0


def test_an_explicit_mapping_renames_both_sides_and_overrides_inference():
    texts = "[a|ORG] [b|ORG] [c|GPE] [d|DATE] [e|LOC]", "[a|band] [b|firm] [c|LOC] d [e|LOC]"
    label_map = {"band": "ORG", "firm": "ORG", "GPE": "GPE"}
    scores = evaluate_markup(*texts, label_map=label_map).scores
    assert {label: row["r"] for label, row in scores["gold_labels"]["ents_per_type"].items()} == {
        "ORG": 1,
        "LOC": 0.5,
    }
    assert evaluate_markup(*texts, label_map=label_map, labels=["ORG"]).scores["ents_f"] == 1


def test_each_text_is_scored_on_the_labels_that_it_annotates():
    golds = [make_doc(nlp, "[a|X] b c"), make_doc(nlp, "a [b|Y] c")]
    set_annotated_labels(golds[0], ["X", "Z"])
    set_annotated_labels(golds[1], ["Y"])
    predictions = collect_predictions([make_doc(nlp, "[a|X] [b|Y] [c|Z]")] * 2, golds)
    scores = Evaluator(golds).evaluate("x", predictions).scores
    assert scores["predicted_counts"] == {"X": 1, "Y": 1, "Z": 1}
    assert scores["error_counts"] == {"spurious": 1}


def test_each_error_has_one_kind():
    evaluation = evaluate_markup(
        "[a|X] b [c|X] [d|Y] [e|X] f [g|DATE] [h|DATE]", "[a|X] [b|Y] c [d|X] [e f|X] [g|X] h"
    )
    assert [(error.kind, error.location[1]) for error in evaluation.errors] == [
        ("missed", 1),
        ("spurious", 2),
        ("label", 3),
        ("boundary", 4),
        ("label", 6),
    ]


def test_references_fix_and_break_entities():
    evaluation = evaluate_markup(
        "[a|X] b [c|Y] [d|X] [e|X] f [g|Y]",
        "[a|X] b [c|X] d [e|X] [f|Y] [g|X]",
        without_references="a [b|X] [c|X] d [e|X] [f|X] g",
    )
    without = evaluation.scores["without_references"]
    assert without["ents_r"] == 2 / 5
    for key, expected in (("fixed", ["a", "b"]), ("broken", ["c", "d"])):
        changed = [(c["with_references"] or c["without_references"])[0] for c in without[key]]
        assert [entity["text"] for entity in changed] == expected


def test_nil_means_no_entry_and_a_wrong_id_is_a_link_error():
    gold, doc = (make_doc(nlp, "[a|X] [b|X] [c|X]") for _ in range(2))
    for target, kb_ids in ((gold, ["1", "2", "NIL"]), (doc, ["1", "3", ""])):
        for token, kb_id in zip(target, kb_ids, strict=True):
            token.ent_kb_id_ = kb_id
    scores = Evaluator([gold]).evaluate("x", collect_predictions([doc], [gold])).scores
    assert (scores["ents_f"], scores["links"]["accuracy"]) == (1, 0.5)
    assert scores["error_counts"] == {"link": 1}


@pytest.mark.parametrize(
    ("gold", "labels", "message"),
    [("a", None, "has no entities, so"), ("[a|PER]", ["PERSON"], "PERSON. Its labels are PER")],
)
def test_gold_without_the_entities_to_score_is_rejected(gold, labels, message):
    with pytest.raises(ValueError, match=message):
        Evaluator([make_doc(nlp, gold)], labels=labels)


def test_the_pipeline_receives_no_gold_annotation():
    inputs = []

    @Language.component("record_evaluation_input")
    def record_input(doc):
        inputs.append(doc)
        return doc

    pipeline = spacy.blank("en")
    pipeline.add_pipe("record_evaluation_input")
    golds = [
        Doc(
            nlp.vocab, words=["pro", "Oslo"], spaces=spaces, ents=["O", "B-LOC"], sent_starts=[1, 1]
        )
        for spaces in ([False, False], None)
    ]
    for gold in golds:
        set_references(gold, [Reference("a city", start=0, end=3)])
    assert predict_entities(pipeline, golds).entities == []
    assert [[token.text for token in doc] for doc in inputs] == [["proOslo"], ["pro", "Oslo"]]
    for doc in inputs:
        assert not (doc.has_annotation("ENT_IOB") or doc.user_data)
    assert not inputs[1].has_annotation("SENT_START")


def test_references_are_off_in_the_second_run_and_outages_are_counted(trained_path):
    class UnavailableSource:
        def search(self, queries):
            return [Outage("timeout") for _ in queries]

    pipeline = spacy.load(trained_path)
    pipeline.get_pipe("reference_retriever").set_source("web", UnavailableSource())
    predictions = predict_entities(pipeline, [make_doc(nlp, "[Mira|PERSON] lives in Oslo .")])
    assert predictions.failed_sources == {"web": 1}
    assert [bool(entity.reference) for entity in predictions.entities] == [True, True]
    assert [entity.reference for entity in predictions.entities_without_references] == ["", ""]
