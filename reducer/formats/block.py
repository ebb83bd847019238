"""What the formats have in common."""

import json
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Any, NamedTuple

from lm.errors import InputError

# Told of each bad record, by file, line and cause. If it returns, the record is left out.
Reject = Callable[[str], None]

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


class Parsed(NamedTuple):
    columns: list[list[str]]  # for each field that was asked for, its text in each record
    records: list[Any]  # whatever the format needs to write each record out again


@dataclass
class Block(ABC):
    """Some consecutive records of one source. It can be pickled, so that a worker parses and writes it."""

    size: int  # in characters

    @abstractmethod
    def parse(self, reject: Reject) -> Parsed: ...

    @abstractmethod
    def as_jsonl(self, parsed: Parsed, additions: Sequence[dict[str, Any]]) -> str:
        """Each record as a JSON object, with more fields."""

    def formats(self, parsed: Parsed) -> list[str]:
        """For each record, how its text is read."""
        return ["text"] * len(parsed.records)

    def numbered(self, parsed: Parsed, names: Sequence[str]) -> Iterable[tuple[str, str]]:
        """Those of our fields that a record has already, each with the name that ours is given."""
        return ()

    def as_text(self, parsed: Parsed, reductions: Sequence[str]) -> str:
        """A line for each record."""
        return "".join([text.replace("\r\n", " ").replace("\r", " ").replace("\n", " ") + "\n" for text in reductions])
