"""Shortening the cues that pass their limits, a sentence at a time even where it runs over several."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from lm.base.lines import in_groups
from lm.errors import InputError
from native.guards.cues import LEADS
from native.text.sentences import SENTENCES, WHOLE_LINES
from reducer.budget import Budget
from reducer.search.method import Method
from reducer.search.slots import fit_slots
from reducer.subtitles.cues import MAX_CUE_CHARS, Cue, ReducedCue, Screen
from reducer.subtitles.layout import TIE, lay_out
from reducer.subtitles.markup import reading_length, shown, width
from reducer.subtitles.passages import Passage, Placed, find_passages
from reducer.subtitles.rolling import carried_lines, fit_rolling
from reducer.task import Task
from reducer.text.analysis import Batch, analyse
from reducer.text.rebuilding import tidied, write

_PASSAGES_AT_ONCE = 1000


class CueFitter:
    def __init__(self, method: Method, budget: Budget, screen: Screen) -> None:
        self._method, self._budget, self._screen = method, budget, screen
        self._in_words = budget.max_words is not None
        self._hard_limit = budget.max_words or budget.max_chars
        # The search takes only its unit from this limit, and `paper` the share of nouns to favour.
        self._searching = budget if self._hard_limit else Budget(max_chars=MAX_CUE_CHARS, keep=budget.keep)

    def fit(self, cues: Sequence[Cue]) -> list[ReducedCue]:
        for number, cue in enumerate(cues, 1):
            if len(cue.text) > MAX_CUE_CHARS:
                raise InputError(f"cue {number}: longer than the limit of {MAX_CUE_CHARS:,} characters")
        carried = carried_lines(cues)
        return self._fit(cues) if carried is None else fit_rolling(cues, carried, self._fit)

    def _fit(self, cues: Sequence[Cue]) -> list[ReducedCue]:
        results = [ReducedCue(cue.text, []) for cue in cues]
        too_long = [self._length(cue.text) > self._limit(cue) for cue in cues]
        passages = find_passages(cues, separate=self._budget.lines) if any(too_long) else iter(())
        wanted = (passage for passage in passages if any(too_long[passage.first : passage.first + len(passage.cues)]))
        for some in in_groups(wanted, _PASSAGES_AT_ONCE):
            for number, result in self._shorten(some, cues, too_long):
                results[number] = result
        return results

    def _length(self, raw: str) -> int:
        text = shown(raw)
        if self._in_words:
            return len(text.split())
        # A reading speed leaves line breaks out. For the other limits, each stands for a space.
        return reading_length(text) + (0 if self._screen.max_cps else text.strip().count("\n"))

    def _limit(self, cue: Cue) -> int:
        if self._screen.max_cps:
            return math.floor(self._screen.max_cps * max(cue.end - cue.start, 0) + 1e-6)
        return self._hard_limit or math.ceil((self._budget.ratio or 1) * self._length(cue.text) - 1e-6)

    def _room(self, cue: Cue, lines: list[Placed]) -> int:
        """The limit on the cue's words alone, once its marks are paid for, in a length that can also be wrapped."""
        words = " ".join([placed.line.words for placed in lines])
        marks = [shown(placed.line.lead + placed.line.trail) for placed in lines]
        if self._in_words:
            return self._limit(cue) - (self._length(cue.text) - len(words.split()))
        screen, written = self._screen, shown(cue.text).split("\n")
        limit = self._limit(cue) + (sum(placed.new_turn for placed in lines) if screen.max_cps else 0)
        if len(written) > screen.max_lines or max(map(width, written)) > screen.line_width:
            longest = min(max(map(width, words.split()), default=0), screen.line_width // 4)
            limit = min(limit, screen.max_lines * screen.line_width - (screen.max_lines - 1) * (longest - 1))
        return limit - sum(map(width, marks))

    def _shorten(
        self, passages: list[Passage], cues: Sequence[Cue], too_long: list[bool]
    ) -> Iterator[tuple[int, ReducedCue]]:
        batch = analyse([passage.text for passage in passages], WHOLE_LINES if self._budget.lines else SENTENCES)
        starts, rooms = [], []
        for passage, offset in zip(passages, batch.text_starts.tolist(), strict=False):
            for number, lines in enumerate(passage.cues, passage.first):
                starts.append(offset + (lines[0].start if lines else 0))
                # A cue with no time at all has a fault in its times, which no cut would mend.
                shortens = too_long[number] and self._limit(cues[number]) > 0
                rooms.append(max(self._room(cues[number], lines), 0) if shortens else -1)
        task = Task(batch, self._searching)
        scores = self._method.scorer.score(task, np.arange(len(task.wholes)))
        kept = fit_slots(task, scores, np.array(starts), np.array(rooms), hard=bool(self._hard_limit))
        cells = _cells(batch, tidied(batch, kept, keep_quotes=True))
        for place in _ties(task).tolist():
            if cells[place] == " ":
                cells[place] = TIE
        foreign = np.zeros(len(cells), np.bool_)
        foreign[batch.tokens.start[batch.is_foreign.repeat(np.diff(batch.word_tokens[batch.bounds]))]] = True
        for passage, offset in zip(passages, batch.text_starts.tolist(), strict=False):
            own = cells[offset : offset + len(passage.text)]
            for number, lines in enumerate(passage.cues, passage.first):
                if too_long[number]:
                    yield number, self._finish(cues[number], lines, passage.text, own, foreign[offset:])

    def _finish(self, cue: Cue, lines: list[Placed], text: str, cells: list[str], strange: np.ndarray) -> ReducedCue:
        start, end = (lines[0].start, lines[-1].start + len(lines[-1].line.words)) if lines else (0, 0)
        foreign = strange[start:end].any()
        status, reduced = "ok", self._write(cue, lines, text, cells)
        if self._hard_limit and self._length(reduced.text) > self._hard_limit and not foreign:
            self._force(text[start:end].split("\n"), self._room(cue, lines), cells, start)
            status, reduced = "fragment", self._write(cue, lines, text, cells)
        if problem := self._problem(cue, reduced):
            return reduced._replace(status="foreign" if foreign else "over", problem=problem)
        return reduced._replace(status=status, problem="no true sentence fits" if status == "fragment" else "")

    def _force(self, turns: list[str], room: int, cells: list[str], at: int) -> None:
        """Reduce each turn of a cue alone, to its share of the room, as any text under a hard limit is reduced."""
        sizes = [len(turn.split()) if self._in_words else width(turn) + 1 for turn in turns]
        for turn, size in zip(turns, sizes, strict=True):
            share = max((room + (not self._in_words)) * size // max(sum(sizes), 1) - (not self._in_words), 1)
            limit = Budget(max_words=share) if self._in_words else Budget(max_chars=share)
            task = Task(analyse([turn]), replace(limit, keep=self._budget.keep, per="line"))
            cells[at : at + len(turn)] = _cells(task.batch, self._method.select(task).kept)[: len(turn)]
            at += len(turn) + 1

    def _write(self, cue: Cue, lines: list[Placed], text: str, cells: list[str]) -> ReducedCue:
        cuts = []
        for line, start, _ in lines:
            at = 0
            for kept, run in groupby(cells[start : start + len(line.words)], bool):
                size = len(list(run))
                if not kept and not text[start + at : start + at + size].isspace():
                    cuts.append((line.start + at, line.start + at + size))
                at += size
        if not cuts and not self._screen.max_cps:
            return ReducedCue(cue.text, [])
        rewrapped = lay_out(lines, cells, self._screen)
        # With nothing cut, it is rewrapped only if that alone makes it slow enough, as doubled spaces go.
        return ReducedCue(rewrapped if cuts or self._length(rewrapped) <= self._limit(cue) else cue.text, cuts)

    def _problem(self, cue: Cue, reduced: ReducedCue) -> str:
        length, screen, lines = self._length(reduced.text), self._screen, shown(reduced.text).split("\n")
        if length > self._limit(cue):
            if screen.max_cps and cue.end <= cue.start:
                return "ends no later than it starts"
            if screen.max_cps:
                return f"still too fast, at {math.ceil(10 * length / (cue.end - cue.start)) / 10} characters a second"
            if self._hard_limit:
                return f"still has {length} {'words' if self._in_words else 'characters'}"
        if reduced.cuts and (len(lines) > screen.max_lines or max(map(width, lines)) > screen.line_width):
            return f"does not fit in {screen.max_lines} line(s) of {screen.line_width}"
        return ""


def _cells(batch: Batch, kept: np.ndarray) -> list[str]:
    """What became of each character of the batch: nothing, or itself, perhaps as a capital or after a space."""
    cells, written, words = [""] * (len(batch.points) + 1), write(batch, kept), batch.words
    opens = np.zeros(len(kept) + 1, np.bool_)
    opens[batch.bounds] = True
    firsts = np.flatnonzero(kept & (opens[:-1] | ~np.roll(kept, 1)))
    lasts = np.flatnonzero(kept & (opens[1:] | ~np.roll(kept, -1)))
    text_starts, reached = set(written.ends.tolist()), 0
    for start, end, place in np.array([words.start[firsts], words.end[lasts], written.places[firsts]]).T.tolist():
        cells[start:end] = written.text[place : place + end - start]
        cells[start] = " " * (place > reached and place not in text_starts) + cells[start]
        reached = place + end - start
    return cells


def _ties(task: Task) -> np.ndarray:
    """The places of spaces inside a word, or after one that leads into the next."""
    batch = task.batch
    tied = np.ones(len(batch.tokens.end), np.bool_)
    tied[batch.word_tokens[1:] - 1] = task.cues & LEADS != 0
    return batch.tokens.end[tied].astype(np.int64)
