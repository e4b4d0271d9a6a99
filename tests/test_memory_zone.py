from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

from spacy_globalner import SharedMemoryZone


def test_threads_share_a_zone_with_bounded_strings(trained, trained_path):
    nlp = spacy.load(trained_path)
    zone = SharedMemoryZone(nlp, max_entries=5)
    initial_count = len(nlp.vocab.strings)

    def tag(index):
        with zone:
            doc = nlp(f"Visit Lima\n\nzq{index}")
            assert doc[-1].text == f"zq{index}"
            return doc.ents[0].text, len(nlp.vocab.strings)

    with ThreadPoolExecutor(4) as pool:
        names, string_counts = zip(*pool.map(tag, range(120)), strict=True)
    assert set(names) == {"Lima"}
    assert max(string_counts) < initial_count + 40
    assert len(nlp.vocab.strings) == initial_count


def test_an_exception_closes_the_zone():
    nlp = spacy.blank("en")
    with pytest.raises(IndexError), SharedMemoryZone(nlp, max_entries=1):
        nlp("zyxwvut")[1]
    assert "zyxwvut" not in nlp.vocab.strings
