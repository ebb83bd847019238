"""Shortening the cues that pass their limits, a sentence at a time even where it runs over several."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import itemgetter

import numpy as np

from lm.base.lines import in_groups
from lm.errors import InputError
from native.guards.cues import LEADS
from native.text.sentences import SENTENCES, WHOLE_LINES
from reducer.budget import Budget
from reducer.prose.spans import width
from reducer.prose.weaving import find_cells
from reducer.result import Sentence, any_of
from reducer.search.method import Method
from reducer.search.slots import select_in_slots
from reducer.subtitles.cues import MAX_CUE_CHARS, Cue, ReducedCue, Screen
from reducer.subtitles.layout import TIE, lay_out
from reducer.subtitles.markup import reading_length, shown
from reducer.subtitles.passages import Passage, Placed, find_passages
from reducer.subtitles.rolling import carried_lines, new_lines, rolled
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.text.rebuilding import Selection, build_results

_PASSAGES_AT_ONCE = 1000
_SLOT_CHARS, _SLOT_WORDS = 400, 100
_PROBLEMS = {"ok": "", "doubtful": "its sentence may be broken or false", "fragment": "no true sentence fits"}


def fit_cues(method: Method, cues: Sequence[Cue], limits: Sequence[tuple[Budget, Screen]]) -> list[list[ReducedCue]]:
    """The cues under each of several limits that differ only in length."""
    if limits[0][0].alternatives > 1:
        raise InputError("--alternatives is for text, not for subtitles")
    for number, cue in enumerate(cues, 1):
        if len(cue.text) > MAX_CUE_CHARS:
            raise InputError(f"cue {number}: longer than the limit of {MAX_CUE_CHARS:,} characters")
    carried, lines = carried_lines(cues), limits[0][0].lines
    own = cues if carried is None else new_lines(cues, carried)
    fitters = [CueFitter(method, own, *limit) for limit in limits]
    too_long = np.any([fitter.too_long for fitter in fitters], axis=0)
    passages = find_passages(own, separate=lines) if too_long.any() else iter(())
    wanted = (passage for passage in passages if too_long[passage.first : passage.first + len(passage.cues)].any())
    for some in in_groups(wanted, _PASSAGES_AT_ONCE):
        batch = analyse([passage.text for passage in some], WHOLE_LINES if lines else SENTENCES)
        first = Task(batch, fitters[0].searching)
        plans = [(fitter, *fitter.slots(some, batch.text_starts.tolist())) for fitter in fitters]
        for starts, alike in groupby(plans, itemgetter(1)):
            sharing, _, rooms = zip(*alike, strict=True)
            tasks = [first if fitter is fitters[0] else first.under(fitter.searching) for fitter in sharing]
            selections = select_in_slots(method, tasks, np.array(starts), rooms, [each.firmness for each in sharing])
            for fitter, selection in zip(sharing, selections, strict=True):
                fitter.write(some, first, selection)
    return [fitter.results if carried is None else rolled(cues, carried, fitter.results) for fitter in fitters]


class CueFitter:
    """Holds some cues to one limit."""

    def __init__(self, method: Method, cues: Sequence[Cue], budget: Budget, screen: Screen) -> None:
        self._method, self._cues, self._budget, self._screen = method, cues, budget, screen
        self._in_words = budget.max_words is not None
        self._hard_limit = budget.max_words or budget.max_chars
        self.firmness = "hard" if self._hard_limit else "pressing" if screen.max_cps else "loose"
        # The search takes only its unit from this limit, and `paper` the share of nouns to favour.
        self.searching = budget if self._hard_limit else replace(budget, ratio=None, max_chars=MAX_CUE_CHARS)
        self.too_long = [self._length(cue.text) > self._limit(cue) for cue in cues]
        self.results = [ReducedCue(cue.text, []) for cue in cues]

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

    def slots(self, passages: list[Passage], offsets: list[int]) -> tuple[list[int], np.ndarray]:
        """Each slot's start in the batch, and its room or -1 if it stays whole.

        A cue with no time at all has a fault in its times, which no cut would mend.
        """
        starts, rooms = [], []
        for passage, offset in zip(passages, offsets, strict=False):
            for number, lines in enumerate(passage.cues, passage.first):
                shortens = self.too_long[number] and self._limit(self._cues[number]) > 0
                room = max(self._room(self._cues[number], lines), 0) if shortens else -1
                start, end = _extent(lines)
                for at, share in self._shares(passage.text[start:end], room):
                    starts.append(offset + start + at)
                    rooms.append(share)
        return starts, np.array(rooms)

    def _shares(self, text: str, room: int) -> list[tuple[int, int]]:
        """The search takes time for each word times its slot's room, so a very roomy cue is several slots."""
        parts = 1 + room // (_SLOT_WORDS if self._in_words else _SLOT_CHARS)
        if parts <= 1:
            return [(0, room)]
        starts = sorted({0, *(text.find(" ", len(text) * part // parts) + 1 for part in range(1, parts))})
        spaces = not self._in_words  # one comes between each two slots
        edges = [(room + spaces) * at // len(text) for at in (*starts, len(text))]
        return [(at, max(high - low - spaces, 0)) for at, (low, high) in zip(starts, pairwise(edges), strict=True)]

    def write(self, passages: list[Passage], task: Task, selection: Selection) -> None:
        batch, cells = task.batch, find_cells(task.batch, selection.kept)
        for place in _ties(task).tolist():
            if cells[place] == " ":
                cells[place] = TIE
        results = build_results(batch, selection)
        for passage, result, offset in zip(passages, results, batch.text_starts.tolist(), strict=False):
            own = cells[offset : offset + len(passage.text)]
            for number, lines in enumerate(passage.cues, passage.first):
                if self.too_long[number]:
                    self.results[number] = self._finish(self._cues[number], lines, passage.text, own, result.sentences)

    def _finish(
        self, cue: Cue, lines: list[Placed], text: str, cells: list[str], sentences: list[Sentence]
    ) -> ReducedCue:
        start, end = _extent(lines)
        sentences = [each for each in sentences if each.start < end and each.end > start]
        statuses, risks = {each.status for each in sentences}, [each.risk for each in sentences]
        reduced = self._write(cue, lines, text, cells)
        status = "doubtful" if reduced.cuts and "doubtful" in statuses else "ok"
        if self._hard_limit and self._length(reduced.text) > self._hard_limit and "foreign" not in statuses:
            risks = self._force(text[start:end].split("\n"), self._room(cue, lines), cells, start)
            status, reduced = "fragment", self._write(cue, lines, text, cells)
        reduced = reduced._replace(risk=any_of(risks) if reduced.cuts else 0.0)
        if problem := self._problem(cue, reduced):
            return reduced._replace(status="foreign" if "foreign" in statuses else "over", problem=problem)
        return reduced._replace(status=status, problem=_PROBLEMS[status])

    def _force(self, turns: list[str], room: int, cells: list[str], at: int) -> list[float]:
        """Reduce each turn of a cue alone, to its share of the room, as any text is. Returns their risks."""
        risks = []
        sizes = [len(turn.split()) if self._in_words else width(turn) + 1 for turn in turns]
        for turn, size in zip(turns, sizes, strict=True):
            share = max((room + (not self._in_words)) * size // max(sum(sizes), 1) - (not self._in_words), 1)
            limit = Budget(max_words=share) if self._in_words else Budget(max_chars=share)
            task = Task(analyse([turn]), replace(limit, keep=self._budget.keep, per="line"))
            selection = next(self._method.select([task]))
            cells[at : at + len(turn)] = find_cells(task.batch, selection.kept)[: len(turn)]
            risks.append(build_results(task.batch, selection)[0].risk)
            at += len(turn) + 1
        return risks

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


def _extent(lines: list[Placed]) -> tuple[int, int]:
    """Of a cue's words, in its passage's text."""
    return (lines[0].start, lines[-1].start + len(lines[-1].line.words)) if lines else (0, 0)


def _ties(task: Task) -> np.ndarray:
    """The places of spaces inside a word, or after one that leads into the next."""
    batch = task.batch
    tied = np.ones(len(batch.tokens.end), np.bool_)
    tied[batch.word_tokens[1:] - 1] = task.cues & LEADS != 0
    return batch.tokens.end[tied].astype(np.int64)
