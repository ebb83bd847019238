"""Runs of neighbours in an array."""

import numpy as np


def sum_runs(values: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The sum of values[bounds[k] : bounds[k + 1]] for each k."""
    sums = np.zeros(len(values) + 1, np.int64)
    values.cumsum(out=sums[1:])
    return sums[bounds[1:]] - sums[bounds[:-1]]


def indices_of_runs(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Every index of each run, end to end."""
    return np.arange(lengths.sum()) + (starts - lengths.cumsum() + lengths).repeat(lengths)


def pick_runs(bounds: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every index of some of the runs in `bounds`, and their bounds among those indices."""
    lengths = bounds[runs + 1] - bounds[runs]
    return indices_of_runs(bounds[runs], lengths), np.append(0, lengths.cumsum())
