"""Reading ARPA files, whichever toolkit wrote them."""

import codecs
import math
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from lm.base.files import StrPath
from lm.base.threads import map_in_order, usable_cores
from lm.errors import InputError
from lm.formats.contents import Contents
from lm.lexicon import Lexicon, code_units
from lm.tables import empty_tables
from native.ngram import parsing
from native.ngram.filling import insert
from native.ngram.query import Tables
from native.ngram.scoring import first_missing
from native.ngram.words import UNKNOWN

_CHUNK_BYTES = 1 << 19
_LONGEST_LINE = 1 << 24
_LONGEST_COMMENT, _MOST_COMMENTS = 1 << 16, 1000
_MISSING_UNKNOWN = (-100.0, 0.0)  # what KenLM gives `<unk>` in a model that lacks it
_COUNT = re.compile(rb"ngram\s+(\d{1,3})\s*=\s*(\d{1,10})")
_FIELD = re.compile(rb"[^\0\t\r ]+")
# What a file that is not ARPA may open with, and the next step. IRSTLM's text forms look like ARPA, with other numbers.
_MIX_UPS = {
    re.compile(rb"\xff\xfe|\xfe\xff"): "is in UTF-16, and an ARPA file must be in UTF-8",
    re.compile(rb"[iq]ARPA\b|Q?blmt"): "is in IRSTLM's own format, not ARPA; convert it with compile-lm --text=yes",
    re.compile(
        rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd"
    ): "is compressed, but its name lacks the suffix, such as .gz",
}
_FAULTS = {
    parsing.BAD_PROBABILITY: "expected a log10 probability, zero or less, at the start of the line",
    parsing.TOO_FEW_WORDS: "too few words for a {order}-gram",
    parsing.UNLISTED_WORD: "expected {order} words that are all among the 1-grams",
    parsing.BAD_ENDING: "expected a back-off or nothing after the words of a {order}-gram",
    parsing.UNLISTED_CONTEXT: "the context of this {order}-gram (all but its last word) is not among the n-grams",
}


class _Parsed(NamedTuple):
    keys: np.ndarray
    probs: np.ndarray
    backoffs: np.ndarray
    lines: int
    fault: int


def read_arpa(path: StrPath, stream: IO[bytes], size: int | None) -> Contents:
    """`size` is the stream's length in bytes, where that is known."""
    return _Reader(path, stream).read(size)


class _Reader:
    def __init__(self, path: StrPath, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream
        self._line = 0  # the number of lines dealt with
        self._unread = b""  # whole lines, taken from the stream but not dealt with

    def read(self, size: int | None) -> Contents:
        declared = self._header()
        if size is not None and size < sum(count * _least_bytes(order) for order, count in enumerate(declared, 1)):
            raise InputError(f"{self._path}: too small for the n-grams that its header counts; it may be cut short")
        unigrams = self._unigrams(declared[0])
        counts = [len(unigrams), *declared[1:]]
        try:
            tables = empty_tables(counts)
        except MemoryError:
            raise InputError(f"{self._path}: its {sum(counts):,} n-grams do not fit in memory") from None
        tables.unigrams[:] = list(unigrams.values())
        spelled = b" ".join([*unigrams, b""])
        lexicon = Lexicon(spelled + b"<UNK> ")
        lexicon.merge(len(unigrams), into=UNKNOWN)
        for order, count in enumerate(counts[1:], 2):
            for parsed in self._ngrams(order, count, lexicon, tables):
                insert(tables, order, parsed.keys, parsed.probs, parsed.backoffs)
        self._heading("\\end\\")
        return Contents(spelled, counts, tables)

    def _header(self) -> list[int]:
        opened = False
        for _ in range(_MOST_COMMENTS):  # toolkits put their comments first
            self._line += 1
            line = self._stream.readline(_LONGEST_COMMENT).removeprefix(codecs.BOM_UTF8)
            for opening, cause in _MIX_UPS.items():
                if not opened and opening.match(line):
                    raise InputError(f"{self._path}: {cause}")
            opened = opened or bool(line.strip())
            if line.strip() == b"\\data\\":
                break
        else:
            raise InputError(f"{self._path}: not a language model (no ARPA \\data\\ line, and not a KenLM binary)")
        counts: list[int] = []
        for fields in self._section_fields():
            match = _COUNT.fullmatch(b" ".join(fields).strip())
            if not match or int(match[1]) != len(counts) + 1:
                raise self._error(f"expected `ngram {len(counts) + 1}=` and a count")
            counts.append(int(match[2]))
        if not counts:
            raise self._error("the header lists no n-gram counts")
        return counts

    def _unigrams(self, count: int) -> dict[bytes, tuple[float, float]]:
        """The weights of each word, the unknown word first."""
        self._heading("\\1-grams:")
        unigrams, listed = {b"<unk>": _MISSING_UNKNOWN}, 0
        for fields in self._section_fields():
            prob, backoff = _number(fields[0]), _number(fields[2]) if len(fields) > 2 else 0.0
            if not prob <= 0:
                raise self._fault(parsing.BAD_PROBABILITY, 1)
            if len(fields) < 2:
                raise self._fault(parsing.TOO_FEW_WORDS, 1)
            if len(fields) > 3 or not backoff < math.inf:
                raise self._fault(parsing.BAD_ENDING, 1)
            # As in KenLM, a word that is listed twice has its first weights, but the unknown word has its last.
            if fields[1] in (b"<unk>", b"<UNK>"):
                unigrams[b"<unk>"] = prob, backoff
            elif fields[1] not in unigrams:
                unigrams[fields[1]] = prob, backoff
            listed += 1
        self._check_count(1, listed, count)
        return unigrams

    def _ngrams(self, order: int, count: int, lexicon: Lexicon, tables: Tables) -> Iterator[_Parsed]:
        def parse(text: bytes) -> _Parsed:
            room = len(text) // _least_bytes(order) + 1
            words, keys, weights = np.empty(order, int), np.empty((2, room), np.uint64), np.empty((2, room), np.float32)
            found, lines, fault = parsing.parse_ngrams(code_units(text), lexicon.slots, words, keys, weights)
            if order > 2 and (orphan := first_missing(tables, order - 1, keys[1, :found])) >= 0:
                filled = [number for number, line in enumerate(text.split(b"\n")) if _FIELD.search(line)]
                lines, fault = filled[orphan], parsing.UNLISTED_CONTEXT
            return _Parsed(keys[0, :found], weights[0, :found], weights[1, :found], lines, fault)

        self._heading(f"\\{order}-grams:")
        found = 0
        for parsed in map_in_order(parse, self._section(), usable_cores()):
            self._line += parsed.lines
            if parsed.fault:
                self._line += 1
                raise self._fault(parsed.fault, order)
            found += len(parsed.keys)
            if found <= count:  # the table has no room for more
                yield parsed
        self._check_count(order, found, count)

    def _section(self) -> Iterator[bytes]:
        """Whole lines, many at a time, up to the next heading."""
        while True:
            text = self._unread or self._stream.read(_CHUNK_BYTES) + self._stream.readline(_LONGEST_LINE)
            heading = text.find(b"\\")
            if heading > 0:  # searching for one byte is much the faster, and words with a backslash are rare
                heading = text.find(b"\n\\", heading - 1) + 1 or -1
            if heading >= 0:
                self._unread = text[heading:]
                yield text[:heading]
                return
            if not text.endswith(b"\n"):
                raise InputError(f"{self._path}: stops before its \\end\\ line; the file may be cut short")
            self._unread = b""
            yield text

    def _section_fields(self) -> Iterator[list[bytes]]:
        for text in self._section():
            for line in text.split(b"\n")[:-1]:
                self._line += 1
                if fields := _FIELD.findall(line):
                    yield fields

    def _heading(self, expected: str) -> None:
        line, _, self._unread = self._unread.partition(b"\n")
        self._line += 1
        if line.strip() != expected.encode():
            raise self._error(f"expected {expected}; the file may be cut short")

    def _check_count(self, order: int, found: int, count: int) -> None:
        if found != count:
            raise InputError(f"{self._path}: has {found:,} {order}-grams, but its header says {count:,}")

    def _fault(self, fault: int, order: int) -> InputError:
        return self._error(_FAULTS[fault].format(order=order))

    def _error(self, cause: str) -> InputError:
        return InputError(f"{self._path} line {self._line}: {cause}")


def _least_bytes(order: int) -> int:
    return 2 * (order + 1)


def _number(field: bytes) -> float:
    try:
        return float(field)
    except ValueError:
        return math.nan
