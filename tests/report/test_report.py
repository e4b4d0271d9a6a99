"""The evidence page, in a real browser, and the terminal's tables."""

import io
import json
import sys

import pytest
import spacy
from rich.console import Console

from spacy_globalner import Occurrence, Reference, render
from spacy_globalner.annotations import (
    ScoredCandidate,
    doc_to_record,
    set_candidates,
    set_entry,
    set_failed_sources,
    set_occurrences,
    set_references,
)
from spacy_globalner.cli.app import app
from spacy_globalner.report import page as page_module
from spacy_globalner.report.table import make_table

from ..util import make_doc
from .conftest import MARKUP


@pytest.fixture
def doc():
    doc = make_doc(spacy.blank("en"), "☀️ [Ingrid Holm|PERSON] <b>\n\n [Holm|PERSON] & 😀 so")
    first, second = doc.ents
    set_occurrences(second, [Occurrence(first.text, first.start_char, first.end_char, 0.75)])
    return doc


def add_reference(doc, **fields):
    first = doc.ents[0]
    set_references(doc, [Reference(**fields, start=first.start_char, end=first.end_char)])


def make_linked_doc(title="Apple Inc.", kb_id="AAPL"):
    doc = make_doc(spacy.blank("en"), "[Apple|ORG] hit its target in [Oslo|GPE]")
    doc[0].ent_kb_id_ = kb_id
    set_entry(doc.ents[0], {"id": kb_id, "title": title, "source": "catalogue", "score": 0.97})
    set_candidates(
        doc,
        [
            ScoredCandidate(kb_id, title, "phones", "catalogue", 0.97, True, 0, 5),
            ScoredCandidate("APLE", f"{title} Hotels", "lodging", "catalogue", 0.2, False, 0, 5),
            ScoredCandidate("TGT", "Target", "retail", "catalogue", 0.03, False, 14, 20),
        ],
    )
    return doc


def make_tied_doc():
    doc = make_doc(spacy.blank("en"), "[Maria Garcia|PERSON] met [John Smith|PERSON]")
    set_candidates(
        doc,
        [
            ScoredCandidate("1", "Maria Garcia", "banker", "staff", 0.48, False, 0, 12),
            ScoredCandidate("2", "Maria Garcia", "nurse", "staff", 0.45, False, 0, 12),
            ScoredCandidate("3", "Mario Garcia", "cook", "staff", 0.02, False, 0, 12),
            ScoredCandidate("4", "John Smith", "pilot", "staff", 0.1, False, 17, 27),
            ScoredCandidate("5", "John Smith", "judge", "staff", 0.1, False, 17, 27),
        ],
    )
    return doc


def read_rows(page, selector):
    rows = page.locator(f"{selector} tr:has(td)").all()
    return [row.locator("td").all_inner_texts() for row in rows]


def test_tag_writes_a_page_with_each_entitys_evidence(page, trained, trained_path, tmp_path):
    text = "ask Tomas Berg about the Copper Wren"
    (tmp_path / "in.txt").write_text(f"{text}\nand so on")
    report = tmp_path / "report.HTML"
    arguments = ["tag", tmp_path / "in.txt", "-m", trained_path, "-o", report]
    app(list(map(str, arguments)), standalone_mode=False)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert page.locator(".text").last.inner_text() == "and so on"

    page.locator(".text a").last.click()
    name, confidence, first_label, *_, evidence = page.locator("tr:target td").all_inner_texts()
    product = trained(text).ents[1]
    assert (name, first_label) == ("Copper Wren PRODUCT", "PRODUCT")
    assert float(confidence) == pytest.approx(product._.confidence, abs=0.01)
    [reference] = product._.references
    assert reference.text in evidence
    assert f"catalogue, score {reference.score:.2f}" in evidence
    assert page.locator("tr:target .reference a").get_attribute("href") == reference.url


def test_the_page_has_the_whole_text_and_links_occurrences(page, doc, tmp_path):
    (tmp_path / "report.html").write_text(str(render([doc, doc])), "utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    texts = page.locator(".text").all_text_contents()
    assert [text.replace(" PERSON", "") for text in texts] == [doc.text] * 2
    page.locator(".occurrence a").last.click()
    assert page.locator("article").last.locator(":target").inner_text() == "Ingrid Holm PERSON"
    assert "weight 0.75" in page.locator(".occurrence").last.inner_text()


@pytest.mark.parametrize(
    ("url", "links"),
    [("javascript:alert(1)", 0), ("data:text/html,http://", 0), (f"https://x.test/{MARKUP}", 1)],
)
def test_markup_stays_text_even_in_a_notebook(page, doc, url, links):
    add_reference(doc, text=MARKUP, title=MARKUP, url=url, source=MARKUP)
    set_failed_sources(doc, {"web": MARKUP})
    page.goto("about:blank")
    page.set_content(render(doc)._repr_html_())
    assert page.locator("script, img").count() == 0
    assert [a.get_attribute("href") for a in page.locator(".reference a").all()] == [url] * links
    assert page.locator(".reference q").inner_text() == MARKUP
    assert page.locator(".failure").inner_text().endswith(f"web: {MARKUP}")


def test_the_page_opens_with_counts_and_explains_every_column(page, doc):
    page.set_content(str(render([make_linked_doc(), doc, make_linked_doc(), make_linked_doc()])))
    assert read_rows(page, ".label-counts") == [["ORG", "3"], ["GPE", "3"], ["PERSON", "2"]]
    assert read_rows(page, ".entity-counts") == [
        ["Apple Inc.\nApple", "ORG", "AAPL catalogue", "3", "3"],
        ["Oslo", "GPE", "", "3", "3"],
        ["Ingrid Holm\nHolm", "PERSON", "", "2", "1"],
    ]
    assert page.locator(".globalner > *").first.locator(".entity-counts").is_visible()
    headers = page.locator("article").first.locator("th").all_inner_texts()
    assert page.locator("header dt:visible").all_inner_texts() == headers


@pytest.mark.parametrize(("title", "kb_id"), [("Apple Inc.", "AAPL"), (MARKUP, MARKUP)])
def test_the_page_shows_links_and_vetoed_candidates(page, title, kb_id):
    page.set_content(render(make_linked_doc(title, kb_id))._repr_html_())
    apple, oslo, target = read_rows(page, "article")
    assert apple[3].split("\n\n") == [
        f"{title}\nlinked, score 0.97 · catalogue, id {kb_id}",
        f"{title} Hotels lodging\nvetoed, score 0.20 · catalogue, id APLE",
    ]
    assert oslo[3] == ""
    assert target[0] == "target at 14, not an entity"
    assert "Target retail\nvetoed, score 0.03" in target[3]
    assert page.locator("script, img").count() == 0


def test_a_tie_looks_different_from_a_name_that_is_not_listed(page):
    page.set_content(str(render(make_tied_doc())))
    marks = page.locator(".text mark").all()
    assert [mark.inner_text() for mark in marks] == [
        "Maria Garcia PERSON ?\xa01 or 2",
        "John Smith PERSON",
    ]
    styles = [mark.evaluate("mark => getComputedStyle(mark).borderStyle") for mark in marks]
    assert styles == ["dashed", "none"]
    tied, unlisted = read_rows(page, "article")
    assert tied[3].split("\n\n") == [
        "Tie between 2 entries",
        "Maria Garcia banker\ntied, score 0.48 · staff, id 1",
        "Maria Garcia nurse\ntied, score 0.45 · staff, id 2",
        "Mario Garcia cook\nvetoed, score 0.02 · staff, id 3",
    ]
    assert unlisted[3].count("vetoed") == 2
    assert [row[2] for row in read_rows(page, ".entity-counts")] == ["", "tie: 1 or 2 staff"]


def test_the_table_shows_a_ties_contenders():
    console = Console(file=io.StringIO(), width=120, color_system=None)
    console.print(make_table(doc_to_record(make_tied_doc())))
    assert "Maria Garcia (2) 0.45" in console.file.getvalue()
    assert "John Smith (4)" not in console.file.getvalue()


def test_a_page_larger_than_the_buffer_is_unchanged(doc, monkeypatch):
    docs = [doc, make_linked_doc("a\r\nb")]
    expected = str(render(docs))
    monkeypatch.setattr(page_module, "_BUFFER_SIZE", 50)
    assert "".join(page_module.stream_html(iter(render(docs).records))) == expected


def test_the_table_shows_links():
    console = Console(file=io.StringIO(), width=120, color_system=None)
    console.print(make_table(doc_to_record(make_linked_doc())))
    assert "Apple Inc. (AAPL) 0.97" in console.file.getvalue()


def test_render_rejects_a_string():
    with pytest.raises(TypeError, match="takes Docs, not str"):
        render("Visit Lima")


def test_the_table_removes_control_characters(doc):
    add_reference(doc, text="[bold]a \x1b[2Jsinger", source="web", score=0.5)
    console = Console(file=io.StringIO(), width=120, color_system=None)
    console.print(make_table(doc_to_record(doc)))
    assert "web 0.50: [bold]a  [2Jsinger" in console.file.getvalue()
    assert "0.75: Ingrid Holm" in console.file.getvalue()


def test_a_terminal_gets_a_table_and_a_pipe_json(trained_path, tmp_path, capfd, monkeypatch):
    (tmp_path / "in.txt").write_text("Visit Lima")
    arguments = ["tag", str(tmp_path / "in.txt"), "-m", str(trained_path)]
    app(arguments, standalone_mode=False)
    assert json.loads(capfd.readouterr().out)["entities"][0]["first_label"] == "LOC"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    app(arguments, standalone_mode=False)
    assert "Confidence" in capfd.readouterr().out


def test_ids_stay_whole_and_links_show_in_the_text(page):
    page.set_viewport_size({"width": 1300, "height": 800})
    page.set_content(str(render(make_linked_doc("A VERY LONG COMPANY NAME " * 6, "58832-10"))))
    assert page.locator(".text mark").all_inner_texts() == [
        "Apple ORG \u2192\xa058832-10",
        "Oslo GPE",
    ]
    ids = page.get_by_text("58832-10", exact=True).all()
    assert [id_.evaluate("element => element.getClientRects().length") for id_ in ids] == [1] * 3
