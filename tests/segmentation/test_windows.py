from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from spacy_globalner.nn.pieces import MAX_WORD_PIECES
from spacy_globalner.segmentation import pack_windows

from .util import seeded


@seeded
@given(
    st.lists(st.lists(st.integers(1, MAX_WORD_PIECES), min_size=1, max_size=60), max_size=6),
    st.integers(2 * MAX_WORD_PIECES, 200),
)
def test_windows_fit_and_output_each_word_once(piece_counts, max_pieces):
    offsets = [0, *accumulate(count for sentence in piece_counts for count in sentence)]
    sentences = list(pairwise([0, *accumulate(map(len, piece_counts))]))
    windows = pack_windows(sentences, offsets, max_pieces)
    assert [i for w in windows for i in range(w.start, w.end)] == list(range(len(offsets) - 1))
    for window in windows:
        assert window.left <= window.start < window.end <= window.right
        assert offsets[window.right] - offsets[window.left] <= max_pieces
    for start, end in sentences:
        if offsets[end] - offsets[start] <= max_pieces:
            assert any(w.start <= start and end <= w.end for w in windows)


def test_windows_of_a_split_sentence_overlap():
    first, second, *_ = pack_windows([(0, 200)], range(201), 60)
    assert first.right - first.end == second.start - second.left == 10


def test_short_sentences_share_a_window_unless_packing_is_disabled():
    sentences = [(0, 2), (2, 5)]
    assert pack_windows(sentences, range(6), 60) == [(0, 0, 5, 5)]
    assert pack_windows(sentences, range(6), 60, False) == [(0, 0, 2, 2), (2, 2, 5, 5)]
