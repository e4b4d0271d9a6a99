"""Training configs: the templates in the package, and building a pipeline from one."""

from importlib.resources import files
from pathlib import Path

from spacy.cli._util import parse_config_overrides, show_validation_error
from spacy.language import Language
from spacy.util import import_file, load_config, load_model_from_config


def read_template(name: str) -> str:
    """Return the text of the config `name`: "default" or "fine-tune"."""
    return files("spacy_globalner").joinpath(f"{name}.cfg").read_text("utf-8")


def load_untrained_pipeline(path: Path, arguments: list[str], code: Path | None = None) -> Language:
    """Build the pipeline of the config at `path`, without initializing it.

    arguments: Overrides as `spacy train` takes them, such as ["--paths.index", "my-index"].
    code: A Python file that registers functions.
    """
    if code is not None:
        import_file("python_code", code)
    with show_validation_error(path):
        config = load_config(path, parse_config_overrides(arguments))
        return load_model_from_config(config, auto_fill=True)
