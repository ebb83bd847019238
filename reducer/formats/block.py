"""What the formats have in common."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count
from typing import Any, NamedTuple

from lm.errors import InputError
from reducer.formats.sources import Source

# Told of each bad record, by file, line and cause. If it returns, the record is left out.
Reject = Callable[[str], None]
Columns = Mapping[str, Sequence[Any]]  # that records gain: texts, numbers or None

to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def refuse(problem: str) -> None:
    raise InputError(problem)


def check_problems(problems: Sequence[str], skip_bad: bool) -> None:
    if problems and not skip_bad:
        refuse(f"{problems[0]} (--skip-bad goes on without such records)")


def log_skipped(problems: Sequence[str]) -> None:
    for problem in problems:
        logging.getLogger(__name__).warning("skipped %s", problem)


def field_advice(fields: Sequence[str]) -> str:
    return "see --field" if list(fields) == ["text"] else "--help lists --field or the other options that name one"


def unused_name(name: str, is_taken: Callable[[str], bool]) -> str:
    """One of our fields, numbered if the user has one of that name."""
    return next(each for each in chain([name], (f"{name}_{number}" for number in count(2))) if not is_taken(each))


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def rows_of(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class Parsed(NamedTuple):
    columns: list[list[Any]]  # for each field that was asked for, its text in each record
    records: list[Any]  # whatever the format needs to write each record out again

    def only(self, wanted: Sequence[object]) -> "Parsed":
        return Parsed([list(compress(each, wanted)) for each in self.columns], list(compress(self.records, wanted)))


@dataclass
class Block(ABC):
    """Some consecutive records of one source. It can be pickled, so that a worker parses and writes it."""

    size: int  # in characters
    source: Source | None = field(default=None, kw_only=True)  # in a job, with the format that it turned out to have

    @abstractmethod
    def parse(self, reject: Reject) -> Parsed: ...

    def parse_as_utf8(self) -> Parsed | None:
        """The same with the texts as bytes, where that is quicker and no record is bad."""
        return None

    @abstractmethod
    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        """Each record as a JSON object, with more fields."""

    def with_columns(self, parsed: Parsed, columns: Columns, format: str) -> Any:
        """The records with more cells, as text; or a draft for one of the WRITERS, which may be bytes."""
        return self.as_jsonl(parsed, rows_of(columns))

    def formats(self, parsed: Parsed) -> list[str]:
        """For each record, how its text is read."""
        return ["text"] * len(parsed.records)

    def numbered(self, parsed: Parsed, names: Sequence[str]) -> Iterable[tuple[str, str]]:
        """Those of our fields that a record has already, each with the name that ours is given."""
        return ()

    def as_text(self, parsed: Parsed, reductions: Sequence[str]) -> str:
        """A line for each record."""
        return "".join([text.replace("\r\n", " ").replace("\r", " ").replace("\n", " ") + "\n" for text in reductions])

    def verbatim(self, parsed: Parsed) -> str:
        """The records' own texts."""
        return self.as_text(parsed, parsed.columns[0])


@dataclass
class Records(Block):
    """A block whose records have fields. Each parsed record opens with its number."""

    name: str
    lists: bool = field(default=False, kw_only=True)  # a field may hold a list of texts

    @abstractmethod
    def values(self, parsed: Parsed, name: str) -> list[Any]:
        """What each record holds in another field, if anything."""

    def fault(self, number: int, cause: str, reject: Reject) -> None:
        reject(f"{self.name} line {number}: {cause}")
