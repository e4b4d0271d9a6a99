"""Convert a trained pipeline to a directory that is small enough to ship, and add the linker.

Usage: python -m scripts.english.package PIPELINE OUTPUT

An encoder with an adapter is stored as that adapter. Any other is stored whole, in int8.
"""

import shutil
import sys
from pathlib import Path

import spacy
import srsly

from spacy_globalner.nn.adapter import extract_adapter
from spacy_globalner.nn.quantized_weights import quantize_weights
from spacy_globalner.pipeline.base.crf_pipe import CrfPipe
from spacy_globalner.pipeline.base.serialization import dump_state

ENCODER = "globalner_encoder"


def compress_encoder(encoder):
    if encoder.lora_rank:
        return extract_adapter(encoder.describe(), encoder.state_dict(), encoder)
    return encoder.describe(), quantize_weights(encoder.state_dict())


def make_inference_config(trained):
    """Keep the components' settings, except those that only the release build needs."""
    config = trained.config.interpolate()
    components = config["components"]
    # Loading merges the adapter. Fine-tuning uses the encoder's own dropout rates, and no exits.
    components[ENCODER]["model"] |= {"lora_rank": 0, "dropout": None, "train_exits": False}
    for settings in components.values():
        settings.pop("label_groups", None)
    return spacy.util.Config({"nlp": config["nlp"], "components": components})


def main(pipeline, output):
    trained = spacy.load(pipeline)
    meta = srsly.read_yaml(Path(__file__).with_name("meta.yml"))
    meta["name"] = f"globalner_{output.name}"
    config = make_inference_config(trained)
    nlp = spacy.util.load_model_from_config(config, meta=meta, auto_fill=True)
    encoder_files = dump_state(*compress_encoder(trained.get_pipe(ENCODER).network))
    # Rounding and merging change the fingerprint by which the heads identify their encoder.
    fingerprint = nlp.get_pipe(ENCODER).from_bytes(srsly.msgpack_dumps(encoder_files)).fingerprint
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, CrfPipe):
            pipe.from_bytes(trained.get_pipe(name).to_bytes()).cfg["encoder"] = fingerprint
    nlp.add_pipe("reference_linker").initialize(list, nlp=nlp)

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
