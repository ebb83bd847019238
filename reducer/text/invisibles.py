"""Invisible characters that stand where a space should, and would make two words look like one."""

import functools
import re

import numpy as np

from native.hashing import find_all
from native.text.kinds import SIGN
from reducer.text.alphabet import from_points
from reducer.text.tables import keys_of, tables

_LONGEST_SYLLABLE = 7
_INVISIBLE = (
    "\0-\x08\x0e-\x1a\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U000e0000-\U000e01ef"
)
_GAP = re.compile(f"[{_INVISIBLE}]+")
_RUN = re.compile(f"[\\w\u0300-\u036f{_INVISIBLE}]+")
_PAUSES = tuple(",.;:!?…")


def show_spaces(text: str, points: np.ndarray) -> np.ndarray:
    """The text's `points`, with a space for each invisible character that parts two words. Others stay hidden."""
    # The patterns are slow, so they see no letters or spaces, and then only the words that hold a gap.
    signs = np.flatnonzero(tables().alphabet.kind.take(points, mode="clip") >= SIGN)
    breaks, end = [], 0
    for gap in _GAP.finditer(from_points(points[signs])):
        for at in signs[gap.start() : gap.end()].tolist():
            if at >= end:
                start, end = max(text.rfind(" ", end, at), end), text.find(" ", at) + 1 or len(text)
                for run in _RUN.finditer(text, start, end):
                    if _GAP.search(run[0]):
                        after_pause = text.endswith(_PAUSES, 0, run.start())
                        breaks += [run.start() + place for place in _breaks(run[0], after_pause)]
    if breaks:
        points = points.copy()
        points[breaks] = ord(" ")
    return points


@functools.lru_cache(1 << 12)
def _breaks(run: str, after_pause: bool) -> list[int]:
    """Pieces are joined into the longest syllables that they spell, so that a soft hyphen inside one parts nothing."""
    gaps, pieces = [gap.start() for gap in _GAP.finditer(run)], _GAP.split(run)
    reach = min(_LONGEST_SYLLABLE, len(pieces))
    joined = ["".join(pieces[at : at + count]) for at in range(len(pieces)) for count in range(1, reach + 1)]
    known = (find_all(tables().spelling.traits, keys_of(joined)) > 0).reshape(-1, reach).tolist()
    breaks, at, before = [], int(not pieces[0]), (False, False)
    while at < len(pieces) and pieces[at]:
        count = max((count for count in range(reach) if known[at][count]), default=0)
        is_known = known[at][count]
        is_accented = is_known and not joined[at * reach + count].isascii()
        # Letters without accents may be part of a foreign word or an address.
        parted = is_accented or before[1] or (is_known and before[0])
        if at and parted and (pieces[at - 1] or after_pause):
            breaks.append(gaps[at - 1])
        at, before = at + count + 1, (is_known, is_accented)
    return breaks
