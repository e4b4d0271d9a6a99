"""Selecting the device that the networks run on."""

import spacy
import torch
from thinc.api import CupyOps, get_current_ops
from thinc.compat import has_cupy
from thinc.util import get_torch_default_device

_CPU_ONLY_MESSAGE = (
    f"Can't use a GPU: the installed torch, {torch.__version__}, is a CPU-only build. Replace it "
    "with a CUDA build from https://pytorch.org/get-started/locally/, and install the `cuda` extra "
    "of spacy-globalner."
)


def require_gpu(gpu_id: int) -> None:
    """Call `spacy.require_gpu`, with errors that name what to install."""
    try:
        spacy.require_gpu(gpu_id)
    except ValueError as error:
        if not (torch.backends.cuda.is_built() or torch.backends.mps.is_built()):
            raise ValueError(_CPU_ONLY_MESSAGE) from error
        if torch.backends.cuda.is_built() and not has_cupy:
            raise ValueError(
                "Can't use a GPU: CuPy is not installed. Install the `cuda` extra of "
                "spacy-globalner, which has the CuPy build for CUDA 13."
            ) from error
        raise


def get_device() -> torch.device:
    """Return the torch device that `spacy.require_gpu` or `spacy.prefer_gpu` selected."""
    # spaCy selects a GPU if CuPy finds one, whichever build of torch is installed.
    if isinstance(get_current_ops(), CupyOps) and not torch.backends.cuda.is_built():
        raise ValueError(_CPU_ONLY_MESSAGE)
    return get_torch_default_device()
