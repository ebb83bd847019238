"""A network's opinion of any path through the pieces that it has read."""

from typing import NamedTuple

import numpy as np

from native.network.head import DOUBT, Head, Vectors, find_doubts


class Hazards(NamedTuple):
    head: Head
    vectors: Vectors
    first: np.ndarray  # of each piece that was read
    end: np.ndarray

    def of(self, kept: np.ndarray) -> np.ndarray:
        """A DOUBT for each piece that was read."""
        doubts = np.zeros(len(self.first), DOUBT)
        find_doubts(self.head, self.vectors, self.first, self.end, kept, doubts)
        return doubts


def calibrated(head: Head, slope: float, shift: float) -> Head:
    """The search seeks out a network's blind spots, so its small hazards are too small.

    They are mended before their softplus, and so still add up along a path.
    """
    slopes, shifts = np.array([[1, slope, slope, 1], [0, shift, shift, 0]], np.float32)
    return head._replace(outputs=head.outputs * slopes[:, None], biases=head.biases * slopes + shifts)
