import pickle
import shutil

import pytest

from spacy_globalner.knowledge import KnowledgeBase, fold_name, load_knowledge_base
from spacy_globalner.knowledge.reader import BUILT_IN_DIRECTORY


@pytest.fixture(scope="module")
def knowledge_base():
    return load_knowledge_base()


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("U.S.", "United States"),
        ("United States of America", "United States"),
        ("EU", "European Union"),
        ("WHO", "World Health Organization"),
        ("Apple", "Apple Inc."),
        ("Putin", "Vladimir Putin"),
        ("Nigerian", "Nigeria"),
        ("@BarackObama", "Barack Obama"),
        ("#saopaulo", "São Paulo"),
        ("C++", "C++"),
    ],
)
def test_first_sense_is_the_usual_one(knowledge_base, name, title):
    senses = knowledge_base.find_senses(name)
    assert knowledge_base.get_entry(senses[0].index).title == title
    assert sum(sense.prior for sense in senses) == pytest.approx(1)


def test_entry_has_its_facts(knowledge_base):
    entry = knowledge_base.get_entry(knowledge_base.find_title("Springfield,_Missouri"))
    assert entry[:2] == ("Springfield, Missouri", "city in Missouri")
    assert entry.country == "United States"
    assert entry.url == "https://en.wikipedia.org/wiki/Springfield,_Missouri"
    assert knowledge_base.get_entry(knowledge_base.find_title("Canada")).wikidata_id == "Q16"


@pytest.mark.parametrize("name", ["", " ", "?!", "Qzvx Wrrlk", "\ud83d", "\0", "x" * 100_000])
def test_unknown_name_has_no_facts(knowledge_base, name):
    assert knowledge_base.find_senses(name) == []
    assert knowledge_base.find_title(name) is None
    assert knowledge_base.get_capitalization_rate(name) is None
    assert knowledge_base.get_word_frequency(name) == 0


def test_word_statistics_separate_names_from_common_words(knowledge_base):
    assert knowledge_base.get_capitalization_rate("table") < 0.3
    assert knowledge_base.get_capitalization_rate("london") > 0.95
    frequencies = list(map(knowledge_base.get_word_frequency, ["The", "river", "Tromsø"]))
    assert frequencies[0] > 7 > frequencies[1] > 4 > frequencies[2] > 0


def test_keys_keep_symbols_that_distinguish_names():
    assert len({fold_name(name) for name in ("C", "C++", "C#")}) == 3
    assert fold_name("AT&T") == fold_name("at and t")


def test_pickle_holds_only_the_path(knowledge_base):
    assert pickle.loads(pickle.dumps(knowledge_base)) is knowledge_base


def test_index_out_of_range_raises_an_error(knowledge_base):
    with pytest.raises(IndexError, match="got -1"):
        knowledge_base.get_entry(-1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("meta.json", '{"format": 99}', "has format 99"),
        ("names.marisa", "cut", "incomplete or corrupt"),
        ("entries.npy", "", "incomplete or corrupt"),
    ],
)
def test_corrupt_directory_raises_an_error(tmp_path, name, content, message):
    directory = shutil.copytree(BUILT_IN_DIRECTORY, tmp_path / "copy")
    (directory / name).write_text(content, "utf-8")
    with pytest.raises(ValueError, match=message):
        KnowledgeBase(directory)
