"""Write the config and the training corpus of the `custom` workflow to corpus/custom.

Usage: python scripts/prepare_custom.py CONFIG COLLECTION LANG ENCODER

If there is a collection, it is indexed and the corpus gets references from it.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from spacy.util import load_config, load_config_from_str
from weasel.util import get_checksum

from spacy_globalner.training.configs import read_template

DIRECTORY = Path("corpus/custom")
DEFAULT_COLLECTION = Path("assets/custom/collection.jsonl")


def run_globalner(*arguments):
    if status := subprocess.call([sys.executable, "-m", "spacy_globalner", *map(str, arguments)]):
        sys.exit(status)


def main(config_path, collection, lang, encoder):
    if not collection and DEFAULT_COLLECTION.exists():
        collection = DEFAULT_COLLECTION
    index, prepared = DIRECTORY / "index", DIRECTORY / "prepared.spacy"
    overrides = {
        "paths.train": prepared.as_posix(),
        "paths.dev": (DIRECTORY / "dev.spacy").as_posix(),
        "paths.index": index.as_posix() if collection else None,
        "nlp.lang": lang,
        "components.globalner_encoder.model.name": encoder,
    }
    if config_path:
        config = load_config(config_path, overrides)
    else:
        config = load_config_from_str(read_template("default"), overrides)
    config_text = config.to_str(interpolate=False)
    if collection:
        run_globalner("index", collection, "-o", index)
        # The trained pipeline bundles the index, so a changed collection must rerun training.
        config_text = f"# Checksum of the collection: {get_checksum(collection)}\n\n{config_text}"
    (DIRECTORY / "config.cfg").write_text(config_text, "utf-8")
    sources = config["components"].get("reference_retriever", {}).get("sources", {})
    if collection or sources.keys() - {"catalogue"}:
        run_globalner(
            "prepare",
            DIRECTORY / "config.cfg",
            DIRECTORY / "train.spacy",
            "-o",
            prepared,
            "--overwrite",
        )
    else:
        shutil.copyfile(DIRECTORY / "train.spacy", prepared)


if __name__ == "__main__":
    main(*sys.argv[1:])
