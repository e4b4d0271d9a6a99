"""No command writes over, or inside, any of its inputs."""

import json
import shutil
from pathlib import Path

import pytest
import spacy

from spacy_globalner import build_index

from ..util import run_python


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def inputs(globalner):
    Path("list.json").write_text(json.dumps([{"name": "Oslo"}]))
    Path("gold.jsonl").write_text(json.dumps({"text": "Oslo", "label": [[0, 4, "LOC"]]}))
    Path("texts.txt").write_text("Oslo")
    build_index("list.json", "index")
    for name in ("linking", "model", "elsewhere"):
        Path(name).mkdir()
    Path("model/meta.json").write_text("{}")
    Path("symbolic.json").symlink_to("list.json")
    Path("hard.json").hardlink_to("list.json")
    Path("index-link").symlink_to("index")
    Path("linking/gold.jsonl").symlink_to("../gold.jsonl")
    Path("linking/more").symlink_to("../elsewhere")
    Path("elsewhere/cycle").symlink_to("../linking")


@pytest.mark.parametrize(
    "command",
    [
        "evaluate gold.jsonl -r list.json -o list.json",
        "evaluate gold.jsonl -r names=list.json -o symbolic.json",
        "evaluate gold.jsonl -r symbolic.json -o hard.json",
        "evaluate gold.jsonl -r index -o index-link/globalner-index.json",
        "evaluate gold.jsonl -m model -o model/meta.json",
        "evaluate gold.jsonl --predictions linking -o linking/scores.json",
        "evaluate linking -o elsewhere/scores.json",
        "tag texts.txt -r index -o index/globalner-index.json",
        "tag texts.txt -r index-link -o index/new/out.jsonl",
        "tag texts.txt -m model -o model/meta.json",
        "tag linking -o gold.jsonl",
        "convert linking -o elsewhere/out.spacy",
        "convert-results list.json -o hard.json",
        "prepare list.json gold.jsonl -o symbolic.json",
        "index linking -o linking/index",
        "index index -o index --update",
        "index-corpus texts.txt index -o index",
        "fine-tune linking -o elsewhere/tuned",
        "fine-tune gold.jsonl -r index -o index/tuned",
    ],
)
def test_an_output_in_an_input_is_refused(globalner, inputs, command):
    files = read_files()
    assert "Choose another --output" in globalner(*command.split(), "--overwrite")
    assert read_files() == files


@pytest.mark.parametrize("command", ["tag texts.txt", "evaluate gold.jsonl"])
def test_a_source_in_the_config_is_an_input(globalner, inputs, trained_path, command):
    shutil.copytree(trained_path, "trained")
    config = spacy.util.load_config("trained/config.cfg")
    for source in config["components"]["reference_retriever"]["sources"].values():
        source |= {"path": "list.json", "bundle": False}
    config.to_disk("trained/config.cfg")
    options = ["-m", "trained", "-o", "list.json", "--overwrite"]
    assert "is the input" in globalner(*command.split(), *options)


def test_the_index_of_a_training_config_is_an_input(globalner, inputs, trained_path):
    Path("config.cfg").write_text(globalner("config", "--fine-tune"))
    options = ["--paths.index", "index", "--paths.model", trained_path, "-o", "index/out.spacy"]
    assert "inside the input" in globalner("prepare", "config.cfg", "gold.jsonl", *options)


def test_redirected_standard_input_is_an_input(inputs):
    with Path("texts.txt").open() as file:
        arguments = ["tag", "-", "-o", "texts.txt", "--overwrite"]
        result = run_python("-m", "spacy_globalner", *arguments, stdin=file, check=False)
    assert "is the input" in result.stderr
