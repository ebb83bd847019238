"""The decorators that compile for the device. Kernels share the disk cache of those for the CPU."""

import functools
from collections.abc import Callable
from typing import Any

from numba import config, cuda

from native.jit import cached

# The last rows of a search, like a single sentence, cannot fill the device, and a user can do nothing about that.
config.CUDA_LOW_OCCUPANCY_WARNINGS = False


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`@kernel`, or with `launch_bounds`: a block's threads, and how many blocks must share a multiprocessor."""
    if function is None:
        return functools.partial(kernel, **options)
    return cuda.jit(function) if config.ENABLE_CUDASIM else cached(functools.partial(cuda.jit, function, **options))


def step(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return cuda.jit(function, device=True)
