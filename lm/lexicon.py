"""A model's words as exact bytes, numbered, in the arrays that kernels work on."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from lm.errors import InputError
from native.ngram.words import PADDING, SPACE, index_words, look_up_words, number_words

RESERVED = (b"<unk>", b"<s>", b"</s>")


def padded(text: bytes) -> np.ndarray:
    """Text as kernels read it."""
    return np.frombuffer(bytearray().join((text, bytes(PADDING))), np.uint8)


def _encode(texts: Iterable[str]) -> list[bytes]:
    try:
        return list(map(str.encode, texts))
    except UnicodeEncodeError as error:
        raise InputError(f"not valid text: {error.object[: error.end][-30:]!r} ends in half a character") from error


def _join(lines: list[bytes]) -> np.ndarray:
    return np.frombuffer(bytearray(b"\n").join([*lines, bytes(PADDING)]), np.uint8)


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

    def look_up(self, sentences: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """The ids of the sentences' words, and where each sentence's ids end."""
        encoded = _encode(sentences)
        text, ends = _join(encoded), np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)) + 1)
        ids = np.empty(len(text) // 2, np.int32)
        look_up_words(text, self.slots, ids, ends)
        return ids[: ends.max(initial=0)], ends

    def add(self, lines: Iterable[str]) -> tuple[np.ndarray, int]:
        """Learn new words. Returns all the ids, with `END` after each line, and how many reserved words it skipped."""
        text = _join([line.removesuffix(b"\n") for line in _encode(lines)])
        ids = np.empty(len(text), np.uint32)
        at = count = skipped = 0
        while True:
            at, written, self._count, reserved = number_words(
                text, at, self.slots, self.spellings, self.starts, self._count, ids[count:]
            )
            count, skipped = count + written, skipped + reserved
            if at == len(text) - PADDING:
                return ids[:count], skipped
            if self._count + 1 == len(self.starts):
                self.starts = np.pad(self.starts, (0, len(self.starts)))
                self._index()
            else:
                self.spellings = np.pad(self.spellings, (0, len(self.spellings)))

    def _index(self) -> None:
        self.slots = np.zeros((1 << (2 * len(self.starts) - 1).bit_length(), 2), np.uint64)
        index_words(self.spellings, self.starts, self._count, self.slots)
