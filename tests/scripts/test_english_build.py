"""The release build of the English pipelines, with a tiny encoder and a tiny corpus."""

import random
import re
from itertools import islice
from pathlib import Path

import pytest
import spacy
import srsly
import torch

from scripts.english import checkpoint, label, merge, package, reader, run_recipe, wording
from scripts.english.stack_overflow import read_stack_overflow
from spacy_globalner.training.weights import get_trainable_weights, read_weights

from ..util import list_entities, save_encoder

ROOT = Path(__file__).parents[2]
SOURCES = ("wnut17", "btc", "ewt", "fewnerd", "wikinews")
ENTITIES = [("Mira", "PERSON"), ("Oslo", "GPE"), ("today", "DATE")]
WORDS = ["Mira", "sells", "green", "machine", "parts", "in", "Oslo", "today", "."]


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
def test_gold_and_predictions_are_merged(fields, expected):
    record = make_record(**fields)
    segments = merge.merge_annotations(record)
    assert [word for segment in segments for word in segment.words] == record["words"]
    assert {s.text: s.label for s in segments if s.label != ""} == expected


@pytest.fixture
def wikipedia_path(tmp_path):
    articles = [
        {"title": f"Lima {name.title()}", "text": f"Lima is a {kind} in Peru."}
        for name, category in wording.CATEGORIES.items()
        for kind in wording.split_items(category["kinds"])
    ]
    srsly.write_jsonl(tmp_path / "wikipedia.jsonl", articles)
    return tmp_path / "wikipedia.jsonl"


@pytest.fixture
def records_path(tmp_path):
    spans = [[1, 2, "ORG"], [3, 4, "PRODUCT"], [4, 5, "WORK_OF_ART"], [6, 7, "GPE"]]
    other = make_record(
        "wikinews", [w.title() for w in WORDS], gold=[], annotated_labels=[], predicted=spans
    )
    srsly.write_jsonl(tmp_path / "records.jsonl", [other, other, *map(make_record, SOURCES * 3)])
    return tmp_path / "records.jsonl"


@pytest.fixture
def run_stages(records_path, wikipedia_path, tmp_path):
    encoder_path = save_encoder(tmp_path / "encoder", layer_count=3)

    def run(stages, output, lora_rank=0, start=""):
        overrides = {
            "components.globalner_encoder.model.name": str(encoder_path),
            "components.globalner_encoder.model.lora_rank": lora_rank,
            "components.globalner_encoder.model.precision": "fp32",
            "corpora.train.source_weights": {"ewt": 12, "references": 2, "layouts": 1},
        }
        recipe = {
            "config": str(ROOT / "configs/english-small.cfg"),
            "overrides": overrides,
            "stages": [{"batch_words": 80, "learning_rate": 0.005} | stage for stage in stages],
        }
        recipes = tmp_path / "recipes.yml"
        srsly.write_yaml(recipes, {"tiny": recipe})
        run_recipe.main("tiny", records_path, tmp_path / output, wikipedia_path, start, recipes)
        return tmp_path / output / "model-last"

    return run


@pytest.mark.parametrize("lora_rank", [0, 4])
def test_a_packaged_pipeline_tags_as_trained_and_can_start_a_run(
    run_stages, records_path, lora_rank, tmp_path
):
    trained = run_stages([{"steps": 60}, {"steps": 20, "average": True}], "first", lora_rank)
    label.main(str(trained), records_path, tmp_path / "out.jsonl")
    *_, record = srsly.read_jsonl(tmp_path / "out.jsonl")
    assert record["predicted"] == make_record()["predicted"]

    package.main(trained, tmp_path / "tiny")
    nlp = spacy.load(tmp_path / "tiny")
    assert nlp.pipe_names[-1] == "reference_linker"
    assert list_entities(nlp(" ".join(WORDS))) == ENTITIES

    stages = [{"steps": 2, "learning_rate": 1e-6}]
    continued = run_stages(stages, "second", lora_rank, start=str(tmp_path / "tiny"))
    assert list_entities(spacy.load(continued)(" ".join(WORDS))) == ENTITIES


def test_an_interrupted_run_resumes_from_its_checkpoint(run_stages, monkeypatch, capsys):
    write_checkpoint = checkpoint.CheckpointWriter.__call__
    weights_by_step = []

    def interrupt_once(writer, nlp, progress):
        write_checkpoint(writer, nlp, progress)
        weights_by_step.append({k: w.clone() for k, w in get_trainable_weights(nlp).items()})
        # The first stage has the steps 0 to 2.
        if len(weights_by_step) == 3 + 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(checkpoint.CheckpointWriter, "__call__", interrupt_once)
    stages = [{"steps": 2}, {"steps": 6, "average": True}]
    with pytest.raises(KeyboardInterrupt):
        run_stages(stages, "output")
    path = run_stages(stages, "output")
    assert "Resuming with 2 of 6 steps left" in capsys.readouterr().out
    assert len(weights_by_step) == 3 + 5 + 3
    torch.testing.assert_close(weights_by_step[8], weights_by_step[7])
    # The last step has a learning rate of 0.
    initial, final = weights_by_step[3], weights_by_step[-1]
    saved = read_weights(spacy.load(path), path)
    for key, weight in final.items():
        torch.testing.assert_close(saved[key], (initial[key] + weight) / 2)


@pytest.mark.parametrize("name", srsly.read_yaml(run_recipe.RECIPES))
def test_each_recipe_gives_a_valid_config(name):
    recipe = srsly.read_yaml(run_recipe.RECIPES)[name]
    for stage in recipe["stages"]:
        overrides = recipe.get("overrides", {}) | run_recipe.make_overrides(stage, 100, 0)
        config = spacy.util.load_config(ROOT / recipe["config"], overrides)
        nlp = spacy.util.load_model_from_config(config, auto_fill=True)
        training = spacy.registry.resolve(nlp.config.interpolate()["training"])
        assert training["max_steps"] == 100


def test_the_reader_yields_references_amounts_and_products(records_path, wikipedia_path):
    random.seed(0)
    weights = {"references": 1, "amounts": 1, "products": 1}
    corpus = reader.make_mixed_corpus(str(records_path), str(wikipedia_path), weights, 0.0)
    golds = [example.reference for example in islice(corpus(spacy.blank("en")), 300)]
    entities = [entity for gold in golds for entity in gold.ents]
    assert any(entity._.references for entity in entities)
    assert any(e.label_ == "MONEY" and re.match(r"[A-Z]\d", e.text) for e in entities)
    assert any(e.label_ == "PRODUCT" and e.text.islower() for e in entities)


def test_a_source_without_records_is_an_error(records_path):
    corpus = reader.make_mixed_corpus(str(records_path), None, {"ewt": 1, "gum": 1}, 0.0)
    with pytest.raises(ValueError, match=r"no records: \['gum'\]"):
        next(corpus(spacy.blank("en")))


def test_forum_posts_lose_their_headers_and_placeholders(tmp_path):
    sentences = [
        "Question_ID/O :/O 1/O",
        "Visual/B-Application Studio/I-Application sorts/O arrays/B-Data_Structure",
        "CODE_BLOCK/B-Code_Block :/I-Code_Block",
        "Answer_to_Question_ID/O :/O 1/O",
        "Thanks/O",
    ]
    text = "\n\t\n".join(
        s.replace(" ", "\tx\tO\n").replace("/", "\t") + "\tx\tO" for s in sentences
    )
    (tmp_path / "train.txt").write_text(text)
    assert list(read_stack_overflow(tmp_path)) == [
        [(["Visual", "Studio", "sorts", "arrays"], [[0, 2, "PRODUCT", ""]])],
        [(["Thanks"], [])],
    ]
