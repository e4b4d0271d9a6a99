"""Evaluation results for a terminal, as JSON, and as a self-contained HTML page."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from spacy.tokens import Doc

from ..evaluation.entities import Entity
from ..evaluation.errors import Change
from ..evaluation.evaluator import Evaluation
from ..io.atomic import atomic_write
from .environment import environment
from .excerpts import ExcerptExtractor
from .score_tables import ERROR_TITLES, ScoreTable, make_comparison_table, make_score_tables
from .table import make_plain_text

_MAX_TERMINAL_CHANGES = 10


def write_scores(
    evaluations: Sequence[Evaluation], golds: Sequence[Doc], path: Path, *, gold_name: str
) -> None:
    """Write JSON if `path` ends in .json, and otherwise an HTML page.

    The JSON has the first system's scores at the top level, and the rest under `other_models`.
    """
    all_scores = [evaluation.scores for evaluation in evaluations]
    if path.suffix.lower() == ".json":
        content = json.dumps(all_scores[0] | {"other_models": all_scores[1:]}, indent=2) + "\n"
    else:
        content = environment.get_template("scores.html").render(
            gold_name=gold_name,
            text_count=len(golds),
            evaluations=evaluations,
            comparison=make_comparison_table(all_scores),
            make_score_tables=make_score_tables,
            error_titles=ERROR_TITLES,
            excerpts=ExcerptExtractor(golds),
        )
    with atomic_write(path) as temporary_path:
        temporary_path.write_text(content, encoding="utf-8", errors="replace")


def make_terminal_report(evaluations: Sequence[Evaluation], golds: Sequence[Doc]) -> RenderableType:
    """Render each system's tables, followed by a comparison if there are several."""
    parts: list[RenderableType] = []
    excerpts = ExcerptExtractor(golds)
    for evaluation in evaluations:
        parts.append(Rule(make_plain_text(evaluation.name, "bold")))
        for key, table in make_score_tables(evaluation.scores).items():
            parts += _render_table(table)
            if key == "without_references":
                parts += _render_changes("Fixed", evaluation.fixed, excerpts)
                parts += _render_changes("Broken", evaluation.broken, excerpts)
    if len(evaluations) > 1:
        parts += [
            "",
            Rule(),
            *_render_table(make_comparison_table([e.scores for e in evaluations])),
        ]
    return Group(*parts)


def _render_table(table: ScoreTable) -> Iterator[RenderableType]:
    grid = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, header in enumerate(table.headers):
        grid.add_column(header, justify="right" if index else "left", overflow="fold")
    for row in table.rows:
        grid.add_row(*map(make_plain_text, row))
    if table.footer:
        grid.add_section()
        grid.add_row(*table.footer, style="bold")
    yield from (make_plain_text(f"\n{table.title}", "bold"), grid)
    yield from map(make_plain_text, table.notes)


def _render_changes(
    title: str, changes: Sequence[Change], excerpts: ExcerptExtractor
) -> Iterator[RenderableType]:
    def format_entities(entities: Sequence[Entity]) -> str:
        described = (f"{' '.join(excerpts.get_text(e).split())} [{e.label}]" for e in entities)
        return ", ".join(described) or "no entity"

    for change in changes[:_MAX_TERMINAL_CHANGES]:
        old, new = map(format_entities, (change.without_references, change.with_references))
        yield make_plain_text(f"  {title}: {old} -> {new}")
    if (hidden_count := len(changes) - _MAX_TERMINAL_CHANGES) > 0:
        yield f"  {title}: {hidden_count:,} more, listed by --output."
