import pytest
import spacy

from spacy_globalner.jobs import chunks


@pytest.fixture
def run_tag(globalner, monkeypatch):
    """Run `globalner tag` with a pipeline that is already loaded, in chunks of three records."""
    monkeypatch.setattr(chunks, "CHUNK_RECORDS", 3)

    def run(nlp, *arguments):
        with monkeypatch.context() as patch:
            patch.setattr(spacy, "load", lambda *args, **kwargs: nlp)
            return globalner("tag", "--model", "preloaded", *arguments)

    return run


@pytest.fixture(scope="session")
def ruler():
    nlp = spacy.blank("en")
    nlp.max_length = 2_000_000
    patterns = [{"label": "LOC", "pattern": name} for name in ("Lima", "Oslo", "Málaga")]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


@pytest.fixture
def tag(run_tag, ruler):
    """Tag with an EntityRuler, for tests that don't depend on the model."""
    return lambda *arguments: run_tag(ruler, *arguments)


@pytest.fixture
def tag_trained(run_tag, trained):
    handler = trained.get_pipe("reference_retriever").get_error_handler()
    yield lambda *arguments: run_tag(trained, *arguments)
    trained.get_pipe("reference_retriever").set_error_handler(handler)
