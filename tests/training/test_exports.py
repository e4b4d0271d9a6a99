import csv
import json
import zipfile

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_globalner.training.corpus import read_corpus

from ..util import list_entities

blank = spacy.blank("en")

TEXT = "Mira lives in Oslo"
OSLO = {"start": 14, "end": 18, "label": "LOC"}
MIRA = {"start": 0, "end": 4, "label": "PER"}


def read_export(directory, *records, name="export.jsonl"):
    is_array = name.endswith(".json")
    content = json.dumps(records, indent=2) if is_array else "\n".join(map(json.dumps, records))
    (directory / name).write_text(content)
    return read_corpus(directory / name, blank.vocab, tokenizer=blank.make_doc)


def make_region(start, end, label, text=TEXT):
    return {"start": start, "end": end, "text": text[start:end], "labels": [label]}


def make_annotation(*regions, **fields):
    results = [{"id": i, "type": "labels", "value": region} for i, region in enumerate(regions)]
    return {"result": results, "was_cancelled": False, **fields}


def count_utf16_units(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "spans": [OSLO], "answer": "accept", "_view_id": "ner_manual"},
        {"id": 1, "text": TEXT, "label": [[14, 18, "LOC"]], "Comments": []},
        {"id": 1, "data": TEXT, "label": [[13, 18, "LOC"]]},
        {"text": TEXT, "entities": [{"label": "LOC", "start_offset": 14, "end_offset": 18}]},
        {"text": TEXT, "entities": [{**OSLO, "text": "Oslo", "confidence": 0.9}]},
        {
            "data": {"url": "https://example.com/a/long/address", "body": TEXT},
            "annotations": [make_annotation(make_region(14, 18, "LOC"))],
            "predictions": [make_annotation(make_region(0, 4, "PER"))],
        },
        {"id": 1, "annotation_id": 3, "text": TEXT, "ner": [make_region(14, 18, "LOC")]},
    ],
)
@pytest.mark.parametrize("name", ["export.jsonl", "export.json"])
def test_every_format_gives_the_same_doc(tmp_path, record, name):
    [doc] = read_export(tmp_path, record, name=name)
    assert (doc.text, doc.has_unknown_spaces) == (TEXT, False)
    assert [token.ent_iob_ for token in doc] == ["O", "O", "O", "B"]
    assert list_entities(doc) == [("Oslo", "LOC")]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["😀", "👩‍🚒 ", "é ", "\r\n", "  ", "\ud83d "]), max_size=6))
def test_offsets_after_emoji(tmp_path_factory, parts):
    prefix = "".join(parts) + " "
    text, start = prefix + "Christiania-based firms", len(prefix)
    utf16_start = count_utf16_units(prefix.replace("\ud83d", "?"))
    regions = [
        {**make_region(offset, offset + 11, "LOC"), "text": "Christiania"}
        for offset in (start, utf16_start, len(prefix.replace("\r\n", "\n")))
    ]
    docs = read_export(
        tmp_path_factory.mktemp("export"),
        {"text": text, "spans": [{"start": start, "end": start + 11, "label": "LOC"}]},
        {"text": text, "label": [[utf16_start, utf16_start + 11, "LOC"]]},
        # Labels that a Python program imported into doccano keep their code point offsets.
        {"text": text, "label": [[start, start + 11, "LOC"]]},
        *({"data": {"text": text}, "annotations": [make_annotation(r)]} for r in regions),
    )
    assert list(map(list_entities, docs)) == [[("Christiania", "LOC")]] * 6


def test_an_entity_inside_a_token_is_kept(tmp_path):
    [doc] = read_export(tmp_path, {"text": "hi @Oslo_fan ", "label": [[4, 8, "LOC"]]})
    assert (doc.text, list_entities(doc)) == ("hi @Oslo_fan ", [("Oslo", "LOC")])


def test_prodigy_keeps_only_accepted_answers_and_merges_tasks(tmp_path):
    task = {"text": TEXT, "_input_hash": 1, "answer": "accept"}
    merged, empty, binary = read_export(
        tmp_path,
        {**task, "spans": [{**OSLO, "label": "ORG"}, MIRA]},
        {**task, "spans": [{**OSLO, "kb_id": "Q585"}]},
        {**task, "spans": [{**MIRA, "label": "ORG"}], "answer": "reject"},
        {"text": "Lima", "answer": "ignore"},
        {"text": "and so on", "answer": "accept", "_view_id": "ner_manual"},
        {**task, "_input_hash": 2, "spans": [OSLO], "_view_id": "choice", "accept": ["Q1"]},
    )
    assert [(e.label_, e.kb_id_) for e in merged.ents] == [("PER", ""), ("LOC", "Q585")]
    assert [token.ent_iob_ for token in empty] == ["O", "O", "O"]
    assert [token.ent_iob_ for token in binary] == ["", "", "", "B"]
    assert binary.ents[0].kb_id_ == "Q1"


def test_label_studio_keeps_one_submitted_annotation_per_task(tmp_path):
    oslo, mira = make_region(14, 18, "LOC"), make_region(0, 4, "PER")
    linked = make_annotation(oslo, ground_truth=True)
    linked["result"] += [
        {"id": 0, "type": "textarea", "from_name": name, "value": {**oslo, "text": [value]}}
        for name, value in [("kb_id", "Q585"), ("comment", "unsure")]
    ]
    annotation_lists = [
        [],
        [make_annotation(oslo, was_cancelled=True)],
        [linked, make_annotation(mira)],
        [
            make_annotation(mira, updated_at="2026-02-01"),
            make_annotation(oslo, updated_at="2026-01-01"),
        ],
        [make_annotation()],
    ]
    tasks = [{"data": {"text": TEXT}, "annotations": items} for items in annotation_lists]
    docs = read_export(tmp_path, *tasks, name="export.json")
    assert [[(e.text, e.kb_id_) for e in doc.ents] for doc in docs] == [
        [("Oslo", "Q585")],
        [("Mira", "")],
        [],
    ]


def test_label_studio_csv(tmp_path):
    label = json.dumps([make_region(14, 18, "LOC")])
    rows = [["annotation_id", "id", "label", "text"], [5, 1, label, TEXT], ["", 2, "", "Lima"]]
    with (tmp_path / "export.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    [doc] = read_corpus(tmp_path / "export.csv", Vocab())
    assert list_entities(doc) == [("Oslo", "LOC")]


def test_a_doccano_archive_merges_its_annotators(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, label in [("admin", []), ("ann", [[14, 18, "LOC"]]), ("bo", [])]:
            archive.writestr(f"{name}.jsonl", json.dumps({"id": 1, "text": TEXT, "label": label}))
    [doc] = read_corpus(tmp_path / "export.zip", Vocab())
    assert list_entities(doc) == [("Oslo", "LOC")]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT}, "expected labelled text"),
        ({"text": TEXT, "label": ["positive"]}, "sequence labeling project"),
        ({"text": TEXT, "label": [[14, 99, "LOC"]]}, "outside the text"),
        ({"text": TEXT, "label": [[0, 10, "A"], [5, 18, "B"]]}, "overlap"),
        ({"text": TEXT, "annotations": [{**OSLO, "label": 7}]}, "expected a label name"),
        ({"text": TEXT, "spans": [{**OSLO, "text": "Lima"}]}, "is 'Oslo', not 'Lima'"),
        ({"text": TEXT, "spans": "Oslo"}, "list of objects"),
        ({"text": TEXT, "answer": "accept", "_view_id": "classification"}, "no `spans`"),
        ({"spans": []}, "expected a string"),
        (
            {"data": {"text": TEXT}, "annotations": [make_annotation({"start": "/p[1]"})]},
            "region of a <Text>",
        ),
    ],
)
def test_an_invalid_record_raises_an_error_with_its_line(tmp_path, record, message):
    with pytest.raises(ValueError, match=f"export.jsonl, line 2: .*{message}"):
        read_export(tmp_path, {"text": TEXT, "label": []}, record)


def test_an_export_without_accepted_tasks_raises_an_error(tmp_path):
    with pytest.raises(ValueError, match="all its tasks were rejected"):
        read_export(tmp_path, {"text": TEXT, "spans": [OSLO], "answer": "reject"})


def test_shifted_offsets_raise_an_error(tmp_path):
    with pytest.raises(ValueError, match=r"line 1: 2 of the 2 spans .* such as 'Mir'"):
        read_export(tmp_path, {"text": TEXT, "label": [[0, 3, "PER"], [14, 17, "LOC"]]})


PRODIGY_FIELDS = {"spans": [MIRA], "_input_hash": 1, "answer": "accept"}
OSLO_TRIPLE = [14, 18, "LOC"]
OSLO_OFFSETS = {"label": "LOC", "start_offset": 14, "end_offset": 18}


@pytest.mark.parametrize(
    "fields",
    [
        {"entities": [MIRA], "label": [OSLO_TRIPLE]},
        {"label": [OSLO_TRIPLE], "entities": [MIRA]},
        {"label": [OSLO_TRIPLE], "spans": [MIRA]},
        {**PRODIGY_FIELDS, "label": [OSLO_TRIPLE], "Comments": []},
        {"annotation_id": 3, "ner": [make_region(0, 4, "PER")], "label": [OSLO_TRIPLE]},
        {"label": [[0, 4, "PER"]], "spans": [MIRA], "entities": [OSLO_OFFSETS], "relations": []},
        {"label": [[0, 4, "PER"]], "Comments": [], "spans": [OSLO], "answer": "accept"},
        {"entities": [MIRA], "spans": [OSLO], "answer": "accept"},
        {**PRODIGY_FIELDS, "ner": [make_region(14, 18, "LOC")], "annotation_id": 3},
    ],
)
def test_the_annotators_labels_override_imported_ones(tmp_path, fields):
    [doc] = read_export(tmp_path, {"id": 1, "text": TEXT, **fields})
    assert list_entities(doc) == [("Oslo", "LOC")]


def test_predictions_that_the_annotator_deleted_stay_deleted(tmp_path):
    [doc] = read_export(tmp_path, {"id": 1, "text": TEXT, "entities": [MIRA], "label": []})
    assert [token.ent_iob_ for token in doc] == ["O"] * 4


@pytest.mark.parametrize("gold", [{"label": [OSLO_TRIPLE]}, {"spans": [OSLO], "answer": "accept"}])
def test_a_tagged_gold_file_gives_its_predictions_as_predictions(tmp_path, gold):
    read_export(tmp_path, {"text": TEXT, **gold, "entities": [MIRA]})
    [doc] = read_corpus(tmp_path / "export.jsonl", blank.vocab, is_predicted=True)
    assert list_entities(doc) == [("Mira", "PER")]


def read_flat_export(directory, name, *tasks):
    if name.endswith(".json"):
        return read_export(directory, *tasks, name=name)
    with (directory / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, sorted({key for task in tasks for key in task}))
        writer.writeheader()
        for task in tasks:
            writer.writerow(
                {k: json.dumps(v) if isinstance(v, list) else v for k, v in task.items()}
            )
    return read_corpus(directory / name, blank.vocab, tokenizer=blank.make_doc)


@pytest.mark.parametrize("name", ["export.json", "export.csv"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"updated_at": "2026-01-01T10:00:05Z"}, {"updated_at": "2026-01-01T10:00:05.5Z"}),
        ({"created_at": "2026-01-01T11:00:00+02:00"}, {"created_at": "2026-01-01T10:00:00Z"}),
        ({"annotation_id": 9}, {"annotation_id": 10}),
    ],
)
def test_label_studios_flat_exports_give_the_latest_annotation(tmp_path, name, step, older, newer):
    task = {"id": 1, "body": TEXT, "entities": [MIRA]}
    tasks = [
        {**task, "label": [make_region(0, 4, "PER")], "annotation_id": 2, **older},
        {**task, "label": [make_region(14, 18, "LOC")], "annotation_id": 1, **newer},
    ]
    [doc] = read_flat_export(tmp_path, name, *tasks[::step])
    assert (doc.text, list_entities(doc)) == (TEXT, [("Oslo", "LOC")])


def test_prodigy_tasks_merge_in_the_order_of_their_timestamps(tmp_path):
    task = {"text": TEXT, "_input_hash": 1, "answer": "accept"}
    older = {**task, "spans": [{**OSLO, "label": "ORG"}], "_timestamp": 1}
    [doc] = read_export(tmp_path, {**task, "spans": [OSLO], "_timestamp": 2}, older)
    assert list_entities(doc) == [("Oslo", "LOC")]


@pytest.mark.parametrize("name", ["export.json", "export.csv"])
@pytest.mark.parametrize(
    "labels",
    [[None], ["Oslo"], [str([make_region(14, 18, "LOC")])], ["Oslo", [make_region(0, 4, "PER")]]],
)
def test_a_label_column_without_regions_raises_an_error(tmp_path, name, labels):
    tasks = [
        {"id": i, "text": TEXT, "annotation_id": i} | ({"label": label} if label else {})
        for i, label in enumerate(labels, 1)
    ]
    with pytest.raises(ValueError, match="`label`"):
        read_flat_export(tmp_path, name, *tasks)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "label": "SPORT", "answer": "accept"}, "no task has `spans`"),
        (
            {
                "data": {"text": TEXT},
                "annotations": [{"result": [{"type": "choices", "value": {}}]}],
            },
            r"no annotation has labelled regions; this one has \['choices'\]",
        ),
    ],
)
def test_a_classification_export_raises_an_error(tmp_path, record, message):
    with pytest.raises(ValueError, match=message):
        read_export(tmp_path, record)


@pytest.mark.parametrize("name", ["export.json", "export.csv"])
def test_a_flat_task_may_have_no_regions_but_needs_an_annotation_id(tmp_path, name):
    tasks = [
        {"annotation_id": number, "id": number, "label": regions, "text": TEXT}
        for number, regions in enumerate([[make_region(14, 18, "LOC")], []], 1)
    ]
    assert [len(doc.ents) for doc in read_flat_export(tmp_path, name, *tasks)] == [1, 0]
    with pytest.raises(ValueError, match="`annotation_id` must be a number, got 'Total'"):
        read_flat_export(tmp_path, name, *tasks, {"annotation_id": "Total"})
