"""The commands that prepare data for `spacy train`, and `score`."""

from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..io.destinations import check_output_file, check_outside_inputs
from .options import Encoding
from .progress import make_progress_bar

CORPUS_HELP = (
    "CoNLL, a .spacy file, or an export of Prodigy, doccano or Label Studio. "
    "May be a directory or a .zip archive of them."
)

Corpus = Annotated[Path, typer.Argument(help=CORPUS_HELP)]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]
WordColumn = Annotated[
    int | None,
    typer.Option(help="CoNLL: counted from 1. By default the first after any token number."),
]
TagColumn = Annotated[
    int | None, typer.Option(help="CoNLL: counted from 1, or back from -1. By default the last.")
]


def convert(
    corpus: Corpus,
    output: Output,
    word_column: WordColumn = None,
    tag_column: TagColumn = None,
    partial: Annotated[
        bool,
        typer.Option("--partial", help="The corpus annotates only the labels that occur in it."),
    ] = False,
    lang: Annotated[str, typer.Option(help="The language whose tokenizer splits exports.")] = "en",
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Convert labelled data to a .spacy file.

    \b
    Example:
      globalner convert doccano.jsonl --output train.spacy
    """
    from ..training.conversion import write_converted
    from ..training.corpus import make_tokenizing_pipeline, read_corpus

    check_output_file(output, [corpus], overwrite=overwrite)
    nlp = make_tokenizing_pipeline(lang)
    docs = read_corpus(
        corpus,
        nlp.vocab,
        word_column=word_column,
        tag_column=tag_column,
        encoding=encoding,
        tokenizer=nlp.tokenizer,
    )
    typer.echo(write_converted(docs, output, partial=partial))


def convert_ontonotes(
    corpus: Annotated[Path, typer.Argument(help="A directory of *gold_conll files, or one file.")],
    output: Output,
    genre: Annotated[
        list[str] | None, typer.Option(help="A genre to keep, such as nw. May be repeated.")
    ] = None,
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Convert OntoNotes in the CoNLL-2012 format to a .spacy file.

    \b
    Example:
      globalner convert-ontonotes train/data/english --genre nw --output train.spacy
    """
    from spacy.vocab import Vocab

    from ..training.conversion import write_converted
    from ..training.ontonotes import read_ontonotes

    check_output_file(output, [corpus], overwrite=overwrite)
    docs = list(read_ontonotes(corpus, Vocab(), genre or (), encoding=encoding))
    if not docs:
        raise ValueError(f"{corpus} holds no text{f' of the genres {genre}' if genre else ''}.")
    typer.echo(write_converted(docs, output))


def convert_results(
    results: Annotated[list[Path], typer.Argument(help="Files of CLNER's search results.")],
    output: Output,
    overwrite: Overwrite = False,
) -> None:
    """Convert CLNER's search results, without their tags, to a recording for RecordedSource.

    \b
    Example:
      globalner convert-results train.txt dev.txt --output web.jsonl
    """
    from ..sources.recorded import write_recording
    from ..training.clner import read_clner

    check_output_file(output, results, overwrite=overwrite)
    query_count = write_recording(chain.from_iterable(map(read_clner, results)), output)
    typer.echo(f"Wrote the results of {query_count:,} queries to {output}")


def config(
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Start from the shipped English pipeline.")
    ] = False,
) -> None:
    """Print a complete config for `spacy train`.

    \b
    Example:
      globalner config > config.cfg
    """
    from ..training.configs import read_template

    typer.echo(read_template("fine-tune" if fine_tune else "default"), nl=False)


def prepare(
    context: typer.Context,
    config_path: Annotated[Path, typer.Argument(metavar="CONFIG", help="The training config.")],
    corpus: Corpus,
    output: Output,
    code: Annotated[
        Path | None, typer.Option("--code", "-c", help="A Python file that registers sources.")
    ] = None,
    word_column: WordColumn = None,
    tag_column: TagColumn = None,
    encoding: Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Retrieve references for a training corpus. Takes config overrides, as `spacy train` does.

    \b
    Example:
      globalner prepare config.cfg train.conll -o train.spacy --paths.index my-index
    """
    from ..annotations import get_references
    from ..pipeline.provenance import list_pipeline_paths
    from ..training.configs import load_untrained_pipeline
    from ..training.corpus import check_docbin_suffix, read_corpus, write_corpus
    from ..training.prepare import prepare_references

    check_output_file(output, [corpus, config_path, *filter(None, [code])], overwrite=overwrite)
    check_docbin_suffix(output)
    nlp = load_untrained_pipeline(config_path, context.args, code)
    paths = nlp.config.interpolate()["paths"]
    models = [Path(paths[name]) for name in ("model", "vectors") if paths.get(name)]
    check_outside_inputs(output, [*models, *list_pipeline_paths(nlp)])
    golds = read_corpus(
        corpus,
        nlp.vocab,
        word_column=word_column,
        tag_column=tag_column,
        encoding=encoding,
        tokenizer=nlp.make_doc,
    )
    prepared = prepare_references(nlp, golds)
    docs = list(make_progress_bar(prepared, "Retrieving", "texts", total=len(golds)))
    write_corpus(docs, output)
    referenced_count = sum(bool(get_references(doc)) for doc in docs)
    typer.echo(f"Wrote {len(docs):,} texts to {output}; {referenced_count:,} have references")


def score(
    predicted: Corpus,
    gold: Corpus,
    word_column: WordColumn = None,
    tag_column: TagColumn = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score another system's entities against the gold ones.

    \b
    Example:
      globalner score predicted.conll gold.conll
    """
    from spacy.vocab import Vocab

    from ..evaluation.scoring import score_docs
    from ..training.corpus import read_corpus

    vocab = Vocab()
    read_docs = partial(
        read_corpus, vocab=vocab, word_column=word_column, tag_column=tag_column, encoding=encoding
    )
    scores = score_docs(read_docs(predicted, is_predicted=True), read_docs(gold))
    for name, key in (("Precision", "ents_p"), ("Recall", "ents_r"), ("F1", "ents_f")):
        typer.echo(f"{name:<10}{100 * (scores[key] or 0.0):.2f}")
