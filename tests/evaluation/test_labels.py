import pytest

from spacy_globalner.evaluation.labels import infer_label_map, parse_label_map

ONTONOTES = "PERSON ORG GPE LOC FAC NORP PRODUCT WORK_OF_ART DATE"


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        (ONTONOTES, "PER ORG LOC", "PERSON=PER GPE,FAC=LOC"),
        (ONTONOTES, "PERSON MISC PRODUCT", "NORP,WORK_OF_ART=MISC"),
        (ONTONOTES, "Person corporation", "PERSON=Person ORG=corporation"),
        (ONTONOTES, "location creative-work", "GPE,FAC,LOC=location WORK_OF_ART=creative-work"),
        (ONTONOTES, "LOC Facility date", "GPE=LOC FAC=Facility DATE=date"),
        (ONTONOTES, "PERSON GPE LOC", ""),
        (ONTONOTES, "DRUG", ""),
        ("PER MISC", "PERSON", "PER=PERSON"),
        ("ORG COMPANY", "COMPANY", ""),
        ("ORG COMPANY", "ORG", "COMPANY=ORG"),
    ],
)
def test_labels_are_mapped_to_the_gold_scheme(predicted, gold, expected):
    assert infer_label_map(predicted.split(), gold.split()) == parse_label_map(expected.split())


def test_a_rule_maps_several_labels():
    assert parse_label_map(["GPE, FAC = LOC"]) == {"GPE": "LOC", "FAC": "LOC"}


@pytest.mark.parametrize("rule", ["PER", "PER=", "=PER", "A,=B", "A=B,C=D"])
def test_a_malformed_rule_is_rejected(rule):
    with pytest.raises(ValueError, match="Expected a label mapping"):
        parse_label_map([rule])


def test_conflicting_rules_are_rejected():
    with pytest.raises(ValueError, match="A is mapped to both B and C"):
        parse_label_map(["A=B", "A=C"])
