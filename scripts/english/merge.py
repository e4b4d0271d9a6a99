"""Merging a record's gold spans with a model's predictions."""

from .records import BREAK
from .segments import PLACE_LABELS, Segment

POSSESSIVES = ("'s", "\u2019s", "'S")


def trim_span(words, start, end, label):
    """Apply the span convention: no leading "the", and no trailing "'s"."""
    articles = ("the",) if label == "WORK_OF_ART" else ("the", "The", "THE")
    if end - start > 1 and words[start] in articles:
        start += 1
    if end - start > 1 and words[end - 1] in POSSESSIVES:
        end -= 1
    return start, end


def merge_annotations(record):
    """Return segments: gold for the annotated labels, and predictions for all other labels."""
    words = record["words"]
    predicted = {trim_span(words, *span): span[2] for span in record["predicted"]}
    predicted_labels = {i: label for span, label in predicted.items() for i in range(*span)}
    is_cased = not "".join(words).islower()
    spans, covered, unknown = {}, set(), {}
    for start, end, label, *rest in record["gold"]:
        category = rest[0] if rest else ""
        start, end = trim_span(words, start, end, label)
        prediction = predicted_labels.get(end - 1)
        # Few-NERD also labels common nouns, such as "government".
        if record["source"] == "fewnerd" and is_cased and "".join(words[start:end]).islower():
            label, category = "?", category if label == "?" else ""
        if label == "?":
            unknown[start, end] = category
            continue
        if predicted.get((start, end)) in ("NORP", "LANGUAGE") and label != "PERSON":
            label, category = prediction, ""
        elif record["source"] == "fewnerd" and predicted.get((start, end)) == "GPE":
            # Few-NERD labels a country as an organization where it stands for a team.
            label, category = (
                ("GPE", "settlement") if label in ("ORG", "PLACE") else (label, category)
            )
        elif label == "PLACE" and prediction in PLACE_LABELS:
            label = prediction
        spans[start] = end, label, category
        covered.update(range(start, end))

    # Handles stay unannotated, because the corpora disagree about them.
    unknown_words = {i for span in unknown for i in range(*span) if words[i][0] != "@"}
    for (start, end), label in predicted.items():
        is_open = label not in record["annotated_labels"] or unknown_words.issuperset(
            range(start, end)
        )
        if is_open and covered.isdisjoint(range(start, end)) and BREAK not in words[start:end]:
            spans[start] = end, label, unknown.get((start, end), "")
            covered.update(range(start, end))
    for (start, end), category in unknown.items():
        if covered.isdisjoint(range(start, end)):
            text = "".join(words[start:end])
            is_term = category or (is_cased and text.islower() and text[0] != "@")
            spans[start] = end, "" if is_term else None, category
        else:
            spans |= {i: (i + 1, None, "") for i in range(start, end) if i not in covered}

    segments, start = [], 0
    while start < len(words):
        end, label, category = spans.get(start) or (start + 1, "", "")
        segments.append(Segment([] if words[start] == BREAK else words[start:end], label, category))
        start = end
    return segments
