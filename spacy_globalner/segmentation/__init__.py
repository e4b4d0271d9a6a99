"""Segmentation of a Doc into the units that the components process.

- A *word* is a token with visible text. Whitespace, control characters and markup aren't words.
- A *sentence* is a sequence of words that the CRF decodes. No entity crosses its boundaries.
- A *passage* is a sentence, or a part of a long one. References are retrieved per passage.
- A *window* is the range of words in one input sequence of the encoder.
"""

from .document import MAX_PASSAGE_WORDS, Segmentation
from .windows import Passage, Window, make_sliding_windows, pack_windows

__all__ = [
    "MAX_PASSAGE_WORDS",
    "Passage",
    "Segmentation",
    "Window",
    "make_sliding_windows",
    "pack_windows",
]
