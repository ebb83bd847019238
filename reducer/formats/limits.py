"""A record's own length, from the field that --limit-field names."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from lm.errors import InputError
from reducer.budget import LENGTHS
from reducer.formats.block import Block, Parsed, Records, Reject
from reducer.formats.header import column_key

_UNIT_NAMES = {
    "max_chars": re.compile(r"\b(?:(?:max|n|num)?char(?:acter)?s?|k[ýíyi] t[ựu])\b"),
    "max_words": re.compile(r"\b(?:(?:max|n|num)?words?|wordcount|syllables?|s[ốo] t[ừu])\b"),
    "ratio": re.compile(r"\b(?:(?:max)?ratio|share|fraction|t[ỷỉyi] l[ệe])\b"),
}
_NAME_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_BEYOND_ANY_TEXT = 10**9


class Limit(NamedTuple):
    unit: str  # one of LENGTHS
    length: float
    own: bool = True  # it is the record's, and not the option's


@dataclass(frozen=True)
class LimitField:
    name: str
    unit: str | None  # None leaves it to each value
    usual: Limit | None  # of a record that has none

    @classmethod
    def beside(cls, name: str, options: Mapping[str, Any]) -> Self:
        """The unit is the one that the field is named for, or else that of the length among the other `options`."""
        usual = next((Limit(unit, options[unit], own=False) for unit in LENGTHS if unit in options), None)
        words = column_key(_NAME_BREAK.sub(" ", name))
        named = next((unit for unit, pattern in _UNIT_NAMES.items() if pattern.search(words)), None)
        return cls(name, named or (usual.unit if usual else None), usual)

    def added(self, block: Block, parsed: Parsed, reject: Reject) -> Parsed:
        """The records whose limit is sound, with the limits as their last column."""
        if not isinstance(block, Records):
            raise InputError("--limit-field is for records (JSON, JSONL, CSV, TSV, .xlsx or Parquet), not for text")
        limits: list[Limit | None] = []
        for record, text, value in zip(parsed.records, parsed.columns[0], block.values(parsed, self.name), strict=True):
            try:
                limits.append(self._read(value, text))
            except ValueError as error:
                block.fault(record[0], str(error), reject)
                limits.append(None)
        return Parsed([*parsed.columns, limits], parsed.records).only(limits)

    def _read(self, value: object, text: str) -> Limit:
        written = "" if value is None or value != value else str(value).strip()
        if not written:
            if self.usual or not text.strip():
                return self.usual or Limit("ratio", 1, own=False)
            raise ValueError(f"no limit in {self.name!r}; --max-chars, --max-words or --ratio gives such records one")
        number, percent = math.nan, written.endswith("%")
        with suppress(ValueError):
            number = float(written.removesuffix("%").replace(",", ".")) / (100 if percent else 1)
        thousands = isinstance(value, str) and _THOUSANDS.fullmatch(written)
        if not self.unit and number == 1 and (thousands or written == "1"):
            raise ValueError(
                f"the limit in {self.name!r} is {written!r}, which may be a ratio or a count; "
                "write 100%, or give the unit with --ratio or --max-chars"
            )
        unit = self.unit or ("ratio" if percent or number <= 1 else "max_chars")
        if unit == "ratio" and 0 < number <= 1:
            return Limit(unit, number)
        if unit != "ratio" and number >= 1 and number.is_integer() and not (percent or thousands):
            return Limit(unit, min(int(number), _BEYOND_ANY_TEXT))
        whole, share = "a whole number from 1 up, without separators", "a ratio above 0 and at most 1"
        wanted = share if self.unit == "ratio" else whole if self.unit else f"{whole}, or {share}"
        raise ValueError(f"the limit in {self.name!r} is {written!r:.40}, but must be {wanted}")
