"""`globalner index-corpus`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Encoding
from .progress import make_progress_bar


def index_corpus(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            help="Documents, as `tag` reads them: a text on each line, a table with a `text` "
            "column, .spacy files, or a directory of these. Also .conll files. No label is used."
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The directory for the index.")],
    clusters: Annotated[
        int | None, typer.Option(min=1, help="The number of clusters. By default up to 5.")
    ] = None,
    lang: Annotated[str, typer.Option(help="The language, for spaCy's tokenizer.")] = "en",
    text_column: Annotated[str, typer.Option(help="The column that holds the text.")] = "text",
    encoding: Encoding = "utf-8",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an index built from other files.")
    ] = False,
) -> None:
    """Index your own documents, to retrieve their sentences as references.

    \b
    Example:
      globalner index-corpus articles/ --output my-corpus
    """
    from ..sources.index import origin, store

    replaced_index = store.describe_index(output)
    with origin.guard_build(output, "corpus", inputs, overwrite=overwrite):
        import spacy

        from ..io.files import get_file_type
        from ..jobs.corpus import index_texts
        from ..jobs.inputs import Input
        from ..training.corpus import read_corpus

        nlp = spacy.blank(lang)
        texts = (
            document.text
            for path in inputs
            for document in (
                read_corpus(path, nlp.vocab, encoding=encoding)
                if get_file_type(path) == ".conll"
                else Input(path, None, nlp.max_length, encoding, text_column).read()
            )
        )
        count = index_texts(
            nlp, make_progress_bar(texts, "Indexing", "texts"), output, clusters=clusters
        )
    typer.echo(f"Indexed {count:,} documents in {output}")
    if replaced_index:
        typer.echo(f"Replaced {replaced_index}.")
