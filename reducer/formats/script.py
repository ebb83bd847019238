"""What a file of subtitles is parsed into, whatever its format."""

import re
from typing import NamedTuple

from lm.errors import InputError
from reducer.subtitles.cues import MAX_CUE_CHARS, Cue


class Located(NamedTuple):
    cue: Cue
    label: str  # its number or identifier
    times: int  # the index of its line of times
    end: tuple[int, int]  # where its end is written in that line
    first: tuple[int, int]  # the line and column at which its text starts
    last: tuple[int, int]  # and ends
    style: str = ""  # in SubStation


class Script(NamedTuple):
    cues: list[Located]
    strays: list[int]  # the lines that open text which no player shows


def check_size(text: str, place: str) -> None:
    if len(text.strip()) > MAX_CUE_CHARS:
        raise InputError(f"{place}: a cue may have at most {MAX_CUE_CHARS:,} characters")


def clock(seconds: float, *, hours: int = 2, point: str = ",", digits: int = 3) -> str:
    """`hours` is their fewest digits; with none, they are left out of the first hour."""
    whole, fraction = divmod(round(abs(seconds) * 10**digits), 10**digits)
    opening = f"{whole // 3600:0{hours or 2}}:" if hours or whole >= 3600 else ""
    return f"{'-' * (seconds < 0)}{opening}{whole // 60 % 60:02}:{whole % 60:02}{point}{fraction:0{digits}}"


def clock_like(seconds: float, written: str, digits: int) -> str:
    """A time in the form of the one that it replaces."""
    shape = re.fullmatch(r"(?:(\d+):)?\d+:\d+([,.])\d+", written)
    if not shape:
        return clock(seconds, digits=digits, point="," if digits == 3 else ".")
    return clock(seconds, hours=len(shape[1] or ""), point=shape[2], digits=digits)
