"""A spaCy memory zone that threads can share."""

from contextlib import ExitStack
from threading import Condition

from spacy.language import Language


class SharedMemoryZone:
    """A context manager that replaces `nlp.memory_zone()` when several threads use one pipeline.

    A Vocab supports one zone at a time: a thread that closes its own zone frees the strings of
    all other threads. Here the first thread to enter opens a zone, and the last to exit closes
    it. A Doc is valid only inside the `with` block that created it. Blocks must not be nested.

    nlp: The pipeline. All threads must use it only inside this zone.
    max_entries: After this many entries, new threads wait until the zone has closed. This bounds
        memory when requests always overlap.
    """

    def __init__(self, nlp: Language, *, max_entries: int = 256) -> None:
        if max_entries < 1:
            raise ValueError(f"`max_entries` must be at least 1, got {max_entries}.")
        self.nlp = nlp
        self.max_entries = max_entries
        self._condition = Condition()
        self._zone = ExitStack()
        self._active_count = 0
        self._entry_count = 0

    def __enter__(self) -> Language:
        with self._condition:
            self._condition.wait_for(lambda: self._entry_count < self.max_entries)
            if not self._active_count:
                self._zone.enter_context(self.nlp.memory_zone())
            self._active_count += 1
            self._entry_count += 1
        return self.nlp

    def __exit__(self, *exception: object) -> None:
        with self._condition:
            self._active_count -= 1
            if not self._active_count:
                self._entry_count = 0
                self._condition.notify_all()
                self._zone.close()
