"""Arrays on the device, and weights arranged for its kernels."""

from typing import Any, NamedTuple

import numpy as np
from numba import cuda

from native.cuda.tile import DEPTH, TILE

DeviceArray = Any


class Dense(NamedTuple):
    weight: DeviceArray  # [tile, slice, DEPTH x TILE]
    bias: DeviceArray
    width: int


def empty(shape: tuple[int, ...], dtype: type = np.float32) -> DeviceArray:
    return cuda.device_array(shape, dtype)


def upload(array: np.ndarray) -> DeviceArray:
    return cuda.to_device(np.ascontiguousarray(array))


def download(array: DeviceArray, count: int) -> np.ndarray:
    """The first `count` rows. Kernels queue on the default stream, and this waits for them."""
    return array[:count].copy_to_host()


def pack_affine(weight: np.ndarray, bias: np.ndarray, padding: float = 0.0) -> Dense:
    """`weight` is [output, input]. The outputs that fill up the last tile come out as `padding`."""
    spare = 0, -len(bias) % TILE
    tiles = np.pad(weight, (spare, (0, 0))).reshape(-1, TILE, weight.shape[1]).transpose(0, 2, 1)
    slices = tiles.reshape(len(tiles), -1, DEPTH * TILE)
    return Dense(upload(slices), upload(np.pad(bias, spare, constant_values=padding)), len(bias))


def blocks(size: int, per_block: int) -> int:
    return -(-int(size) // per_block)


def tile_grid(count: int, layer: Dense) -> tuple[int, int]:
    return blocks(count, TILE), blocks(layer.width, TILE)
