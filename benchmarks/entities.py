"""The accuracy and the speed of `globalner entities`.

Usage: python -m benchmarks.entities accuracy|speed

It reads FewRel's train_wiki and val_wiki from assets/fewrel, as JSON Lines compressed with xz.
"""

import json
import lzma
import random
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from spacy_globalner.aggregation.mentions import make_mention
from spacy_globalner.aggregation.table import EntityTable

from .record import read_results, write_results

ASSETS = Path("assets/fewrel")
# FewRel has no entity types.
LABEL = "ENTITY"
MENTION_COUNTS = (100_000, 1_000_000)
MENTIONS_PER_RECORD = 10


def read_fewrel(split):
    """Return each distinct sentence's text, with its mentions as (start, end, Wikidata id)."""
    sentences = {}
    with lzma.open(ASSETS / f"{split}_wiki.jsonl.xz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            tokens = row["tokens"]
            spans = sentences.setdefault(" ".join(tokens), {})
            for _, wikidata_id, occurrences in (row["h"], row["t"]):
                for indices in occurrences:
                    end = len(" ".join(tokens[: indices[-1] + 1]))
                    start = end - len(" ".join(tokens[indices[0] : indices[-1] + 1]))
                    spans.setdefault((start, end), wikidata_id)
    return {
        text: [(*span, wikidata_id) for span, wikidata_id in sorted(spans.items())]
        for text, spans in sentences.items()
    }


def group_mentions(sentences):
    """Return the id of each mention's row, with each sentence as a document."""
    indices = []
    with EntityTable() as table:
        for text, spans in sentences.items():
            indices += table.add_document(
                make_mention({"text": text[start:end], "label": LABEL}, text, start)
                for start, end, _ in spans
            )
        row_ids = table.get_row_ids()
    return [row_ids[index] for index in indices]


def score_b_cubed(predicted, gold):
    """Return B-cubed precision, recall and F1 in percent, for each mention's two cluster ids."""
    overlaps = Counter(zip(predicted, gold, strict=True))
    precision, recall = (
        sum(count**2 / sizes[pair[side]] for pair, count in overlaps.items()) / len(gold)
        for side, sizes in enumerate((Counter(predicted), Counter(gold)))
    )
    f1 = 2 * precision * recall / (precision + recall)
    return {"precision": 100 * precision, "recall": 100 * recall, "f1": 100 * f1}


def measure_accuracy():
    rows = {}
    for prefix, split in {"dev": "train", "test": "val"}.items():
        sentences = read_fewrel(split)
        texts = [text[start:end] for text, spans in sentences.items() for start, end, _ in spans]
        gold = [wikidata_id for spans in sentences.values() for *_, wikidata_id in spans]
        systems = {
            "entities": group_mentions(sentences),
            "exact_text": texts,
            "lower_text": [text.lower() for text in texts],
        }
        for system, predicted in systems.items():
            row = rows.setdefault(system, {})
            row[f"{prefix}_mention_count"] = len(gold)
            for metric, value in score_b_cubed(predicted, gold).items():
                row[f"{prefix}_{metric}"] = [round(value, 2)]
    return {"rows": rows}


def write_synthetic_records(path, mention_count, names):
    """Write records in which a quarter of the mentions are new combinations of `names`' words."""
    generator = random.Random(0)
    words = [word for name in names for word in name.split() if word.istitle()]
    labels = ("PERSON", "ORG", "GPE", "PRODUCT")
    with path.open("w", encoding="utf-8") as file:
        for _ in range(mention_count // MENTIONS_PER_RECORD):
            text, entities = "", []
            for _ in range(MENTIONS_PER_RECORD):
                is_new = generator.random() < 0.25
                name = " ".join(
                    generator.choices(words, k=2) if is_new else [generator.choice(names)]
                )
                offsets = {"start": len(text), "end": len(text) + len(name)}
                entities.append({"text": name, "label": labels[len(name) % len(labels)], **offsets})
                text += f"{name} and "
            file.write(json.dumps({"text": text, "entities": entities}) + "\n")


def measure_speed():
    sentences = read_fewrel("train")
    names = [text[start:end] for text, spans in sentences.items() for start, end, _ in spans]
    runs, previous_seconds = {}, 0.0
    for mention_count in MENTION_COUNTS:
        with tempfile.TemporaryDirectory() as directory:
            tagged, output = Path(directory, "tagged.jsonl"), Path(directory, "entities.jsonl")
            write_synthetic_records(tagged, mention_count, names)
            command = [sys.executable, "-m", "spacy_globalner", "entities", tagged, "-o", output]
            subprocess.run(command, check=True)
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds = usage.ru_utime + usage.ru_stime
            runs[mention_count] = {
                "row_count": output.read_bytes().count(b"\n"),
                "cpu_seconds": round(seconds - previous_seconds, 1),
                # The largest of all runs so far, which is the latest.
                "peak_mb": usage.ru_maxrss // 1024,
            }
            previous_seconds = seconds
    return {"speed": runs}


def main(part):
    measured = {"accuracy": measure_accuracy, "speed": measure_speed}[part]()
    results = read_results("entities") | measured
    results["command"] = "python -m benchmarks.entities accuracy|speed"
    write_results("entities", results.pop("rows"), **results)
    print(json.dumps(measured, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
