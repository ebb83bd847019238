"""`Backend` on the CPU: one thread, with the GIL released inside each operation."""

from typing import Any, NamedTuple

import numpy as np

from native.jit import kernel, step
from native.layers import dense, packing
from native.layers.packing import Dense, empty, new_tile
from native.layers.tile import COLUMNS
from native.pointer.backend import NEVER, Candidates, Memory, Window, padded
from native.pointer.cpu import attention, projection
from native.pointer.mixture import mix_row
from native.simd import LANES

Array = np.ndarray

# The integer sweep may swap words that are nearly tied, so it keeps a few more than the search needs.
SPARE_CANDIDATES = 4


class Projection(NamedTuple):
    weight: Array
    bias: Array
    rough: tuple[Array, Array, Array]


def batch_rows(words: int) -> int:
    return 384


def upload(array: Array) -> Array:
    return np.ascontiguousarray(array)


def download(array: Array, count: int) -> Array:
    return array[:count]


# These are part of the back end as they stand.
pack_affine, pack_lstm = packing.pack_affine, packing.pack_lstm


def pack_projection(weight: Array, bias: Array, shortlist: int) -> Projection:
    rough_bias = padded(bias[:shortlist], COLUMNS, value=NEVER)
    panels = empty((len(rough_bias) // COLUMNS, weight.shape[1] // 2, COLUMNS), np.int32)
    panels[-1] = 0
    units, word = np.zeros_like(rough_bias), np.empty(weight.shape[1], np.int16)
    projection.pack(weight, shortlist, word, word.view(np.int32), panels, units)
    return Projection(weight, bias, (panels, units, rough_bias))


def projection_space(layer: Projection, rows: int) -> tuple[Array, ...]:
    inputs = empty((rows, layer.weight.shape[1]), np.int16)
    return inputs, inputs.view(np.int32), empty((rows,), np.float32), empty((rows, LANES), np.float32), new_tile()


# Kernels get plain tuples, whose types numba looks up several times faster than those of named ones.
def gather(count: int, width: int, indices: Array, source: Window, target: Window) -> None:
    dense.gather(count, width, indices, tuple(source), tuple(target))


def affine(count: int, layer: Dense, source: Window, target: Window, floor: float) -> None:
    dense.affine(count, *layer, tuple(source), tuple(target), floor, new_tile())


def lstm(count: int, layer: Dense, source: Window, target: Window) -> None:
    dense.lstm(count, layer.panels, layer.bias, tuple(source), tuple(target), new_tile())


def attend(count: int, owners: Array, memory: Memory, *arguments: Any) -> None:
    attention.attend(count, owners, tuple(memory), *arguments)


def project(
    count: int, layer: Projection, space: Any, source: Window, owners: Array, menus: Array, out: Candidates
) -> None:
    *_, sums, _ = space
    projection.sweep(count, layer.rough, space, tuple(source), menus.shape[1], out.ids, out.values)
    projection.rescore(count, layer.weight, layer.bias, sums, tuple(source), owners, menus, tuple(out))


_mix_row = step(mix_row)


@kernel
def mix(count: int, *arguments: Any) -> None:
    for row in range(count):
        _mix_row(row, *arguments)
