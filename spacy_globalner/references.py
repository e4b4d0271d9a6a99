"""Building indexes, and attaching them to a pipeline."""

import logging
from collections.abc import Iterable, Mapping
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .sources.collection import Columns, Row, parse_rows, read_collection
from .sources.file_source import FileSource
from .sources.index import origin, store

if TYPE_CHECKING:
    from spacy.language import Language

    from .sources.index.tantivy.indexing import IndexStats

DEFAULT_SOURCE = "catalogue"

_SOURCE_FUNCTIONS = {
    "tantivy": "spacy-globalner.IndexSource.v1",
    "list": "spacy-globalner.ListSource.v1",
    "lucene": "spacy-globalner.LuceneSource.v1",
    "corpus": "spacy-globalner.CorpusSource.v1",
}
_EMBEDDED_FUNCTIONS = {_SOURCE_FUNCTIONS["tantivy"], _SOURCE_FUNCTIONS["list"]}

logger = logging.getLogger(__name__)

# An index directory, a collection file, or rows.
Collection = str | Path | Iterable[Row]
Indexes = Collection | Iterable[Collection | tuple[str, Collection]] | Mapping[str, Collection]


def build_index(
    rows_or_path: Collection,
    output_directory: str | Path,
    *,
    title_column: str | None = None,
    text_column: str | None = None,
    aliases_column: str | None = None,
    url_column: str | None = None,
    id_column: str | None = None,
    label_column: str | None = None,
    popularity_column: str | None = None,
    header: str = "",
    label: str = "",
    encoding: str = "utf-8",
    spot: bool | None = None,
    keep_lists: bool = False,
    overwrite: bool = False,
) -> "IndexStats":
    """Index a collection as `globalner index` does, atomically replacing an earlier build of it.

    rows_or_path: Dicts or names, or the path of a collection.
    output_directory: The directory for the index.
    title_column, text_column, aliases_column, url_column, id_column, label_column: The column for
        each field of an entry. None selects by the default names, and "" reads none.
    popularity_column: Likewise for a number such as a population.
    header: The comma-separated names of the first columns of a table that has no header.
    label: The entity label of entries that have none of their own.
    encoding: The encoding of a text file.
    spot: Whether to find the names anywhere in a text. By default, unless it is an encyclopedia.
    keep_lists: Whether to keep an encyclopedia's list and disambiguation pages.
    overwrite: Whether to replace an index of another kind, or one built from other files.
    RETURNS: The counts of entries `written` and skipped.
    """
    from .sources.index.tantivy import documents, indexing

    directory = Path(output_directory)
    columns = Columns(
        title_column,
        text_column,
        aliases_column,
        url_column,
        id_column,
        label_column,
        popularity_column,
    )
    if isinstance(rows_or_path, str | PathLike):
        inputs = [Path(rows_or_path)]
        entries = read_collection(inputs[0], columns, encoding=encoding, label=label, header=header)
    else:
        inputs, entries = [], parse_rows(_check_rows(rows_or_path), columns, label=label)

    def is_same_collection() -> bool:
        nonlocal entries
        entries, compared_entries = tee(entries)
        return indexing.has_most_entries(compared_entries, directory)

    with origin.guard_build(
        directory,
        documents.KIND,
        inputs,
        overwrite=overwrite,
        is_same_collection=is_same_collection,
    ):
        return indexing.build_index(entries, directory, spot=spot, keep_lists=keep_lists)


def attach_indexes(nlp: "Language", references: Indexes) -> None:
    """Add sources to a pipeline, each replacing any source of the same name.

    Other threads may be running the pipeline. If any source fails to open, or is a file with no
    entries, none is attached. A source that replaces one of its kind inherits its settings.

    nlp: A pipeline with a `reference_retriever`.
    references: An index directory, a collection file or a list of dicts, which is named
        "catalogue"; a list of paths; or a mapping from source names to any of the first three.
        An empty list empties the "catalogue".
    """
    sources = replace_sources(nlp, references)
    if _find_component(nlp, "reference_linker") is None and any(map(_may_have_ids, sources)):
        logger.warning(
            "The pipeline has no `reference_linker`, so it can't link: no entity gets a `kb_id`. "
            'Call nlp.add_pipe("reference_linker"), which needs no training. For the command '
            "line, then save the pipeline with nlp.to_disk."
        )


def replace_sources(nlp: "Language", references: Indexes) -> list[Any]:
    """Attach `references` as `attach_indexes` does, linker or not. Return the new sources."""
    retriever_name = _find_component(nlp, "reference_retriever")
    if retriever_name is None:
        raise ValueError("The pipeline has no `reference_retriever`, so it can't use an index.")
    retriever: Any = nlp.get_pipe(retriever_name)
    # A saved pipeline is rebuilt from this config.
    configs = nlp.get_pipe_config(retriever_name)["sources"]
    collections = _name_collections(references)
    if configs.get(DEFAULT_SOURCE) and not collections and not isinstance(references, Mapping):
        collections = {DEFAULT_SOURCE: []}
    opened = {
        name: _open_source(collection, configs.get(name) or {}, retriever.sources.get(name))
        for name, collection in collections.items()
    }
    for name, (source, config) in opened.items():
        retriever.set_source(name, source)
        configs[name] = config
    return [source for source, _ in opened.values()]


def _find_component(nlp: "Language", factory: str) -> str | None:
    names = (name for name in nlp.component_names if nlp.get_pipe_meta(name).factory == factory)
    return next(names, None)


def _may_have_ids(source: Any) -> bool:
    from .sources.index.tantivy.documents import ID
    from .sources.index.tantivy.source import IndexSource

    if isinstance(source, IndexSource):
        return bool(source.open().searcher.terms_with_prefix("keys", ID, limit=1))
    return hasattr(source, "find_candidates")


def _check_rows(rows: Any) -> Iterable[Row]:
    # Iterating over a dict or a DataFrame would index its column names.
    if isinstance(rows, Mapping) or hasattr(rows, "columns") or not isinstance(rows, Iterable):
        raise ValueError(
            f"Expected a path or a list of dicts, got a {type(rows).__name__}. "
            'Convert a DataFrame with `to_dict("records")`.'
        )
    return rows


def _name_collections(references: Any) -> dict[str, Any]:
    """Name unnamed collections DEFAULT_SOURCE, and append a number to a repeated name."""
    if isinstance(references, Mapping):
        return dict(references)
    if isinstance(references, str | PathLike):
        return {DEFAULT_SOURCE: references}
    items = list(_check_rows(references))
    if not items and not isinstance(references, list | tuple):
        raise _make_empty_error("The iterable of rows")
    if any(isinstance(item, Mapping) or hasattr(item, "aliases") for item in items):
        return {DEFAULT_SOURCE: items}
    collections: dict[str, Any] = {}
    for item in items:
        name, collection = item if isinstance(item, tuple) else (DEFAULT_SOURCE, item)
        collections[f"{name}-{len(collections) + 1}" if name in collections else name] = collection
    return collections


def _open_source(
    collection: Any, previous: Mapping[str, Any], previous_source: Any
) -> tuple[Any, dict[str, Any]]:
    """Return the opened source for `collection` and its config, which extends `previous`."""
    from spacy import registry

    is_path = isinstance(collection, str | PathLike)
    function = _select_source_function(Path(collection)) if is_path else _SOURCE_FUNCTIONS["list"]
    functions = {function, previous.get("@misc")}
    is_same_kind = len(functions) == 1 or functions == _EMBEDDED_FUNCTIONS
    config = {key: value for key, value in previous.items() if is_same_kind and key != "path"}
    config["@misc"] = function
    if is_path:
        config["path"] = str(collection)
    source = registry.resolve({"source": config})["source"]
    if not is_path:
        source.set_entries(parse_rows(_check_rows(collection)))
        is_empty_list = isinstance(collection, list | tuple) and not collection
        if not source.open().searcher.num_docs and not is_empty_list:
            raise _make_empty_error("The iterable of rows")
    elif Path(collection).is_file():
        _open_list_file(source, Path(collection), previous_source)
    source.open()
    return source, config


def _open_list_file(source: Any, path: Path, previous_source: Any) -> None:
    """Open `source`, unless its file `path` shows that another process is still writing it."""
    before = path.stat()
    entry_count = source.open().searcher.num_docs
    after = path.stat()
    is_same_file = before.st_ino == after.st_ino
    if is_same_file and (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise ValueError(f"{path} changed while it was read. Attach it again when it is complete.")
    if not entry_count:
        raise _make_empty_error(str(path))
    # A writer flushes in blocks, so its unfinished file nearly always ends inside a line.
    is_reload = isinstance(previous_source, FileSource) and previous_source.path == source.path
    if is_reload and previous_source.had_final_newline and not source.had_final_newline:
        raise ValueError(
            f"{path} no longer ends with a newline, and may be truncated, so nothing was attached. "
            "If it is complete, end its last line."
        )


def _make_empty_error(name: str) -> ValueError:
    return ValueError(
        f"{name} has no entries, and may be truncated, so nothing was attached. "
        "To empty a list, attach []."
    )


def _select_source_function(path: Path) -> str:
    is_external_lucene = path.name.startswith("prebuilt:") or any(path.glob("segments_*"))
    kind = store.get_index_kind(path) or ("lucene" if is_external_lucene else "tantivy")
    if kind not in _SOURCE_FUNCTIONS:
        raise ValueError(f"{path} is an index of the kind {kind!r}. Upgrade spacy-globalner.")
    return _SOURCE_FUNCTIONS[kind]
