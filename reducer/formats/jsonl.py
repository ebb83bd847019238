"""JSON Lines: a record is an object on a line of its own."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reducer.formats.block import Block, Parsed, Reject, field_advice, to_json

_from_json = json.JSONDecoder(strict=False).decode  # not strict: a bare tab in a string is harmless


@dataclass
class JsonBlock(Block):
    name: str
    first_line: int
    lines: list[str]
    fields: Sequence[str]
    lists: bool = False  # a field may hold a list of texts

    def parse(self, reject: Reject) -> Parsed:
        records = []
        for number, line in enumerate(self.lines, self.first_line):
            if line.isspace():
                continue
            try:
                records.append((line, self._checked(line)))
            except ValueError as error:
                reject(f"{self.name} line {number}: {error}")
        return Parsed([[record[field] for _, record in records] for field in self.fields], records)

    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        # Adding to the line as it stands keeps every other value exactly as it was written.
        return "".join(
            [
                f"{line.strip()[:-1]}, {to_json(addition)[1:]}\n"
                if record.keys().isdisjoint(addition)
                else to_json(record | addition) + "\n"
                for (line, record), addition in zip(parsed.records, additions, strict=True)
            ]
        )

    def _checked(self, line: str) -> dict[str, Any]:
        try:
            record = _from_json(line)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at column {error.pos + 1}"
            raise ValueError(f"not valid JSON ({cause}); each line must be one whole object") from error
        except RecursionError as error:
            raise ValueError("nested too deeply") from error
        if not isinstance(record, dict):
            raise ValueError("not a JSON object; each line must be one whole object")
        for field in self.fields:
            if field not in record:
                found = to_json(list(record))[1:-1]
                raise ValueError(f"no field {field!r} (it has {found:.200}); {field_advice(self.fields)}")
            value = record[field]
            if not isinstance(value, str) and not (self.lists and _is_list_of_texts(value)):
                raise ValueError(f"field {field!r} holds {to_json(value):.40}, which is not text")
        return record


def _is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def looks_like(line: str) -> bool:
    try:
        return line.startswith('{"') and isinstance(_from_json(line), dict)
    except (ValueError, RecursionError):
        return False


def read_blocks(name: str, arrivals: Iterable[list[str]], fields: Sequence[str]) -> Iterator[Block | None]:
    number = 1
    for lines in arrivals:
        yield JsonBlock(sum(map(len, lines)), name, number, lines, fields) if lines else None
        number += len(lines)
