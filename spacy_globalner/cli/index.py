"""`globalner index`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .options import Encoding
from .progress import make_progress_bar

if TYPE_CHECKING:
    from ..sources.entry import Entry
    from ..sources.index.tantivy.indexing import IndexStats

_WIKIPEDIA = "wikipedia"


def _make_option(help: str, panel: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False)


def index(
    output: Annotated[Path, typer.Option("--output", "-o", help="The directory for the index.")],
    collection: Annotated[
        str | None,
        typer.Argument(
            help="CSV, TSV, JSONL, Excel, Parquet, a .txt list of names, or a directory of tables "
            f"or text files. The word `{_WIKIPEDIA}` downloads Wikipedia's first paragraphs."
        ),
    ] = None,
    engine: Annotated[
        Literal["tantivy", "lucene"], typer.Option(help="The search engine. Lucene needs Java.")
    ] = "tantivy",
    spot: Annotated[
        bool | None,
        typer.Option(
            help="Find titles and aliases anywhere in a text, not only in tagged entities. "
            "By default, unless the collection is an encyclopedia.",
            show_default=False,
        ),
    ] = None,
    keep_lists: Annotated[
        bool,
        typer.Option("--keep-lists", help="Keep an encyclopedia's list and disambiguation pages."),
    ] = False,
    encoding: Encoding = "utf-8",
    update: Annotated[
        bool, _make_option("Add to the index, replacing by id or title.", "Changes", "--update")
    ] = False,
    remove: Annotated[
        list[str] | None, _make_option("Remove entries by id or title. Repeatable.", "Changes")
    ] = None,
    overwrite: Annotated[
        bool, _make_option("Replace an index built from other files.", "Changes", "--overwrite")
    ] = False,
    title_column: Annotated[str | None, _make_option("The name.", "Columns")] = None,
    text_column: Annotated[str | None, _make_option("The description.", "Columns")] = None,
    aliases_column: Annotated[str | None, _make_option("Other names and codes.", "Columns")] = None,
    url_column: Annotated[str | None, _make_option("A link.", "Columns")] = None,
    id_column: Annotated[str | None, _make_option("The id, output as kb_id.", "Columns")] = None,
    label_column: Annotated[str | None, _make_option("The entity label.", "Columns")] = None,
    popularity_column: Annotated[
        str | None, _make_option("A number, such as population or views.", "Columns")
    ] = None,
    header: Annotated[
        str, _make_option("Column names for a table with no header, as in id,name.", "Columns")
    ] = "",
    label: Annotated[str, _make_option("The label of rows that have none.", "Columns")] = "",
    url: Annotated[str | None, _make_option("A mirror of the archive.", "Wikipedia")] = None,
    checksum: Annotated[str | None, _make_option("Its MD5 or SHA-256.", "Wikipedia")] = None,
) -> None:
    """Build or update an index of your list or collection, to retrieve from and link to.

    \b
    Examples:
      globalner index companies.csv --id-column Symbol --label ORG -o companies
      globalner index new-companies.csv --id-column Symbol --label ORG -o companies --update
    """
    is_change, is_wikipedia = update or bool(remove), collection == _WIKIPEDIA
    if not collection and not is_change:
        raise ValueError("Name a collection to index.")
    if is_change and (engine == "lucene" or spot is not None):
        raise ValueError("--update and --remove go with neither --engine lucene nor --spot.")
    if spot and engine == "lucene":
        raise ValueError("A Lucene index can't spot names. Omit --engine or --spot.")
    if (url or checksum) and not is_wikipedia:
        raise ValueError(f"--url and --checksum are for `globalner index {_WIKIPEDIA}`.")

    from ..io.destinations import check_outside_inputs
    from ..sources.analysis.navigation import ArticleFilter
    from ..sources.collection import Columns, read_collection
    from ..sources.index import origin, store
    from ..sources.index.tantivy import indexing

    path = _get_download_directory(output) if is_wikipedia else Path(collection or "")
    columns = Columns(
        title_column,
        text_column,
        aliases_column,
        url_column,
        id_column,
        label_column,
        popularity_column,
    )

    def read_entries() -> Iterable["Entry"]:
        file = _download_wikipedia(path, url, checksum) if is_wikipedia else path
        entries = read_collection(file, columns, encoding=encoding, label=label, header=header)
        return make_progress_bar(entries, "Indexing", "entries")

    def is_same_collection() -> bool:
        return engine == "tantivy" and indexing.has_most_entries(read_entries(), output)

    # The checks of `output`, and that for Java, precede a long download.
    replaced_index = None if is_change else store.describe_index(output)
    if is_change:
        check_outside_inputs(output, [path] if collection else [])
        store.read_manifest(output, engine)
        entries = read_entries() if collection else ()
        stats = indexing.update_index(entries, output, remove=remove or (), keep_lists=keep_lists)
        origin.record_update(output, path, stats.written)
    else:
        filters = {"keep_lists": keep_lists, "is_encyclopedia": is_wikipedia}
        with origin.guard_build(
            output, engine, [path], overwrite=overwrite, is_same_collection=is_same_collection
        ):
            if engine == "lucene":
                from ..sources.index import lucene

                lucene.find_java()
                articles = ArticleFilter(read_entries(), **filters)
                written = lucene.build_lucene_index(articles, output)
                stats = indexing.IndexStats(written, 0, articles.skipped_count, False)
            else:
                stats = indexing.build_index(read_entries(), output, spot=spot, **filters)
    _print_stats(stats, output, replaced_index)
    if is_wikipedia:
        typer.echo(f"The download in {path} may now be deleted.")


def _download_wikipedia(directory: Path, url: str | None, checksum: str | None) -> Path:
    from ..sources import wikipedia

    mirror = {key: value for key, value in {"url": url, "checksum": checksum}.items() if value}
    return wikipedia.download_wikipedia(directory, **mirror)


def _get_download_directory(output: Path) -> Path:
    directory = output.resolve()
    return directory.with_name(f"{directory.name}-download")


def _print_stats(stats: "IndexStats", output: Path, replaced_index: str | None) -> None:
    typer.echo(f"Indexed {stats.written:,} entries in {output}")
    if replaced_index:
        typer.echo(f"Replaced {replaced_index}.")
    if stats.deleted:
        typer.echo(f"Replaced or removed {stats.deleted:,} entries.")
    if stats.skipped_count:
        typer.echo(f"Skipped {stats.skipped_count:,} list and disambiguation pages (--keep-lists).")
    if not stats.spot:
        typer.echo("Names aren't spotted: only the model's own mentions are retrieved and linked.")
