"""The pipeline's input for a gold Doc."""

from spacy.language import Language
from spacy.tokens import Doc


def copy_text(nlp: Language, gold: Doc) -> Doc:
    """Return the unannotated Doc that `spacy train` gives the pipeline for `gold`."""
    if gold.has_unknown_spaces:
        words, spaces = [t.text for t in gold], [bool(t.whitespace_) for t in gold]
        return Doc(nlp.vocab, words=words, spaces=spaces)
    return nlp.make_doc(gold.text)
