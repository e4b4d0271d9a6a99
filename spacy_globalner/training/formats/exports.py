"""Detecting the tool that each record comes from, and converting the records to Docs."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.tokens import Doc

from ...io.errors import InvalidRecordError
from .doccano import parse_doccano
from .label_studio import LabelStudioParser, is_label_studio
from .prodigy import is_prodigy, parse_prodigy
from .spans import LabelledText, make_gold_doc, merge_records

# Only Latin letters count, as other scripts may have no spaces between words.
_INSIDE_WORD = re.compile("(?<=[A-Za-z])[a-z]")


def parse_exports(
    records: Iterable[tuple[str, dict[str, Any]]], tokenizer: Callable[[str], Doc]
) -> list[Doc]:
    """Return one gold Doc for each accepted task among the (location, record) pairs."""
    parse_label_studio = LabelStudioParser()
    texts: list[tuple[str, LabelledText]] = []
    for location, record in records:
        if is_label_studio(record):
            text = parse_label_studio(location, record)
        elif is_prodigy(record):
            text = parse_prodigy(location, record)
        else:
            text = parse_doccano(location, record)
        if text is not None:
            texts.append((location, text))
    _check_offsets(texts)
    return [make_gold_doc(text, tokenizer) for text in merge_records([text for _, text in texts])]


def _check_offsets(texts: Sequence[tuple[str, LabelledText]]) -> None:
    """Reject an export in which most spans cut a word, as when its texts were edited later."""
    span_count = sum(len(record.spans) for _, record in texts)
    misaligned = [
        (location, record.text[span.start : span.end])
        for location, record in texts
        for span in record.spans
        if any(_INSIDE_WORD.match(record.text, offset) for offset in (span.start, span.end))
    ]
    if len(misaligned) > max(1, span_count / 2):
        location, surface = misaligned[0]
        raise InvalidRecordError(
            location,
            f"{len(misaligned)} of the {span_count} spans start or end inside a word, such as "
            f"{surface!r}. The offsets don't match the texts, or `end` isn't exclusive.",
        )
