"""Reading the files of KenLM's build_binary: probing tables, and tries with or without quantisation.

The layouts are those of format version 5, as KenLM's lm/binary_format.cc, search_hashed.hh, trie.cc, quantize.hh and
bhiksha.cc define them. KenLM's own module can only score through them, so they are converted to our tables instead.
"""

import struct
from typing import Any, NamedTuple

import numpy as np

from lm.base.files import StrPath
from lm.errors import InputError
from lm.formats.contents import Contents
from lm.tables import empty_tables
from native.ngram.filling import extend_keys, insert
from native.ngram.unpacking import unpack_field

MAGIC = b"mmap lm http://kheafield.com/code "

_VERSION_5 = (MAGIC + b"format version 5\n").ljust(56, b"\0") + struct.pack("<3f3IQ", 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
_PARAMETERS = struct.Struct("<B3xfI?3xI")
_PROBING, _REST_PROBING, _TRIE, _QUANTISED_TRIE, _ARRAY_TRIE, _QUANTISED_ARRAY_TRIE = range(6)
_QUANTISER_VERSION, _MOST_QUANTISER_BITS = 2, 25
_TRIE_UNIGRAM = np.dtype([("weights", "<f4", 2), ("next", "<i8")])


def read_binary(path: StrPath) -> Contents:
    return _Reader(path).read()


class _Reader:
    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._bytes = np.asarray(np.memmap(path, np.uint8, mode="c"))
        self._at = 0

    def read(self) -> Contents:
        if self._bytes[len(MAGIC) :][:10].tobytes() == b"incomplete":
            raise InputError(f"{self._path}: build_binary did not finish this file; build it again")
        if self._take(len(_VERSION_5)).tobytes() != _VERSION_5:
            raise InputError(f"{self._path}: made by another KenLM version or kind of machine; give its ARPA file")
        order, multiplier, kind, has_words, version = _PARAMETERS.unpack(self._take(_PARAMETERS.size).data)
        counts = self._take(order, "<u8").tolist()
        self._at += -self._at % 8
        self._check(order >= 2 and kind <= _QUANTISED_ARRAY_TRIE and version == (kind >= _TRIE), "header")
        self._check(1 <= multiplier < 1e6 and max(counts) < 2**48, "header")
        if not has_words:
            raise InputError(f"{self._path}: was built without its words; run build_binary again without -v")
        if kind < _TRIE:
            return self._probing(counts, multiplier, with_rest_costs=kind == _REST_PROBING)
        quantised = kind in (_QUANTISED_TRIE, _QUANTISED_ARRAY_TRIE)
        return self._trie(counts, quantised, with_arrays=kind >= _ARRAY_TRIE)

    def _probing(self, declared: list[int], multiplier: float, with_rest_costs: bool) -> Contents:
        def hash_table(count: int, floats: int) -> np.ndarray:
            buckets = max(count + 1, int(np.float32(multiplier) * np.float32(count)))
            return self._take(buckets, [("key", "<u8"), ("weights", "<f4", (floats,))])

        words, floats = self._take(2, "<u4").tolist()[1], 2 + with_rest_costs
        hash_table(declared[0], 1)
        unigrams = self._take((declared[0] + 1) * floats, "<f4").reshape(-1, floats)
        levels = [*(hash_table(count, floats) for count in declared[1:-1]), hash_table(declared[-1], 1)]
        # KenLM may have added n-grams that the ARPA file lacked, so its counts are not to be trusted.
        counts = [words, *(int(np.count_nonzero(level["key"])) for level in levels)]
        contents = self._start(counts, unigrams)
        for order, level in enumerate(levels, 2):
            used = level[level["key"] != 0]
            probs, backoffs = used["weights"][:, 0], used["weights"][:, :2][:, -1]
            insert(contents.tables, order, used["key"].copy(), -np.abs(probs), backoffs.copy())
        return contents

    def _trie(self, counts: list[int], quantised: bool, with_arrays: bool) -> Contents:
        words = int(self._take(counts[0] + 1, "<u8")[0]) + 1
        bins = self._quantiser(len(counts)) if quantised else [()] * (len(counts) - 1)
        unigrams = self._take(counts[0] + 2, _TRIE_UNIGRAM)
        most_chopped = int(self._bytes[self._at :][1:2].sum()) if with_arrays else None
        levels = [self._trie_level(counts, order, order_bins, most_chopped) for order, order_bins in enumerate(bins, 2)]
        contents = self._start([words, *counts[1:]], unigrams["weights"])
        # A path from the root spells an n-gram backwards, which is the order in which keys are made.
        keys, pointers = np.arange(words, dtype=np.uint64), unigrams["next"][: words + 1]
        for order, level in enumerate(levels, 2):
            children = np.diff(pointers)
            self._check(pointers[0] == 0 and pointers[-1] == counts[order - 1] and (children >= 0).all(), "trie")
            keys = keys.repeat(children)
            earlier_words, probs, backoffs, pointers = level.unpack()
            extend_keys(keys, earlier_words)
            insert(contents.tables, order, keys, probs, backoffs)
        return contents

    def _quantiser(self, order: int) -> list[tuple[np.ndarray, ...]]:
        """For each order from the second, the values of its probability codes and of any back-off codes."""
        version, prob_bits, backoff_bits = self._take(8).tolist()[:3]
        self._check(version == _QUANTISER_VERSION and max(prob_bits, backoff_bits) <= _MOST_QUANTISER_BITS, "quantiser")
        widths = [*[(prob_bits, backoff_bits)] * (order - 2), (prob_bits,)]
        return [tuple(self._take(1 << bits, "<f4") for bits in order_widths) for order_widths in widths]

    def _trie_level(
        self, counts: list[int], order: int, bins: tuple[np.ndarray, ...], most_chopped: int | None
    ) -> "_TrieLevel":
        count, is_middle = counts[order - 1], order < len(counts)
        pointer_bits, steps = counts[order].bit_length() if is_middle else 0, np.zeros(1, np.int64)
        if is_middle and most_chopped is not None:
            # The pointers only grow, so their top bits are kept as the records at which they step up.
            def cost(chopped: int) -> int:
                return (counts[order] >> (pointer_bits - chopped)) * 64 - (count + 1) * chopped

            pointer_bits -= min(range(min(pointer_bits, most_chopped) + 1), key=cost)
            misalignment = -self._at % 8
            self._at += misalignment + 8
            steps = self._take((counts[order] >> pointer_bits) + 1, "<i8")
            self._at += 7 - misalignment
        if bins:
            weight_bits = [len(values).bit_length() - 1 for values in reversed(bins)]
        else:
            weight_bits = [31, 32] if is_middle else [31]
        fields = [counts[0].bit_length(), *weight_bits, pointer_bits]
        return _TrieLevel(self._take(((count + 1) * sum(fields) + 7) // 8 + 8), count, fields, bins, steps)

    def _start(self, counts: list[int], unigrams: np.ndarray) -> Contents:
        """The model without its higher orders. Its words are what is left of the file."""
        spelled = self._bytes[self._at :].tobytes()
        if spelled.count(b"\0") < counts[0]:
            raise self._cut_short()
        self._check(spelled.startswith(b"<unk>\0") and counts[0] <= len(unigrams) and b" " not in spelled, "words")
        self._check(spelled.endswith(b"\0") and spelled.count(b"\0") == counts[0], "words")
        tables = empty_tables(counts)
        tables.unigrams[:] = unigrams[: counts[0], :2]
        tables.unigrams[:, 0] = -np.abs(tables.unigrams[:, 0])  # KenLM keeps a flag in the sign of probabilities
        return Contents(spelled.replace(b"\0", b" "), counts, tables)

    def _take(self, count: int, dtype: Any = np.uint8) -> np.ndarray:
        start, self._at = self._at, self._at + count * np.dtype(dtype).itemsize
        if self._at > len(self._bytes):
            raise self._cut_short()
        return self._bytes[start : self._at].view(dtype)

    def _cut_short(self) -> InputError:
        return InputError(f"{self._path}: this KenLM binary is cut short, at {len(self._bytes):,} bytes")

    def _check(self, sound: object, part: str) -> None:
        if not sound:
            raise InputError(f"{self._path}: this KenLM binary is damaged in its {part}")


class _TrieLevel(NamedTuple):
    """The n-grams of one order. A record has a word, one or two weights, and a pointer to the next order."""

    packed: np.ndarray
    size: int
    fields: list[int]  # the width of each, in bits
    bins: tuple[np.ndarray, ...]  # empty if not quantised
    steps: np.ndarray  # the records at which the pointers' top bits go up by one

    def unpack(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Words, probabilities, back-offs and pointers. The last two mean nothing for the highest order."""
        weights = range(1, len(self.fields) - 1)
        if self.bins:
            columns = [values[self._field(field)] for values, field in zip(self.bins, reversed(weights), strict=True)]
        else:
            columns = [self._field(field).astype(np.uint32).view(np.float32) for field in weights]
        pointers = self._field(len(self.fields) - 1, extra=1)
        if len(self.steps) > 1:
            pointers |= (self.steps.searchsorted(np.arange(len(pointers)), "right") - 1) << self.fields[-1]
        return self._field(0), -np.abs(columns[0]), columns[-1], pointers

    def _field(self, field: int, extra: int = 0) -> np.ndarray:
        values = np.empty(self.size + extra, np.int64)
        unpack_field(self.packed, sum(self.fields), sum(self.fields[:field]), self.fields[field], values)
        return values
