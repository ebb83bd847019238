"""JSON: a record is an object, on a line of its own or in an array."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reducer.formats.block import Block, Columns, Parsed, Records, Reject, field_advice, to_json, unused_name
from reducer.formats.decoding import CHUNK_BYTES
from reducer.formats.json_values import read_values
from reducer.formats.undecoded import characters_in

_decoder = json.JSONDecoder(strict=False)  # not strict: a bare tab in a string is harmless
_scan = _decoder.scan_once  # type: ignore[attr-defined]
_ENDS = ("\n", "\r\n", "")


@dataclass
class JsonBlock(Records):
    numbers: Sequence[int]  # of the line on which each record starts
    lines: Sequence[str]
    fields: Sequence[str]

    def parse(self, reject: Reject) -> Parsed:
        records, first, last = [], self.fields[0], self.fields[-1]
        for number, line in zip(self.numbers, self.lines, strict=True):
            try:  # the usual line, at half the cost of the checks
                record, end = _scan(line, 0)
                if type(record[first]) is type(record[last]) is str and len(self.fields) <= 2 and line[end:] in _ENDS:
                    records.append((number, line, record))
                    continue
            except (StopIteration, ValueError, RecursionError, KeyError, TypeError):
                if line.isspace():
                    continue
            try:
                records.append((number, line, self._checked(line)))
            except ValueError as error:
                self.fault(number, str(error), reject)
        columns = [[record[field] for _, _, record in records] for field in self.fields]
        return Parsed([["" if text is None else text for text in column] for column in columns], records)

    def values(self, parsed: Parsed, name: str) -> list[Any]:
        return [record.get(name) for _, _, record in parsed.records]

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        lines = []
        for (_, line, record), addition in zip(parsed.records, additions, strict=True):
            if record[self.fields[0]] is None:
                addition = {name: [] if isinstance(value, list) else None for name, value in addition.items()}
            lines.append(extended(line, record, addition))
        return "".join(lines)

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        """The same as `as_jsonl` writes, but encoded by column, which takes a third of the time."""
        text_field, names = self.fields[0], columns.keys()
        if not all(record[text_field] is not None and names.isdisjoint(record) for _, _, record in parsed.records):
            return super().with_columns(parsed, columns, format)
        template = "%s" + "".join(f", {to_json(name)}: %s" for name in columns) + "}\n"
        heads = [line.strip()[:-1] for _, line, _ in parsed.records]
        return "".join([template % row for row in zip(heads, *map(_each_as_json, columns.values()), strict=False)])

    def numbered(self, parsed: Parsed, names: Sequence[str]) -> Iterable[tuple[str, str]]:
        ours = frozenset(names)
        records = [record for _, _, record in parsed.records if not ours.isdisjoint(record)]
        return [(name, unused_name(name, each.__contains__)) for name in names for each in records if name in each]

    def _checked(self, line: str) -> dict[str, Any]:
        record = read_object(line)
        for field in self.fields:
            if field not in record:
                found = to_json(list(record))[1:-1]
                raise ValueError(f"no field {field!r} (it has {found:.200}); {field_advice(self.fields)}")
            value = record[field]
            if value is None or value != value:  # Python writes a missing value of pandas as NaN
                record[field] = None
            elif not isinstance(value, str) and not (self.lists and is_list_of_texts(value)):
                raise ValueError(f"field {field!r} holds {to_json(value):.40}, which is not text")
        return record


def read_object(line: str) -> dict[str, Any]:
    """Raises ValueError, with the cause, for a line that is not one."""
    try:
        record = _decoder.decode(line)
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
        raise ValueError(f"not valid JSON ({cause}); each line must be one whole object") from error
    except RecursionError as error:
        raise ValueError("nested too deeply") from error
    if not isinstance(record, dict):
        raise ValueError("not a JSON object; each record must be one, with its text in the --field")
    return record


def extended(line: str, record: dict[str, Any], addition: dict[str, Any]) -> str:
    """Adding to the line as it stands keeps every other value exactly as it was written."""
    if not record.keys().isdisjoint(addition):
        addition = {unused_name(name, record.__contains__): value for name, value in addition.items()}
    return f"{line.strip()[:-1]}, {to_json(addition)[1:]}\n"


def _each_as_json(values: Sequence[Any]) -> Iterable[str]:
    return map(to_json, values) if str in set(map(type, values)) else to_json(values)[1:-1].split(", ")


def is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def read_blocks(name: str, arrivals: Iterable[Sequence[str]], fields: Sequence[str]) -> Iterator[Block | None]:
    number = 1
    for lines in arrivals:
        numbers = range(number, number + len(lines))
        yield JsonBlock(characters_in(lines), name, numbers, lines, fields) if lines else None
        number = numbers.stop


def read_spread_blocks(name: str, arrivals: Iterable[Sequence[str]], fields: Sequence[str]) -> Iterator[Block]:
    """The same for an array, or objects with a field on each line."""
    numbers: list[int] = []
    lines: list[str] = []
    size = 0
    for number, line in read_values(name, arrivals):
        numbers.append(number)
        lines.append(line)
        if (size := size + len(line)) >= CHUNK_BYTES:
            yield JsonBlock(size, name, numbers, lines, fields)
            numbers, lines, size = [], [], 0
    if lines:
        yield JsonBlock(size, name, numbers, lines, fields)
