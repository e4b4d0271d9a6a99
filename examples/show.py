"""Tag the example texts without and with the example catalogue, and show each link.

Usage: python examples/show.py [INDEX_OR_LIST]
"""

import sys
from pathlib import Path

import spacy_globalner

EXAMPLES = Path(__file__).parent

references = sys.argv[1] if len(sys.argv) > 1 else EXAMPLES / "catalogue.jsonl"
nlp = spacy_globalner.load(references=references)
for text in (EXAMPLES / "texts.txt").read_text(encoding="utf-8").splitlines():
    print(f"\n{text}")
    for heading, disable in (("no catalogue", ["reference_retriever"]), ("catalogue", [])):
        entities = nlp(text, disable=disable).ents
        if not entities:
            print(f"  {heading:<13} no entity")
        for entity in entities:
            print(f"  {heading:<13} {entity.text}: {entity.label_} ({entity._.confidence:.2f})")
            if entity._.entry is not None:
                print(f"  {'':<13} linked to {entity.kb_id_} ({entity._.entry['score']:.2f})")
            for reference in entity._.references[:1]:
                print(f"  {'':<13} {reference.source}: {reference.text}")
