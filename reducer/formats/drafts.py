"""The draft from which a workbook or a Parquet file is made: a JSON object on each line, or an array of names."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import msgspec

_CHUNK_BYTES = 1 << 22
_HALVES = {code: rf"\\u{code:x}" for code in range(0xD800, 0xE000)}


def read_draft(draft: IO[bytes]) -> Iterator[tuple[list[str], list[dict[str, Any]]]]:
    """From its start, some records at a time, with the names of their fields."""
    draft.seek(0)
    while lines := draft.readlines(_CHUNK_BYTES):
        values = list(map(_decode, lines))
        names = list(dict.fromkeys(chain.from_iterable(values)))
        yield names, [value for value in values if isinstance(value, dict)]


def _decode(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except (msgspec.DecodeError, RecursionError):  # NaN, a bare tab, or half a surrogate pair
        written = json.dumps(json.loads(line, strict=False), ensure_ascii=False)
        # No file can hold such a half, so it stays an escape, as in every other output.
        return json.loads(written.translate(_HALVES))
