import spacy
from hypothesis import settings
from hypothesis import strategies as st

from spacy_globalner.segmentation import Segmentation
from spacy_globalner.tokenization import enable_markup_tokenization

nlp = spacy.blank("en")
enable_markup_tokenization(nlp)

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)

FRAGMENTS = [
    *["Ingrid", "Holm", "went to", "don't", "U.S.", "1", "\u00e9", "\U0001f600", "\u200b", "\0"],
    *[" ", " ", "    ", "\n", "\r\n", "\t", "\u2029", "\xa0", ".", ",", ";", ":", "/", "\\"],
    *["<b>", "</b>", "<p>", "<a href='/x'>", "</a>", "<x a='Oslo'/>", "<!--", "-->", "<", ">"],
    *["<![CDATA[", "]]>", "<script>", "</script>", "&amp;", "&#10;", "&lt;", "&nbsp;", "&"],
    *["[", "]", "(", ")", "](x)", "[1]", "[[", "**", "*", "_", "`", "|", "\u2022", "====", "--"],
    *["\n> ", "\n- ", "\n# ", "\n== ", "\n1. ", "\n2. ", "https://example.com/a", "(" * 70],
    *['{"a":', '["', '"', '"}', "}", "\\n", '\\"', "\\u00e9", "\\ud83d"],
]
marked_up_texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=40).map(
    "".join
)


def get_sentences(text_or_doc):
    """Return each sentence as its words joined by spaces."""
    segmentation = Segmentation(nlp(text_or_doc))
    return [" ".join(segmentation.words[start:end]) for start, end in segmentation.sentences]
