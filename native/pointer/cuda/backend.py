"""`Backend` on an NVIDIA GPU."""

from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from native.cuda import dense, packing
from native.cuda.geometry import SHAPES
from native.cuda.jit import kernel, step
from native.cuda.packing import Dense, blocks, tile_grid
from native.cuda.tile import TILE, TILE_THREADS
from native.pointer.backend import NEVER, Candidates, DeviceArray, Memory, Window
from native.pointer.cuda import attention, projection
from native.pointer.mixture import mix_row

SPARE_CANDIDATES = 0
_THREADS = SHAPES["THREADS"]
# Enough to hide the host's share of a step behind the projection.
_MOST_ROWS = 8192
# What a row needs besides its logits: its share of the encoder's tape, outputs and features.
_ROW_BYTES = 300_000


class Projection(NamedTuple):
    shortlist: Dense
    weight: DeviceArray
    bias: DeviceArray


def batch_rows(words: int) -> int:
    free = cuda.current_context().get_memory_info().free
    return int(max(1, min(_MOST_ROWS, free / 3 / (4 * words + _ROW_BYTES))))


# These are part of the back end as they stand.
empty, upload, download, pack_affine = packing.empty, packing.upload, packing.download, packing.pack_affine


def pack_lstm(weight: np.ndarray, bias: np.ndarray) -> Dense:
    return pack_affine(weight.transpose(1, 0, 2).reshape(bias.size, -1), bias.T.ravel())


def pack_projection(weight: np.ndarray, bias: np.ndarray, shortlist: int) -> Projection:
    return Projection(pack_affine(weight[:shortlist], bias[:shortlist], float(NEVER)), upload(weight), upload(bias))


def projection_space(layer: Projection, rows: int) -> tuple[DeviceArray, ...]:
    """The logits; and each tile's peak, its sum of exponentials, and room to list the best tiles."""
    tiles = blocks(layer.shortlist.width, TILE)
    by_tile = (empty((rows, tiles), dtype) for dtype in (np.float32, np.float32, np.int32))
    return empty((rows, tiles * TILE), np.float32), *by_tile


def gather(count: int, width: int, indices: DeviceArray, source: Window, target: Window) -> None:
    dense.gather[count, _THREADS](width, indices, *source, *target)


def affine(count: int, layer: Dense, source: Window, target: Window, floor: float) -> None:
    dense.affine[tile_grid(count, layer), TILE_THREADS](count, *layer, *source, *target, np.float32(floor))


def lstm(count: int, layer: Dense, source: Window, target: Window) -> None:
    dense.lstm[tile_grid(count, layer), TILE_THREADS](count, *layer, *source, *target)


def attend(
    count: int,
    owners: DeviceArray,
    memory: Memory,
    weights: DeviceArray,
    state: DeviceArray,
    columns: tuple[int, int, int],
    accumulate: bool,
    out: DeviceArray,
) -> None:
    attention.attend[count, attention.ATTENTION_THREADS](owners, *memory, weights, state, *columns, accumulate, out)


def project(
    count: int, layer: Projection, space: Any, source: Window, owners: DeviceArray, menus: DeviceArray, out: Candidates
) -> None:
    weight, bias, width = layer.shortlist
    projection.project[tile_grid(count, layer.shortlist), TILE_THREADS](count, weight, bias, *source, *space[:3])
    projection.pick[count, projection.PICKERS](layer.weight, layer.bias, width, *space, *source, owners, menus, *out)


_mix_row = step(mix_row)


@kernel
def _mix(count: int, arguments: tuple) -> None:
    """A thread to a row: only some sixty candidates are left by now."""
    row = cuda.grid(1)
    if row < count:
        _mix_row(row, *arguments)


def mix(count: int, *arguments: Any) -> None:
    _mix[blocks(count, _THREADS), _THREADS](count, arguments)
