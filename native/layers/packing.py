"""Weights arranged for the kernels."""

import math
from typing import NamedTuple

import numpy as np

from native.layers.tile import COLUMNS, ROWS
from native.simd import LANES

_CACHE_LINE = 64
BYTE_ZERO, BYTE_ONE = 128, 127


class Dense(NamedTuple):
    panels: np.ndarray  # [panel, input, COLUMNS]
    bias: np.ndarray
    width: int


class Rounded(NamedTuple):
    """A layer in bytes. Its inputs, from -1 to 1, come as `BYTE_ZERO + BYTE_ONE * x`."""

    panels: np.ndarray  # [panel, four inputs, COLUMNS]
    units: np.ndarray  # of each output's sum
    bias: np.ndarray


def empty(shape: tuple[int, ...], dtype: type = np.float32) -> np.ndarray:
    """Starts on a cache line: a vector that straddles two takes twice as long to load."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned(array: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    copy = empty(array.shape, dtype)
    copy[...] = array
    return copy


def new_tile() -> np.ndarray:
    return empty((ROWS, COLUMNS))


def to_panels(weight: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    """`weight` is [output, input]."""
    padded = np.pad(weight, ((0, -len(weight) % COLUMNS), (0, 0)))
    return aligned(padded.reshape(-1, COLUMNS, weight.shape[1]).transpose(0, 2, 1), dtype)


def pack_affine(weight: np.ndarray, bias: np.ndarray) -> Dense:
    return Dense(to_panels(weight), aligned(bias), len(bias))


def pack_rounded(weight: np.ndarray, bias: np.ndarray) -> Rounded:
    units = np.maximum(np.abs(weight).max(axis=1), 1e-20) / BYTE_ONE
    whole = np.rint(weight / units[:, None]).astype(np.int8, order="C")
    shifted = bias - BYTE_ZERO * whole.sum(axis=1) * units / BYTE_ONE
    return Rounded(to_panels(whole.view(np.int32), np.int32), aligned(units / BYTE_ONE), aligned(shifted))


def by_unit(weight: np.ndarray, bias: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An LSTM's weights, whose rows are torch's four gates, with the gates of sixteen units in each panel."""
    order = np.arange(bias.size).reshape(4, -1, LANES).transpose(1, 0, 2).ravel()
    return weight.reshape(bias.size, -1)[order], bias.ravel()[order]


def pack_lstm(weight: np.ndarray, bias: np.ndarray) -> Dense:
    """The columns of `weight` are the input and then the state."""
    return pack_affine(*by_unit(weight, bias))
