from spacy_globalner import Hit, Query
from spacy_globalner.sources.recorded import RecordedSource, write_recording
from spacy_globalner.training.clner import read_clner


def test_clner_results_are_replayed_without_their_tags(tmp_path):
    results = [
        "Oslo",
        "is",
        "the",
        "capital",
        "and",
        "largest",
        "city",
        "of",
        "Norway",
        ".",
        "It",
        "has",
        "a",
        "port",
    ]
    lines = ["it's\tO", "Oslo\tB-location", "<EOS> B-X", *(f"{word} B-X" for word in results)]
    lines.insert(6, "")
    (tmp_path / "web.txt").write_text("\n".join([*lines, "", "no\tO", "", "results\tO", ""]))
    assert write_recording(read_clner(tmp_path / "web.txt"), tmp_path / "web.jsonl") == 3
    assert "location" not in (tmp_path / "web.jsonl").read_text()
    queries = [Query("it ' s Oslo", "sentence"), Query("it's Oslo"), Query("no", "sentence")]
    assert RecordedSource(tmp_path / "web.jsonl", bundle=False).search(queries) == [
        [Hit(" ".join(results[:10])), Hit("It has a port")],
        [],
        [],
    ]
