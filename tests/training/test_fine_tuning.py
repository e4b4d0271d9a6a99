import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train

from spacy_globalner.training.fine_tuning import run
from spacy_globalner.training.fine_tuning.checkpoint import Checkpoint
from spacy_globalner.training.fine_tuning.general_text import read_general_texts
from spacy_globalner.training.fine_tuning.plan import choose_step_count, hold_out_dev
from spacy_globalner.training.fine_tuning.rehearsal import RehearsalCorpus

from ..pipeline.test_linker import linked, linked_path, list_path  # noqa: F401
from ..util import SENTENCES, list_entities, make_doc

blank = spacy.blank("en")

FRAMES = ["ask about the {}", "{} is a river", "and so on {} .", "[Mira|PERSON] called {} ."]
DRUGS = ["zol", "zolam", "azol", "zzol"]


def write_doccano(path, markups, labels):
    records = [
        {
            "text": doc.text,
            "label": [[e.start_char, e.end_char, e.label_] for e in doc.ents if e.label_ in labels],
        }
        for doc in (make_doc(blank, markup) for markup in markups)
    ]
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def write_inputs(directory):
    """Write a doccano export that annotates only DRUG, and rehearsal text."""
    markups = [frame.format(f"[{drug}|DRUG]") for frame in FRAMES for drug in DRUGS]
    write_doccano(directory / "drugs.jsonl", markups, ["DRUG"])
    texts = [make_doc(blank, markup).text + " " * i for markup in SENTENCES for i in range(2)]
    (directory / "general.txt").write_text("\n".join(texts))


@pytest.fixture
def fine_tune(globalner, trained_path, tmp_path):
    write_inputs(tmp_path)
    defaults = ["--model", trained_path, "--rehearsal", "general.txt", "--output", "tuned"]
    return lambda *options: globalner("fine-tune", "drugs.jsonl", *defaults, *options)


def read_weights(directory):
    return {path.parent.name: path.read_bytes() for path in Path(directory).glob("*/weights*")}


def test_fine_tuning_learns_a_label_and_keeps_the_old_ones(fine_tune, trained, tmp_path):
    output = fine_tune()
    report = json.loads((tmp_path / "tuned/fine-tune.json").read_text())
    assert report["dev"]["ents_per_type"]["DRUG"]["f"] == 1.0
    assert report["agreement_general"]["ents_f"] == 1.0
    assert "DRUG" in output
    assert "old labels in held-out general text: 100.0 F1" in output
    assert not (tmp_path / "tuned.training").exists()
    nlp = spacy.load(tmp_path / "tuned")
    assert list_entities(nlp("Mira called zol .")) == [("Mira", "PERSON"), ("zol", "DRUG")]
    for text in (make_doc(blank, markup).text for markup in SENTENCES):
        assert list_entities(nlp(text)) == list_entities(trained(text))
    assert not list((tmp_path / "tuned").rglob("*.spacy"))


def test_spacy_train_repeats_the_run(fine_tune, collection_path):
    fine_tune("--steps", 3, "--references", collection_path, "--seed", 5)
    train("tuned/fine-tune.cfg", "repeated")
    assert read_weights("repeated/model-last") == read_weights("tuned") != {}
    for path in filter(Path.is_file, [*Path("tuned").rglob("*"), *Path("repeated").rglob("*")]):
        assert b"zolam" not in path.read_bytes(), path


def test_the_command_and_the_config_give_the_same_pipeline(fine_tune, globalner, trained_path):
    Path("list.csv").write_text("name,description\nzol,a river\n")
    fine_tune("--steps", 3, "--references", "list.csv")
    Path("config.cfg").write_text(globalner("config", "--fine-tune"))
    paths = {"model": trained_path, "train": "drugs.jsonl", "rehearsal": "general.txt"}
    overrides = {f"paths.{key}": str(path) for key, path in (paths | {"index": "list.csv"}).items()}
    schedule = "training.optimizer.learn_rate"
    overrides |= {f"{schedule}.total_steps": 3, f"{schedule}.warmup_steps": 0}
    train("config.cfg", "trained", overrides=overrides)
    assert read_weights("trained/model-last") == read_weights("tuned")
    Path("list.csv").unlink()
    configs = [spacy.load(path).config["components"] for path in ("trained/model-last", "tuned")]
    for config in configs:
        assert config["reference_retriever"]["sources"]["catalogue"].pop("path").endswith(".csv")
    assert configs[0] == configs[1]


def test_a_run_is_not_resumed_over_a_changed_file(fine_tune, monkeypatch, trained_path):
    def interrupt(*args):
        raise OSError("interrupted")

    Path("list.csv").write_text("name\nzol\n")
    shutil.copyfile("drugs.jsonl", "dev.jsonl")
    shutil.copytree(trained_path, "start")
    options = ["--steps", 1, "-r", "list.csv", "--dev", "dev.jsonl", "-m", "start"]
    monkeypatch.setattr(run, "make_report", interrupt)
    assert "interrupted" in fine_tune(*options)
    assert Path("tuned.training").stat().st_mode & 0o077 == 0
    assert not list(Path("tuned.training").rglob("*.spacy"))
    changes = dict.fromkeys(["list.csv", "general.txt", "dev.jsonl"], (b"o", b"u"))
    changes["dev.jsonl"] = changes["drugs.jsonl"] = (b"river", b"creek")
    weights = Path("start/context_tagger/weights.safetensors")
    changes[weights] = (weights.read_bytes()[-16:], bytes(16))
    for name, change in changes.items():
        content = Path(name).read_bytes()
        Path(name).write_bytes(content.replace(*change))
        assert "with other data or settings" in fine_tune(*options), name
        Path(name).write_bytes(content)
    assert "interrupted" in fine_tune(*options)


def test_an_interrupted_run_resumes(fine_tune, monkeypatch, tmp_path):
    save, saved_steps = Checkpoint.save, []

    def save_and_interrupt(checkpoint, nlp, step_count):
        save(checkpoint, nlp, step_count)
        saved_steps.append(step_count)
        if saved_steps == [1, 2]:
            raise OSError("interrupted")

    monkeypatch.setattr(Checkpoint, "save", save_and_interrupt)
    assert "interrupted" in fine_tune("--steps", 3)
    assert not (tmp_path / "tuned").exists()
    assert "with other data or settings" in fine_tune("--steps", 4)
    assert "Saved the pipeline" in fine_tune("--steps", 3)
    assert saved_steps == [1, 2, 3, 4]
    assert "DRUG" in spacy.load("tuned").get_pipe("context_tagger").labels
    assert not (tmp_path / "tuned.training").exists()
    assert "Pass --overwrite" in fine_tune("--steps", 3)
    assert "Saved the pipeline" in fine_tune("--steps", 1, "--overwrite", "--dev", "drugs.jsonl")


def test_fine_tuning_never_replaces_other_files(fine_tune, trained_path, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.txt").write_text("a")
    assert "is not a pipeline" in fine_tune("--output", "notes", "--overwrite")
    assert "would be replaced" in fine_tune("--output", trained_path, "--overwrite")
    assert "would be replaced" in fine_tune("--output", ".", "--overwrite")
    assert "inside the input" in fine_tune("--output", trained_path / "tuned")
    assert (tmp_path / "notes/a.txt").exists()


def test_the_documented_spacy_train_route(globalner, trained_path, index_path, tmp_path):
    write_inputs(tmp_path)
    (tmp_path / "config.cfg").write_text(globalner("config", "--fine-tune"))
    paths = {"paths.model": str(trained_path), "paths.index": str(index_path)}
    options = [f"--{key}={value}" for key, value in paths.items()]
    globalner("convert", "drugs.jsonl", "--partial", "-o", "dev.spacy")
    assert "4 have references" in globalner(
        "prepare", "config.cfg", "dev.spacy", "-o", "train.spacy", *options
    )
    paths |= {"paths.train": "train.spacy", "paths.dev": "dev.spacy"}
    train("config.cfg", "tuned", overrides={**paths, "training.max_steps": 2})
    assert "DRUG" in spacy.load("tuned/model-last").get_pipe("doc_attention").labels


def test_both_commands_keep_the_linker(fine_tune, globalner, linked_path, list_path, caplog):  # noqa: F811
    def get_links(path):
        return [(e.text, e.kb_id_) for e in spacy.load(path)("ask about the Copper Wren").ents]

    foreign_link = {
        "text": "zol",
        "spans": [{"start": 0, "end": 3, "label": "DRUG", "kb_id": "Q1"}],
    }
    with Path("drugs.jsonl").open("a") as file:
        file.write("\n" + json.dumps(foreign_link))
    assert "Saved the pipeline" in fine_tune("--model", linked_path, "--steps", 5)
    expected = get_links(linked_path)
    assert expected[0][1]
    assert get_links("tuned") == expected
    assert "match no entry" in caplog.text

    config = spacy.util.load_config_from_str(globalner("config", "--fine-tune"))
    config["nlp"]["pipeline"].remove("doc_attention")
    del config["components"]["doc_attention"]
    config["paths"] |= {"model": str(linked_path), "index": str(list_path)}
    config["paths"] |= dict.fromkeys(["train", "dev"], "drugs.jsonl")
    config.to_disk("config.cfg", interpolate=False)
    train("config.cfg", "trained", overrides={"training.max_steps": 2})
    assert get_links("trained/model-last") == expected


def test_corpus_labels_override_rehearsal_labels(trained_path, tmp_path):
    write_inputs(tmp_path)
    markups = ["[Mira|PER] lives in Oslo ."] * 6
    path = write_doccano(tmp_path / "people.jsonl", markups, ["PER"])
    corpus = RehearsalCorpus(path, trained_path, tmp_path / "general.txt", 0.5, 200)
    golds = [example.reference for example in corpus(blank)]
    assert corpus.replaced_labels == {"PERSON": "PER"}
    assert list_entities(golds[0]) == [("Mira", "PER"), ("Oslo", "LOC")]
    assert all(list_entities(gold)[0] == ("Mira", "PER") for gold in golds if "Mira" in gold.text)
    assert {token.ent_iob_ for gold in golds for token in gold if token.text == "Ingrid"} == {""}
    assert 200 <= sum(map(len, golds)) < 300


def test_rehearsal_has_references_for_the_old_labels(trained, trained_path, tmp_path):
    write_inputs(tmp_path)
    path = write_doccano(tmp_path / "people.jsonl", ["[Mira|PER] lives in Oslo ."] * 6, ["PER"])
    corpus = RehearsalCorpus(path, trained_path, tmp_path / "general.txt", 0.5, 4000)
    golds = [example.reference for example in corpus(trained)]
    synthetic = [gold for gold in golds if any(not r.source for r in gold._.references)]
    assert 300 <= sum(map(len, synthetic)) < 330
    entities = [entity for gold in synthetic for entity in gold.ents]
    assert {entity.label_ for entity in entities} == {"LOC", "ORG", "PRODUCT"}
    assert all(e.text.split()[0].lower() in e._.references[0].title.lower() for e in entities)


def test_the_dev_split_shares_no_text_and_takes_no_whole_label():
    markups = [f"[Oslo|LOC] {i}" for i in range(39)] * 2 + ["[Mira|PERSON]"]
    docs = [make_doc(blank, markup) for markup in markups]
    for seed in range(20):
        train_texts, dev_texts = ({doc.text for doc in split} for split in hold_out_dev(docs, seed))
        assert (len(train_texts), len(dev_texts)) == (36, 4)
        assert "Mira" in train_texts
    with pytest.raises(ValueError, match="pass --dev"):
        hold_out_dev(docs[:1], 0)


def test_the_step_count_grows_with_the_corpus():
    counts = [choose_step_count(words, 256, 0.3) for words in (10, 7_000, 100_000)]
    assert counts == sorted(set(counts))


def test_the_package_has_english_rehearsal_text():
    texts, held_out = read_general_texts(None, "en")
    assert len(texts) > 1000
    assert held_out
    assert not any("{" in text or "|" in text for text in texts)
    assert not set(texts) & set(held_out)
