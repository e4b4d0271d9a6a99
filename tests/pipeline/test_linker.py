import pickle
import re

import pytest
import spacy
from spacy.cli.train import train as run_spacy_train
from spacy.tokens import DocBin, Span
from spacy.training import Example

import spacy_globalner
from spacy_globalner import Hit
from spacy_globalner.annotations import get_candidates
from spacy_globalner.nn.encoder import compute_digest
from spacy_globalner.nn.match_head import MatchHead
from spacy_globalner.pipeline.linker import ReferenceLinker
from spacy_globalner.pipeline.linking import migration
from spacy_globalner.sources.document import DocumentSource
from spacy_globalner.sources.entry import Entry
from spacy_globalner.sources.index.lucene import LuceneSource, build_lucene_index, find_java

from ..util import make_nlp, skip_missing_tool, train_pipeline

ROWS = [
    {"id": "W-1", "name": "Copper Wren", "description": "a machine", "price": "120"},
    {"id": "M-1", "name": "Marlow", "description": "a river"},
    {"id": "M-2", "name": "Marlow", "description": "a singer"},
    {"id": "M-3", "name": "Marlow", "description": "a machine"},
    {"id": "M-4", "name": "Marlow", "description": "a city"},
    {"id": "A-1", "name": "Apple Inc.", "description": "a company"},
    {"id": "T-1", "name": "Target", "description": "a company"},
    {"id": "H-1", "name": "Ingrid Holm", "description": "a singer"},
    {"id": "D-1", "name": "metformin", "label": "DRUG"},
]
# [text|label|kb_id]
SENTENCES = [
    "ask about the [Copper Wren|PRODUCT|W-1]",
    "[Mira|PERSON|NIL] lives in [Marlow|LOC|M-4] .",
    "[Marlow|PERSON|M-2] called .",
    "[Apple|ORG|A-1] called .",
    "Visit [Apple Hospitality|ORG|NIL]",
    "[Mira|PERSON|NIL] works at [Target|ORG|T-1] .",
    "hit my target",
    "ask about [Target|PERSON|NIL] and so on",
    "[Ingrid Holm|PERSON|H-1] called and [Holm|PERSON|H-1] works .",
    "Visit [Oslo|LOC|NIL]",
]
DRUG_SENTENCE = "take [metformin|DRUG|D-1] and so on"

_LINK = re.compile(r"\[([^]|]+)\|(\w+)\|([\w-]*)\]")


def make_example(nlp, markup):
    gold = nlp.make_doc(_LINK.sub(r"\1", markup))
    spans = []
    for match in _LINK.finditer(markup):
        start = len(_LINK.sub(r"\1", markup[: match.start()]))
        spans.append(gold.char_span(start, start + len(match[1]), match[2], match[3]))
    gold.set_ents(spans)
    return Example(nlp.make_doc(gold.text), gold)


def list_links(doc):
    return [(entity.text, entity.label_, entity.kb_id_) for entity in doc.ents]


@pytest.fixture(scope="module")
def list_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("list") / "index"
    spacy_globalner.build_index(ROWS, path)
    return path


@pytest.fixture(scope="module")
def linked(encoder_path, list_path):
    """An overfitted pipeline. Its tagger never saw "metformin" as an entity."""
    nlp = make_nlp(encoder_path, list_path)
    nlp.add_pipe("reference_linker", config={"learn_rate_factor": 0.5})
    examples = [make_example(nlp, markup) for markup in SENTENCES]
    untagged = make_example(nlp, _LINK.sub(r"\1", DRUG_SENTENCE))
    with pytest.warns(UserWarning, match="no references"):
        train_pipeline(nlp, [*examples, untagged], steps=60, exclude=["reference_linker"])
    others = [name for name, pipe in nlp.pipeline if not isinstance(pipe, ReferenceLinker)]
    examples.append(make_example(nlp, DRUG_SENTENCE))
    train_pipeline(nlp, examples, steps=60, initialize=False, exclude=others)
    # The tagger wasn't trained on references.
    nlp.get_pipe("context_tagger").reference_weight = 0.0
    nlp.get_pipe_config("context_tagger")["reference_weight"] = 0.0
    return nlp


@pytest.fixture(scope="module")
def linked_path(linked, tmp_path_factory):
    path = tmp_path_factory.mktemp("linked")
    linked.to_disk(path)
    return path


@pytest.fixture
def nlp(linked_path):
    """A copy that a test may change."""
    return spacy.load(linked_path)


def test_overfitted_linker_survives_saving(linked, nlp):
    unpickled = pickle.loads(pickle.dumps(linked))
    for pipeline in (linked, nlp, unpickled):
        examples = [make_example(pipeline, markup) for markup in [*SENTENCES, DRUG_SENTENCE]]
        assert pipeline.evaluate(examples)["nel_micro_f"] == 1.0


def test_a_shipped_head_of_format_3_is_replaced_and_a_trained_one_is_kept(monkeypatch):
    weights = MatchHead(8, 8).state_dict()
    kept = migration.load_trained_head(weights)
    assert kept.output.weight.equal(weights["output.weight"])
    digest = compute_digest([weights["output.weight"].flatten()])
    monkeypatch.setattr(migration, "_SHIPPED_DIGESTS", (digest,))
    assert migration.load_trained_head(weights) is None


def test_link_exposes_entry(linked):
    (entity,) = linked("ask about the Copper Wren").ents
    entry = entity._.entry
    assert entry.pop("score") > 0.5
    assert entry == {
        "id": "W-1",
        "title": "Copper Wren",
        "source": "catalogue",
        "description": "a machine",
        "price": "120",
    }


def test_entry_adds_entity_with_its_label(linked):
    text = "take metformin and so on"
    assert not linked(text, disable=["reference_linker"]).ents
    (entity,) = linked(text).ents
    assert (entity.text, entity.label_, entity.kb_id_) == ("metformin", "DRUG", "D-1")
    assert (entity._.confidence, entity._.first_label) == (entity._.entry["score"], "")
    assert linked.get_pipe("reference_linker").entry_labels == {"DRUG"}


def test_entity_without_any_label_takes_a_tagger_label(nlp):
    nlp.get_pipe("reference_linker").threshold = 0.0
    (entity,) = nlp("hit my target").ents
    assert entity.kb_id_ == "T-1"
    assert entity.label_ in nlp.get_pipe("context_tagger").labels


def test_vetoed_candidate_is_stored_with_its_score(linked):
    doc = linked("hit my target")
    (candidate,) = get_candidates(doc)
    assert (doc.ents, candidate.id, candidate.is_linked) == ((), "T-1", False)
    assert candidate.score < 0.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mira lives in Marlow .", ["a city"]),
        ("Visit Apple Hospitality", []),
        ("ask about Target and so on", []),
    ],
)
def test_references_are_only_about_the_entity(linked, text, expected):
    assert [reference.text for reference in linked(text).ents[-1]._.references] == expected


def test_earlier_entities_keep_span_label_and_id(nlp):
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns(
        [{"label": "PILL", "pattern": "metformin", "id": "p"}, {"label": "BIRD", "pattern": "Wren"}]
    )
    (entity,) = nlp("take metformin and so on").ents
    assert (entity.label_, entity.id_, entity.kb_id_) == ("PILL", "p", "D-1")
    assert entity._.confidence == 1.0
    assert ("Wren", "BIRD", "") in list_links(nlp("ask about the Copper Wren"))
    doc = nlp.make_doc("Apple called .")
    doc.set_ents([Span(doc, 0, 1, "COMPANY", kb_id="Q312")], default="unmodified")
    assert list_links(nlp(doc)) == [("Apple", "COMPANY", "Q312")]


def test_blocked_token_is_not_linked(linked):
    doc = linked.make_doc("take metformin and so on")
    doc.set_ents([], blocked=[doc[1:2]], default="unmodified")
    assert not linked(doc).ents


def test_links_do_not_depend_on_batch(linked):
    texts = ["", " \n", *(_LINK.sub(r"\1", markup) for markup in SENTENCES)]
    assert list(map(list_links, linked.pipe(texts))) == [list_links(linked(t)) for t in texts]


def test_disabled_retriever_disables_linking(linked):
    doc = linked("Apple called .", disable=["reference_retriever"])
    assert list_links(doc) == [("Apple", "ORG", "")]


@pytest.mark.parametrize("separator", ["\t", "\n\n"])
def test_link_does_not_cross_hard_break(nlp, separator):
    nlp.get_pipe("reference_linker").threshold = 0.0
    assert all(separator not in entity.text for entity in nlp(f"Copper{separator}Wren").ents)


class CountingSource:
    def __init__(self):
        self.queries = []

    def search(self, queries):
        self.queries += queries
        return [[Hit("a city", "Oslo", "https://x.test/oslo"), Hit("a", "Lima")] for _ in queries]


def test_other_source_is_linked_without_further_queries(nlp):
    source = CountingSource()
    nlp.get_pipe("reference_retriever").set_source("catalogue", source)
    nlp.get_pipe("reference_linker").threshold = 0.0
    nlp("Visit Oslo", disable=["reference_linker"])
    query_count = len(source.queries)
    nlp.get_pipe("reference_retriever").cache.clear()
    doc = nlp("Visit Oslo")
    assert len(source.queries) == 2 * query_count
    assert [candidate.id for candidate in get_candidates(doc)] == ["Oslo"]
    assert doc.ents[0]._.entry["url"] == "https://x.test/oslo"


def test_training_without_links_keeps_linker_usable(nlp):
    linker = nlp.get_pipe("reference_linker")
    weights = {name: value.clone() for name, value in linker.network.state_dict().items()}
    examples = [make_example(nlp, "[Apple|ORG|] called .")]
    losses = train_pipeline(nlp, examples, steps=2, initialize=False)
    assert losses["reference_linker"] == 0
    assert all(value.equal(weights[name]) for name, value in linker.network.state_dict().items())
    assert list_links(nlp("Apple called .")) == [("Apple", "ORG", "A-1")]
    assert nlp.evaluate(examples)["nel_micro_f"] is None


def test_training_links_without_source_raises_error(encoder_path):
    nlp = make_nlp(encoder_path)
    nlp.add_pipe("reference_linker")
    with pytest.raises(ValueError, match="no entries to train on"):
        train_pipeline(nlp, [make_example(nlp, SENTENCES[0])], steps=1)


def test_document_sentences_are_not_entries(nlp):
    nlp.get_pipe("reference_retriever").set_source("catalogue", DocumentSource())
    doc = nlp("Mira lives in Oslo .\n\nVisit Oslo")
    assert doc._.references
    assert get_candidates(doc) == []


def test_lucene_is_searched_for_confident_entities(nlp, tmp_path):
    try:
        find_java()
    except ValueError as error:
        skip_missing_tool(str(error))
    build_lucene_index([Entry("Oslo", "a city", ("Christiania",))], tmp_path / "index")
    retriever = nlp.get_pipe("reference_retriever")
    retriever.set_source("catalogue", LuceneSource(tmp_path / "index"))
    retriever.doubt_below = 0.0
    nlp.get_pipe("reference_linker").threshold = 0.0
    assert not nlp("Visit Oslo", disable=["reference_linker"])._.references
    assert list_links(nlp("Visit Oslo")) == [("Oslo", "LOC", "Oslo")]


def test_spacy_train_learns_new_links(linked, linked_path, tmp_path):
    """Source every component, freeze all but the linker, and teach it another sense."""
    gold = make_example(linked, "[Marlow|PERSON|M-1] called .").reference
    DocBin(docs=[gold]).to_disk(tmp_path / "links.spacy")
    config = spacy.blank("en").config
    config["nlp"]["pipeline"] = linked.pipe_names
    config["components"] = {name: {"source": str(linked_path)} for name in linked.pipe_names}
    config["paths"].update(dict.fromkeys(["train", "dev"], str(tmp_path / "links.spacy")))
    config["training"].update(
        frozen_components=linked.pipe_names[:-1], max_steps=20, eval_frequency=20
    )
    config.to_disk(tmp_path / "config.cfg")
    run_spacy_train(tmp_path / "config.cfg", tmp_path / "output")
    retrained = spacy.load(tmp_path / "output" / "model-last")
    assert retrained.meta["performance"]["nel_micro_f"] == 1.0
    assert list_links(retrained("Marlow called .")) == [("Marlow", "PERSON", "M-1")]


def test_names_are_matched_without_markup(nlp):
    nlp.get_pipe("reference_linker").threshold = 0.0
    doc = nlp('take <a class="Target">metformin</a>')
    assert [(doc.text[c.start : c.end], c.id) for c in get_candidates(doc)] == [
        ("metformin", "D-1")
    ]
