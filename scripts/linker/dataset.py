"""Tag the episodes with the `small` pipeline, and featurize their candidates as the linker does.

Usage: python -m scripts.linker.dataset ASSETS OUTPUT_DIRECTORY [PART...]

Each part is written to its own file, and tagged texts are cached, so a rerun resumes.
"""

import hashlib
import pickle
import random
import sys
import zlib
from functools import cached_property
from itertools import islice
from pathlib import Path

from spacy.tokens import DocBin
from tqdm import tqdm

import spacy_globalner
from scripts.linker import corpora, episodes, synthetic
from scripts.linker.episodes import Episode
from scripts.linker.places import Gazetteer
from scripts.linker.products import add_product
from scripts.linker.things import Catalogue, is_drawn
from spacy_globalner.knowledge import load_knowledge_base
from spacy_globalner.pipeline.linking.entities import read_tagged_text
from spacy_globalner.pipeline.linking.matches import EntityIndex
from spacy_globalner.pipeline.linking.profiles import get_senses
from spacy_globalner.segmentation import Segmentation
from spacy_globalner.sources.analysis.normalization import normalize_name
from spacy_globalner.sources.index.tantivy.source import ListSource

WIKITEXT_PARAGRAPHS = 2200
NEWS_ARTICLES = 650
# For each synthetic part: the function that adds one case, the list's label, and the episodes.
SYNTHETIC_PARTS = {
    "people": (synthetic.add_person, "PERSON", 260),
    "companies": (synthetic.add_company, "ORG", 240),
    "products": (add_product, "PRODUCT", 330),
    "new_names": (synthetic.add_new_name, None, 130),
    "namesakes": (synthetic.add_namesake, None, 90),
    "siblings": (synthetic.add_sibling, None, 130),
    "near_names": (synthetic.add_near_name, None, 80),
    "other_senses": (synthetic.add_other_sense, None, 170),
    "ordinary_words": (synthetic.add_ordinary_words, None, 110),
}
PARTS = ["wikipedia", "governments", "lists", "watchlists", "places", *SYNTHETIC_PARTS]


class DatasetBuilder:
    def __init__(self, assets, output_directory):
        self.assets, self.output_directory = assets, output_directory
        config = {
            "components.reference_linker.model": {
                "@architectures": "spacy-globalner.LinkRanker.v1",
                "pretrained": False,
            }
        }
        self.nlp = spacy_globalner.load(size="small", config=config)
        self.linker = self.nlp.get_pipe("reference_linker")
        self.catalogue = Catalogue(assets)
        random.seed(0)
        self.pool = synthetic.SentencePool(assets)

    @cached_property
    def linked_corpora(self):
        """(texts, docs) for GUM, for Wikipedia's paragraphs and for Wikinews."""
        paragraphs = list(corpora.read_wikitext(self.assets))
        paragraphs = paragraphs[:: len(paragraphs) // WIKITEXT_PARAGRAPHS + 1]
        result = []
        for texts in (list(corpora.read_gum(self.assets)), paragraphs):
            result.append((texts, self.tag_texts([text.text for text in texts])))
        articles = islice(corpora.read_news_articles(self.assets), 0, 20 * NEWS_ARTICLES, 20)
        docs = self.tag_texts(["\n\n".join(paragraphs[:4]) for paragraphs in articles])
        result.append((list(map(episodes.link_unambiguous_names, docs)), docs))
        return [(list(map(episodes.link_repeated_names, *pair)), pair[1]) for pair in result]

    def generate_episodes(self, part):
        if part == "wikipedia":
            for texts, docs in self.linked_corpora[:2]:
                yield Episode(texts, [], docs, "wikipedia")
                yield episodes.make_encyclopedia_episode(self.catalogue, texts[::3], docs[::3])
            texts = [
                synthetic.make_unknown_person_text(self.catalogue, self.pool) for _ in range(500)
            ]
            texts += [synthetic.make_known_name_text(self.catalogue, self.pool) for _ in range(900)]
            yield Episode(texts, [], None, "wikipedia")
        elif part == "governments":
            yield Episode(
                list(synthetic.generate_government_texts(self.catalogue)), [], None, "wikipedia"
            )
        elif part == "lists":
            for texts, docs in self.linked_corpora:
                yield from episodes.generate_list_episodes(self.catalogue, texts, docs)
        elif part == "watchlists":
            for texts, docs in self.linked_corpora[::2] * 2:
                yield from episodes.generate_list_episodes(
                    self.catalogue, texts, docs, 25_000, is_watchlist=True
                )
        elif part == "places":
            gazetteer = Gazetteer(self.assets)
            yield gazetteer.make_episode(self.pool, 300, 60_000)
            for size in [0, 0, 2000, 5000] * 7:
                yield gazetteer.make_episode(self.pool, 14, size)
                yield gazetteer.make_sentence_episode(self.pool, 30)
        else:
            add_case, label, episode_count = SYNTHETIC_PARTS[part]
            for _ in range(episode_count):
                yield synthetic.make_episode(self.catalogue, self.pool, add_case, label)

    def tag_texts(self, texts, source=None, entries=()):
        key = hashlib.sha256(repr((texts, [entry[:3] for entry in entries])).encode()).hexdigest()
        path = self.output_directory / "tagged" / f"{key[:20]}.spacy"
        if not path.exists():
            self.nlp.get_pipe("reference_retriever").set_source("list", source or _make_source([]))
            docs = self.nlp.pipe(texts, disable=["reference_linker"])
            path.parent.mkdir(parents=True, exist_ok=True)
            DocBin(docs=docs, store_user_data=True).to_disk(path)
        return list(DocBin().from_disk(path).get_docs(self.nlp.vocab))

    def write_part(self, part):
        random.seed(part)
        rows = []
        for episode in tqdm(self.generate_episodes(part), part, mininterval=30):
            state = random.getstate()
            rows += self._featurize_episode(episode)
            random.setstate(state)
        (self.output_directory / f"{part}.pickle").write_bytes(pickle.dumps(rows))
        linked_count = sum(any(targets) for _, targets, _ in rows)
        pair_count = sum(len(targets) for _, targets, _ in rows)
        print(f"{part}: {len(rows)} mentions, {linked_count} linked, {pair_count} candidates")

    def _featurize_episode(self, episode):
        """Yield (input, targets, hash of the text) for each mention that the links decide."""
        self.linker.wikipedia = episode.source == "wikipedia"
        source = _make_source(episode.entries, spot=episode.source == "list")
        sources = {} if self.linker.wikipedia else {"list": source}
        docs = episode.docs or self.tag_texts(
            [t.text for t in episode.texts], source, episode.entries
        )
        for text, doc in zip(episode.texts, docs, strict=True):
            tagged = read_tagged_text(doc, Segmentation(doc), bool, self.linker.skip_labels)
            tagged = _hide_labels(tagged) if is_drawn(0.04) else tagged
            groups = list(self.linker.find_groups(doc, tagged, sources))
            spans = [
                tagged.segmentation.get_char_offsets(*group.matches[0][:2]) for group in groups
            ]
            proposed = {
                (*span, m.kb_id) for span, g in zip(spans, groups, strict=True) for m in g.matches
            }
            for span, group in zip(spans, groups, strict=True):
                targets = _assign_targets(text, span, group.matches, proposed, episode.source)
                entity = tagged.entities.find_exact(*group.matches[0][:2])
                if targets and entity and entity.label == "NORP" and episode.source == "list":
                    # A nationality is not its country.
                    terms = normalize_name(text.text[slice(*span)])
                    targets = [
                        t and terms == normalize_name(m.name)
                        for t, m in zip(targets, group.matches, strict=True)
                    ]
                if targets:
                    yield group.input, targets, zlib.crc32(text.text.encode())


def _assign_targets(text, span, matches, proposed, source):
    """Return whether each of `matches` is right for `span`, or None if that is unknown."""
    ids, written = [match.kb_id for match in matches], text.text[slice(*span)]
    overlapping = [link for link in text.links if link[0] < span[1] and span[0] < link[1]]
    for link in overlapping:
        if link[:2] == span or (link[2] in ids and link not in proposed):
            return [kb_id == link[2] for kb_id in ids]
    if source != "list":
        is_unknown = (
            overlapping or not text.is_complete or written.endswith(("an", "sh", "ese", "ans"))
        )
        return None if is_unknown else [False] * len(ids)
    # Texts link only some mentions, so a real thing that this one usually names may be right.
    usual = {sense.sense.index for sense in get_senses(written) if sense.sense.prior > 0.3}
    knowledge_base = load_knowledge_base()
    is_unknown = any(not i.startswith("#") and knowledge_base.find_title(i) in usual for i in ids)
    return None if is_unknown else [False] * len(ids)


def _hide_labels(tagged):
    """Rename all labels, as in a pipeline with a label scheme of its own."""
    entities = [e._replace(label="OTHER") if e.is_name else e for e in tagged.entities.entities]
    first_pass = {span: ("OTHER", score) for span, (_, score) in tagged.first_pass.items()}
    return tagged._replace(entities=EntityIndex(entities), first_pass=first_pass)


def _make_source(entries, spot=True):
    source = ListSource()
    source.set_entries(entries, spot=spot)
    return source


def main(assets, output_directory, *parts):
    output_directory = Path(output_directory)
    builder = DatasetBuilder(Path(assets), output_directory)
    for part in parts or [p for p in PARTS if not (output_directory / f"{p}.pickle").exists()]:
        builder.write_part(part)


if __name__ == "__main__":
    main(*sys.argv[1:])
