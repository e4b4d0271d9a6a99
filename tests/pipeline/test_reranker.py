import math

import bert_score
import pytest
import spacy
import torch

from spacy_globalner import Reference, attach_indexes
from spacy_globalner.nn.mention_score import ScoringGroup, compute_mention_scores
from spacy_globalner.sources.analysis.snippets import SnippetExtractor

SENTENCE = "Mira lives in Oslo and works at the Bank"


@pytest.fixture
def rerank(encoder_path):
    def apply(texts, mentions=(), encoder=encoder_path, sentence=SENTENCE, **config):
        """Texts are references for the whole sentence; mentions are (start, end) in tokens."""
        nlp = spacy.blank("en")
        nlp.add_pipe("globalner_encoder", config={"model": {"name": encoder}})
        nlp.add_pipe("mention_reranker", config={"cut": False, **config})
        nlp.initialize()
        doc = nlp.make_doc(sentence)
        doc.spans["mentions"] = [doc[start:end] for start, end in mentions]
        doc._.references = [Reference(text, end=len(sentence)) for text in texts]
        return nlp(doc)._.references

    return apply


@pytest.mark.parametrize("settings", [{"weighting": "equal", "mentions": [(3, 4)]}, {}])
def test_equal_weights_and_no_mention_give_bertscores_recall(rerank, settings):
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    texts = ["Oslo is the capital of Norway.", "Banks lend money", "Mira Skarsgård, a singer"]
    _, recall, _ = bert_score.score(texts, [SENTENCE] * 3, model_type=encoder, num_layers=4)
    scores = {r.text: r.score for r in rerank(texts, encoder=encoder, layer=4, **settings)}
    assert [scores[text] for text in texts] == pytest.approx(recall.tolist(), abs=1e-5)


def test_weights_and_score_follow_the_equations():
    sentence = torch.tensor([[2.0, 0.0], [0.6, 0.8], [0.0, 1.0]])
    vectors = torch.cat([sentence, torch.tensor([[0.0, 3.0]]), sentence])
    groups = [ScoringGroup(0, [True, False, False], [3, 4, 7])]
    middle = math.log(1 - 0.6 + 1e-3) / math.log(1e-3)
    expected = {"equal": 1.8 / 3, "hard": 0.0, "soft": 0.8 * middle / (1 + middle)}
    for weighting, score in expected.items():
        [scores] = compute_mention_scores(vectors, groups, weighting)
        assert scores == pytest.approx([score, 1], abs=1e-4)


@pytest.mark.parametrize(("weighting", "best"), [("equal", 0), ("hard", 1), ("soft", 1)])
def test_mention_weights_prefer_the_reference_about_the_name(rerank, weighting, best):
    texts = ["Tomas lives in Lima and works at the Bank", "Oslo is a city"]
    assert [r.text for r in rerank(texts, [(3, 4)], weighting=weighting, top_n=1)] == [texts[best]]


def test_the_budget_is_kept_and_filled(rerank):
    texts = ["Mira lives in Oslo and works", "Mira lives in Lima", "a river"]
    assert [r.text for r in rerank(texts, budget=8)] == [texts[0], texts[2]]


def test_a_best_reference_longer_than_the_budget_is_truncated(rerank):
    assert [r.text for r in rerank(["Oslo is a city and a river"], budget=4)] == ["Oslo is a city"]


def test_snippets_surround_each_name_and_are_selected_round_robin(rerank):
    texts = ["so on and Oslo is a city . so and Mira is a singer .", "in Oslo and at the river"]
    kept = rerank(texts, [(0, 1), (3, 4)], cut=True, words_before=1, words_after=3, top_n=2)
    assert [SENTENCE[r.start : r.end] for r in kept] == ["Mira", "Oslo"]
    assert kept[0].text == "and Mira is a singer"


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("x y AC / DC is a band", "ac/dc", (0, "y AC / DC is a")),
        ("Håkan (born 1960; Sweden) is a skater", "Hakan", (0, "Håkan is a")),
        ("a b Oslo's port is old", "Oslo", (0, "b Oslo's port is")),
        ("Fashion Week (LFW) is a show", "LFW", (0, "Week (LFW) is a")),
        ("Miranda is not the name", "Mira", (None, "Miranda is not the")),
    ],
)
def test_snippet_contains_the_name_and_its_context(text, name, expected):
    assert list(SnippetExtractor(1, 2).extract(text, [name])) == [expected]


def test_each_source_keeps_its_best_for_each_name(encoder_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("globalner_encoder", config={"model": {"name": encoder_path}})
    nlp.add_pipe("mention_reranker", config={"cut": False, "per_name": 1})
    nlp.initialize()
    doc = nlp.make_doc("Mira lives in Oslo")
    doc._.references = [
        Reference("a river", source="wiki", end=4),
        Reference("Mira lives in Lima", source="wiki", end=4),
        Reference("a singer", source="own", end=4),
        Reference("a city", source="wiki", start=14, end=18),
    ]
    assert {r.text for r in nlp(doc)._.references} == {"Mira lives in Lima", "a singer", "a city"}


def test_ten_catalogue_names_in_a_sentence_all_get_their_entry(trained_path):
    names = [f"Z{letter}q" for letter in "abcdefghij"]
    nlp = spacy.load(trained_path)
    description = "is a machine and a company and a river and a city and so on"
    attach_indexes(nlp, [{"title": name, "text": f"{name} {description}"} for name in names])
    network, inputs = nlp.get_pipe("globalner_encoder").network, []
    network.register_forward_pre_hook(lambda _, arguments: inputs.extend(arguments[0]))
    doc = nlp(" and ".join(names))
    assert [reference.title for reference in doc._.references] == names

    # They exceed one input, so each must be complete in the input that outputs its name.
    encode = network.tokenizer.encode_text
    for reference in doc._.references:
        assert any(
            ("catalogue", encode(reference.content)) in item.references
            and encode(reference.title) in item.words[item.start : item.end]
            for item in inputs
        )


def test_a_score_does_not_depend_on_the_batch(trained):
    texts = ["Mira lives in Oslo .", "Visit Lima", "ask Tomas Berg about the Copper Wren"] * 20
    for text, doc in zip(texts[-3:], list(trained.pipe(texts))[-3:], strict=True):
        assert doc._.references == trained(text)._.references != []
