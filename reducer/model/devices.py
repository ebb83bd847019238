"""Where a network runs for `--device`: on the CPU, or on a GPU that has given the CPU's answer."""

import logging
import os
import threading
from collections.abc import Callable
from importlib.util import find_spec
from typing import Generic, TypeVar
from weakref import WeakSet

from lm.errors import InputError
from reducer.extras import require

Network = TypeVar("Network")
Answer = TypeVar("Answer")

DEVICES = ("auto", "cpu", "cuda")
# In seconds of one core: the work that pays for starting CUDA, and the call that pays for its launches.
WORTH_STARTING, WORTH_LAUNCHING = 3.0, 0.1

_FIRST_PROCESS = os.getpid()
_on_gpu: WeakSet["Placed"] = WeakSet()


def check_device(device: str) -> None:
    if device not in DEVICES:
        raise InputError(f"--device must be one of {', '.join(DEVICES)}, not {device!r}")


def has_gpu() -> bool:
    """This starts the driver, which does not survive a fork."""
    if not find_spec("numba_cuda"):
        return False
    from numba import config, cuda

    # `cuda.is_available` also wants the compiler, whose absence deserves a message of its own.
    return bool(config.ENABLE_CUDASIM or cuda.cudadrv.driver.driver.is_available)


def require_gpu() -> None:
    require("numba_cuda", "cuda", "--device cuda")
    if not has_gpu():
        advice = "check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or use --device cpu"
        raise InputError(f"--device cuda: no NVIDIA GPU with a working driver was found; {advice}")


def gpu_in_use() -> bool:
    """Whether a network of this process has moved to the GPU, so that more work belongs on threads."""
    return bool(_on_gpu)


class Placed(Generic[Network]):
    """`build` makes the network for "cpu" or "cuda". `agree` tries the CPU's and the GPU's on a small batch."""

    def __init__(self, device: str, build: Callable[[str], Network], agree: Callable[[Network, Network], bool]) -> None:
        check_device(device)
        if device == "cuda":
            require_gpu()
        self._device, self._build, self._agree = device, build, agree
        self._seconds, self._turn = 0.0, threading.Lock()
        self.cpu = self.current = build("cpu")

    def run(self, work: Callable[[Network], Answer], seconds: float) -> Answer:
        """`work` would take one core about so many seconds. It is done again on the CPU if the GPU fails."""
        forked = os.getpid() != _FIRST_PROCESS
        if self._device == "cuda" or (self._device == "auto" and seconds >= WORTH_LAUNCHING and not forked):
            with self._turn:
                self._seconds += seconds
                is_due = self._device == "cuda" or (self._device == "auto" and self._seconds >= WORTH_STARTING)
                try:
                    if is_due and self.current is self.cpu:
                        self._move()
                    if self.current is not self.cpu:
                        return work(self.current)
                except Exception as error:  # the compiler, the driver and their bindings share no type of error
                    self._give_up(error)
        return work(self.cpu)

    def _move(self) -> None:
        if self._device == "auto" and not has_gpu():
            self._device = "cpu"
            return
        network = self._build("cuda")
        if not self._agree(self.cpu, network):
            raise ArithmeticError("its answer on a small batch is not the CPU's")
        self.current = network
        _on_gpu.add(self)

    def _give_up(self, error: Exception) -> None:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        if self._device == "cuda":
            raise InputError(f"--device cuda: the GPU failed ({cause}); use --device cpu") from error
        logging.getLogger(__name__).warning("the GPU failed (%s); carrying on with the CPU", cause)
        self._device, self.current = "cpu", self.cpu
        _on_gpu.discard(self)
