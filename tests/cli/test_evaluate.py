import json
from pathlib import Path

import pytest
import spacy
from spacy.cli.evaluate import evaluate as spacy_evaluate
from spacy.tokens import DocBin

from ..util import SENTENCES, make_doc

CONLL = "Mira B-PER\nlives O\nin O\nOslo B-LOC\n. O\n\nVisit O\nLima B-LOC\n"


def read_scores():
    return json.loads(Path("scores.json").read_text("utf-8"))


@pytest.fixture
def ruler_path(tmp_path):
    nlp = spacy.blank("en")
    labels = {"Mira": "HUMAN", "Oslo": "GPE", "Visit": "DATE"}
    patterns = [{"pattern": text, "label": label} for text, label in labels.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(tmp_path / "ruler")
    return tmp_path / "ruler"


def test_scores_equal_those_of_spacy_evaluate(globalner, trained_path, tmp_path):
    markups = [
        *(markup.replace("[Copper Wren|PRODUCT]", "Copper Wren") for markup in SENTENCES),
        "Visit [Lima|ORG]",
        "[Ingrid|PERSON] Holm works at Bank of [New Zealand|LOC] .",
    ]
    DocBin(docs=[make_doc(spacy.blank("en"), markup) for markup in markups]).to_disk("gold.spacy")
    printed = globalner("evaluate", "gold.spacy", "-m", trained_path, "-o", "scores.json")
    expected, scores = spacy_evaluate(str(trained_path), tmp_path / "gold.spacy"), read_scores()
    assert 0 < expected["ents_f"] < scores["gold_labels"]["ents_f"] < 1
    for key in ("ents_p", "ents_r", "ents_f", "ents_per_type"):
        assert scores[key] == expected[key]
    for figure in (expected["ents_f"], scores["gold_labels"]["ents_f"]):
        assert f"{100 * figure:.2f}" in printed
    for title in ("References", "Thresholds", "Calibration"):
        assert title in printed


def test_pipelines_and_a_predictions_file_are_compared(
    globalner, trained_path, ruler_path, collection_path
):
    Path("gold.conll").write_text(CONLL)
    Path("other.conll").write_text(CONLL.replace("B-LOC", "O"))
    printed = globalner(
        *("evaluate", "gold.conll", "-m", trained_path, "-m", "ruler", "-r", collection_path),
        *("--predictions", "other.conll", "--map", "HUMAN=PER", "-o", "scores.json"),
    )
    scores = read_scores()
    ruler, other = scores["other_models"]
    assert [row["gold_labels"]["ents_f"] for row in (scores, ruler, other)] == pytest.approx(
        [1, 0.8, 0.5]
    )
    assert ruler["label_map"] == {"GPE": "LOC", "HUMAN": "PER"}
    assert (ruler["without_references"], ruler["calibration"]) == (None, None)
    assert "Comparison" in printed
    assert "Never predicted, so all counted as errors: LOC" in printed


def test_a_doccano_export_is_scored_with_selected_labels(globalner, ruler_path):
    record = {"text": "Visit Oslo, Mira", "label": [[6, 10, "Location"], [12, 16, "Person"]]}
    Path("gold.jsonl").write_text(json.dumps(record))
    arguments = ["evaluate", "gold.jsonl", "-m", ruler_path, "-o", "scores.json", "--overwrite"]
    globalner(*arguments, "--labels", "Location")
    assert read_scores()["ents_f"] == pytest.approx(1)
    globalner(*arguments, "--exact-labels")
    assert read_scores()["ents_f"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o scores.csv", "must end in .json or .html"),
        ("-o old.json", "Pass --overwrite"),
        ("--predictions old.json -o old.json --overwrite", "is the input"),
        ("--map PER", "Expected a label mapping"),
        ("--labels PERSON", "Its labels are LOC, PER"),
        ("--size base -m typo", "typo is neither an installed spaCy pipeline"),
        ("-m ruler -r old.json", "none can use --references"),
        ("--size base --predictions short.conll", "short.conll: There are 1 predicted texts for 2"),
    ],
)
def test_usage_errors_precede_loading(globalner, ruler_path, monkeypatch, arguments, message):
    Path("gold.conll").write_text(CONLL)
    Path("short.conll").write_text("Mira O\n")
    Path("old.json").write_text("{}")
    monkeypatch.setattr(spacy, "load", lambda *_, **__: pytest.fail("A pipeline was loaded."))
    assert message in globalner("evaluate", "gold.conll", *arguments.split())
    assert Path("old.json").read_text() == "{}"
