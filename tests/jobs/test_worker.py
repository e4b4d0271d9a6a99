"""Failures inside the pipeline, and the counts of a chunk."""

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Span

from spacy_globalner.annotations import set_confidence
from spacy_globalner.jobs import chunks
from spacy_globalner.jobs.loading import load_pipeline
from spacy_globalner.jobs.outputs import OutputFormat
from spacy_globalner.jobs.spec import PipelineSpec
from spacy_globalner.jobs.worker import Worker

from ..util import parse_json_lines
from .util import TEXTS, read_jsonl, write_records


@Language.component("fails_on_oslo")
def fail_on_oslo(doc):
    if "Oslo" in doc.text:
        raise KeyError("Oslo")
    return doc


def test_a_record_that_breaks_a_component_is_rejected(run_tag):
    nlp = spacy.blank("en")
    nlp.add_pipe("fails_on_oslo")
    write_records({"text": text} for text in TEXTS)
    assert run_tag(nlp, "in.jsonl", "-o", "out.jsonl") == 3
    assert [row["text"] for row in read_jsonl("out.jsonl")] == [*TEXTS[:2], ""]
    assert read_jsonl("out.jsonl.rejected.jsonl")[0]["record"] == {"text": TEXTS[2]}


def test_a_broken_source_stops_the_job_and_rejects_no_record(tag_trained, trained, monkeypatch):
    def search(queries):
        raise ValueError("The key was refused.")

    retriever = trained.get_pipe("reference_retriever")
    retriever.cache.clear()
    monkeypatch.setattr(retriever.sources["catalogue"], "search", search)
    write_records({"text": text} for text in TEXTS)
    assert tag_trained("in.jsonl", "-o", "out.jsonl") == "Error: The key was refused."


def test_the_summary_counts_and_new_words_are_not_kept(trained_path, tmp_path):
    nlp = spacy.load(trained_path)
    (tmp_path / "in.txt").write_text("Visit Lima\nunheardof")
    [chunk] = chunks.read_chunks(chunks.Input(tmp_path / "in.txt", None, 100), chunks.Position())
    worker = Worker(nlp, OutputFormat("", "text"))
    first, second = worker(chunk), worker(chunk)
    assert "unheardof" not in nlp.vocab.strings
    assert first.results == second.results
    assert (first.counts["documents"], first.counts["cache_hits"]) == (2, 0)
    assert second.counts["cache_hits"] == second.counts["look_ups"] == first.counts["look_ups"] > 0


@Language.component("score_each_word")
def score_each_word(doc):
    doc.ents = [Span(doc, token.i, token.i + 1, "X") for token in doc]
    for entity in doc.ents:
        set_confidence(entity, None if entity.text == "unscored" else float(entity.text))
    return doc


def test_min_confidence_applies_to_the_entities_of_any_component(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("score_each_word")
    (tmp_path / "in.txt").write_text("0.6 0.8 unscored")
    [chunk] = chunks.read_chunks(chunks.Input(tmp_path / "in.txt"), chunks.Position())
    [row] = parse_json_lines(Worker(nlp, OutputFormat("", "text"), 0.8)(chunk).results)
    assert [entity["text"] for entity in row["entities"]] == ["0.8", "unscored"]


@pytest.mark.parametrize(("requested", "expected"), [(0.1, 0.1), (0.9, 0.4)])
def test_min_confidence_only_lowers_the_components_threshold(trained_path, requested, expected):
    nlp = load_pipeline(PipelineSpec(str(trained_path), min_confidence=requested))
    assert nlp.get_pipe("doc_attention").get_decoding_settings().min_confidence == expected
