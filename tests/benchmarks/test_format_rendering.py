import random

import pytest

from benchmarks.format_rendering import RENDERERS, detokenize, join_parts
from spacy_globalner.markup import strip_markup

PERSON, ORG = (0, "PERSON"), (1, "ORG")
SENTENCES = [
    detokenize(
        ["so"] * 18 + ["Jos\u00e9", "Holm", "'s", "."], [None] * 18 + [PERSON] * 2 + [None] * 2
    ),
    detokenize(["Ask", "AT&T", "!"], [None, ORG, None]),
]


@pytest.mark.parametrize("name", RENDERERS)
@pytest.mark.parametrize("seed", range(4))
def test_gold_offsets_select_the_names(name, seed):
    text, spans = join_parts(RENDERERS[name](SENTENCES, random.Random(seed)))
    plain = strip_markup(text)
    names = [
        (" ".join(plain.text[slice(*plain.find_positions([start, end]))].split()), label)
        for start, end, label in sorted(spans)
    ]
    assert names == [("Jos\u00e9 Holm", "PERSON"), ("AT&T", "ORG")]
