import pytest
import spacy
from spacy.tokens import DocBin, Span, SpanGroup

from spacy_globalner import Hit, Outage, Query

from ..util import make_index_config

TEXT = "Mira met Tomas Berg in Oslo"


class EchoSource:
    """A user's own source, which records its queries."""

    def __init__(self, text):
        self.text = text
        self.queries = []

    def search(self, queries):
        self.queries += queries
        return [[Hit(self.text.format(query.text))] for query in queries]


@spacy.registry.misc("tests.EchoSource.v1")
def make_echo(text: str = "About {}"):
    return EchoSource(text)


def make_retriever(**config):
    config.setdefault("sources", {"echo": {"@misc": "tests.EchoSource.v1"}})
    return spacy.blank("en").add_pipe("reference_retriever", config=config)


def make_doc_with_mentions(text, scores):
    doc = spacy.blank("en")(text)
    scored_spans = [
        (doc[i : i + len(name.split())], score)
        for name, score in scores.items()
        for i in range(len(doc))
        if doc[i : i + len(name.split())].text == name
    ]
    spans, attrs = (
        [span for span, _ in scored_spans],
        {"scores": [score for _, score in scored_spans]},
    )
    doc.spans["mentions"] = SpanGroup(doc, spans=spans, attrs=attrs)
    return doc


def test_the_papers_queries_are_each_mention_and_the_sentence():
    retriever = make_retriever(doubt_below=None, sentence_queries=True)
    doc = retriever(make_doc_with_mentions(TEXT, {"Mira": 1.0, "Tomas Berg": 0.4}))
    expected = [Query("Mira"), Query("Tomas Berg"), Query(TEXT, "sentence")]
    assert retriever.sources["echo"].queries == expected
    assert all(doc.text[r.start : r.end] == r.query for r in doc._.references)
    assert [r.query for r in doc[2:4]._.references] == ["Tomas Berg", TEXT]
    assert len(retriever(make_doc_with_mentions("no names", {}))._.references) == 1


def test_only_low_confidence_mentions_are_queried():
    retriever = make_retriever(sentence_queries=True)
    retriever(make_doc_with_mentions("Visit Lima", {"Lima": 0.99}))
    retriever(make_doc_with_mentions(TEXT, {"Mira": 0.99, "Oslo": 0.4}))
    assert retriever.sources["echo"].queries == [Query("Oslo"), Query(TEXT, "sentence")]


def test_mentions_with_a_skipped_label_are_not_queried():
    retriever = make_retriever(skip_labels=["DATE"])
    doc = spacy.blank("en")("Oslo in May")
    doc.spans["mentions"] = [Span(doc, 0, 1, "GPE"), Span(doc, 2, 3, "DATE")]
    retriever(doc)
    assert retriever.sources["echo"].queries == [Query("Oslo")]


@pytest.mark.parametrize("cache_size", [0, 100])
def test_a_batch_sends_each_query_once_and_every_occurrence_gets_the_result(cache_size):
    retriever = make_retriever(cache_size=cache_size)
    docs = list(
        retriever.pipe(make_doc_with_mentions("Oslo or Oslo", {"Oslo": 0.5}) for _ in range(5))
    )
    assert retriever.sources["echo"].queries == [Query("Oslo")]
    assert [[r.start for r in doc._.references] for doc in docs] == [[0, 8]] * 5


def test_the_cache_persists_between_batches_and_is_bounded():
    retriever = make_retriever(cache_size=2)
    for name in ["Oslo", "Lima", "Oslo", "Rome", "Lima"]:
        retriever(make_doc_with_mentions(name, {name: 0.5}))
    assert [q.text for q in retriever.sources["echo"].queries] == ["Oslo", "Lima", "Rome", "Lima"]
    assert (len(retriever.cache), retriever.cache.hits, retriever.cache.misses) == (2, 1, 4)


def test_duplicates_are_removed_across_sources_and_queries():
    texts = {"a": "A city.", "b": "a city", "c": "A port."}
    sources = {name: {"@misc": "tests.EchoSource.v1", "text": text} for name, text in texts.items()}
    doc = make_retriever(sources=sources, sentence_queries=True)(
        make_doc_with_mentions(TEXT, {"Oslo": 0.5})
    )
    assert [(r.source, r.query) for r in doc._.references] == [("a", "Oslo"), ("c", "Oslo")]


def test_a_source_that_breaks_the_protocol_is_named():
    with pytest.raises(ValueError, match="'mine' has no `search`"):
        make_retriever(sources={"mine": "my-index"})
    retriever = make_retriever()
    retriever.sources["echo"].search = lambda queries: []
    with pytest.raises(ValueError, match=r"'echo' \w+ 0 .* for 1"):
        retriever(make_doc_with_mentions(TEXT, {"Oslo": 0.5}))


def test_an_outage_is_recorded_on_the_doc_and_not_cached():
    retriever = make_retriever(sources={name: {"@misc": "tests.EchoSource.v1"} for name in "ab"})
    retriever.sources["a"].search = lambda queries: [Outage("HTTP 503")] * len(queries)
    doc, other = retriever.pipe(
        [make_doc_with_mentions(TEXT, {"Oslo": 0.5}), make_doc_with_mentions("hi", {})]
    )
    assert [r.source for r in doc._.references] == ["b"]
    data = DocBin(docs=[doc, other], store_user_data=True).to_bytes()
    restored = DocBin().from_bytes(data).get_docs(doc.vocab)
    assert [doc._.failed_sources for doc in restored] == [{"a": "HTTP 503"}, {}]
    del retriever.sources["a"].search
    assert [r.source for r in retriever(doc)._.references] == ["a"]
    assert doc._.failed_sources == {}


def test_a_collections_names_are_queried_at_any_confidence(index_path):
    sources = {"catalogue": make_index_config(index_path), "echo": {"@misc": "tests.EchoSource.v1"}}
    retriever = make_retriever(sources=sources)
    doc = retriever(
        make_doc_with_mentions("Oslo has a copper  wren , @Christiania_fan", {"Oslo": 1.0})
    )
    assert [(doc.text[r.start : r.end], r.title) for r in doc._.references] == [
        ("Oslo", "Oslo"),
        ("copper  wren", "Copper Wren"),
        ("@Christiania_fan", "Oslo"),
    ]
    assert retriever.sources["echo"].queries == []


def test_a_doc_is_a_source_for_itself_alone():
    retriever = make_retriever(sources={"document": {"@misc": "spacy-globalner.DocumentSource.v1"}})
    texts = ["Tomas Berg sings . Berg left", "Berg left", "Mount Berg is high . Berg left"]
    docs = [make_doc_with_mentions(text, {"Berg": 0.5}) for text in texts]
    sentencizer = spacy.blank("en").add_pipe("sentencizer")
    assert [
        [r.text for r in doc[-2:]._.references] for doc in retriever.pipe(map(sentencizer, docs))
    ] == [["Tomas Berg sings ."], [], ["Mount Berg is high ."]]


@pytest.mark.parametrize(("exact", "expected"), [(False, {"Oslo", "singer"}), (True, {"Oslo"})])
def test_exact_names_exclude_entries_that_only_contain_the_words(index_path, exact, expected):
    retriever = make_retriever(sources={"index": make_index_config(index_path)}, exact_names=exact)
    doc = retriever(make_doc_with_mentions("a singer in Oslo", {"singer": 0.5, "Oslo": 0.5}))
    assert {reference.query for reference in doc._.references} == expected
