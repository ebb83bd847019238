"""Arrays on disk. Their files have no names, so they go however the process ends."""

import math
import mmap
import tempfile
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path

import numpy as np

Context = list[int]  # newest word first, so that lists compare in context order


class Spool:
    """An array that is first written from start to end, and then read in parts by any thread."""

    def __init__(self, folder: Path, dtype: type, row_shape: tuple[int, ...] = ()) -> None:
        self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115 (its owner closes it)
        self._dtype, self._row_shape = np.dtype(dtype), row_shape
        self._row_bytes = self._dtype.itemsize * math.prod(row_shape)
        self._length = 0
        self._position_lock = threading.Lock()

    def __len__(self) -> int:
        return self._length

    def close(self) -> None:
        self._file.close()

    def append(self, rows: np.ndarray) -> None:
        unwritten = rows.reshape(-1).view(np.uint8)
        while len(unwritten):
            unwritten = unwritten[self._file.write(unwritten.data) :]
        self._length += len(rows)

    def read(self, start: int, stop: int) -> np.ndarray:
        """A private copy of some rows, which takes memory only while it is held."""
        size = (min(stop, self._length) - start) * self._row_bytes
        if size <= 0:
            return np.empty((0, *self._row_shape), self._dtype)
        offset = start * self._row_bytes
        slack = offset % mmap.ALLOCATIONGRANULARITY
        mapped = mmap.mmap(self._file.fileno(), slack + size, access=mmap.ACCESS_COPY, offset=offset - slack)
        return np.frombuffer(mapped, self._dtype, offset=slack).reshape(-1, *self._row_shape)

    def row(self, index: int) -> list[int]:
        with self._position_lock:
            self._file.seek(index * self._row_bytes)
            return np.frombuffer(self._file.read(self._row_bytes), self._dtype).tolist()

    def spans(self, rows: int) -> Iterator[tuple[int, int]]:
        return ((start, min(start + rows, self._length)) for start in range(0, self._length, rows))


class Table(Spool):
    """The counted n-grams of one order, laid out as `native.ngram.counting` describes."""

    def __init__(self, folder: Path, order: int) -> None:
        super().__init__(folder, np.uint32, (order + 2,))
        self.order = order

    def context(self, index: int) -> Context:
        return context_of(self.row(index))

    def group_start(self, context: Context) -> int:
        return bisect_left(range(len(self)), context, key=self.context)

    def group_stop(self, context: Context, least: int = 0) -> int:
        """The first row with a later context."""
        return bisect_right(range(len(self)), context, least, key=self.context)

    def spans_of_groups(self, rows: int) -> Iterator[tuple[int, int]]:
        """Like `spans`, but each runs on to the end of its last group."""
        start = 0
        while start < len(self):
            least = min(start + rows, len(self))
            stop = self.group_stop(self.context(least - 1), least)
            yield start, stop
            start = stop


def context_of(row: list[int]) -> Context:
    return row[-4::-1]
