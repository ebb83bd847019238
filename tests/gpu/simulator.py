"""What numba's CUDA simulator lacks: `native.cuda.ptx`, shuffles, a true fma, and barriers that do not spin."""

import threading

import numpy as np
from numba.cuda.simulator import kernel, kernelapi

from native.cuda import ptx


def _layout(lanes, values):
    """Each lane's offsets in a matrix stored by columns. The modes, (size, stride), have the fastest first."""

    def offsets(modes):
        sizes, strides = zip(*modes, strict=True)
        return np.array(strides) @ np.unravel_index(np.arange(np.prod(sizes)), sizes, order="F")

    return offsets(lanes)[:, None] + offsets(values)


# The layouts of a[16, 32], b[8, 32] and the sums[16, 8], as NVIDIA's CUTLASS gives them for SM80_16x8x32_S32U8S8S32_TN.
_A = _layout([(4, 64), (8, 1)], [(4, 16), (2, 8), (2, 256)])
_B = _layout([(4, 32), (8, 1)], [(4, 8), (2, 128)])
_SUMS = _layout([(4, 32), (8, 1)], [(2, 16), (2, 8)])


class Meeting:
    """Threads that wait for one another, and all get `combine` of what they brought."""

    def __init__(self, size):
        self.brought, self.barrier = [None] * size, threading.Barrier(size, self._finish, timeout=60)

    def _finish(self):
        self.outcome = self.combine(self.brought)

    def __call__(self, place, value, combine):
        self.brought[place], self.combine = value, combine
        self.barrier.wait()
        return self.outcome


def _run_block(self, place, *arguments):
    def run():
        try:
            self._f(*arguments)
        except Exception as error:
            errors.append(error)
            for barrier in [self.barrier, *(row.barrier for row in self.rows.values())]:
                barrier.abort()

    places, errors = list(np.ndindex(*self._block_dim)), []
    self.barrier = threading.Barrier(len(places), timeout=60)
    self.rows = {(y, z): Meeting(self._block_dim[0]) for _, y, z in places}
    threads = [kernel.BlockThread(run, self, place, each, False) for each in places]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]


def _across_row(value, combine):
    """The threads that differ only in x are a warp, or a team of lanes."""
    thread = threading.current_thread()
    lane, *row = thread.threadIdx
    return thread._manager.rows[tuple(row)](lane, value, combine)[lane]


def _shuffle(self, mask, value, half):
    assert mask == 0xFFFF << threading.current_thread().thread_id % 32 // 16 * 16
    return _across_row(value, lambda values: [values[lane ^ half] for lane in range(len(values))])


def _multiply_fragments(fragments):
    a, b, sums = (np.array(each, np.int32) for each in zip(*fragments, strict=True))
    left, right = np.empty(16 * 32, np.int32), np.empty(8 * 32, np.int32)
    left[_A], right[_B] = a.view(np.uint8), b.view(np.int8)
    return sums + (right.reshape(32, 8).T @ left.reshape(32, 16)).ravel()[_SUMS]


def _load(array, index):
    return array[np.unravel_index(index, array.shape)]


def _store(array, index, value):
    array[np.unravel_index(index, array.shape)] = value


def _load_four(array, index):
    assert index * array.itemsize % 16 == 0, "misaligned"
    *outer, first = np.unravel_index(index, array.shape)
    row = array[tuple(outer)]
    values = np.array([row[first + at] for at in range(16 // array.itemsize)])
    return tuple(values if values.dtype == np.float32 else values.view(np.int32))


def _store_four(array, index, values):
    assert index % 4 == 0, "misaligned"
    for at, value in enumerate(values):
        _store(array, index + at, value)


def complete():
    kernel.BlockManager.run = _run_block
    kernel.BlockThread.syncthreads = lambda self: self._manager.barrier.wait()
    kernelapi.FakeCUDAModule.shfl_xor_sync = _shuffle
    kernelapi.FakeCUDAModule.fma = lambda self, a, b, c: np.float32(float(a) * float(b) + float(c))
    ptx.load, ptx.store, ptx.load_four, ptx.store_four = _load, _store, _load_four, _store_four
    ptx.rounded_product = np.multiply
    ptx.add_byte_products = lambda *fragments: tuple(_across_row(fragments, _multiply_fragments))
