"""The documentation's examples run, its links resolve, and its references are complete.

Each page's `python` and `sh` blocks run in order. `bash` marks blocks that need a network, a shell
or a long time.
"""

import inspect
import json
import re
import shlex
import shutil
from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy
from spacy.tokens.underscore import Underscore
from typer.main import get_command

import spacy_globalner
from benchmarks import tables
from spacy_globalner import annotations
from spacy_globalner.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXAMPLE = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
CODE_BLOCK = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
RELATIVE_LINK = re.compile(r"\]\((?!https?://)([^)#]*)(?:#([^)]*))?\)")
ENTRY_POINTS = distribution("spacy-globalner").entry_points
COMMANDS = get_command(app).commands


def read_reference(name):
    return (ROOT / f"docs/reference/{name}.md").read_text("utf-8")


def get_section(text, heading):
    """Return the text from `heading` to the next heading of the same or a higher level."""
    assert f"\n{heading}\n" in text
    level = heading.count("#")
    return re.split(rf"\n#{{1,{level}}} ", text.partition(f"\n{heading}\n")[2])[0]


def list_anchors(page):
    headings = re.findall(r"^#+ (.+)", CODE_BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def use_tiny_encoder(command, trained_path):
    """Make a `fine-tune` command quick, by starting from the tests' pipeline."""
    if not command.startswith("globalner fine-tune"):
        return command
    command = re.sub(r" --size \w+", "", command)
    return f"{command} --model {shlex.quote(str(trained_path))} --steps 2"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples_run(page, trained_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for workflow in ("custom", "news"):
        shutil.copytree(trained_path, f"training/{workflow}/model-best")
    shutil.copytree(ROOT / "examples", "examples")
    namespace = {}
    for indentation, language, block in EXAMPLE.findall(page.read_text("utf-8")):
        lines = [line.removeprefix(indentation) for line in block.splitlines()]
        if language == "python":
            exec("\n".join(lines), namespace)
            continue
        for line in lines:
            program, *arguments = shlex.split(use_tiny_encoder(line, trained_path))
            assert program == "globalner"
            assert not app(arguments, standalone_mode=False)


def test_relative_links_and_anchors_resolve():
    broken = []
    for page in PAGES:
        for path, anchor in RELATIVE_LINK.findall(CODE_BLOCK.sub("", page.read_text("utf-8"))):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert not broken, "\n".join(broken)


def test_readme_links_to_every_page():
    links = RELATIVE_LINK.findall((ROOT / "README.md").read_text("utf-8"))
    assert set(PAGES[1:]) <= {ROOT / path for path, _ in links}


@pytest.mark.parametrize("name", spacy_globalner.__all__)
def test_api_reference_has_every_public_name_and_parameter(name):
    section = get_section(read_reference("api"), f"### `{name}`")
    value = getattr(spacy_globalner, name)
    is_documented_by_signature = name not in ("Outage", "Source")
    for parameter in inspect.signature(value).parameters if is_documented_by_signature else ():
        assert f"`{parameter}`" in section


def test_api_reference_has_every_extension():
    spacy_globalner.register_extensions()
    extensions = {"Doc": Underscore.doc_extensions, "Span": Underscore.span_extensions}
    names = [
        f"{container}._.{name}"
        for container, registered in extensions.items()
        for name, (_, _, getter, _) in registered.items()
        if getattr(getter, "__module__", "") == annotations.__name__
    ]
    assert "Span._.confidence" in names
    assert [name for name in names if f"`{name}`" not in read_reference("api")] == []


def test_api_reference_has_every_registered_function():
    prefix = "spacy-globalner."
    names = [name.removeprefix(prefix) for name in ENTRY_POINTS.names if name.startswith(prefix)]
    assert "IndexSource.v1" in names
    assert [name for name in names if f"`{name}`" not in read_reference("api")] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_cli_reference_has_exactly_each_commands_options(name):
    section = get_section(read_reference("cli"), f"## {name}")
    signatures = " ".join(re.findall(r"^\| `(.*?)` \|", section, re.MULTILINE))
    options = [p for p in COMMANDS[name].params if p.param_type_name == "option"]
    expected = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    documented = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", signatures))
    assert documented == expected, "Run `python scripts/generate_cli_reference.py`."


@pytest.mark.parametrize("name", sorted(ENTRY_POINTS.select(group="spacy_factories").names))
def test_component_reference_has_every_setting_with_its_default(name):
    section = get_section(read_reference("components"), f"## {name}")
    settings = dict(spacy.blank("en").get_factory_meta(name).default_config or {})
    # The encoder's network has tables of its own.
    settings.pop("model", None)
    for setting, default in settings.items():
        assert f"| `{setting}` | {json.dumps(default)} |" in section


def test_format_reference_has_every_entity_key_and_annotation_name():
    text = read_reference("formats")
    stored_names = re.findall(r'"(globalner\.\w+\.v\d+)"', inspect.getsource(annotations))
    assert stored_names
    for name in [*annotations.ENTITY_SCHEMA, *stored_names]:
        assert f"`{name}`" in text


@pytest.mark.parametrize("page", tables.PAGES, ids=lambda page: page.name)
def test_tables_match_the_recorded_results(page):
    text = page.read_text("utf-8")
    assert tables.update_tables(text) == text, "Run `python -m benchmarks.tables`."
