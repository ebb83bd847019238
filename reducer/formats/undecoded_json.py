"""The usual lines of JSONL, read and written again without being decoded. Any others are left to `jsonl`."""

import functools
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from lm.lexicon import code_units
from native.ngram.utf8 import unescape
from reducer.formats.block import Columns, to_json


def read_texts(lines: Sequence[bytes], field: str, added: tuple[str, ...]) -> list[bytes] | None:
    """Each line's text in UTF-8; or None, unless all are strict JSON with a text and none of the `added` fields."""
    try:
        values = list(map(attrgetter("text"), map(_decoder(field, added).decode, lines)))
    except (ValueError, RecursionError):
        return None
    text = code_units(b"".join(values))
    plain, ends = np.empty_like(text), np.empty(len(values), np.int64)
    if not unescape(text, plain, ends):
        return None
    data, stops = plain.tobytes(), ends.tolist()
    return [data[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def with_numbers(lines: Sequence[bytes], columns: Columns) -> bytes:
    """The lines with more fields, each a finite number or None."""
    template = ("%s" + "".join(f", {to_json(name)}: %s" for name in columns) + "}\n").encode()
    heads = [line.strip()[:-1] for line in lines]
    return b"".join(map(template.__mod__, zip(heads, *map(_each_as_json, columns.values()), strict=False)))


def _each_as_json(numbers: Sequence[Any]) -> list[bytes]:
    array = msgspec.json.encode(numbers)
    if b"e" in array or b"0.0000" in array:  # the two libraries write extremes differently
        array = to_json(numbers).replace(" ", "").encode()
    return array[1:-1].split(b",")


@functools.cache
def _decoder(field: str, added: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    # No JSON value is of the type `UnsetType`, so a record with one of those fields is refused.
    absent = [(f"_{at}", msgspec.UnsetType, msgspec.field(default=msgspec.UNSET, name=n)) for at, n in enumerate(added)]
    fields = [("text", msgspec.Raw, msgspec.field(name=field)), *absent]
    return msgspec.json.Decoder(msgspec.defstruct("Record", fields, gc=False))
