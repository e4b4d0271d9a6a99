"""End-to-end workflows: from project.yml, and from an installed wheel."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.cli.init_config import fill_config
from spacy.tokens import DocBin
from weasel.cli.run import project_run
from weasel.util import get_checksum, load_project_config

from scripts.english import reader  # noqa: F401 (It registers the functions of english-*.cfg.)

from ..training.test_fine_tuning import write_inputs
from ..util import SENTENCES, list_entities, make_doc, make_ontonotes_part, run_python

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def limit_threads(monkeypatch):
    """On a busy machine, torch's threads spend minutes waiting for each other."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture
def corpus_path(tmp_path):
    lines = []
    for doc in (make_doc(spacy.blank("en"), markup) for markup in SENTENCES):
        lines += [f"{t.text}\t{t.ent_iob_}-{t.ent_type_}".removesuffix("-") for t in doc] + [""]
    path = tmp_path / "my corpus.conll"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A copy of the project. Its commands run in this process, which saves importing torch."""
    for directory in ("configs", "scripts"):
        shutil.copytree(ROOT / directory, tmp_path / "project" / directory)
    shutil.copy(ROOT / "project.yml", tmp_path / "project")

    def run_in_process(command, capture=False):
        _, *arguments = command
        is_module = arguments[0] == "-m"
        monkeypatch.setattr(sys, "argv", arguments[is_module:])
        try:
            (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")
        except SystemExit as error:
            return error.code

    def check_command(command, capture):
        assert not run_in_process(command)

    monkeypatch.syspath_prepend(tmp_path / "project/scripts")
    monkeypatch.setattr(sys.modules[project_run.__module__], "run_command", check_command)
    monkeypatch.setattr(subprocess, "call", run_in_process)
    return tmp_path / "project"


def run_workflow(name, project, **variables):
    """Run a workflow and return the F1 in its metrics.json."""
    overrides = {
        f"vars.{key}": str(value) if isinstance(value, Path) else value
        for key, value in variables.items()
    }
    project_run(project, name, overrides=overrides)
    return json.loads((project / "training" / name / "metrics.json").read_text())["ents_f"]


def test_the_custom_workflow(project, corpus_path, collection_path, encoder_path):
    variables = {"train": corpus_path, "dev": corpus_path, "collection": collection_path}
    assert run_workflow("custom", project, **variables, encoder=encoder_path, steps=200) > 0.5
    shutil.rmtree(project / "corpus")
    doc = spacy.load(project / "training/custom/model-best")("Mira lives in Oslo .")
    assert "Oslo is a city" in str(doc._.references)


@pytest.mark.filterwarnings("ignore:The training corpus has no references")
def test_the_custom_workflow_reruns_on_an_export_without_a_collection(
    tmp_path, project, corpus_path, encoder_path
):
    write_inputs(tmp_path)
    for path, label in [(corpus_path, "LOC"), (tmp_path / "drugs.jsonl", "DRUG")]:
        run_workflow("custom", project, train=path, dev=path, encoder=encoder_path, steps=1)
        nlp = spacy.load(project / "training/custom/model-best")
        assert label in nlp.get_pipe("context_tagger").labels
        assert not nlp.get_pipe("reference_retriever").sources


def count_docs(path):
    return len(DocBin().from_disk(path))


def test_the_conll03_workflow(tmp_path, project, encoder_path):
    text = (
        "Ingrid NNP I-NP I-PER\nHolm NNP I-NP I-PER\n\nOslo NNP I-NP I-LOC\nLima NNP I-NP B-LOC\n"
    )
    (tmp_path / "my copy").mkdir()
    for name in ("train", "testa", "testb"):
        (tmp_path / f"my copy/eng.{name}").write_text(f"-DOCSTART- -X- O O\n\n{text}\n" * 2)
    settings = {"conll03": tmp_path / "my copy", "encoder": encoder_path, "steps": 200}
    assert run_workflow("conll03", project, **settings) == 1.0
    assert count_docs(project / "corpus/conll03/test.spacy") == 2


def test_the_ontonotes_workflow(project, encoder_path):
    for split in ("train", "development", "test"):
        for genre in ("nw", "bn", "mz", "tc"):
            directory = project / f"assets/ontonotes/{split}/data/english/annotations/{genre}/x/00"
            directory.mkdir(parents=True)
            text = make_ontonotes_part(f"{genre}/x/00/x_01", "Ingrid (PERSON*, Holm *), Oslo (GPE)")
            (directory / "x_01.v4_gold_conll").write_text(text)
    assert run_workflow("ontonotes", project, encoder=encoder_path, ontonotes_steps=200) == 1.0
    assert count_docs(project / "corpus/ontonotes/test.spacy") == 3


def test_the_distil_workflow(tmp_path, project, trained, trained_path, encoder_path):
    texts = [make_doc(trained, markup).text for markup in SENTENCES]
    (tmp_path / "my texts.txt").write_text("\n".join([*texts * 30, "and so on . " * 300]))
    config = spacy.util.load_config(project / "configs/student.cfg")
    config["training"]["batcher"]["words"] = 100
    config["training"]["optimizer"]["learn_rate"] |= {"initial_rate": 0.003, "warmup_steps": 5}
    config.to_disk(project / "configs/student.cfg", interpolate=False)
    settings = {"texts": tmp_path / "my texts.txt", "teacher": trained_path, "distil_steps": 200}
    assert run_workflow("distil", project, **settings, student=encoder_path) == 1.0
    assert sum(count_docs(project / f"corpus/distil/{p}.spacy") for p in ("train", "dev")) > 182
    student = spacy.load(project / "training/distil/model-best")
    assert list_entities(student(texts[1])) == list_entities(trained(texts[1])) != []


def test_the_news_bilstm_workflow(project, vectors_path):
    articles = project / "assets/worldwide/processed_annotated"
    articles.mkdir(parents=True)
    text = "https://x.test\tO\n\nOslo\tB-Organization\tB-Location\ncompany    I-Organization\n"
    for number in range(470):
        (articles / f"{number}.txt.tsv").write_text(text)
    config = spacy.util.load_config(project / "configs/bilstm.cfg")
    config["training"] |= {"max_steps": 30, "eval_frequency": 30}
    config.to_disk(project / "configs/bilstm.cfg", interpolate=False)
    assert run_workflow("news-bilstm", project, vectors=vectors_path) == 1.0
    assert count_docs(project / "corpus/news/dev.spacy") == 60
    nlp = spacy.load(project / "training/news-bilstm/model-best")
    assert nlp.get_pipe("doc_attention").labels == ("Organization",)


@pytest.fixture
def wnut17(project, corpus_path, collection_path):
    """A project whose three splits of WNUT17 are the same few sentences."""
    for name in ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"):
        (project / "assets/wnut17").mkdir(parents=True, exist_ok=True)
        shutil.copy(corpus_path, project / "assets/wnut17" / name)
    (project / "assets/wnut17-web").mkdir()
    sentence = "".join(f"{word}\tO\n" for word in ("Mira", "lives", "in", "Oslo", "."))
    for name in ("train", "dev", "test"):
        results = "<EOS> B-X\nOslo B-X\nis B-X\ncold B-X\n"
        (project / f"assets/wnut17-web/{name}.txt").write_text(sentence + results)
    (project / "assets/wikipedia").mkdir()
    shutil.copy(collection_path, project / "assets/wikipedia")
    return project


def test_the_wnut17_workflow(wnut17, encoder_path):
    config = spacy.util.load_config(wnut17 / "configs/wnut17.cfg")
    config["components"]["globalner_encoder"]["model"]["name"] = str(encoder_path)
    schedule = {"initial_rate": 0.002, "warmup_steps": 20, "total_steps": 120}
    config["training"]["optimizer"]["learn_rate"].update(schedule)
    config.to_disk(wnut17 / "configs/wnut17.cfg", interpolate=False)
    (wnut17 / "assets/wnut17/submissions").mkdir()
    shutil.copy(
        wnut17 / "assets/wnut17/emerging.dev.conll", wnut17 / "assets/wnut17/submissions/uh_ritual"
    )
    assert run_workflow("wnut17", wnut17) > 0.5
    overrides = {"components.reference_retriever.doubt_below": None}
    nlp = spacy.load(wnut17 / "training/wnut17/model-best", config=overrides)
    doc = nlp("Mira lives in Oslo .")
    assert [span.text for span in doc.spans["mentions"]] == ["Mira", "Oslo"]
    assert "Oslo is cold" in [reference.text for reference in doc._.references]


def test_the_wnut17_paper_workflow(wnut17, encoder_path, vectors_path):
    models = {"paper_encoder": encoder_path, "paper_reranker": encoder_path, "paper_layer": 1}
    steps = {"paper_steps": 150, "paper_eval_frequency": 150}
    rates = {"paper_rate": 0.005, "paper_crf_factor": 10}
    run_workflow("wnut17-paper", wnut17, **models, **steps, **rates, vectors=vectors_path)
    nlp = spacy.load(wnut17 / "training/wnut17-paper/model-best")
    doc = nlp("Mira lives in Oslo .")
    mentions = [(span.text, span.label_) for span in doc.spans["mentions"]]
    assert mentions == [("Mira", "MENTION"), ("Oslo", "MENTION")]
    assert {"web", "wikipedia"} <= {reference.source for reference in doc._.references}
    assert "Oslo is cold" in [reference.text for reference in doc._.references]
    heads = ("mention_detector", "mention_reranker", "context_tagger")
    assert len({nlp.get_pipe(name).encoder.fingerprint for name in heads}) == 3


@pytest.mark.parametrize("name", ["wnut17-large", "wnut17-large-gpu"])
def test_the_wnut17_large_workflow(wnut17, encoder_path, name):
    config = spacy.util.load_config(wnut17 / f"configs/{name}.cfg")
    # The encoder here has random weights.
    schedule = {"initial_rate": 0.01, "warmup_steps": 30, "total_steps": 120}
    config["training"]["optimizer"]["learn_rate"].update(schedule)
    config.to_disk(wnut17 / "configs/wnut17-large.cfg", interpolate=False)
    assert run_workflow("wnut17-large", wnut17, large_encoder=encoder_path) > 0.5


@pytest.mark.parametrize(("gpu_id", "expected"), [("-1", "a.cfg"), ("0", "a-gpu.cfg")])
def test_the_device_selects_the_config(gpu_id, expected):
    make_arguments = runpy.run_path(ROOT / "scripts/train_for_device.py")["make_arguments"]
    arguments = make_arguments("a.cfg", "--steps", "", "--gpu-id", gpu_id)
    assert arguments == ["train", expected, "--gpu-id", gpu_id]


def test_a_wheel_goes_from_user_files_to_a_packaged_pipeline(tmp_path, trained_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "spacy_globalner", repository / "spacy_globalner")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "all"]):
        subprocess.run([*git, *command], cwd=repository, check=True, capture_output=True)
    run_python("-m", "pip", "wheel", "--no-deps", "-w", tmp_path, f"git+{repository.as_uri()}")
    run_python(
        "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", *tmp_path.glob("*.whl")
    )

    def run_installed(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return run_python(*arguments, cwd=tmp_path, env=environment).stdout

    def run_globalner(command):
        return run_installed("-m", "spacy_globalner", *shlex.split(command))

    write_inputs(tmp_path)
    shutil.copytree(trained_path, tmp_path / "tiny")
    (tmp_path / "list.csv").write_text("id,name,description\n7,Oslo,Oslo is a city .\n")
    assert "[training]" in run_globalner("config")
    run_globalner("fine-tune drugs.jsonl --references list.csv --model tiny --output tuned")
    run_globalner("evaluate drugs.jsonl --model tuned --output scores.json")
    assert json.loads((tmp_path / "scores.json").read_text())["ents_per_type"]["DRUG"]["f"] > 0.8

    (tmp_path / "packages").mkdir()
    run_installed(
        "-m", "spacy", "package", "tuned", "packages", "--name", "mine", "--build", "wheel"
    )
    [meta] = tmp_path.glob("packages/*/meta.json")
    assert "spacy-globalner" in str(json.loads(meta.read_text())["requirements"]).replace("_", "-")
    [wheel] = tmp_path.glob("packages/*/dist/*.whl")
    run_python("-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", wheel)
    for name in ("tiny", "tuned", "packages"):
        shutil.rmtree(tmp_path / name)
    (tmp_path / "list.csv").unlink()
    code = """
import en_mine, spacy_globalner
print(spacy_globalner.__file__)
doc = en_mine.load()("ask about the zol in Oslo")
print([(entity.text, entity.label_) for entity in doc.ents], doc._.references)
print([e.label_ for e in spacy_globalner.load(size="small")("Ingrid Holm called me.").ents])
"""
    module_path, tuned_output, shipped_output = run_installed("-c", code).splitlines()
    assert module_path.startswith(str(tmp_path))
    assert "('zol', 'DRUG')" in tuned_output
    assert "Oslo is a city" in tuned_output
    assert shipped_output == "['PERSON']"
    assert len(list((tmp_path / "site").glob("*/english_pipelines/*/*/*.safetensors"))) == 10


@pytest.mark.parametrize("path", sorted(ROOT.glob("configs/*.cfg")), ids=lambda path: path.name)
def test_configs_build_their_pipelines(path, trained_path, tmp_path):
    paths = {
        "train": "a.spacy",
        "vectors": None,
        "model": str(trained_path),
    }
    config = spacy.util.load_config(path)
    config.setdefault("paths", {}).update(paths)
    # The one trained pipeline here has a single encoder.
    if "source" in (second := config["components"].get("detector_encoder", {})):
        second["component"] = "globalner_encoder"
    config.to_disk(tmp_path / "base.cfg", interpolate=False)
    _, filled = fill_config(tmp_path / "filled.cfg", tmp_path / "base.cfg", silent=True)
    nlp = spacy.util.load_model_from_config(filled)
    spacy.registry.resolve(nlp.config.interpolate()["training"])
    if "optimizer" in config.get("training", {}):
        assert config["training"]["logger"] == {"@loggers": "spacy-globalner.ProgressLogger.v1"}
    assert nlp.resume_training().L2 > 0
    assert "doc.ents" in nlp.get_pipe_meta(nlp.pipe_names[-1]).assigns


def test_each_workflow_produces_its_own_dependencies():
    project = load_project_config(ROOT)
    assert all(a["url"].startswith("https://") and a["checksum"] for a in project["assets"])
    assert all(asset["extra"] for asset in project["assets"])
    commands = {command["name"]: command for command in project["commands"]}
    for steps in project["workflows"].values():
        produced = set()
        for command in map(commands.get, steps):
            assert {
                d for d in command.get("deps", []) if d.startswith(("corpus/", "training/"))
            } <= produced
            produced.update(command.get("outputs", []))


def test_commands_get_the_same_arguments_on_windows():
    strip_quotes = runpy.run_path(ROOT / "scripts/run_module.py")["strip_quotes"]
    path = "C:/my data/train.conll"
    project = load_project_config(ROOT, overrides={"vars.train": path})
    parsed = []
    for line in (line for command in project["commands"] for line in command["script"]):
        arguments = shlex.split(line, posix=False)
        if arguments[1] == "scripts/run_module.py":
            arguments = list(map(strip_quotes, arguments))
        assert arguments == shlex.split(line)
        parsed += arguments
    assert path in parsed


def test_fetch_assets_downloads_only_the_given_directory(tmp_path):
    fetch_directory = runpy.run_path(ROOT / "scripts/fetch_assets.py")["fetch_directory"]
    source = tmp_path / "source.txt"
    source.write_text("Oslo B-LOC")
    assets = [
        {"dest": tmp_path / name / "x.txt", "url": str(source), "checksum": checksum}
        for name, checksum in [("a", get_checksum(source)), ("b", "0")]
    ]
    fetch_directory(tmp_path / "a", assets)
    assert (tmp_path / "a/x.txt").read_text() == "Oslo B-LOC"
    with pytest.raises(SystemExit, match="checksum"):
        fetch_directory(tmp_path / "b", assets)
    assert not (tmp_path / "b").exists()
