"""The projection onto the vocabulary, its softmax total and its best words.

`project` writes the logits with each tile's peak and sum of exponentials. The k best words lie in the k tiles with
the highest peaks, so `pick` reads back only those: about 2% of the logits at 50,000 words.
"""

import math
from typing import Any

from numba import cuda, float32, int32, uint32

from native.cuda.geometry import SHAPES
from native.cuda.jit import kernel, step
from native.cuda.tile import SIDE, SPAN, TILE, TILE_THREADS, multiply_tile, place, thread_lanes, tiled_kernel
from native.pointer.backend import NEVER

PICKERS = SHAPES["PICKERS"]

# The spare column spreads a column's reads over the banks.
_PARTS_SHAPE = (TILE, SIDE + 1)


@tiled_kernel
def project(
    count: int, weight: Any, bias: Any, source: Any, top: int, left: int, logits: Any, peaks: Any, masses: Any
) -> None:
    """Blocks run down the rows first, so a tile of weights is read from device memory once."""
    part_peaks = cuda.shared.array(_PARTS_SHAPE, float32)
    part_masses = cuda.shared.array(_PARTS_SHAPE, float32)
    sums = cuda.local.array((SPAN, SPAN), float32)
    multiply_tile(count, source, top, left, weight, bias, sums)
    row_lane, column_lane = thread_lanes()
    first_row, tile = cuda.blockIdx.x * TILE, uint32(cuda.blockIdx.y)

    for i in range(SPAN):
        line = uint32(place(row_lane, i))
        peak, mass = sums[i, 0], float32(0)
        for j in range(SPAN):
            peak = max(peak, sums[i, j])
        for j in range(SPAN):
            mass += math.exp(sums[i, j] - peak)
        part_peaks[line, column_lane], part_masses[line, column_lane] = peak, mass
        if first_row + line < count:
            for j in range(SPAN):
                logits[uint32(first_row + line), uint32(tile * TILE + place(column_lane, j))] = sums[i, j]
    cuda.syncthreads()

    for line in range(cuda.threadIdx.x, min(TILE, count - first_row), TILE_THREADS):
        peak, mass = NEVER, float32(0)
        for lane in range(SIDE):
            peak = max(peak, part_peaks[line, lane])
        for lane in range(SIDE):
            mass += part_masses[line, lane] * math.exp(part_peaks[line, lane] - peak)
        peaks[first_row + line, tile], masses[first_row + line, tile] = peak, mass


@step
def _block_best(value: float, index: int) -> tuple[Any, int]:
    """The highest of the threads' values and its index, for all of them. An index of -1 means none."""
    values = cuda.shared.array(PICKERS, float32)
    indices = cuda.shared.array(PICKERS, int32)
    values[cuda.threadIdx.x], indices[cuda.threadIdx.x] = value, index
    cuda.syncthreads()
    best, best_index = NEVER, int32(-1)
    for thread in range(PICKERS):
        if values[thread] > best:
            best, best_index = values[thread], indices[thread]
    cuda.syncthreads()
    return best, best_index


@step
def _score_menu(
    weight: Any, bias: Any, shortlist: int, logits: Any, inputs: Any, menu: Any, ids: Any, values: Any
) -> None:
    for column in range(cuda.threadIdx.x, len(menu), PICKERS):
        word, logit = menu[column], NEVER
        if 0 <= word < shortlist:
            logit = logits[word]
        elif shortlist <= word < len(bias):
            logit = bias[word]
            for k in range(weight.shape[1]):
                logit += weight[word, k] * inputs[k]
        ids[column], values[column] = word, logit


@kernel
def pick(
    weight: Any,
    bias: Any,
    shortlist: int,
    logits: Any,
    peaks: Any,
    masses: Any,
    best_tiles: Any,
    source: Any,
    top: int,
    left: int,
    owners: Any,
    menus: Any,
    ids: Any,
    values: Any,
    log_totals: Any,
) -> None:
    """A block to a row. Thread t alone reads, and strikes out, the tiles and words whose index is t modulo PICKERS."""
    parts = cuda.shared.array(PICKERS, float32)
    row, thread = cuda.blockIdx.x, cuda.threadIdx.x
    menu_width, tiles = menus.shape[1], peaks.shape[1]
    wanted = ids.shape[1] - menu_width
    _score_menu(
        weight, bias, shortlist, logits[row], source[top + row, left:], menus[owners[row]], ids[row], values[row]
    )

    for rank in range(min(wanted, tiles)):
        value, index = NEVER, -1
        for tile in range(thread, tiles, PICKERS):
            if peaks[row, tile] > value:
                value, index = peaks[row, tile], tile
        value, index = _block_best(value, index)
        if rank == 0:
            mass = float32(0)
            for tile in range(thread, tiles, PICKERS):
                mass += masses[row, tile] * math.exp(peaks[row, tile] - value)
            parts[thread] = mass
            cuda.syncthreads()
            if thread == 0:
                for other in range(1, PICKERS):
                    mass += parts[other]
                log_totals[row] = value + math.log(mass)
        if thread == 0:
            best_tiles[row, rank] = index
        if index >= 0 and index % PICKERS == thread:
            peaks[row, index] = NEVER
    cuda.syncthreads()

    for rank in range(wanted):
        value, index = NEVER, -1
        for chosen in range(min(wanted, tiles)):
            tile = best_tiles[row, chosen]
            if tile >= 0:
                for turn in range(TILE // PICKERS):
                    word = tile * TILE + turn * PICKERS + thread
                    if logits[row, word] > value:
                        value, index = logits[row, word], word
        value, index = _block_best(value, index)
        if thread == 0:
            ids[row, menu_width + rank], values[row, menu_width + rank] = index, value
        if index >= 0 and index % PICKERS == thread:
            logits[row, index] = NEVER
