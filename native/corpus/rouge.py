"""What an output shares with a reference: syllables, pairs of them, and their longest common subsequence."""

import numpy as np

from native.corpus.lines import Text, read_line
from native.jit import kernel, step


@kernel
def read_syllables(text: Text, keys: np.ndarray, bounds: np.ndarray) -> None:
    """Fill `keys` with each line's syllables, and `bounds[1:]` with the end of each line's."""
    words = np.empty(len(text.letters), np.uint64)
    at = np.int64(0)
    for line in range(len(bounds) - 1):
        _, count, at = read_line(text, at, words, keys[bounds[line] :])
        bounds[line + 1] = bounds[line] + count


@step
def _shared_runs(first: np.ndarray, second: np.ndarray, last: int, taken: np.ndarray) -> int:
    """How many runs of one key (`last` 0) or two (`last` 1) can be paired off."""
    for j in range(len(second)):
        taken[j] = 0
    shared = 0
    for i in range(len(first) - last):
        for j in range(len(second) - last):
            if first[i] == second[j] and first[i + last] == second[j + last] and not taken[j]:
                taken[j] = 1
                shared += 1
                break
    return shared


@step
def _common_subsequence(first: np.ndarray, second: np.ndarray, row: np.ndarray) -> int:
    for j in range(len(second) + 1):
        row[j] = 0
    for key in first:
        diagonal = row[0]
        for j in range(len(second)):
            above = row[j + 1]
            row[j + 1] = diagonal + 1 if key == second[j] else max(above, row[j])
            diagonal = above
    return row[len(second)]


@kernel
def count_shared(
    keys: np.ndarray, bounds: np.ndarray, outputs: np.ndarray, references: np.ndarray, shared: np.ndarray
) -> None:
    """shared[k] gets the three counts for the lines `outputs[k]` and `references[k]`."""
    room = np.empty(len(keys) + 1, np.int64)
    for pair in range(len(shared)):
        output = keys[bounds[outputs[pair]] : bounds[outputs[pair] + 1]]
        reference = keys[bounds[references[pair]] : bounds[references[pair] + 1]]
        for last in range(2):
            shared[pair, last] = _shared_runs(output, reference, last, room)
        shared[pair, 2] = _common_subsequence(output, reference, room)
