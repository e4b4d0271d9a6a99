"""Convert a checkpoint from train.py to a pipeline directory that is small enough to ship.

Usage: python scripts/english/package.py CHECKPOINT CONFIG OUTPUT

An encoder with an adapter is stored as that adapter. Any other is stored whole, in int8.
"""

import shutil
import sys
from pathlib import Path

import spacy
import srsly
from model import load_checkpoint
from segments import LABELS

from spacy_globalner.nn.adapter import extract_adapter
from spacy_globalner.nn.quantized_weights import quantize_weights
from spacy_globalner.pipeline.base.serialization import dump_state

ENCODER = "globalner_encoder"


def compress_encoder(encoder):
    if encoder.lora_rank:
        return extract_adapter(encoder.describe(), encoder.state_dict(), encoder)
    return encoder.describe(), quantize_weights(encoder.state_dict())


def main(checkpoint, config, output):
    model = load_checkpoint(checkpoint)
    meta = srsly.read_yaml(Path(__file__).with_name("meta.yml")) | {
        "name": f"globalner_{output.name}"
    }
    nlp = spacy.util.load_model_from_config(
        spacy.util.load_config(config), meta=meta, auto_fill=True
    )
    encoder_files = dump_state(*compress_encoder(model.encoder))
    # Rounding and merging change the fingerprint by which the heads identify their encoder.
    fingerprint = nlp.get_pipe(ENCODER).from_bytes(srsly.msgpack_dumps(encoder_files)).fingerprint
    # The detector and the tagger's first pass have the same objective, so they share weights.
    for name, head in {**model.heads, "mention_detector": model.heads["context_tagger"]}.items():
        cfg = {"encoder": fingerprint} | ({"types": LABELS} if hasattr(head, "crf") else {})
        nlp.get_pipe(name).from_bytes(srsly.msgpack_dumps(dump_state(cfg, head.state_dict())))

    shutil.rmtree(output, ignore_errors=True)
    output.mkdir(parents=True)
    nlp.to_disk(output, exclude=["vocab", ENCODER])
    (output / ENCODER).mkdir()
    for name, content in encoder_files.items():
        (output / ENCODER / name).write_bytes(content)
    size = sum(path.stat().st_size for path in output.rglob("*") if path.is_file())
    print(f"Wrote {size / 1e6:.1f} MB to {output}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
