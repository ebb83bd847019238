"""A cue, and what it is held to."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple

from lm.errors import InputError
from reducer.budget import Budget, check_count

MAX_CUE_CHARS = 10_000
DEFAULT_EXTEND = 0.5  # the command's, from Netflix's timed-text guide
TOUCHING = 0.13  # seconds between two cues: up to three frames


class Cue(NamedTuple):
    start: float  # in seconds
    end: float
    text: str  # with its tags and line breaks
    track: str = ""  # such as a style and a layer. No sentence runs from one track to another
    speaker: str = ""
    is_dialogue: bool = True  # anything else is left alone
    is_placed: bool = False  # by hand, to suit the picture, so it is only listed


class ReducedCue(NamedTuple):
    text: str
    cuts: list[tuple[int, int]]  # the spans that went, in the cue's text without its tags
    status: str = "ok"
    problem: str = ""  # how it still misses its limit, or why it should be read
    risk: float = 0.0  # that a sentence which it is part of is broken or false
    start: float = 0.0
    end: float = 0.0
    actions: tuple[str, ...] = ()  # of "extended", "moved", "cut", "rewrapped" and "listed"
    speeds: tuple[float | None, float | None] = (None, None)  # before and after, in characters a second
    riskiest_cut: tuple[int, int] | None = None  # of its riskiest sentence, if that is one of its own `cuts`
    doubt: str | None = None  # what that sentence's riskiest cut most endangers: "grammar" or "meaning"
    shifts: tuple[int, int] = (0, 0)  # the characters by which moving words took its start and end along the speech


@dataclass(frozen=True)
class Screen:
    """How much a viewer can read, how a cue is laid out, and what may be done besides cutting."""

    max_cps: float | None = None
    line_width: int = 42
    max_lines: int = 2
    extend: float = 0.0  # the most seconds that a fast cue may gain
    move_words: bool = False
    rewrap: bool = False  # even the cues that lose no word
    time_step: float = 0.001  # a new end is a multiple of this

    def __post_init__(self) -> None:
        if self.max_cps is not None and not (isinstance(self.max_cps, Real) and 0 < self.max_cps < math.inf):
            raise InputError(f"--max-cps must be a number above 0, not {self.max_cps!r}")
        if not (isinstance(self.extend, Real) and 0 <= self.extend < math.inf):
            raise InputError(f"--extend must be a number of seconds, 0 or more, not {self.extend!r}")
        if self.extend and not self.max_cps:
            raise InputError("--extend gives time to cues that are too fast, so it needs --max-cps")
        if not (isinstance(self.time_step, Real) and 0.001 <= self.time_step <= 1):
            raise InputError(f"time_step must be from 0.001 to 1, not {self.time_step!r}")
        check_count("--line-width", self.line_width)
        check_count("--max-lines", self.max_lines)


def check_cues(cues: Sequence[Cue]) -> None:
    for number, cue in enumerate(cues, 1):
        if cue.is_dialogue and len(cue.text) > MAX_CUE_CHARS:
            raise InputError(f"cue {number}: longer than the limit of {MAX_CUE_CHARS:,} characters")


def split_options(options: Mapping[str, Any]) -> tuple[Budget, Screen]:
    """Check a call's options, and part those of any text from those of subtitles."""
    on_screen = {field.name for field in fields(Screen)}
    screen = Screen(**{name: value for name, value in options.items() if name in on_screen})
    for name in ("ratio", "max_words", "max_chars") if screen.max_cps else ():
        if options.get(name) is not None:
            raise InputError(f"give one limit, not --max-cps and --{name.replace('_', '-')}")
    return Budget(**{name: value for name, value in options.items() if name not in on_screen}), screen
