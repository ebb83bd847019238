"""Measuring a cue against its limits."""

import math
from typing import NamedTuple

from reducer.budget import Budget
from reducer.prose.spans import width
from reducer.subtitles.cues import Cue, Screen
from reducer.subtitles.markup import reading_length, shares_a_line, shown


class Limits(NamedTuple):
    budget: Budget
    screen: Screen

    @property
    def in_words(self) -> bool:
        return self.budget.max_words is not None

    @property
    def hard(self) -> int | None:
        return self.budget.max_words or self.budget.max_chars

    def but_for_ratio(self) -> tuple[Screen, int | None, bool]:
        """All that bears on a cue's time, its lines and its problems."""
        return self.screen, self.hard, self.in_words

    def length(self, raw: str) -> int:
        text = shown(raw)
        if self.in_words:
            return len(text.split())
        # A reading speed leaves line breaks out. For the other limits, each stands for a space.
        return reading_length(text) + (0 if self.screen.max_cps else text.strip().count("\n"))

    def most(self, cue: Cue) -> int:
        if self.screen.max_cps:
            return math.floor(self.screen.max_cps * max(cue.end - cue.start, 0) + 1e-6)
        return self.hard or math.ceil((self.budget.ratio or 1) * self.length(cue.text) - 1e-6)

    def is_too_long(self, cue: Cue) -> bool:
        return self.length(cue.text) > self.most(cue)

    def length_problem(self, cue: Cue, *, tried: bool = True) -> str:
        if not (self.screen.max_cps or self.hard) or not self.is_too_long(cue):
            return ""
        if self.hard:
            return f"{'still ' * tried}has {self.length(cue.text)} {'words' if self.in_words else 'characters'}"
        if cue.end <= cue.start:
            return "ends no later than it starts"
        return f"{'still ' * tried}too fast, at {speed(cue)} characters a second"

    def layout_problem(self, raw: str) -> str:
        lines, screen = list(filter(None, map(str.strip, shown(raw).split("\n")))), self.screen
        if len(lines) > screen.max_lines or max(map(width, lines), default=0) > screen.line_width:
            return f"does not fit in {screen.max_lines} line(s) of {screen.line_width}"
        return "has two speakers on one line" if shares_a_line(raw) else ""


def speed(cue: Cue) -> float | None:
    """In characters a second, rounded up so that a cue which is too fast never seems to be at its limit."""
    seconds = cue.end - cue.start
    return math.ceil(10 * reading_length(shown(cue.text)) / seconds - 1e-6) / 10 if seconds > 0 else None
