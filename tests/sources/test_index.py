import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from spacy_globalner.sources.analysis.navigation import is_navigation
from spacy_globalner.sources.collection import Entry
from spacy_globalner.sources.index.tantivy.documents import read_entries
from spacy_globalner.sources.index.tantivy.indexing import build_index, update_index
from spacy_globalner.sources.index.tantivy.reader import open_index
from spacy_globalner.sources.index.tantivy.source import IndexSource
from spacy_globalner.sources.protocol import Query

ENTRIES = [
    Entry("Planets", "Mercury is the nearest, and red giants are no planets."),
    Entry("Mercury (element)", "A liquid metal."),
    Entry("Mercury", "A Roman god.", url="https://x.test/m"),
    Entry("São Paulo", "A city in Brazil.", aliases=("Sampa",)),
    Entry("The The", "An English band."),
    Entry("AC/DC", "An Australian band."),
]


@pytest.fixture
def directory(tmp_path):
    build_index(ENTRIES, tmp_path / "index")
    return tmp_path / "index"


def search_titles(directory, text, kind="mention"):
    return [hit.title for hit in IndexSource(directory).search([Query(text, kind)])[0]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("mercury", ["Mercury", "Mercury (element)"]),
        ("SAO PAULO", ["São Paulo"]),
        ("Sampa", ["São Paulo"]),
        ("red giants", ["Planets"]),
        ("band Australian", ["AC/DC"]),
        ("The The", ["The The"]),
        ("AC/DC", ["AC/DC"]),
        ("title:*", []),
        ('"', []),
        ("love it <3 !!g :fr", []),
    ],
)
def test_names_are_searched_as_plain_words(directory, name, expected):
    assert search_titles(directory, name) == expected


def test_a_sentence_finds_the_entries_that_share_its_words(directory):
    assert search_titles(directory, "flew to some city in Brazil", "sentence") == ["São Paulo"]
    assert search_titles(directory, "zzz qqq", "sentence") == []


def test_a_failed_build_leaves_the_old_index_and_a_good_one_replaces_it(directory):
    def read_invalid_entries():
        yield Entry("Lima", "A city.")
        raise ValueError("bad line")

    with pytest.raises(ValueError, match="bad line"):
        build_index(read_invalid_entries(), directory)
    assert search_titles(directory, "Sampa") == ["São Paulo"]
    build_index([Entry("Lima", "A city.")], directory)
    assert (search_titles(directory, "Sampa"), search_titles(directory, "Lima")) == ([], ["Lima"])
    assert len(list(directory.glob("*-data-*"))) == 1


def test_other_files_are_never_built_over(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="holds other files"):
        build_index(ENTRIES, tmp_path)


@pytest.mark.parametrize("pattern", ["*.json", "*/meta.json", "*/*.idx", "*/*.store", "*/*.term"])
def test_a_truncated_index_raises_a_clear_error(directory, pattern):
    for path in directory.glob(pattern):
        path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(ValueError, match="is corrupt"):
        search_titles(directory, "Sampa")


def test_a_missing_or_newer_index_raises_a_clear_error(tmp_path):
    with pytest.raises(ValueError, match="no index at"):
        search_titles(tmp_path, "Sampa")
    (tmp_path / "globalner-index.json").write_text('{"format": 4}')
    with pytest.raises(ValueError, match=r"format 4.*Upgrade"):
        search_titles(tmp_path, "Sampa")


def spot_texts(directory, text):
    return [text[start:end] for start, end in IndexSource(directory).spot(text)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("C++", ["C++"]),
        ("US", ["US", "Us"]),
        ("lodz", ["Łódź"]),
        ("TROMSO", ["Tromsø"]),
        ("portland", ["Portland, Oregon", "Portland (band)"]),
        ("copperwren", ["Copper Wren™"]),
        ("xr7", ["XR-7"]),
        ("!!!", ["!!!"]),
        ("東京", ["東京タワー"]),
    ],
)
def test_the_closest_spelling_comes_first(tmp_path, name, expected):
    names = ["C", "C#", "C++", "Us", "US", "Łódź", "Tromsø", "Portland, Oregon", "Portland (band)"]
    names += ["Copper Wren™", "XR-7", "!!!", "東京タワー"]
    build_index([Entry(title, "Something.") for title in names], tmp_path)
    assert search_titles(tmp_path, name) == expected


@pytest.mark.parametrize(
    ("title", "text", "expected"),
    [
        ("Lima (disambiguation)", "Lima is a city.", True),
        ("Holm", "Holm may refer to", True),
        ("Holm", "Holm or Holme can mean: a place, a name.", True),
        ("Wren County", "Wren County is the name of two counties:", True),
        ("List of wrens", "Wrens are small birds.", True),
        ("List of wrens", "List of wrens lists the birds by genus.", True),
        ("List of Wishes", '"List of Wishes" is a song.', False),
        ("Guardian", "A guardian is a carer. The word may refer to a parent: see below.", False),
        ("Wren 2", "A kettle in these colours: red, blue.", False),
    ],
)
def test_list_and_disambiguation_pages_are_detected(title, text, expected):
    assert is_navigation(title, text) is expected


def test_an_encyclopedia_skips_such_pages_unless_kept(tmp_path):
    entries = [Entry("Holm", "Holm may refer to:"), Entry("Holm (island)", "An island.")]
    assert build_index(entries, tmp_path, is_encyclopedia=True).skipped_count == 1
    assert search_titles(tmp_path, "Holm") == ["Holm (island)"]
    build_index(entries, tmp_path, keep_lists=True, is_encyclopedia=True)
    assert search_titles(tmp_path, "Holm") == ["Holm", "Holm (island)"]
    with pytest.raises(ValueError, match="--keep-lists"):
        build_index(entries[:1], tmp_path, is_encyclopedia=True)


def test_every_title_and_alias_is_spotted(directory):
    text = "\u2600\ufe0f saw ac dc, the THE and mercury in Sao\n Paulo (#sampa), not São Luís"
    assert spot_texts(directory, text) == ["ac dc", "the THE", "mercury", "Sao\n Paulo", "sampa"]


def test_an_encyclopedia_is_not_spotted_unless_asked(tmp_path):
    entries = [*(Entry(f"List of {i}", "Some.") for i in range(100)), *ENTRIES]
    assert not build_index(entries, tmp_path).spot
    assert spot_texts(tmp_path, "Sampa") == []
    build_index(entries, tmp_path, spot=True)
    assert spot_texts(tmp_path, "Sampa") == ["Sampa"]


def test_entries_are_added_replaced_and_removed(directory):
    update_index([Entry("Wren", "A kettle.", id="7"), Entry("Wren", "A bird.", id="8")], directory)
    new = [Entry("Finch", "A kettle.", id="7"), Entry("AC/DC", "A band."), Entry("AC/DC", "Power.")]
    assert update_index(new, directory, remove=["São Paulo"])[:2] == (3, 3)
    results = IndexSource(directory).search(
        [Query(name) for name in ("wren", "finch", "acdc", "Sampa")]
    )
    assert [sorted(hit.text for hit in hits) for hits in results] == [
        ["A bird."],
        ["A kettle."],
        ["A band.", "Power."],
        [],
    ]
    assert spot_texts(directory, "Sampa and Finch") == ["Finch"]
    assert update_index([], directory, remove=["8"]).deleted == 1


NAMESAKES = [
    Entry("Maria Garcia", "dentist", id="1"),
    Entry("Maria Garcia", "lawyer", id="2"),
    Entry("John Smith", "pilot"),
    Entry("John Smith", "baker"),
    Entry("1", "album", id="3"),
]


@pytest.mark.parametrize(
    ("entries", "remove", "message"),
    [
        ([Entry("Maria Garcia", "nurse")], [], "with an id: 1, 2"),
        ([Entry("1", "film")], [], "with an id: 3"),
        ([Entry("John Smith", "nurse")], [], "2 entries have that title"),
        ([], ["Maria Garcia"], "--remove an id: 1, 2"),
    ],
)
def test_an_ambiguous_title_deletes_nothing(tmp_path, entries, remove, message):
    build_index(NAMESAKES, tmp_path)
    with pytest.raises(ValueError, match=message):
        update_index(entries, tmp_path, remove=remove)
    assert list(read_entries(open_index(tmp_path).searcher)) == NAMESAKES


@pytest.mark.parametrize(
    ("entries", "remove", "expected"),
    [
        ([], ["1"], "lawyer pilot baker album"),
        ([NAMESAKES[2]], [], "dentist lawyer baker album pilot"),
        ([NAMESAKES[2], Entry("John Smith", "chef")], [], "dentist lawyer album pilot chef"),
        ([Entry("John Smith", "chef")], ["John Smith"], "dentist lawyer album chef"),
        ([Entry("John Smith", "chef", id="4")], [], "dentist lawyer pilot baker album chef"),
    ],
)
def test_an_update_deletes_only_what_it_identifies(tmp_path, entries, remove, expected):
    build_index(NAMESAKES, tmp_path)
    update_index(entries, tmp_path, remove=remove)
    assert [e.text for e in read_entries(open_index(tmp_path).searcher)] == expected.split()


def test_an_update_that_fails_changes_nothing(directory):
    def read_invalid_entries():
        yield Entry("AC/DC", "Power.")
        raise ValueError("bad line")

    with pytest.raises(ValueError, match="bad line"):
        update_index(read_invalid_entries(), directory, remove=["Mercury"])
    with pytest.raises(ValueError, match="id or title 'Venus'"):
        update_index([], directory, remove=["Mercury", "Venus"])
    assert search_titles(directory, "Australian") == ["AC/DC"]
    assert search_titles(directory, "Roman god") == ["Mercury"]


STALLED_WRITER = """
import pathlib, sys
from spacy_globalner.sources.index.tantivy import indexing
from spacy_globalner.sources.collection import Entry

def entries():
    yield from (Entry(f"Lima {i}", "A city.") for i in range(5000))
    print(flush=True)
    input()

getattr(indexing, sys.argv[1])(entries(), pathlib.Path(sys.argv[2]))
"""


@pytest.mark.parametrize("function", ["build_index", "update_index"])
def test_a_writer_holds_the_lock_and_killing_it_leaves_the_index_intact(directory, function):
    command = [sys.executable, "-c", STALLED_WRITER, function, directory]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        with pytest.raises(ValueError, match="Another process"):
            build_index(ENTRIES, directory)
        process.kill()
    assert (search_titles(directory, "Sampa"), search_titles(directory, "Lima 1")) == (
        ["São Paulo"],
        [],
    )
    update_index([Entry("Oslo", "A city.")], directory)
    assert (search_titles(directory, "Oslo"), search_titles(directory, "Lima 1")) == (["Oslo"], [])


@pytest.mark.skipif(not hasattr(os, "setresuid"), reason="needs Linux's permissions")
def test_an_index_opens_in_a_read_only_directory():
    # Unlike pytest's own directories, this one can be opened to another user.
    directory = Path(tempfile.mkdtemp())
    build_index(ENTRIES, directory)
    paths = [directory, *directory.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    user = os.getuid()
    try:
        if user == 0:  # Root may write anywhere.
            os.setresuid(65534, 65534, 0)
        assert search_titles(directory, "Sampa") == ["São Paulo"]
    finally:
        os.setresuid(user, user, user)
        for path in paths:
            path.chmod(0o755)
        shutil.rmtree(directory)


def read_all_bytes(directory):
    return b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())


def test_a_catalogue_keeps_entries_that_resemble_list_pages(tmp_path):
    entries = [Entry("List of Demands", "A 2004 song."), *ENTRIES]
    assert build_index(entries, tmp_path)[:3] == (len(entries), 0, 0)
    assert update_index([Entry("List of Wishes", "A song.")], tmp_path).written == 1
    assert spot_texts(tmp_path, "List of Demands") == ["List of Demands"]


def test_an_update_equals_a_fresh_build(tmp_path):
    rows = [Entry("Mercury", "a planet", id="1"), Entry("Mercury", "a band")]
    build_index([ENTRIES[3], *rows], tmp_path / "fresh")
    build_index([ENTRIES[3]], tmp_path / "updated")
    original = IndexSource(tmp_path / "updated").compute_fingerprint()
    expected = IndexSource(tmp_path / "fresh").compute_fingerprint()
    for deleted_count in (0, 2):
        assert update_index(rows, tmp_path / "updated")[:2] == (2, deleted_count)
        source = IndexSource(tmp_path / "updated")
        assert [hit.text for hit in source.search([Query("Mercury")])[0]] == ["a planet", "a band"]
        assert source.compute_fingerprint() == expected != original


def test_a_removed_entry_leaves_the_disk(directory):
    update_index([Entry("Zyxwort", "Qwxyz", id="7")], directory)
    assert b"yxwort" in read_all_bytes(directory)
    open_source = IndexSource(directory)
    open_source.open()
    update_index([], directory, remove=["7"])
    assert b"yxwort" not in read_all_bytes(directory)
    assert b"wxyz" not in read_all_bytes(directory)
    assert open_source.spot("Zyxwort") == [(0, 7)]


def test_removing_every_entry_leaves_an_empty_index(tmp_path):
    build_index([Entry("Oslo", "")], tmp_path)
    assert update_index([], tmp_path, remove=["Oslo"]).deleted == 1
    assert search_titles(tmp_path, "Oslo") == []


FULL_DISK = """
import pathlib, resource, signal, sys
from spacy_globalner.sources.entry import Entry
from spacy_globalner.sources.index.tantivy import indexing

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
entries = (Entry(f"Lima {i}", str(7**i)[:900]) for i in range(3000))
getattr(indexing, sys.argv[1])(entries, pathlib.Path(sys.argv[2]))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs a file size limit")
@pytest.mark.parametrize("function", ["build_index", "update_index"])
def test_a_failed_write_names_its_cause_and_leaves_no_files(directory, function):
    files = set(directory.rglob("*"))
    command = [sys.executable, "-B", "-c", FULL_DISK, function, directory]
    message = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()[-1]
    assert message.startswith("OSError")
    assert "File too large" in message
    assert {p for p in directory.rglob("*") if p.suffix != ".lock"} <= files
    assert search_titles(directory, "Sampa") == ["São Paulo"]


@pytest.fixture
def legacy_directory(tmp_path):
    """An index that 0.4.0 built, and from which it then removed the entry "Zyxwort"."""
    with zipfile.ZipFile(Path(__file__).with_name("index-0.4.0.zip")) as archive:
        archive.extractall(tmp_path / "legacy")
    return tmp_path / "legacy"


def find_ids(source, text, spans=()):
    return [candidate.entry.id for candidate in source.find_candidates(text, spans)]


def test_a_format_1_index_links_and_updates_with_its_ids(legacy_directory):
    text = "Wren One, Marlow, Zyxwort and Onyx, or ON, but not on"
    source = IndexSource(legacy_directory)
    assert find_ids(source, text) == ["7", "8", "9", "10", "10"]
    assert find_ids(pickle.loads(pickle.dumps(source)), text) == ["7", "8", "9", "10", "10"]
    assert b"yxwort" in read_all_bytes(legacy_directory)
    assert update_index([Entry("Lima", "A city.", id="9")], legacy_directory)[:2] == (1, 1)
    assert find_ids(IndexSource(legacy_directory), text) == ["7", "8", "10", "10"]
    assert b"yxwort" not in read_all_bytes(legacy_directory)


def test_a_large_format_1_encyclopedia_is_read_in_place(legacy_directory, monkeypatch, caplog):
    monkeypatch.setattr(f"{open_index.__module__}._MAX_MIGRATED_ENCYCLOPEDIA_ENTRIES", 2)
    manifest = legacy_directory / "globalner-index.json"
    manifest.write_text(manifest.read_text().replace("true", "false"))
    candidates = IndexSource(legacy_directory).find_candidates(
        "Marlow, Wren One", [(0, 6), (8, 16)]
    )
    assert [c.entry.text for c in candidates] == ["A town.", "A detective.", "An espresso machine."]
    assert "globalner index --update" in caplog.text
    assert search_titles(legacy_directory, "espresso") == ["Copper Wren"]
    update_index([], legacy_directory)
    assert find_ids(IndexSource(legacy_directory), "Marlow", [(0, 6)]) == ["8", "9"]
