"""Run `spacy train` on NAME.cfg or, with a GPU, on NAME-gpu.cfg.

Usage: python scripts/run_module.py train_for_device NAME.cfg --gpu-id N [OPTION VALUE]...

An option whose value is empty is dropped, so that each config keeps its own default.
"""

import runpy
import sys
from itertools import chain


def make_arguments(config, *arguments):
    options = dict(zip(arguments[::2], arguments[1::2], strict=True))
    if int(options["--gpu-id"]) >= 0:
        config = config.removesuffix(".cfg") + "-gpu.cfg"
    return ["train", config, *chain.from_iterable(item for item in options.items() if item[1])]


if __name__ == "__main__":
    sys.argv[1:] = make_arguments(*sys.argv[1:])
    runpy.run_module("spacy", run_name="__main__", alter_sys=True)
