"""Makes numba's CUDA simulator fail on a data race, a negative index, or a read of memory that was never written.

Two accesses race if they come from different threads, one writes, and no barrier of a common block lies between.
Threads may write the same value to one place.
"""

import sys
import threading

import numpy as np
from numba import cuda
from numba.cuda.simulator import kernel, kernelapi
from numba.cuda.simulator.cudadrv.devicearray import FakeCUDAArray

_lock = threading.Lock()
_accesses = {}


class Watched(np.ndarray):
    def __getitem__(self, index):
        value = super().__getitem__(index)
        if self._note(index, None):
            assert value == value and (self.dtype == np.uint8 or value != _poison(self.dtype)), (
                "read before it was written"
            )
        return value

    def __setitem__(self, index, value):
        self._note(index, value)
        super().__setitem__(index, value)

    def copy_to_host(self, target=None):
        return FakeCUDAArray(np.asarray(self)).copy_to_host(target)

    def _note(self, index, written):
        thread, index = threading.current_thread(), index if isinstance(index, tuple) else (index,)
        if not isinstance(thread, kernel.BlockThread) or len(index) < self.ndim or isinstance(index[-1], slice):
            return False
        assert min(index) >= 0, "negative index"
        address = self.ctypes.data + sum(int(i) * stride for i, stride in zip(index, self.strides, strict=True))
        block, barriers = thread._manager, getattr(thread, "barriers", 0)
        with _lock:
            earlier = _accesses.setdefault(address, set())
            for other, other_barriers, other_written in earlier:
                ordered = other is thread or (other._manager is block and other_barriers != barriers)
                assert ordered or written == other_written, "data race"
            earlier.add((thread, barriers, written))
        return True


def _poison(dtype):
    return np.nan if np.dtype(dtype).kind == "f" else -12345


def watched(shape, dtype):
    return np.full(shape, _poison(dtype)).astype(dtype).view(Watched)


def watch(monkeypatch):
    def shared_array(self, shape, dtype):
        caller = sys._getframe(1)
        key = threading.current_thread()._manager, caller.f_code, caller.f_lineno
        return self._allocations.setdefault(key, watched(shape, dtype.name))

    def counted_barrier(self, barrier=kernel.BlockThread.syncthreads):
        barrier(self)
        self.barriers = getattr(self, "barriers", 0) + 1

    def fresh_launch(module, push=kernel._push_kernel_context):
        _accesses.clear()
        return push(module)

    monkeypatch.setattr(kernelapi.FakeCUDAShared, "array", shared_array)
    monkeypatch.setattr(kernel.BlockThread, "syncthreads", counted_barrier)
    monkeypatch.setattr(kernel, "_push_kernel_context", fresh_launch)
    monkeypatch.setattr(cuda, "device_array", lambda shape, dtype: FakeCUDAArray(watched(shape, dtype)))
