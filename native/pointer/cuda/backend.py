"""`Backend` on an NVIDIA GPU. Kernels queue on the default stream, and only `download` waits for them."""

from typing import Any, NamedTuple

import numpy as np
from numba import config, cuda

from native.pointer.backend import NEVER, Candidates, DeviceArray, Memory, Window, padded
from native.pointer.cuda import attention, dense, projection
from native.pointer.cuda.geometry import SHAPES
from native.pointer.cuda.tile import DEPTH, TILE, TILE_THREADS
from native.pointer.mixture import mix_row

SPARE_CANDIDATES = 0
_THREADS = SHAPES["THREADS"]
# Enough to hide the host's share of a step behind the projection.
_MOST_ROWS = 8192
# What a row needs besides its logits: its share of the encoder's tape, outputs and features.
_ROW_BYTES = 300_000

# The last rows of a search, like a single sentence, cannot fill the device, and a user can do nothing about that.
config.CUDA_LOW_OCCUPANCY_WARNINGS = False


class Dense(NamedTuple):
    weight: DeviceArray
    bias: DeviceArray
    width: int


class Projection(NamedTuple):
    shortlist: Dense
    weight: DeviceArray
    bias: DeviceArray


def batch_rows(words: int) -> int:
    free = cuda.current_context().get_memory_info().free
    return int(max(1, min(_MOST_ROWS, free / 3 / (4 * words + _ROW_BYTES))))


def empty(shape: tuple[int, ...], dtype: type) -> DeviceArray:
    return cuda.device_array(shape, dtype)


def upload(array: np.ndarray) -> DeviceArray:
    return cuda.to_device(np.ascontiguousarray(array))


def download(array: DeviceArray, count: int) -> np.ndarray:
    return array.copy_to_host()[:count]


def pack_affine(weight: np.ndarray, bias: np.ndarray) -> Dense:
    tiles = padded(weight, TILE).reshape(-1, TILE, weight.shape[1]).transpose(0, 2, 1)
    slices = tiles.reshape(len(tiles), -1, DEPTH * TILE)
    return Dense(upload(slices), upload(padded(bias, TILE, value=NEVER)), len(bias))


def pack_lstm(weight: np.ndarray, bias: np.ndarray) -> Dense:
    return pack_affine(weight.transpose(1, 0, 2).reshape(bias.size, -1), bias.T.ravel())


def pack_projection(weight: np.ndarray, bias: np.ndarray, shortlist: int) -> Projection:
    return Projection(pack_affine(weight[:shortlist], bias[:shortlist]), upload(weight), upload(bias))


def projection_space(layer: Projection, rows: int) -> tuple[DeviceArray, ...]:
    """The logits; and each tile's peak, its sum of exponentials, and room to list the best tiles."""
    tiles = _tiles(layer.shortlist.width)
    by_tile = (empty((rows, tiles), dtype) for dtype in (np.float32, np.float32, np.int32))
    return empty((rows, tiles * TILE), np.float32), *by_tile


def gather(count: int, width: int, indices: DeviceArray, source: Window, target: Window) -> None:
    dense.gather[count, _THREADS](width, indices, *source, *target)


def affine(count: int, layer: Dense, source: Window, target: Window, floor: float) -> None:
    dense.affine[_grid(count, layer), TILE_THREADS](count, *layer, *source, *target, np.float32(floor))


def lstm(count: int, layer: Dense, source: Window, target: Window) -> None:
    dense.lstm[_grid(count, layer), TILE_THREADS](count, *layer, *source, *target)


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
    projection.project[_grid(count, layer.shortlist), TILE_THREADS](count, weight, bias, *source, *space[:3])
    projection.pick[count, projection.PICKERS](layer.weight, layer.bias, width, *space, *source, owners, menus, *out)


_mix_row = cuda.jit(mix_row, device=True)


@cuda.jit
def mix_rows(
    count: int,
    owners: Any,
    slots: Any,
    shares: Any,
    state: Any,
    switch_column: int,
    shortlist: int,
    ids: Any,
    values: Any,
    log_totals: Any,
    wanted: int,
    best_ids: Any,
    best_values: Any,
) -> None:
    """A thread to a row: only some sixty candidates are left by now."""
    row = cuda.grid(1)
    if row < count:
        _mix_row(
            row,
            owners,
            slots,
            shares,
            state,
            switch_column,
            shortlist,
            ids,
            values,
            log_totals,
            wanted,
            best_ids,
            best_values,
        )


def mix(count: int, *arguments: Any) -> None:
    mix_rows[-(-count // _THREADS), _THREADS](count, *arguments)


def _tiles(size: int) -> int:
    return -(-size // TILE)


def _grid(count: int, layer: Dense) -> tuple[int, int]:
    return _tiles(count), _tiles(layer.width)
