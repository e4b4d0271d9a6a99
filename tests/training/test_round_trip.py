"""`globalner tag`, then corrections in an annotation tool, then `globalner fine-tune`."""

import json
from pathlib import Path

import pytest
import spacy

from ..util import parse_json_lines

TEXTS = [f"{verb} {drug}" for verb in ("ask about", "buy", "take") for drug in ("zol", "azol")]


def export_from_doccano(number, record, start, end):
    return {"id": number, **record, "label": [[start, end, "DRUG"]], "Comments": []}


def export_from_label_studio(number, record, start, end):
    region = {"start": start, "end": end, "labels": ["DRUG"]}
    return {**record, "id": number, "label": [region], "annotation_id": number}


@pytest.mark.parametrize("export", [export_from_doccano, export_from_label_studio])
def test_fine_tuning_uses_the_corrections(globalner, trained_path, export):
    ruler = spacy.blank("en")
    patterns = [{"label": "STALE", "pattern": drug} for drug in ("zol", "azol")]
    ruler.add_pipe("entity_ruler").add_patterns(patterns)
    ruler.to_disk("ruler")
    Path("texts.txt").write_text("\n".join(TEXTS))
    records = parse_json_lines(globalner("tag", "texts.txt", "--model", "ruler"))
    corrected = [
        export(number, record, entity["start"], entity["end"])
        for number, record in enumerate(records, 1)
        for entity in record["entities"]
    ]
    for name, split in (("train", corrected[:4]), ("dev", corrected[4:])):
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, split)))
    options = ["--model", trained_path, "--rehearsal", "texts.txt", "--steps", "2", "-o", "tuned"]
    globalner("fine-tune", "train.jsonl", "--dev", "dev.jsonl", *options)
    report = json.loads(Path("tuned/fine-tune.json").read_text())
    assert "DRUG" in report["dev"]["ents_per_type"]
    assert "STALE" not in spacy.load("tuned").get_pipe("context_tagger").labels
