"""A pipe of JSON Lines from another program, which waits for one reply to each line, however bad the line is."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from reducer.formats.block import Parsed, Reject, to_json
from reducer.formats.decoding import CHUNK_BYTES, MAX_LINE_CHARS
from reducer.formats.jsonl import JsonBlock, extended, read_object
from reducer.formats.sniffing import text_format
from reducer.formats.sources import TABLES

_ARRAY_OF_RECORDS = re.compile(r"\s*\[\s*(?:\{|$)")


@dataclass
class RequestBlock(JsonBlock):
    lines: list[str]
    errors: dict[int, str] = field(default_factory=dict)  # by line

    def fault(self, number: int, cause: str, reject: Reject) -> None:
        self.errors.setdefault(number, cause)

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        answers = super().as_jsonl(parsed, additions).split("\n")
        replies = dict(zip([record[0] for record in parsed.records], answers, strict=False))
        return "".join(
            [
                replies[number] + "\n" if number in replies else _refusal(line, self.errors[number])
                for number, line in zip(self.numbers, self.lines, strict=True)
            ]
        )


def are_requests(opening: bytes, field: str, encoding: str) -> bool:
    """A first line that is not JSON is a bad request, unless it plainly opens a file of another kind."""
    line = opening.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0].decode(encoding, "replace").partition("\r")[0]
    wide = opening.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or "\n".encode(encoding)[-2:] != b"\n"
    is_table = not line.lstrip().startswith(("{", "[")) and text_format([line], field) in TABLES
    return not (wide or is_table or _ARRAY_OF_RECORDS.match(line))


def read_blocks(name: str, chunks: Iterable[bytes], fields: Sequence[str], encoding: str) -> Iterator[JsonBlock | None]:
    """Only a line feed ends a request, and None follows wherever the other program may be waiting."""
    number, unfinished = 1, bytearray()

    def block(lines: Sequence[bytes]) -> RequestBlock:
        made = RequestBlock(sum(map(len, lines)) + len(lines), name, range(number, number + len(lines)), [], fields)
        for place, line in enumerate(lines, number):
            text, cause = "", "an empty line; each line must be one whole object"
            try:
                if len(line) > MAX_LINE_CHARS:
                    cause = f"longer than the limit of {MAX_LINE_CHARS:,} bytes"
                else:
                    text = line.removeprefix(codecs.BOM_UTF8).decode(encoding)
            except UnicodeError:
                cause = f"not {encoding} text"
            made.lines.append(text.replace("\r", " "))  # echoed, it would end the reply's line for many readers
            if not text.strip():
                made.errors[place] = cause
        return made

    for chunk in chunks:
        first, *rest = chunk.split(b"\n")
        if len(unfinished) <= MAX_LINE_CHARS:
            unfinished += first
        if rest:
            yield block([bytes(unfinished), *rest[:-1]])
            number, unfinished = number + len(rest), bytearray(rest[-1])
        if len(chunk) < CHUNK_BYTES:
            yield None
    if unfinished:
        yield block([bytes(unfinished)])


def _refusal(line: str, cause: str) -> str:
    with suppress(ValueError):
        if request := read_object(line):
            return extended(line, request, {"error": cause})
    return to_json({"error": cause}) + "\n"
