"""A GPU for torch on a machine that has none: tensors stay on the CPU, but obey the rules of being elsewhere."""

from weakref import WeakSet

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU = torch.device("cuda", 0)
# These may be given tensors from both sides: a copy's source, indices, and a packed sequence's lengths.
_MAY_MIX = {"copy_", "__getitem__", "_pack_padded_sequence", "_pad_packed_sequence", "lstm"}


def _is_device(value):
    return isinstance(value, torch.device | str) and str(value).partition(":")[0] in ("cpu", "cuda")


class PretendGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self._storages, self.calls = WeakSet(), 0

    def _is_there(self, tensor):
        return tensor.untyped_storage() in self._storages

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        name = function.__self__.__name__ if name == "__get__" else name
        tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        there = any(map(self._is_there, tensors))
        if name == "device" and there:
            return GPU
        if name in ("__set__", "_has_compatible_shallow_copy_type", "_parse_to", "backward"):
            return function(*args, **kwargs)

        named = ["cpu"] if name == "cpu" else list(filter(_is_device, [*args, *kwargs.values()]))
        if named:
            args, kwargs = ["cpu" if _is_device(each) else each for each in args], dict(kwargs)
            kwargs.update({key: "cpu" for key, each in kwargs.items() if _is_device(each)})
            was_there, there = there, torch.device(named[0]).type == "cuda"
            result = function(*args, **kwargs)
            result = result.clone() if was_there != there and torch.is_tensor(result) else result
        else:
            if there:
                assert name not in ("numpy", "__array__"), "numpy cannot read a tensor on the GPU"
                checked = [each for each in tensors if name not in _MAY_MIX or each.is_floating_point()]
                behind = [each for each in checked if each.dim() and not self._is_there(each)]
                assert not behind or name == "copy_", f"{name} was given a tensor that stayed on the CPU"
                there = self._is_there(tensors[0]) or name not in _MAY_MIX
                assert there or name == "copy_", "a tensor on the CPU was indexed by one on the GPU"
            result = function(*args, **kwargs)
        if there:
            self.calls += 1
            made = result[:1] if name.endswith("_sequence") else tree_leaves(result)
            self._storages.update(each.untyped_storage() for each in made if torch.is_tensor(each))
        return result
