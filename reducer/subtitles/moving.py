"""Moving a few words of a sentence from a fast cue to a neighbour that has room."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from native.text.kinds import TAGS
from reducer.prose.spans import Prose, width
from reducer.subtitles.cues import TOUCHING, Cue
from reducer.subtitles.limits import Limits
from reducer.subtitles.markup import shown
from reducer.subtitles.passages import Passage, Placed
from reducer.text.analysis import Batch

_MOST_CHARS = 20
_STILL_FAST, _MOVE = 1000, 10  # and each character that moves costs 1, unless it ends at a pause
_PAUSES = ",;:"
_NEVER_PASSED = re.compile(r"[.!?…\[\]()\"“”«»]")


def phrase_breaks(batch: Batch, cells: Sequence[str]) -> list[bool]:
    """For each character, whether it is a space at which a cue may end: a line may, and a phrase starts next."""

    def tagged(names: str) -> np.ndarray:
        return np.isin(batch.tags, [TAGS.index(name) for name in names.split()])

    # Modifiers, even verbs, follow their noun, and determiners come before it.
    opens = tagged("E C Cc R L")[1:] | (tagged("V")[:-1] & tagged("N Np Nc M")[1:])
    opens |= tagged("P Np A")[:-1] & tagged("V")[1:]
    opens = (opens & ~tagged("E C Cc R L M Nc T")[:-1]) | tagged("CH")[:-1]
    places = set(batch.words.end[:-1][opens].tolist())
    return [cell == " " and place in places for place, cell in enumerate(cells)]


def move_words(
    passage: Passage, breaks: Sequence[bool], cues: Sequence[Cue], free: Sequence[bool], limits: Limits
) -> list[list[Placed]]:
    """Each cue's lines, such that the most cues fit. A cue that gives or takes a word always fits.

    `breaks` are the passage's `phrase_breaks`. Only `free` cues take part.
    """
    own, screen = passage.cues, limits.screen
    # For each boundary, how far it may shift, and the cost of that.
    shifts = [{0: 0}] * (len(own) + 1)
    for at in range(1, len(own)):
        if free[at - 1] and free[at] and _may_trade(cues[at - 1], cues[at], own[at - 1], own[at]):
            shifts[at] = _shifts(passage.text, breaks, own[at - 1][-1], own[at][0])

    best: dict[int, tuple[int, list[int]]] = {0: (0, [0])}
    for cue, lines, choices in zip(cues, own, shifts[1:], strict=True):
        size = width(" ".join([each.line.words for each in lines]))
        most, fast, paths = limits.most(cue), limits.is_too_long(cue), []
        # It takes no more than can be wrapped, and it is read without the space at which it is.
        most += most >= screen.line_width and screen.max_lines > 1
        most = min(most, max(size, screen.max_lines * screen.line_width - (screen.max_lines - 1) * _MOST_CHARS // 2))
        for before, (cost, path) in best.items():
            for after, price in choices.items():
                if not (before or after):
                    paths.append((cost + _STILL_FAST * fast, [*path, after]))
                    continue
                moved = [each.line.words for each in _shifted(passage.text, lines, before, after)]
                if len(" ".join(moved).split()) > 1 and all(moved) and width(" ".join(moved)) <= most:
                    paths.append((cost + price, [*path, after]))
        best = {path[-1]: (cost, path) for cost, path in sorted(paths, reverse=True)}
    return [
        _shifted(passage.text, lines, before, after) if before or after else lines
        for lines, (before, after) in zip(own, pairwise(best[0][1]), strict=True)
    ]


def _may_trade(first: Cue, second: Cue, above: list[Placed], below: list[Placed]) -> bool:
    """Whether one voice surely goes on, in the same tags."""
    if not (above and below and -1e-6 <= second.start - first.end <= TOUCHING and below[0].line.words[:1].islower()):
        return False
    lead, trail = above[0].line.lead, below[-1].line.trail
    lines = [each.line for each in (*above, *below)]
    return (
        (below[0].line.lead, above[-1].line.trail) == (lead, trail)
        and not shown(lead + trail)
        and not any(each.new_turn and each.line.names_speaker for each in (*above, *below))
        and all(not line.prose.spans and line.lead in ("", lead) and line.trail in ("", trail) for line in lines)
    )


def _shifts(text: str, breaks: Sequence[bool], above: Placed, below: Placed) -> dict[int, int]:
    edge, shifts = below.start - 1, {0: 0}
    for at in range(above.start + 1, below.start + len(below.line.words) - 1):
        words = text[min(at, edge) : max(at, edge)]
        if at == edge or not breaks[at] or width(words) > _MOST_CHARS or _NEVER_PASSED.search(text[at - 1] + words):
            continue
        # A cue that ended at a pause still does, and no word is stranded beyond one.
        if text[at - 1] in _PAUSES and " " in words.strip():
            shifts[at - edge] = _MOVE
        elif {*_PAUSES}.isdisjoint(text[min(at, edge) - 1] + words):
            shifts[at - edge] = _MOVE + width(words)
    return shifts


def _shifted(text: str, lines: list[Placed], before: int, after: int) -> list[Placed]:
    shifted = []
    for number, (line, start, new_turn) in enumerate(lines):
        first, end = start + before * (number == 0), start + len(line.words) + after * (number == len(lines) - 1)
        words = text[first:end]
        shifted.append(Placed(line._replace(source=words, prose=Prose(0, len(words), words)), first, new_turn))
    return shifted
