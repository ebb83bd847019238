"""Writing a cue again: its tags and marks go back among the words that are left, and those are wrapped."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from native.guards.cues import LEADS
from reducer.prose.spans import width
from reducer.prose.weaving import weave
from reducer.subtitles.cues import Screen
from reducer.subtitles.markup import NEVER_CUT, shown, split_at_spaces
from reducer.subtitles.passages import Placed
from reducer.task import Task

TIE = "\0"  # in place of a space at which a line should not break
_TIED, _AFTER_COMMA, _AFTER_STOP, _NEW_LINE = 600, -250, -500, 1e9
_BEFORE_A_TRAILER = re.compile(r"(?<=\w) (?=(?:này|ấy|kia|gì|nào|nữa|nhé|ạ)\b)")


@dataclass(slots=True)
class _Chunk:
    """What stands between two places where a line may break."""

    raw: str
    break_cost: int = 0  # after it


def tie(task: Task, cells: list[str]) -> None:
    """Mark the spaces inside a word or a label, after a word that leads into the next, and before one that trails."""
    batch = task.batch
    tied = np.ones(len(batch.tokens.end), np.bool_)
    tied[batch.word_tokens[1:] - 1] = task.cues & LEADS != 0
    text = "\n".join(batch.texts)
    matches = [*NEVER_CUT.finditer(text), *_BEFORE_A_TRAILER.finditer(text)]
    for place in [*batch.tokens.end[tied].tolist(), *(at for match in matches for at in range(*match.span()))]:
        if cells[place] == " ":
            cells[place] = TIE


def lay_out(lines: Sequence[Placed], cells: Sequence[str], screen: Screen) -> str:
    """`cells` has what became of each character of the passage: nothing, or itself, perhaps after a space."""
    turns = _turns(lines, cells)
    wrapped = [line for turn in turns for line in _wrap(turn, screen.line_width)]
    if len(wrapped) > screen.max_lines and len(turns) > 1 and not any(each.line.names_speaker for each in lines):
        shared = _wrap([chunk for turn in turns for chunk in turn], screen.line_width)
        wrapped = shared if len(shared) <= screen.max_lines else wrapped
    return "\n".join(wrapped)


def _turns(lines: Sequence[Placed], cells: Sequence[str]) -> list[list[_Chunk]]:
    turns: list[list[_Chunk]] = [[]]
    waiting, spaced = "", True  # opening tags and marks wait for the word that they stand before
    for line, at, new_turn in lines:
        if new_turn and turns[-1]:
            turns.append([])
        chunks = turns[-1]
        waiting += line.lead
        own = cells[at : at + len(line.words)]
        spaced |= not chunks or cells[at - 1] != "" or len(next(filter(None, own), "")) > 1
        for raw, space in split_at_spaces(weave(line.source, line.prose, own), f" {TIE}"):
            if word := shown(raw):
                if spaced:
                    chunks.append(_Chunk(""))
                chunks[-1].raw += waiting + raw
                chunks[-1].break_cost = _AFTER_STOP if word[-1] in ".!?" else _AFTER_COMMA * (word[-1] in ",;:")
                waiting, spaced = "", False
            elif raw.startswith("</") and chunks and not waiting:
                chunks[-1].raw += raw
            else:
                waiting += raw
            spaced |= bool(space)
            if space == TIE and chunks:
                chunks[-1].break_cost = _TIED
        if not chunks and (line.words or not shown(waiting)):
            waiting += line.trail.lstrip()
            continue
        if not chunks:
            chunks.append(_Chunk(""))
        chunks[-1].raw += (waiting + line.trail).rstrip()
        waiting = ""
    turns = list(filter(None, turns)) or [[_Chunk("")]]
    turns[-1][-1].raw += waiting  # from a last line of nothing but tags
    return turns


def _wrap(chunks: list[_Chunk], limit: int) -> list[str]:
    """The fewest lines, as even as the sense allows. A chunk wider than the limit has a line to itself."""
    whole = " ".join([chunk.raw for chunk in chunks])
    if width(shown(whole)) <= limit:
        return [whole]
    widths = [width(shown(chunk.raw)) + 1 for chunk in chunks]
    costs, starts = [0.0] + [math.inf] * len(chunks), [0] * (len(chunks) + 1)
    for start in range(len(chunks)):
        slack = limit + 1
        for end in range(start + 1, len(chunks) + 1):
            slack -= widths[end - 1]
            if slack < 0 and end > start + 1:
                break
            cost = costs[start] + _NEW_LINE + slack * slack + chunks[end - 1].break_cost
            if cost < costs[end]:
                costs[end], starts[end] = cost, start
    lines, end = [], len(chunks)
    while end:
        lines.append(" ".join([chunk.raw for chunk in chunks[starts[end] : end]]))
        end = starts[end]
    return lines[::-1]
