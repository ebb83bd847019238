"""A model's words, numbered, in the arrays that kernels work on."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np

from lm.errors import InputError
from native.ngram.words import PADDING, SPACE, index_words, look_up_words, number_words

RESERVED = ("<unk>", "<s>", "</s>")


def code_units(text: bytes | str, errors: str = "strict") -> np.ndarray:
    """Text as kernels read it: bytes as they are, and a string in UTF-16, which takes far less time than UTF-8."""
    if isinstance(text, bytes):
        return np.frombuffer(text + bytes(PADDING), np.uint8)
    try:
        return np.frombuffer((text + "\0" * PADDING).encode("utf-16-le", errors), np.uint16)
    except UnicodeEncodeError as error:
        raise InputError(f"not valid text: {text[: error.end][-30:]!r} ends in half a character") from error


def word_starts(spellings: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], np.flatnonzero(spellings == SPACE) + 1))


class Lexicon:
    """Made from words that are each followed by a space. One made from bytes finds words in bytes only."""

    def __init__(self, spelled: bytes | str) -> None:
        self._spellings = code_units(spelled).copy()
        self._starts = word_starts(self._spellings)
        self._count = len(self._starts) - 1
        self._index()

    @classmethod
    def of_reserved_words(cls) -> Self:
        return cls("".join(f"{word} " for word in RESERVED))

    def __len__(self) -> int:
        return self._count

    @property
    def nbytes(self) -> int:
        return self._spellings.nbytes + self._starts.nbytes + self.slots.nbytes

    def spelled(self, chosen: np.ndarray | None = None) -> bytes:
        """The words, or those that a mask picks, in UTF-8 and each followed by a space."""
        starts = self._starts[: self._count + 1]
        units = self._spellings[: starts[-1]]
        return str((units if chosen is None else units[chosen.repeat(np.diff(starts))]).data, "utf-16-le").encode()

    def look_up(self, texts: Sequence[Any], *, by_line: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The words' ids, where each sentence's ids end, and each text's first sentence and then their number."""
        nul, space = (b"\0", b" ") if self._spellings.itemsize == 1 else ("\0", " ")
        text = code_units(nul.join(texts), "surrogatepass")
        ids, ends = np.empty(len(text) // 2, np.int32), np.empty(len(text) // 2 + len(texts), np.int64)
        bounds = np.zeros(len(texts) + 1, np.int64)
        if texts and not look_up_words(text, self.slots, by_line, ids, ends, bounds):
            return self.look_up([each.replace(nul, space) for each in texts], by_line=by_line)
        ends = ends[: bounds[-1]]
        return ids[: ends.max(initial=0)], ends, bounds

    def merge(self, word: int, into: int) -> None:
        """From now on, find one word under another's id."""
        self.slots[self.slots[:, 1] == word + 1, 1] = into + 1

    def add(self, lines: Iterable[str]) -> tuple[np.ndarray, int]:
        """Learn new words. Returns all the ids, with `END` after each line, and how many reserved words it skipped."""
        text = code_units("\n".join([line.removesuffix("\n") for line in lines] + [""]))
        ids = np.empty(len(text), np.uint32)
        at = count = skipped = 0
        while True:
            at, written, self._count, reserved = number_words(
                text, at, self.slots, self._spellings, self._starts, self._count, ids[count:]
            )
            count, skipped = count + written, skipped + reserved
            if at == len(text) - PADDING:
                return ids[:count], skipped
            if self._count + 1 == len(self._starts):
                self._starts = np.pad(self._starts, (0, len(self._starts)))
                self._index()
            else:
                self._spellings = np.pad(self._spellings, (0, len(self._spellings)))

    def _index(self) -> None:
        self.slots = np.zeros((1 << (2 * len(self._starts) - 1).bit_length(), 2), np.uint64)
        index_words(self._spellings, self._starts, self._count, self.slots)
