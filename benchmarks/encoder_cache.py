"""Load a pipeline that encodes each input once, so that it can be scored at many settings."""

import spacy
import torch


def load_with_cache(path):
    """Load the pipeline at `path` in int8, where an input's states don't depend on its batch."""
    nlp = spacy.load(path, config={"components.globalner_encoder.model.precision": "int8"})
    network = nlp.get_pipe("globalner_encoder").network
    encode, cache = network.forward, {}

    def encode_cached(inputs):
        keys = list(map(repr, inputs))
        missing = {key: item for key, item in zip(keys, inputs, strict=True) if key not in cache}
        word_counts = [item.end - item.start for item in missing.values()]
        cache.update(zip(missing, encode(list(missing.values())).split(word_counts), strict=True))
        return torch.cat([cache[key] for key in keys])

    network.forward = encode_cached
    return nlp
