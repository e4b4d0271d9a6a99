"""Store a pipeline and its Docs as this version does, for every later version to open."""

import contextlib
import json
import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.tokens import DocBin

from spacy_globalner import Hit, Query
from spacy_globalner.annotations import get_candidates
from spacy_globalner.sources.collection import Entry
from spacy_globalner.sources.index.corpus.source import build_corpus
from spacy_globalner.sources.index.tantivy.indexing import build_index
from spacy_globalner.sources.recorded import write_recording

from ..util import (
    CATALOGUE,
    SENTENCES,
    make_examples,
    make_index_config,
    make_nlp,
    save_encoder,
    train_pipeline,
)

LIST = [
    Entry("Marlow", "a singer", id="M-1"),
    Entry("Marlow", "a city", id="M-2", attributes={"country": "GB"}),
    Entry("Target", "a company", id="T-1"),
]
# Only training tells the namesakes apart, and vetoes the last two matches.
LINKED_SENTENCES = [
    "[Marlow|PERSON|M-1] called .",
    "[Ingrid Holm|PERSON|NIL] lives in [Marlow|LOC|M-2] .",
    "[Ingrid Holm|PERSON|NIL] works at [Target|ORG|T-1] .",
    "ask about [Target|PERSON|NIL] and so on",
    "hit my target",
]


def store_pipeline(directory):
    build_index([*(Entry(**entry) for entry in CATALOGUE), *LIST], Path("index"))
    build_corpus([["Ingrid Holm is a singer ."], ["and so on"]], Path("corpus"), clusters=1)
    write_recording([(Query("Tomas Berg"), [Hit("Tomas Berg is a singer")])], Path("web.jsonl"))
    sources = {
        "catalogue": make_index_config("index"),
        "corpus": {"@misc": "spacy-globalner.CorpusSource.v1", "path": "corpus"},
        "web": {"@misc": "spacy-globalner.RecordedSource.v1", "path": "web.jsonl"},
    }
    nlp = make_nlp(save_encoder("encoder"), "index", reference_retriever={"sources": sources})
    nlp.add_pipe("doc_attention", config={"learn_rate_factor": 3.0, "width": 8})
    others = nlp.pipe_names
    nlp.add_pipe("reference_linker", config={"learn_rate_factor": 0.5})
    markups = [*SENTENCES, f"{SENTENCES[0]} {SENTENCES[4]}", *LINKED_SENTENCES]
    examples = make_examples(nlp, markups, prepare=True)
    train_pipeline(nlp, examples, steps=120, exclude=["reference_linker"])
    train_pipeline(nlp, examples, steps=80, initialize=False, exclude=others)
    assert nlp.evaluate(make_examples(nlp, LINKED_SENTENCES))["nel_micro_f"] == 1.0
    directory.mkdir()
    nlp.to_disk(directory / "pipeline")
    docs = [nlp(example.text) for example in examples]
    DocBin(docs=docs, store_user_data=True).to_disk(directory / "docs.spacy")
    (directory / "entities.json").write_text(json.dumps([doc._.entities for doc in docs]))
    candidates = [[candidate._asdict() for candidate in get_candidates(doc)] for doc in docs]
    (directory / "candidates.json").write_text(json.dumps(candidates))


if __name__ == "__main__":
    archive = Path(__file__).with_name(version("spacy-globalner")).absolute()
    if Path(f"{archive}.zip").exists():
        sys.exit(f"{archive}.zip exists, and what a release stored must stay as it is.")
    # Relative paths keep this machine's out of the config.
    with TemporaryDirectory() as work, contextlib.chdir(work):
        store_pipeline(Path("stored"))
        shutil.make_archive(archive, "zip", "stored")
