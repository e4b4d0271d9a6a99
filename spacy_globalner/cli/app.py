"""The `globalner` command. To start quickly, subcommands import spaCy only when they run."""

import sys
from typing import Annotated

import typer

from . import corpora, entities, evaluate, fine_tune, index, index_corpus, tag

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    # Rich help is slower to start, and shows a type beside each switch.
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
)
app.command()(tag.tag)
app.command()(entities.entities)
app.command()(index.index)
app.command()(index_corpus.index_corpus)
app.command()(evaluate.evaluate)
app.command()(fine_tune.fine_tune)
app.command()(corpora.convert)
app.command()(corpora.convert_ontonotes)
app.command()(corpora.convert_results)
app.command()(corpora.config)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    corpora.prepare
)
app.command()(corpora.score)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        typer.echo(f"spacy-globalner {version('spacy-globalner')}")
        raise typer.Exit


@app.callback()
def parse_global_options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Show the version and exit."
        ),
    ] = False,
) -> None:
    """Retrieval-augmented named entity recognition and linking.

    \b
    Examples:
      globalner tag news.txt
      globalner tag posts.csv --references companies.csv --output report.html
      globalner evaluate gold.jsonl
      globalner fine-tune train.jsonl --output my-model
    """


def main() -> None:
    """Run the command, and report an error in the user's input without a traceback."""
    try:
        app(prog_name="globalner")
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
