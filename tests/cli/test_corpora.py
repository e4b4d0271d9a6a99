import json

import pytest
from spacy.cli.debug_data import debug_data
from spacy.cli.init_config import fill_config
from spacy.tokens import DocBin
from spacy.vocab import Vocab


def read_docs(path):
    return list(DocBin().from_disk(path).get_docs(Vocab()))


@pytest.fixture
def gold_path(tmp_path):
    (tmp_path / "gold.conll").write_text("Mira B-PER\nin O\nOslo B-LOC\n")
    return tmp_path / "gold.conll"


def test_convert_and_score(globalner, gold_path, tmp_path):
    assert "2 entities" in globalner("convert", gold_path, "-o", "gold.spacy", "--partial")
    assert read_docs("gold.spacy")[0]._.annotated_labels == ["LOC", "PER"]
    record = {"text": "Mira in Oslo", "label": [[0, 4, "PER"]]}
    (tmp_path / "predicted.jsonl").write_text(json.dumps(record))
    output = globalner("score", "predicted.jsonl", "gold.spacy")
    assert output.split()[1::2] == ["100.00", "50.00", "66.67"]
    (tmp_path / "gold.spacy").write_bytes(b"not a DocBin")
    assert "gold.spacy is not a DocBin" in globalner("score", "predicted.jsonl", "gold.spacy")


@pytest.mark.parametrize("command", ["convert", "convert-ontonotes", "convert-results"])
def test_an_existing_output_is_kept(globalner, gold_path, tmp_path, command):
    (tmp_path / "out.spacy").write_text("old")
    assert "Pass --overwrite" in globalner(command, gold_path, "-o", "out.spacy")
    assert "is the input" in globalner(command, "out.spacy", "-o", "out.spacy", "--overwrite")
    assert (tmp_path / "out.spacy").read_text() == "old"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_convert_takes_an_encoding(globalner, tmp_path, encoding):
    (tmp_path / "in.conll").write_text("Malmö\tB-LOC\n", encoding)
    (tmp_path / "out.spacy").write_text("old")
    arguments = ["convert", "in.conll", "-o", "out.spacy", "--overwrite"]
    assert "--encoding" in globalner(*arguments)
    globalner(*arguments, "--encoding", encoding)
    assert read_docs("out.spacy")[0].ents[0].text == "Malmö"


@pytest.mark.filterwarnings("ignore:The training corpus has no references")
@pytest.mark.parametrize("options", [[], ["--fine-tune"]])
def test_spacy_commands_accept_the_printed_config(
    globalner, gold_path, tmp_path, capfd, encoder_path, trained_path, options
):
    path = tmp_path / "config.cfg"
    path.write_text(globalner("config", *options))
    gold_path.write_text("\n".join([gold_path.read_text()] * 100))
    globalner("convert", gold_path, "-o", "gold.spacy")
    overrides = {"paths.train": "gold.spacy", "paths.dev": "gold.spacy"}
    if options:
        overrides |= {"paths.model": str(trained_path), "training.max_steps": 1}
    else:
        overrides |= {"components.globalner_encoder.model.name": encoder_path}
        _, filled = fill_config(tmp_path / "filled.cfg", path, silent=True)
        assert "threshold" in filled["components"]["mention_detector"]
    debug_data(path, config_overrides=overrides, silent=False)
    assert "Pipeline can be initialized with data" in capfd.readouterr().out
