"""From offsets in the text that the networks read to offsets in the user's own."""

from collections.abc import Iterable

import numpy as np

from reducer.prose.spans import Prose

_LITERAL = -1


class Offsets:
    """The batch in stretches, each of which is either the user's characters or what is shown of a span."""

    def __init__(self, text_starts: np.ndarray, placed: Iterable[tuple[int, Prose]]) -> None:
        rows = []
        for at, prose in placed:
            rows.append((at, prose.start, _LITERAL))
            for place, span in prose.spans:
                rows += [(at + place, span.start, span.end), (at + place + len(span.shown), span.end, _LITERAL)]
        whole = np.stack((text_starts, np.zeros_like(text_starts), np.full_like(text_starts, _LITERAL)), 1)
        table = np.concatenate((whole, np.array(rows, np.int64).reshape(-1, 3)))
        self._places, self._starts, self._ends = table[table[:, 0].argsort(kind="stable")].T

    def of(self, spans: np.ndarray) -> np.ndarray:
        """[start, end; span] of the batch, in their own sources. Invisible marks at either edge are left outside."""
        first, last = (self._places.searchsorted(at, "right") - 1 for at in (spans[0], spans[1] - 1))
        starts = self._starts[first] + (spans[0] - self._places[first]) * (self._ends[first] == _LITERAL)
        literal_ends = self._starts[last] + spans[1] - self._places[last]
        return np.array([starts, np.where(self._ends[last] == _LITERAL, literal_ends, self._ends[last])])
