"""A model's words as exact bytes, numbered, in the arrays that kernels work on."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from native.ngram.words import PADDING, SPACE, index_words, look_up_lines, number_words

RESERVED = (b"<unk>", b"<s>", b"</s>")


def padded(text: bytes | memoryview) -> np.ndarray:
    """Text as kernels read it."""
    return np.frombuffer(bytearray().join((text, bytes(PADDING))), np.uint8)


def spell(words: Iterable[bytes]) -> bytes:
    """Words in the form in which models keep them: each followed by a space."""
    return b" ".join([*words, b""])


class Lexicon:
    def __init__(self, spelled: bytes) -> None:
        self.spellings = padded(spelled)
        self.starts = np.concatenate(([0], np.flatnonzero(self.spellings == SPACE) + 1))
        self._count = len(self.starts) - 1
        self._index()

    @classmethod
    def of_reserved_words(cls) -> Self:
        return cls(spell(RESERVED))

    def __len__(self) -> int:
        return self._count

    @property
    def nbytes(self) -> int:
        return self.spellings.nbytes + self.starts.nbytes + self.slots.nbytes

    def spelled(self, chosen: np.ndarray) -> bytes:
        """The words that a mask picks."""
        starts = self.starts[: self._count + 1]
        return self.spellings[: starts[-1]][np.repeat(chosen, np.diff(starts))].tobytes()

    def look_up(self, text: bytes, lines: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the words in so many whole lines, and where each line's ids end."""
        ids, ends = np.empty(len(text) // 2, np.int32), np.empty(lines, np.int64)
        look_up_lines(padded(text), self.slots, ids, ends)
        return ids[: ends[-1] if lines else 0], ends

    def add(self, text: bytes) -> tuple[np.ndarray, int]:
        """Learn the words of whole lines. Returns their ids, with line ends, and how many reserved words it skipped."""
        source, ids = padded(text), np.empty(len(text), np.uint32)
        at = count = skipped = 0
        while True:
            at, written, self._count, reserved = number_words(
                source, at, self.slots, self.spellings, self.starts, self._count, ids[count:]
            )
            count, skipped = count + written, skipped + reserved
            if at == len(text):
                return ids[:count], skipped
            if self._count + 1 == len(self.starts):
                self.starts = np.pad(self.starts, (0, len(self.starts)))
                self._index()
            else:
                self.spellings = np.pad(self.spellings, (0, len(self.spellings)))

    def _index(self) -> None:
        self.slots = np.zeros((1 << (2 * len(self.starts) - 1).bit_length(), 2), np.uint64)
        index_words(self.spellings, self.starts, self._count, self.slots)
