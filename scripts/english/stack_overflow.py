"""The train split of StackOverflowNER, with its software types mapped to OntoNotes' labels."""

from itertools import groupby

import smart_open
from spacy.training.iob_utils import iob_to_biluo, tags_to_entities

# Other types, such as variables and data structures, are no entities. "?" is unknown.
LABELS = {
    **dict.fromkeys(["Application", "Language", "Library", "Operating_System"], "PRODUCT"),
    **dict.fromkeys(["Organization", "Website"], "ORG"),
    **dict.fromkeys(["Device", "Version", "User_Name", "Licence", "Value"], "?"),
}
# The corpus replaces code and its output by a placeholder sentence.
PLACEHOLDERS = ("CODE_BLOCK", "OP_BLOCK")
HEADERS = ("Question_ID", "Question_URL", "Answer_to_Question_ID", "Answer_to_Question_URL")


def read_stack_overflow(directory):
    """Yield each question or answer, as a list of each sentence's words and gold spans."""
    with smart_open.open(next(directory.glob("train.txt*")), encoding="utf-8") as file:
        lines = [line.split("\t")[:2] for line in file]
    sentences = []
    for is_sentence, rows in groupby(lines, lambda row: bool(row[0].strip())):
        if not is_sentence:
            continue
        words, tags = map(list, zip(*rows, strict=True))
        if words[0] in HEADERS and sentences:
            yield sentences
            sentences = []
        if words[0] not in HEADERS and not any(word in PLACEHOLDERS for word in words):
            entities = tags_to_entities(iob_to_biluo(tags))
            spans = [
                [start, last + 1, LABELS[name], ""]
                for name, start, last in entities
                if name in LABELS
            ]
            sentences.append((words, spans))
    if sentences:
        yield sentences
