"""A short list of the best entries seen so far."""

import numpy as np

from native.jit import step


@step(forceinline=True)
def insert_ranked(ids: np.ndarray, values: np.ndarray, new_id: int, value: float) -> None:
    """Put an entry in a list that is sorted best first, if it beats the last. Of equals, the earlier stays ahead."""
    place = len(ids) - 1
    if value > values[place]:
        while place > 0 and value > values[place - 1]:
            ids[place], values[place] = ids[place - 1], values[place - 1]
            place -= 1
        ids[place], values[place] = new_id, value
