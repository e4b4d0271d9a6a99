import pickle

import pytest

from spacy_globalner import Query
from spacy_globalner.sources.document import DocumentSource
from spacy_globalner.sources.index.corpus.source import CorpusSource, build_corpus

ARTICLE = [
    "Governor Yasuo Matsushita spoke at the bank on Monday.",
    "The yen fell at the news.",
    "Matsushita said that rates would stay.",
    "Matsushita said that rates would stay.",
]
MONEY = "bank rates yen governor inflation bonds."
FOOTBALL = "goal match striker league keeper coach."
CORPUS = [
    ARTICLE,
    *([MONEY, f"Rates rose by {i} under Governor Holm."] for i in range(4)),
    *([FOOTBALL, f"Striker Holm scored goal {i}."] for i in range(4)),
    ["Matsushita runs the bank and sets rates.", MONEY],
]


def search_texts(source, sentences, index, text, kind="mention"):
    [hits] = source.search_from(sentences, [(index, Query(text, kind))])
    return [hit.text for hit in hits]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus")
    assert build_corpus([*CORPUS, [], ["?!"]], path, clusters=2) == len(CORPUS)
    return path


@pytest.mark.parametrize(
    ("index", "query", "expected"),
    [
        (3, "Matsushita", [ARTICLE[0]]),
        (0, "Yasuo Matsushita", [ARTICLE[2]]),
        (1, "yen", []),
        (0, "Monday at Noon Hall", []),
        (0, '"', []),
    ],
)
def test_a_document_retrieves_from_its_other_sentences(index, query, expected):
    assert search_texts(DocumentSource(), ARTICLE, index, query) == expected


def test_a_name_that_recurs_often_gets_its_first_sentences():
    sentences = [f"Smith spoke {i} times." for i in range(20_000)]
    results = DocumentSource().search_from(sentences, [(i, Query("Smith")) for i in range(20_000)])
    assert [hit.text for hit in results[0]] == sentences[1:3]
    assert [hit.text for hit in results[-1]] == sentences[:2]


def test_a_corpus_retrieves_from_the_document_and_from_others(directory):
    assert search_texts(CorpusSource(directory), ARTICLE, 2, "Matsushita") == [
        ARTICLE[0],
        CORPUS[-1][0],
    ]


@pytest.mark.parametrize(("topic", "word"), [(MONEY, "Governor"), (FOOTBALL, "Striker")])
def test_only_the_documents_cluster_is_searched(directory, topic, word):
    texts = search_texts(CorpusSource(directory, corpus_hits=8), [topic, "Ask Holm."], 1, "Holm")
    assert len(texts) == 4
    assert all(word in text for text in texts)


def test_a_sentence_matches_in_part_and_never_itself(directory):
    source = pickle.loads(pickle.dumps(CorpusSource(directory)))
    sentence = CORPUS[5][1]
    texts = search_texts(source, CORPUS[5], 1, sentence, "sentence")
    assert sentence not in texts
    assert [text[:12] for text in texts] == [FOOTBALL[:12], "Striker Holm", "Striker Holm"]


def test_a_corpus_smaller_than_its_clusters_works(tmp_path):
    build_corpus([["Holm is a singer."]], tmp_path, clusters=5)
    assert search_texts(CorpusSource(tmp_path), ["ask Holm"], 0, "holm") == ["Holm is a singer."]


def test_a_bad_corpus_index_raises_a_clear_error(tmp_path, index_path):
    with pytest.raises(ValueError, match="has no text"):
        build_corpus([["?"]], tmp_path)
    with pytest.raises(ValueError, match="no index at"):
        CorpusSource(tmp_path).open()
    with pytest.raises(ValueError, match="not a corpus one"):
        CorpusSource(index_path).open()
    build_corpus(CORPUS, tmp_path)
    next(tmp_path.glob("*/clusters.json")).write_text("{")
    with pytest.raises(ValueError, match="is corrupt"):
        CorpusSource(tmp_path).open()
