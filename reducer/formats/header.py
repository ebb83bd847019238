"""A table's header: which row it is, and the names of its columns. CSV, workbooks and Parquet share it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lm.errors import InputError
from reducer.formats.block import field_advice, line_end, to_json, unused_name

HEADER_WITHIN_LINES = 100
NO_DELIMITER = "\0"  # never in decoded text
_VALUE = re.compile(r"[-+]?\d[\d.,:/ %-]*|\S+ .*[.!:…]|\S+:")  # a number, date, sentence or label: no column's name


@dataclass(frozen=True)
class Header:
    names: list[str]
    delimiter: str = ","
    row: str = ""
    title: str = ""  # whatever stands above it
    marked: bool = False  # the file has a byte-order mark, by which spreadsheets know its encoding

    @property
    def line_end(self) -> str:
        return line_end(self.row) or "\n"

    @property
    def splits_at(self) -> str:
        """A lone column is saved with bare commas wherever the list separator is a semicolon."""
        return NO_DELIMITER if len(self.names) == 1 else self.delimiter

    @property
    def spaced(self) -> bool:
        """A space follows each delimiter, as in a table typed by hand, and is no part of the next cell."""
        return self.row.count(self.delimiter + " ") == self.row.count(self.delimiter) > 0

    @cached_property
    def keys(self) -> list[str]:
        """The names as a JSON object has them: one that is repeated takes its column's number."""
        keys: dict[str, None] = {}
        names = set(self.names)
        for position, name in enumerate(self.names, 1):
            if name in keys:
                name = unused_name(f"{name}_{position}", lambda each: each in keys or each in names)
            keys[name] = None
        return list(keys)

    def position(self, name: str, source: str) -> int:
        """Of the column that has this name, in another case if need be."""
        keys = list(map(column_key, self.names))
        if column_key(name) not in keys:
            found = to_json(self.names)[1:-1]
            raise InputError(f"{source}: no column {name!r} (it has {found:.200}); {field_advice([name])}")
        return self.names.index(name) if name in self.names else keys.index(column_key(name))

    def new_name(self, name: str) -> str:
        """Spreadsheets and databases do not tell columns apart by case."""
        return unused_name(name, self._taken.__contains__)

    @cached_property
    def _taken(self) -> set[str]:
        return set(map(column_key, self.keys))


class Candidate(NamedTuple):
    """A row near the top, as one delimiter parts it."""

    number: int
    row: str
    names: list[str]
    delimiter: str

    @property
    def filled(self) -> int:
        return sum(map(bool, self.names))

    @property
    def has_values(self) -> bool:
        return any(map(_VALUE.fullmatch, self.names))


def choose_header(name: str, rows: list[Candidate], fields: Sequence[str]) -> Candidate:
    """The first row that names every field, unless it is a row of data."""
    wanted = set(map(column_key, fields))
    found = next((row for row in rows if wanted <= set(map(column_key, row.names))), None)
    if found and not _is_data(found, rows):
        return found
    likeliest = max(rows[:12], key=lambda row: row.filled - row.has_values).names if rows else []
    raise InputError(
        f"{name}: no header row names the column {' and '.join(map(repr, fields))} "
        f"(found {to_json(likeliest)[1:-1]:.200}); {field_advice(fields)}"
    )


def _is_data(found: Candidate, rows: list[Candidate]) -> bool:
    """Whether a row above is a header, where only titles and notes may stand."""
    filled, has_values = found.filled, found.has_values
    blank = {*range(1, found.number)} - {row.number for row in rows if row.row.strip(",;|\t\r\n ")}
    for above in (row for row in rows if row.number < found.number):
        if above.delimiter + " " in above.row and above.delimiter + " " not in found.row:  # a title with a comma
            continue
        if has_values and above.filled > 1 and len(above.names) >= filled:
            return True
        named = above.filled > 1 or (above.names[0].isidentifier() and above.names[0].islower())
        adjoins = above.number + 1 not in blank
        if named and adjoins and above.filled >= filled and not above.has_values:
            return True
    return False


def column_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
