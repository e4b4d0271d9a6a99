"""The release build of the English pipelines, with a tiny encoder and a tiny corpus."""

import importlib
import json
from pathlib import Path

import pytest
import spacy
import srsly
import torch

from ..util import list_entities

ROOT = Path(__file__).parents[2]
SOURCES = ("wnut17", "btc", "ewt", "fewnerd", "wikinews")
WORDS = ["Mira", "sells", "green", "machine", "parts", "in", "Oslo", "today", "."]


@pytest.fixture
def import_script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts/english")
    return importlib.import_module


def make_record(source="ewt", words=WORDS, **fields):
    return {
        "source": source,
        "words": words,
        "gold": [[0, 1, "PERSON"], [6, 7, "PLACE"]],
        "annotated_labels": ["PERSON", "ORG", "GPE", "LOC", "FAC"],
        "predicted": [[0, 1, "PERSON"], [6, 7, "GPE"], [7, 8, "DATE"]],
    } | fields


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {"Mira": "PERSON", "Oslo": "GPE", "today": "DATE"}),
        # A prediction of an annotated label never overrides the gold.
        ({"predicted": [[0, 1, "ORG"], [3, 4, "ORG"]]}, {"Mira": "PERSON", "Oslo": "PLACE"}),
        ({"gold": [[6, 7, "GPE"]], "predicted": [[6, 7, "NORP"]]}, {"Oslo": "NORP"}),
        (
            {"gold": [[0, 1, "?"], [6, 7, "?"]], "predicted": [[6, 7, "GPE"]]},
            {"Mira": None, "Oslo": "GPE"},
        ),
        (
            {"words": ["the", "Cup", "'s"], "gold": [], "predicted": [[0, 3, "EVENT"]]},
            {"Cup": "EVENT"},
        ),
    ],
)
def test_gold_and_predictions_are_merged(import_script, fields, expected):
    record = make_record(**fields)
    segments = import_script("merge").merge_annotations(record)
    assert [word for segment in segments for word in segment.words] == record["words"]
    assert {s.text: s.label for s in segments if s.label != ""} == expected


@pytest.fixture
def wikipedia_path(import_script, tmp_path):
    wording = import_script("wording")
    articles = [
        {"title": f"Lima {name.title()}", "text": f"Lima is a {kind} in Peru."}
        for name, category in wording.CATEGORIES.items()
        for kind in wording.split_items(category["kinds"])
    ]
    srsly.write_jsonl(tmp_path / "wikipedia.jsonl", articles)
    return tmp_path / "wikipedia.jsonl"


@pytest.mark.parametrize("lora_rank", [0, 4])
def test_a_packaged_checkpoint_tags_as_it_was_trained(
    import_script, encoder_path, wikipedia_path, lora_rank, tmp_path
):
    recipe = {
        "encoder": {"name": encoder_path, "lora_rank": lora_rank, "precision": "fp32"},
        "attention_width": 64,
        "link_rate": 0.5,
        "article_rate": 0.2,
        "stages": [{"steps": 60}, {"steps": 30, "learning_rate": 0.005, "average": True}],
        "batch_words": 80,
        "learning_rate": 0.01,
        "head_learning_rate_factor": 2,
        "source_weights": {"ewt": 12, "references": 2, "layouts": 1},
    }
    recipes, records, checkpoint = (tmp_path / n for n in ("r.yml", "r.jsonl", "m.safetensors"))
    recipes.write_text(json.dumps({"tiny": recipe}))
    spans = [[1, 2, "ORG"], [3, 4, "PRODUCT"], [4, 5, "WORK_OF_ART"], [6, 7, "GPE"]]
    other = make_record(
        "wikinews", [w.title() for w in WORDS], gold=[], annotated_labels=[], predicted=spans
    )
    srsly.write_jsonl(records, [other, *map(make_record, SOURCES * 3)])
    import_script("train").main(
        "tiny", records, checkpoint, wikipedia_path, recipes, worker_count=0
    )
    import_script("label").main(str(checkpoint), records, tmp_path / "out.jsonl", worker_count=0)
    assert (
        list(srsly.read_jsonl(tmp_path / "out.jsonl"))[-1]["predicted"]
        == make_record()["predicted"]
    )

    import_script("package").main(checkpoint, ROOT / "configs/english-small.cfg", tmp_path / "tiny")
    nlp = spacy.load(tmp_path / "tiny")
    assert list_entities(nlp(" ".join(WORDS))) == [
        ("Mira", "PERSON"),
        ("Oslo", "GPE"),
        ("today", "DATE"),
    ]
    heads = import_script("model").load_checkpoint(checkpoint).heads
    torch.testing.assert_close(
        nlp.get_pipe("reference_linker").network.state_dict(),
        heads["reference_linker"].state_dict(),
    )
