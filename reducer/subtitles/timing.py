"""Keeping a fast cue on screen for longer. Times are worked out in whole milliseconds."""

import math
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

from reducer.subtitles.cues import Cue
from reducer.subtitles.limits import Limits

GAP, LONGEST = 84, 7000  # two frames before the next cue; and a cue's whole time


def extended(cues: Sequence[Cue], every: Sequence[Cue], limits: Limits) -> list[Cue]:
    """Each fast cue with all the time that it may take. `every` has the file's cues, dialogue or not."""
    screen = limits.screen
    if not (screen.extend and screen.max_cps):
        return list(cues)
    spoken, tracks = sorted(_ms(cue.start) for cue in every if cue.is_dialogue), defaultdict(list)
    for cue in [*cues, *(cue for cue in every if not cue.is_dialogue)]:
        tracks[cue.track].append(_ms(cue.start))
    for starts in tracks.values():
        starts.sort()

    def latest(cue: Cue) -> Cue:
        start, end = _ms(cue.start), _ms(cue.end)
        # In another track, what overlaps it already is no neighbour, and neither is a sign.
        following = min(_first(tracks[cue.track], start + 1), _first(spoken, end))
        last = min(end + _ms(min(screen.extend, LONGEST)), start + LONGEST, following - GAP)
        last -= last % _ms(screen.time_step)
        return cue._replace(end=last / 1000) if last > end > start else cue

    return [latest(cue) if limits.is_too_long(cue) else cue for cue in cues]


def needed_end(cue: Cue, limits: Limits) -> float:
    """The earliest at which the cue is slow enough."""
    assert limits.screen.max_cps
    step, end = _ms(limits.screen.time_step), cue.start + limits.length(cue.text) / limits.screen.max_cps
    return math.ceil(end * 1000 / step - 1e-6) * step / 1000


def _first(starts: list[int], earliest: int) -> int:
    at = bisect_left(starts, earliest)
    return starts[at] if at < len(starts) else sys.maxsize


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
