import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_globalner.segmentation import Segmentation
from spacy_globalner.training.conll import read_conll
from spacy_globalner.training.ontonotes import read_ontonotes

from ..util import list_entities, make_ontonotes_part


def parse_conll(tmp_path, text, **columns):
    (tmp_path / "corpus.conll").write_text(text, encoding="utf-8", newline="")
    return list(read_conll(tmp_path / "corpus.conll", Vocab(), **columns))


def encode_tags(scheme, runs):
    previous = None
    for length, label in runs:
        parts = {
            "IOB1": ("B" if label == previous else "I") + "I" * (length - 1),
            "IOB2": "B" + "I" * (length - 1),
            "BIOES": "S" if length == 1 else "B" + "I" * (length - 2) + "E",
            "BILUO": "U" if length == 1 else "B" + "I" * (length - 2) + "L",
        }[scheme]
        yield from (f"{part}-{label}" if label else "O" for part in parts)
        previous = label


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["", "A", "b-c"])), min_size=1),
    st.sampled_from(["IOB1", "IOB2", "BIOES", "BILUO"]),
    st.sampled_from(["\t", " ", "\tNN\t", "   "]),
    st.sampled_from(["\n", "\r\n", " \n"]),
)
def test_every_scheme_gives_the_same_entities(tmp_path_factory, runs, scheme, separator, ending):
    text = "".join(f"#{separator}{tag}{ending}" for tag in encode_tags(scheme, runs))
    docs = parse_conll(tmp_path_factory.mktemp("conll"), f"\ufeff{text}\t{ending}{text}")
    expected = [(length, label) for length, label in runs if label]
    assert [[(len(e), e.label_) for e in doc.ents] for doc in docs] == [expected] * 2


def test_documents_comments_columns_and_unknown_tags(tmp_path):
    text = "-DOCSTART- O\n\nOslo I-LOC\n\nLima I-LOC\nx _\n\n-DOCSTART- O\n\nhi O\n"
    first, second = parse_conll(tmp_path, text)
    assert [sentence.text for sentence in first.sents] == ["Oslo \n\n", "Lima x"]
    assert [token.ent_iob_ for token in [*first, *second]] == ["B", "O", "B", "", "O"]
    [doc] = parse_conll(tmp_path, "# text = Oslo\n1\tOslo\tB-LOC\t-\n", word_column=2, tag_column=3)
    assert list_entities(doc) == [("Oslo", "LOC")]


@pytest.mark.parametrize("line", ["Oslo", "Oslo LOC", "Oslo\tB-"])
def test_error_names_a_line_without_a_tag(tmp_path, line):
    with pytest.raises(ValueError, match=r"corpus.conll, line 2: expected a word"):
        parse_conll(tmp_path, f"in O\n{line}\n")


def test_sentence_boundaries_are_recoverable_from_tokens(tmp_path):
    [gold] = parse_conll(tmp_path, "Oslo I-LOC\n2 O\n\n" * 50, one_document=True)
    unannotated = Doc(gold.vocab, words=[token.text for token in gold])
    assert (
        Segmentation(unannotated).sentences
        == Segmentation(gold).sentences
        == [(i, i + 2) for i in range(0, 100, 2)]
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_ontonotes_joins_a_documents_parts_and_chooses_genres(tmp_path, ending):
    parts = [
        make_ontonotes_part("nw/a", "New (GPE*, York *, City *), Oslo (GPE), /. *", "-LRB- *, # *"),
        make_ontonotes_part("nw/a", "Mira (PERSON)"),
        make_ontonotes_part("tc/b", "hi *"),
    ]
    (tmp_path / "a.v4_gold_conll").write_text("\ufeff" + "".join(parts), "utf-8", newline=ending)
    assert len(list(read_ontonotes(tmp_path, Vocab()))) == 2
    [doc] = read_ontonotes(tmp_path, Vocab(), ["nw", "mz"])
    assert [s.text.strip() for s in doc.sents] == ["New York City Oslo .", "( #", "Mira"]
    assert list_entities(doc) == [("New York City", "GPE"), ("Oslo", "GPE"), ("Mira", "PERSON")]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("a *, b *)", "line 3: the entity brackets are unbalanced"),
        ("a (X*, b (Y)", "line 3: the entity brackets are unbalanced"),
        ("a (X*, b *", "line 3: the sentence ends inside an entity"),
        ("a B-X", "line 2: expected the columns of CoNLL-2012"),
    ],
)
def test_error_names_an_invalid_ontonotes_line(tmp_path, sentence, message):
    with pytest.raises(ValueError, match=r"no \*gold_conll file"):
        list(read_ontonotes(tmp_path, Vocab()))
    (tmp_path / "a.gold_conll").write_text(make_ontonotes_part("nw/a", sentence))
    with pytest.raises(ValueError, match=message):
        list(read_ontonotes(tmp_path, Vocab()))


@pytest.mark.parametrize(
    "text",
    [
        "1\tIngrid\tB-PER\n2\t1984\tO\n\n1\tOslo\tB-LOC\n",
        "0 Ingrid NNP B-PER\n1 1984 CD O\n\n2 Oslo NNP B-LOC\n",
        "# text = Ingrid O\nIngrid B-PER\n1984 O\n\n# a comment\nOslo B-LOC\n",
    ],
)
def test_token_numbers_and_comments_are_not_words(tmp_path, text):
    docs = parse_conll(tmp_path, text)
    assert [[token.text for token in doc] for doc in docs] == [["Ingrid", "1984"], ["Oslo"]]
    assert list(map(list_entities, docs)) == [[("Ingrid", "PER")], [("Oslo", "LOC")]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("in O\nNew York B-LOC\nnow O\n", "line 2: expected 2 columns"),
        ("New York B-LOC\nnow O\n", "line 1: expected 2 columns"),
        ("in\tIN\tO\nOslo\tB-LOC\nnow\tRB\tO\n", "line 2: expected 3 columns"),
        ("s1 in O\ns1 Oslo B-LOC\n\ns2 hi O\n", "line 1: .*--word-column"),
        ("n/a\tin\tO\n2\tOslo\tB-LOC\n3\tnow\tO\n", "line 1: .*--word-column"),
        ("0-2\tin\tO\n3-7\tOslo\tB-LOC\n", "line 1: .*--word-column"),
        ("1 Oslo B-ORG B-LOC\n2 Bank I-ORG O\n", "line 1: .*--tag-column"),
        ("in O _\nOslo B-LOC _\n", "line 1: .*--tag-column"),
    ],
)
def test_ambiguous_columns_raise_an_error_with_the_line(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        parse_conll(tmp_path, text)


def test_a_tab_separated_word_may_contain_a_space(tmp_path):
    [doc] = parse_conll(tmp_path, "in\tO\nNew York\tB-LOC\n")
    assert list_entities(doc) == [("New York", "LOC")]
