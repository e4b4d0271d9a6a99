"""A static check of the package's imports, including those in functions and TYPE_CHECKING."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = "spacy_globalner"
ROOT = Path(__file__).parents[2]

# Lowest first. A top-level module or subpackage may import only itself and lower layers.
LAYERS = [
    {"io", "knowledge", "nn"},
    {"sources"},
    {"aggregation", "annotations", "markup", "memory_zone"},
    {"segmentation", "tokenization"},
    {"pipeline"},
    {"references", "settings"},
    {"english"},
    {"training"},
    {"registrations", "evaluation"},
    {"report"},
    {"jobs"},
    {"cli"},
    {"__init__", "__main__"},
]
LAYER_INDEX = {name: index for index, names in enumerate(LAYERS) for name in names}
FORBIDDEN_LIBRARIES = {
    "nn": {"spacy", "spacy_transformers", "thinc"},
    "sources": {"spacy", "spacy_transformers", "thinc", "torch", "transformers"},
    "aggregation": {"spacy", "spacy_transformers", "thinc", "torch", "transformers"},
    "io": {"spacy", "spacy_transformers", "thinc", "torch", "transformers"},
}


def get_module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


PATHS = {get_module_name(path): path for path in sorted((ROOT / PACKAGE).rglob("*.py"))}


def find_imports(source, package):
    """Yield the absolute name of every module that `source`, a module of `package`, imports."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{base}.{alias.name}"
                yield submodule if submodule in PATHS else base


def get_component(module):
    """Return the top-level module or subpackage that contains `module`."""
    return module.split(".")[1] if "." in module else "__init__"


@pytest.fixture(scope="module")
def imports():
    return {
        module: set(find_imports(path.read_text("utf-8"), get_module_name(path.parent)))
        for module, path in PATHS.items()
    }


@pytest.fixture(scope="module")
def internal_imports(imports):
    return {module: (names & PATHS.keys()) - {module} for module, names in imports.items()}


def test_relative_and_function_level_imports_are_found():
    source = "import torch\ndef f():\n    from .. import cli\n    from ..io.files import File"
    expected = ["torch", f"{PACKAGE}.cli", f"{PACKAGE}.io.files"]
    assert list(find_imports(source, f"{PACKAGE}.nn")) == expected


def test_every_top_level_module_has_a_layer():
    assert set(map(get_component, PATHS)) == LAYER_INDEX.keys()


def test_no_import_points_up_a_layer(internal_imports):
    violations = [
        f"{module} imports {imported}"
        for module, names in internal_imports.items()
        for imported in sorted(names)
        if (source := get_component(module)) != (target := get_component(imported))
        and LAYER_INDEX[target] >= LAYER_INDEX[source]
    ]
    assert not violations, "\n".join(violations)


def test_no_import_forms_a_cycle(internal_imports):
    # Raises CycleError, which lists the modules of a cycle.
    assert set(TopologicalSorter(internal_imports).static_order()) == PATHS.keys()


def test_only_the_entry_point_imports_the_cli(internal_imports):
    importers = {
        get_component(module)
        for module, names in internal_imports.items()
        if "cli" in map(get_component, names)
    }
    assert importers == {"cli", "__main__"}


def test_lower_layers_do_not_import_higher_libraries(imports):
    violations = [
        f"{module} imports {name}"
        for module, names in imports.items()
        for name in sorted(names)
        if name.partition(".")[0] in FORBIDDEN_LIBRARIES.get(get_component(module), ())
    ]
    assert not violations, "\n".join(violations)


def test_nn_and_sources_do_not_import_each_other(internal_imports):
    for module, names in internal_imports.items():
        if get_component(module) == "sources":
            assert "nn" not in map(get_component, names), module
