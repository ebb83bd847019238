"""A network's opinion of any path through the pieces that it has read."""

from typing import NamedTuple

import numpy as np

from native.network.head import DOUBT, Head, Reading, find_doubts


class Hazards(NamedTuple):
    head: Head
    reading: Reading
    first: np.ndarray  # of each piece that was read
    end: np.ndarray
    calibration: tuple[float, ...]

    def of(self, kept: np.ndarray) -> np.ndarray:
        """A DOUBT for each piece that was read, with its hazard calibrated."""
        doubts, (scale, power) = np.zeros(len(self.first), DOUBT), self.calibration
        find_doubts(self.head, self.reading, self.first, self.end, kept, doubts)
        doubts["hazard"] = scale * doubts["hazard"] ** power
        return doubts

    def uncalibrated(self, hazard: np.ndarray) -> np.ndarray:
        """As the lattice counts it."""
        scale, power = self.calibration
        return (hazard / scale) ** (1 / power)
