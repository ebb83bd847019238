"""A cue, and what it is held to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple

from lm.errors import InputError
from reducer.budget import Budget, check_count

MAX_CUE_CHARS = 10_000


class Cue(NamedTuple):
    start: float  # in seconds
    end: float
    text: str  # with its tags and line breaks


class ReducedCue(NamedTuple):
    text: str
    cuts: list[tuple[int, int]]  # the spans that went, in the cue's text without its tags
    status: str = "ok"
    problem: str = ""  # how it still misses its limit, or why it should be read
    risk: float = 0.0  # that a sentence which it is part of is broken or false


@dataclass(frozen=True)
class Screen:
    """How much a viewer can read, and how a shortened cue is laid out."""

    max_cps: float | None = None
    line_width: int = 42
    max_lines: int = 2

    def __post_init__(self) -> None:
        if self.max_cps is not None and not (isinstance(self.max_cps, Real) and 0 < self.max_cps < math.inf):
            raise InputError(f"--max-cps must be a number above 0, not {self.max_cps!r}")
        check_count("--line-width", self.line_width)
        check_count("--max-lines", self.max_lines)


def split_options(options: Mapping[str, Any]) -> tuple[Budget, Screen]:
    """Check a call's options, and part those of any text from those of subtitles."""
    on_screen = {field.name for field in fields(Screen)}
    screen = Screen(**{name: value for name, value in options.items() if name in on_screen})
    for name in ("ratio", "max_words", "max_chars") if screen.max_cps else ():
        if options.get(name) is not None:
            raise InputError(f"give one limit, not --max-cps and --{name.replace('_', '-')}")
    return Budget(**{name: value for name, value in options.items() if name not in on_screen}), screen
