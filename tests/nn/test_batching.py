from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_globalner.nn.batching import group_by_length


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 300)))
def test_batches_respect_their_limits(lengths):
    batches = list(group_by_length(lengths, max_pieces=512, max_waste=20))
    assert sorted(row for batch in batches for row in batch) == list(range(len(lengths)))
    for batch in batches:
        padded_count = len(batch) * max(lengths[row] for row in batch)
        assert padded_count <= min(512, sum(lengths[row] for row in batch) + 20)
