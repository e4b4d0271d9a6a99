"""Copying the data of sources into a saved pipeline, and reading it from there."""

import json
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from confection import Config

from ..io.versions import check_version
from .file_source import BUNDLED_PREFIX, FileSource
from .protocol import AnySource

FORMAT = 2

_MANIFEST = "sources.json"
_COPY_PREFIX = "source-"


def save_sources(sources: Mapping[str, AnySource], directory: Path) -> None:
    """Copy the data of the `sources` that set `bundle` into `directory`; delete other copies."""
    directory.mkdir(parents=True, exist_ok=True)
    file_sources = {name: s for name, s in sources.items() if isinstance(s, FileSource)}
    records: dict[str, dict[str, object]] = {}
    for name, source in file_sources.items():
        if source.bundle:
            source.open()
            copy = directory / f"{_COPY_PREFIX}{quote(name, safe='')}" / source.location.name
            if copy.resolve() != source.location.resolve():
                _replace_copy(source, copy)
            copy_path = copy.relative_to(directory).as_posix()
            records[name] = {"path": source.path.as_posix(), "copy": copy_path}
    for name in _mark_bundled_paths(directory, records):
        records[name]["marked"] = True
    manifest = {"format": FORMAT, "sources": records}
    (directory / _MANIFEST).write_text(json.dumps(manifest, indent=2), encoding="utf-8")

    used_paths = [directory / str(record["copy"]) for record in records.values()]
    used_paths += [source.location for source in file_sources.values()]
    for copy in directory.glob(f"{_COPY_PREFIX}*"):
        if not any(path.resolve().is_relative_to(copy.resolve()) for path in used_paths):
            shutil.rmtree(copy)


def load_sources(sources: Mapping[str, AnySource], directory: Path) -> None:
    """Open each of `sources`: from its copy in `directory`, unless its path was overridden."""
    manifest = json.loads((directory / _MANIFEST).read_text(encoding="utf-8"))
    check_version(manifest.get("format"), FORMAT, str(directory / _MANIFEST))
    for name, source in sources.items():
        if not isinstance(source, FileSource):
            continue
        record = manifest["sources"].get(name)
        has_copy = source.bundle and record and record["path"] == source.path.as_posix()
        if has_copy and (source.prefers_bundle or not record.get("marked")):
            source.set_location(directory / record["copy"])
        source.open()


def _replace_copy(source: FileSource, copy: Path) -> None:
    with TemporaryDirectory(prefix=_COPY_PREFIX, dir=copy.parent.parent) as staging_directory:
        source.copy_data(Path(staging_directory, copy.name))
        if copy.parent.exists():
            shutil.rmtree(copy.parent)
        copy.parent.mkdir()
        Path(staging_directory, copy.name).rename(copy)


def _mark_bundled_paths(directory: Path, names: Collection[str]) -> list[str]:
    """Prefix the paths of the sources `names` in the saved config, and list those marked.

    Overrides are merged into the config before a component sees it. Without the prefix, an
    override that repeats the saved path could not be told from the saved path.
    """
    config_path = directory.parent / "config.cfg"
    if not names or not config_path.is_file():
        return []
    config = Config().from_disk(config_path, interpolate=False)
    source_configs = config.get("components", {}).get(directory.name, {}).get("sources")
    marked_names = []
    for name in names:
        settings = source_configs.get(name) if isinstance(source_configs, dict) else None
        is_builtin = isinstance(settings, dict) and "spacy-globalner." in settings.get("@misc", "")
        if settings and is_builtin and isinstance(settings.get("path"), str):
            settings["path"] = BUNDLED_PREFIX + settings["path"].removeprefix(BUNDLED_PREFIX)
            marked_names.append(name)
    if marked_names:
        config.section_order = list(config)
        config.to_disk(config_path, interpolate=False)
    return marked_names
