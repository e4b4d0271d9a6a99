"""The evaluation page, in a real browser, and the terminal report."""

import io

import pytest
import spacy
from rich.console import Console

from spacy_globalner.evaluation.entities import Entity, align_predictions
from spacy_globalner.evaluation.evaluator import Evaluator
from spacy_globalner.evaluation.predictions import Predictions
from spacy_globalner.report.excerpts import ExcerptExtractor
from spacy_globalner.report.scores import make_terminal_report, write_scores

from ..util import make_doc
from .conftest import MARKUP

nlp = spacy.blank("en")
GOLDS = [
    make_doc(nlp, "It rained. [Mira|PER] met [Ingrid Holm|PER] 😀 there. They left."),
    make_doc(nlp, f"Visit [Lima|LOC] or [Oslo|LOC] {MARKUP}"),
]


def align_markup(*markups):
    return align_predictions([make_doc(nlp, markup) for markup in markups], GOLDS)


@pytest.fixture(scope="module")
def evaluations():
    entities = align_markup(
        "It rained. [Mira|PERSON] met Ingrid [Holm|PERSON] 😀 there. [They|PERSON] left.",
        f"Visit [Lima|PERSON] or Oslo {MARKUP}",
    )
    entities = [
        entity._replace(confidence=confidence, reference=MARKUP)
        for entity, confidence in zip(entities, [0.95, 0.75, 0.55, 0.55], strict=True)
    ]
    without_references = [
        Entity(0, 6, 7, "PERSON"),
        Entity(0, 10, 11, "PERSON"),
        Entity(1, 1, 2, "GPE"),
    ]
    evaluator = Evaluator(GOLDS)
    return [
        evaluator.evaluate("first", Predictions(entities, without_references)),
        evaluator.evaluate(f"{MARKUP}\x1b[2J", Predictions([])),
    ]


def test_the_page_shows_every_error_in_its_sentence(page, evaluations, tmp_path):
    path, requests = tmp_path / "report.html", []
    write_scores(evaluations, GOLDS, path, gold_name=MARKUP)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert page.locator("script, img").count() == 0
    assert page.title() == f"Evaluation on {MARKUP}"

    first, second = page.locator("article").all()
    sentence = "Mira met Ingrid Holm 😀 there."
    expected = {
        "missed": [GOLDS[1].text, "Oslo LOC", "no entity"],
        "spurious": ["They left.", "no entity", "They PER 0.55"],
        "label": [GOLDS[1].text, "Lima LOC", "Lima PER 0.55"],
        "boundary": [sentence, "Ingrid Holm PER", "Holm PER 0.75"],
        "fixed": [sentence, "Mira PER", "no entity", "Mira PER 0.95"],
        "broken": [GOLDS[1].text, "Lima LOC", "Lima LOC", "Lima PER 0.55"],
    }
    for kind, (text, *cells) in expected.items():
        assert text.startswith(first.locator(f".{kind} .sentence").inner_text())
        assert first.locator(f".{kind} .sentence strong").is_visible()
        assert first.locator(f".{kind} td").all_inner_texts()[2:] == cells
    assert first.locator(".boundary .sentence").inner_text() == sentence
    assert first.locator(".fixed q").inner_text() == MARKUP
    assert second.locator(".missed tbody tr").count() == 4
    assert first.locator("tfoot").first.inner_text().split() == ["Total", "4", "4", *["25.00"] * 3]


def test_the_plots_draw_the_scores(page, evaluations, tmp_path):
    write_scores(evaluations, GOLDS, tmp_path / "report.html", gold_name="gold")
    page.goto((tmp_path / "report.html").as_uri())
    bars = page.get_by_label("F1 by label").locator("rect").all()
    assert [bar.is_visible() for bar in bars] == [True, False, False, False]
    assert page.get_by_label("Scores by minimum confidence").locator("polyline").count() == 3
    points = page.get_by_label("Reliability diagram").locator("circle").all()
    wrong, _, correct = (point.bounding_box() for point in points)
    assert wrong["x"] < correct["x"] and wrong["y"] > correct["y"]
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_terminal_report_lists_changes_as_plain_text(evaluations):
    console = Console(file=io.StringIO(), width=160, color_system=None)
    console.print(make_terminal_report(evaluations, GOLDS))
    printed = console.file.getvalue()
    assert "Fixed: no entity -> Mira [PER]" in printed
    assert "Broken: Lima [LOC] -> Lima [PER]" in printed
    assert MARKUP in printed and "\x1b" not in printed


def test_a_long_sentence_is_truncated_around_the_entity():
    doc = nlp("so " * 500 + "Mira" + " on" * 500)
    excerpt = ExcerptExtractor([doc]).extract_sentence([Entity(0, 500, 501, "PER")])
    assert excerpt == (1, "… " + "so " * 40, "Mira", " on" * 40 + " …")
