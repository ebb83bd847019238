"""The vocabulary of a collection."""

from collections import Counter

import numpy as np

from native.text.kinds import Units
from reducer.text.composing import composed


class WordCounts:
    """Counts words or tokens by key, and remembers a spelling for each."""

    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.spellings: dict[int, str] = {}

    def add(self, text: str, units: Units) -> None:
        keys, places, counts = np.unique(units.key, return_index=True, return_counts=True)
        self.counts.update(dict(zip(keys.tolist(), counts.tolist(), strict=True)))
        for key, place in zip(keys.tolist(), places.tolist(), strict=True):
            if key not in self.spellings:
                typed = composed(text[units.start[place] : units.end[place]])
                self.spellings[key] = "_".join(typed.lower().split())

    def commonest(self, most: int, least: int = 1) -> tuple[np.ndarray, list[str]]:
        """The keys and spellings of the `most` commonest words that were seen at least `least` times."""
        keys = [key for key, count in self.counts.most_common(most) if count >= least]
        return np.array(keys, np.uint64), [self.spellings[key] for key in keys]
