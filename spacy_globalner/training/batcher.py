"""Batching training examples."""

import random
from collections.abc import Iterable, Iterator

from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from spacy.util import minibatch

from .augmentation import Augmenter
from .splitting import split_example

# Examples are sorted by length within pools of this size. That avoids most padding, while the
# batches still differ between epochs.
_POOL_SIZE = 128


def batch_examples(
    examples: Iterable[Example],
    *,
    words: int,
    keep_empty: float,
    augmenter: Augmenter,
    max_doc_words: int | None = None,
) -> Iterator[list[Example]]:
    """Yield batches of about `words` tokens.

    keep_empty: The probability of using an example without entities, drawn again in each epoch.
    augmenter: The data augmentation.
    max_doc_words: A longer example is split. By default `words`.
    """
    parts = (part for eg in examples for part in split_example(eg, max_doc_words or words))
    kept = (eg for eg in parts if eg.reference.ents or random.random() < keep_empty)
    for pool in minibatch(kept, _POOL_SIZE):
        batches = list(minibatch_by_words(sorted(augmenter.apply(pool), key=len), size=words))
        random.shuffle(batches)
        yield from batches
