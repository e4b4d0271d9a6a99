"""Per-Doc values that live only while a Doc passes through the pipeline."""

from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ...segmentation import Segmentation
from .encoding import DocEncoding
from .tagging_state import TaggingState

_INITIAL_STATE = TaggingState()


class EncodingCache:
    """Maps a Doc to its encoding and tagging state. It keeps no Doc alive, and pickles empty."""

    def __init__(self) -> None:
        self._encodings: WeakKeyDictionary[Doc, DocEncoding] = WeakKeyDictionary()
        self._states: WeakKeyDictionary[Doc, TaggingState] = WeakKeyDictionary()
        self._segmentations: WeakKeyDictionary[Doc, tuple[int, Segmentation]] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return EncodingCache, ()

    def __len__(self) -> int:
        return len(self._encodings)

    def __contains__(self, doc: Doc) -> bool:
        return doc in self._encodings

    def get_encoding(self, doc: Doc) -> DocEncoding | None:
        """Return the encoding of `doc`, or None if it has none or was retokenized since."""
        encoding = self._encodings.get(doc)
        return encoding if encoding is not None and encoding.token_count == len(doc) else None

    def set_encoding(self, doc: Doc, encoding: DocEncoding) -> None:
        """Store `encoding`, and drop the tagging state that is indexed by word or token."""
        self._encodings[doc] = encoding
        if (state := self._states.get(doc)) is not None:
            self._states[doc] = state._replace(augmented_states=None, first_labels=None)

    def get_tagging_state(self, doc: Doc) -> TaggingState:
        return self._states.get(doc, _INITIAL_STATE)

    def set_tagging_state(self, doc: Doc, state: TaggingState) -> None:
        self._states[doc] = state

    def get_inherited_segmentation(self, doc: Doc) -> Segmentation | None:
        """Return the segmentation from an earlier encoder, unless `doc` was retokenized since."""
        token_count, segmentation = self._segmentations.get(doc, (0, None))
        return segmentation if token_count == len(doc) else None

    def inherit_segmentation(self, doc: Doc, encoding: DocEncoding) -> None:
        self._segmentations[doc] = encoding.token_count, encoding.segmentation

    def remove(self, doc: Doc) -> None:
        for values in (self._encodings, self._states, self._segmentations):
            values.pop(doc, None)
