"""From a source's bytes to its lines, many at a time."""

import codecs
import os
import select
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

import webencodings

from lm.errors import InputError
from reducer.formats.sources import Source
from reducer.formats.undecoded import Undecoded
from reducer.text.wrapping import split_lines

CHUNK_BYTES = 1 << 16
MAX_LINE_CHARS = 50_000_000
UNDECODED_AFTER = 1 << 20  # bytes; a smaller file would not repay loading the kernel that checks them
# Seconds of silence on a pipe or terminal: before answering what has come, then before ending a paragraph.
SHORT_PAUSE, LONG_PAUSE = 0.02, 0.2
_NOT_TEXT = {  # by their first bytes
    b"PAR1\x15": "is Parquet; give --input-format parquet, or name it .parquet",
    b"PK\3\4": "is a workbook, a Word file or an archive; give --input-format xlsx or docx, or unpack it",
    b"\x28\xb5\x2f\xfd": "is compressed; pipe it through zstd -dc, or end its name with .zst",
    b"\x50\x2a\x4d\x18": "is compressed; pipe it through zstd -dc, or end its name with .zst",  # by pzstd
    b"\x1f\x8b\x08": "is compressed; pipe it through gzip -dc, or end its name with .gz",
    b"\xfd7zXZ\0": "is compressed; pipe it through xz -dc, or end its name with .xz",
}


class LineReader:
    """Yields lists of lines with their ends. An empty list is a pause in the input; two in a row are a long one."""

    def __init__(self, source: Source, encoding: str, on_read: Callable[[int], object] | None = None) -> None:
        try:
            "a".encode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"--encoding {encoding}: unknown; try utf-8, utf-16-le or cp1258") from error
        self.source = source
        self.on_read = on_read
        self._unmarked = webencodings.Encoding(encoding, codecs.lookup(encoding))
        self._decoder = webencodings.IncrementalDecoder(self._unmarked, errors="strict")
        self._lines_read = 0
        self._unfinished: list[str] = []
        self._unfinished_chars = 0

    @property
    def marked(self) -> bool:
        """Whether its copy in UTF-8 needs a byte-order mark: it opened with one, or is in another encoding."""
        return self._decoder.encoding is not self._unmarked or self._unmarked.codec_info.name not in ("utf-8", "ascii")

    @property
    def saved_as(self) -> tuple[str, bool]:
        """Once it has been read, its encoding and whether it opened with a byte-order mark."""
        encoding = self._decoder.encoding or self._unmarked
        return encoding.codec_info.name, encoding is not self._unmarked

    def __iter__(self) -> Iterator[Sequence[str]]:
        return self.lines(self.chunks())

    def chunks(self) -> Iterator[bytes]:
        try:
            with self.source.open() as stream:
                yield from self._arrivals(stream) if self.source.size is None else self._chunks(stream)
        except OSError as error:
            raise InputError(f"{self.source.name}: {error.strerror or error}") from error

    def lines(self, chunks: Iterable[bytes]) -> Iterator[Sequence[str]]:
        size = 0
        for chunk in chunks:
            for opening, cause in () if self._lines_read or self._unfinished else _NOT_TEXT.items():
                if chunk.startswith(opening):
                    raise InputError(f"{self.source.name}: {cause}")
            lines: Sequence[str] = []
            if size >= UNDECODED_AFTER and self._lines_read and self.saved_as[0] == "utf-8":
                lines = self._undecoded_lines(chunk)
            elif chunk:
                lines = self._finished_lines(self._decode(chunk))
            size += len(chunk)
            if lines or not chunk:
                yield lines
        last = self._decode(b"", final=True)
        if lines := split_lines("".join(self._unfinished) + last):
            yield lines

    def _undecoded_lines(self, chunk: bytes) -> Sequence[str]:
        """The same as decoding gives. Only the lines that run over the chunk's edges go through the decoder."""
        start, stop = chunk.find(b"\n") + 1, chunk.rfind(b"\n") + 1
        first = self._finished_lines(self._decode(chunk[:start]))
        lines = Undecoded.of(b"".join([*map(str.encode, first), memoryview(chunk)[start:stop]]))
        if not lines or b"\r" in chunk[stop:-1]:
            return first + self._finished_lines(self._decode(chunk[start:]))
        self._lines_read += len(lines) - len(first)
        self._finished_lines(self._decode(chunk[stop:]))
        return lines

    def _chunks(self, stream: IO[bytes]) -> Iterator[bytes]:
        reported = 0
        while chunk := stream.read(CHUNK_BYTES):
            if self.on_read:
                on_disk = os.lseek(stream.fileno(), 0, os.SEEK_CUR)
                self.on_read(on_disk - reported)
                reported = on_disk
            yield chunk

    def _arrivals(self, stream: Any) -> Iterator[bytes]:
        """Bytes as soon as they come, and b"" for a pause."""
        while chunk := stream.read1(CHUNK_BYTES):
            if self.on_read:
                self.on_read(len(chunk))
            yield chunk
            if _silent(stream, SHORT_PAUSE):
                yield b""
                if not self._unfinished and _silent(stream, LONG_PAUSE):
                    yield b""

    def _decode(self, chunk: bytes, final: bool = False) -> str:
        try:
            text: str = self._decoder.decode(chunk, final)
        except UnicodeError as error:
            before = ""  # a plain UnicodeError has no place: "utf-16" was named, and no mark gives its byte order
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(error.encoding, "replace")
            advice = "name its encoding with --encoding (such as cp1258 or utf-16-le)"
            raise self._error(before, f"not {self._decoder.encoding.name} text; {advice}") from error
        if "\0" in text:  # binary data, or UTF-16 without its mark, can be valid UTF-8
            cause = "holds a NUL character, so it is binary, damaged or UTF-16 (for that, give --encoding utf-16-le)"
            raise self._error(text[: text.index("\0")], cause)
        return text

    def _error(self, before: str, cause: str) -> InputError:
        line = self._lines_read + len(split_lines("".join([*self._unfinished, before, "?"])))
        return InputError(f"{self.source.name} line {line}: {cause}")

    def _finished_lines(self, text: str) -> list[str]:
        if self._unfinished_chars > MAX_LINE_CHARS:
            raise self._error("", f"longer than the limit of {MAX_LINE_CHARS:,} characters; break it into lines")
        self._unfinished.append(text)
        self._unfinished_chars += len(text)
        if "\n" not in text and "\r" not in text:
            return []
        lines = split_lines("".join(self._unfinished))
        self._unfinished = [] if lines[-1].endswith("\n") else [lines.pop()]  # a final CR may be half of CRLF
        self._unfinished_chars = sum(map(len, self._unfinished))
        self._lines_read += len(lines)
        return lines


def _silent(stream: IO[bytes], seconds: float) -> bool:
    try:
        return not select.select([stream], [], [], seconds)[0]
    except OSError:  # Windows can wait only on sockets
        return stream.isatty()
