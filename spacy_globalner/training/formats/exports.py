"""Detecting the tool that each record comes from, and converting the records to Docs."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.tokens import Doc

from ...io.errors import InvalidRecordError
from .doccano import find_annotator_key, parse_doccano
from .label_studio import LabelStudioParser
from .prodigy import ANSWERS, parse_prodigy
from .spans import LabelledText, make_gold_doc, merge_records

# Only Latin letters count, as other scripts may have no spaces between words.
_INSIDE_WORD = re.compile("(?<=[A-Za-z])[a-z]")


def parse_exports(
    records: Iterable[tuple[str, dict[str, Any]]],
    tokenizer: Callable[[str], Doc],
    *,
    is_predicted: bool = False,
) -> list[Doc]:
    """Return one Doc for each accepted task among the (location, record) pairs.

    Where a record has both the `entities` of `globalner tag` and an annotator's labels,
    `is_predicted` selects the former.
    """
    parse_label_studio = LabelStudioParser()
    texts: list[tuple[str, LabelledText]] = []
    for location, record in records:
        text: LabelledText | None
        is_tagged = isinstance(record.get("entities"), list) and "relations" not in record
        if is_predicted and (is_tagged or "input_entities" in record):
            text = parse_doccano(location, record, "entities")
        elif (tool := _detect_tool(location, record)) == "Label Studio":
            text = parse_label_studio(location, record)
        elif tool == "Prodigy":
            text = parse_prodigy(location, record)
        else:
            text = parse_doccano(location, record)
        if text is not None:
            texts.append((location, text))
    _check_offsets(texts)
    if texts and all(text.label_error and not text.spans for _, text in texts):
        raise InvalidRecordError(texts[0][0], texts[0][1].label_error)
    return [make_gold_doc(text, tokenizer) for text in merge_records([text for _, text in texts])]


def _detect_tool(location: str, record: dict[str, Any]) -> str:
    """Name the tool that exported `record`.

    Each tool exports the fields that it imported, which may be another's labels, before its own.
    """
    if isinstance(record.get("data"), dict) and "Comments" not in record:
        return "Label Studio"
    if isinstance(record.get("annotation_id"), str):  # Only Label Studio exports CSV.
        return "Label Studio"
    keys = {
        "Label Studio": "annotation_id" if "annotation_id" in record else None,
        "Prodigy": "answer" if record.get("answer") in ANSWERS else None,
        "doccano": find_annotator_key(record),
    }
    names = list(record)
    positions = {tool: names.index(key) for tool, key in keys.items() if key}
    if "doccano" in positions and "Comments" in record:
        positions["doccano"] = max(positions["doccano"], names.index("Comments"))
    elif "doccano" in positions and keys["Label Studio"] and not record[keys["doccano"] or ""]:
        del positions["doccano"]  # An empty list is also Label Studio's field for no regions.
    if len(positions) > 1 and names == sorted(names):
        raise InvalidRecordError(
            location,
            f"the record has the labels of {' and '.join(positions)}, and its sorted fields don't "
            "show which are newer. Remove the outdated ones.",
        )
    default = "Prodigy" if "spans" in record else "doccano"
    return max(positions, key=positions.__getitem__, default=default)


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
