"""A pytest plugin that simulates a GPU, which `spacy.require_gpu` then selects.

A tensor on the device wraps a CPU tensor. Like a GPU, the device rejects operands on different
devices and `.numpy()`. torch can't unregister a backend, so the plugin needs its own process.
"""

from collections import Counter
from functools import partial
from typing import ClassVar

import thinc.util
import torch
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

_setup_privateuseone_for_python_backend("simulated")
torch.simulated.get_amp_supported_dtype = lambda: [torch.bfloat16]
DEVICE = torch.device("simulated", 0)
aten = torch.ops.aten

# Their index tensors may be on the host.
INDEXING_OPERATORS = {aten.index, aten.index_put, aten.index_put_, aten._index_put_impl_}
FACTORY_NAMES = [
    "empty.memory_format",
    "empty_strided",
    "arange",
    "arange.start",
    "arange.start_step",
]


class DeviceTensor(torch.Tensor):
    # Apple's GPUs have no float64.
    has_float64 = True
    operator_counts: ClassVar[Counter] = Counter()

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, host_tensor):
        if host_tensor.dtype == torch.float64 and not cls.has_float64:
            raise TypeError("The simulated device doesn't support float64.")
        tensor = torch.Tensor._make_wrapper_subclass(
            cls,
            host_tensor.shape,
            strides=host_tensor.stride(),
            storage_offset=host_tensor.storage_offset(),
            dtype=host_tensor.dtype,
            device=DEVICE,
        )
        tensor.host_tensor = host_tensor
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operator, types, args=(), kwargs=None):
        return run_operator(operator, *args, **kwargs or {})

    def tolist(self):
        return self.cpu().tolist()

    def untyped_storage(self):
        return self.host_tensor.untyped_storage()

    def data_ptr(self):
        return self.host_tensor.data_ptr()

    def numpy(self, **kwargs):
        raise TypeError("A tensor on the simulated device needs `.cpu()` before `.numpy()`.")


def check_devices(operator, args, kwargs):
    if operator is aten.copy_.default:
        if args[1].is_cpu and any(args[2:]):
            raise RuntimeError("On Apple's GPU, a non-blocking copy can read a freed CPU tensor.")
        return
    if operator.overloadpacket in INDEXING_OPERATORS:
        args = args[0], *args[2:]
    for operand in tree_leaves((args, kwargs)):
        if isinstance(operand, torch.Tensor) and operand.is_cpu and operand.dim():
            raise RuntimeError(f"{operator} expected all tensors to be on the same device.")


def run_operator(operator, *args, **kwargs):
    """Run `operator` on the wrapped tensors, and wrap the results that stay on the device."""
    check_devices(operator, args, kwargs)
    DeviceTensor.operator_counts[operator] += 1
    is_host_result = kwargs.get("device") == torch.device("cpu")
    if kwargs.get("device"):
        kwargs["device"] = torch.device("cpu")
    tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    operands = {id(getattr(tensor, "host_tensor", tensor)): tensor for tensor in tensors}
    args, kwargs = tree_map_only(DeviceTensor, lambda tensor: tensor.host_tensor, (args, kwargs))
    result = operator(*args, **kwargs)
    if is_host_result:
        return result
    if operator._schema.is_mutable:
        return tree_map_only(torch.Tensor, lambda tensor: operands[id(tensor)], result)
    return tree_map_only(torch.Tensor, DeviceTensor, result)


def copy_from_host(source, target, non_blocking=False):
    """`torch.tensor(..., device=DEVICE)` copies with `__torch_dispatch__` disabled."""
    return run_operator(aten.copy_.default, target, source)


def get_default_device(get_thinc_device=thinc.util.get_torch_default_device):
    device = get_thinc_device()
    return DEVICE if device.type == "mps" else device


library = torch.library.Library("aten", "IMPL")
library.impl("_copy_from", copy_from_host, "PrivateUse1")
for name in FACTORY_NAMES:
    packet, _, overload = name.partition(".")
    factory = getattr(getattr(aten, packet), overload or "default")
    library.impl(name, partial(run_operator, factory), "PrivateUse1")

# With these flags, thinc selects its backend for Apple's GPU, which keeps its own arrays in NumPy.
thinc.util.has_gpu = thinc.util.has_cupy = thinc.util.has_torch_mps = True
thinc.util.has_cupy_gpu = False
thinc.util.get_torch_default_device = get_default_device
