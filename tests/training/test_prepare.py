from spacy_globalner.references import build_index
from spacy_globalner.training.prepare import prepare_references

from ..util import SENTENCES, make_doc, make_nlp


def test_prepared_references_dont_depend_on_the_labels(encoder_path, index_path):
    nlp = make_nlp(encoder_path, index_path)
    labelled = [make_doc(nlp, markup) for markup in SENTENCES]
    unannotated = [nlp.make_doc(doc.text) for doc in labelled]
    prepared = [doc._.references for doc in prepare_references(nlp, labelled)]
    assert prepared == [doc._.references for doc in prepare_references(nlp, unannotated)]
    assert "Copper Wren" in {reference.query for reference in prepared[3]}


def test_a_sentence_never_retrieves_itself(encoder_path, tmp_path):
    sentence = "Mira has lived in Oslo for years"
    build_index(
        [{"title": "Oslo", "text": text} for text in (f"News: {sentence}.", "A city.")], tmp_path
    )
    nlp = make_nlp(encoder_path, tmp_path)
    [doc] = prepare_references(nlp, [nlp.make_doc(sentence)])
    assert [reference.text for reference in doc._.references] == ["A city."]
