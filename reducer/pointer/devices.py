"""Chooses the back end for `--device`."""

from importlib import import_module
from importlib.util import find_spec
from typing import cast

from lm.errors import InputError
from native.pointer.backend import Backend
from reducer.pointer.settings import check_choice


def check_device(device: str) -> None:
    check_choice("--device", device, ("auto", "cpu", "cuda"))


def choose_backend(device: str) -> Backend:
    """`auto` is CUDA where it is usable, and otherwise the CPU."""
    check_device(device)
    if device != "cpu":
        missing = what_cuda_lacks()
        if missing and device == "cuda":
            raise InputError(f"--device cuda: {missing}, or use --device cpu")
        device = "cpu" if missing else "cuda"
    return cast(Backend, import_module(f"native.pointer.{device}.backend"))


def what_cuda_lacks() -> str | None:
    install = "install this package with its `cuda` extra"
    if not find_spec("numba_cuda"):
        return f"numba-cuda is not installed; {install}"
    from numba import config, cuda

    if not cuda.is_available():
        return "no NVIDIA GPU with a working driver was found; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"
    if not config.ENABLE_CUDASIM and not cuda.cudadrv.nvvm.is_available():
        return f"the CUDA compiler library (NVVM) is missing; {install}"
    return None
