"""Shortening the cues that pass their limits, a sentence at a time even where it runs over several."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter, itemgetter

import numpy as np

from reducer.budget import Budget
from reducer.prose.spans import width
from reducer.prose.weaving import find_cells
from reducer.result import Sentence, any_of
from reducer.search.method import Method
from reducer.search.slots import select_in_slots
from reducer.subtitles.arranging import Edit, batches
from reducer.subtitles.cues import MAX_CUE_CHARS, Cue
from reducer.subtitles.layout import lay_out, tie
from reducer.subtitles.limits import Limits
from reducer.subtitles.markup import NEVER_CUT, shown
from reducer.subtitles.passages import Passage, Placed, extent
from reducer.task import Task
from reducer.text.analysis import Batch, analyse
from reducer.text.rebuilding import Selection, build_results

_SLOT_CHARS, _SLOT_WORDS = 400, 100
_LaidOut = dict[tuple[int, str], str]  # the text of a cue with a certain number and cells, under any limit


def cut(method: Method, passages: list[Passage], plans: Sequence[tuple[Limits, list[Edit]]]) -> None:
    """Change the edits in place, under each of several limits that differ only in length."""
    laid_out: _LaidOut = {}
    cutters = [Cutter(method, edits, limits, laid_out) for limits, edits in plans]
    wanted = np.any([cutter.too_long for cutter in cutters], axis=0).tolist()
    for some, batch in batches(passages, wanted, plans[0][0].budget.lines):
        first, labels = Task(batch, cutters[0].searching), _labels(batch)
        slots = [(cutter, *cutter.slots(some, batch.text_starts.tolist())) for cutter in cutters]
        for starts, alike in groupby(slots, itemgetter(1)):
            sharing, _, rooms = zip(*alike, strict=True)
            tasks = [first if cutter is cutters[0] else first.under(cutter.searching) for cutter in sharing]
            firmness = [cutter.firmness for cutter in sharing]
            selections = select_in_slots(method, tasks, np.array(starts), rooms, firmness, labels)
            for cutter, selection in zip(sharing, selections, strict=True):
                cutter.write(some, first, selection)


class Cutter:
    """Holds some cues to one limit."""

    def __init__(self, method: Method, edits: list[Edit], limits: Limits, laid_out: _LaidOut) -> None:
        self._method, self._edits, self._limits, self._laid_out = method, edits, limits, laid_out
        self.firmness = "hard" if limits.hard else "pressing" if limits.screen.max_cps else "loose"
        # The search takes only its unit from this limit, and `paper` the share of nouns to favour.
        self.searching = limits.budget if limits.hard else replace(limits.budget, ratio=None, max_chars=MAX_CUE_CHARS)
        # A cue with no time at all has a fault in its times, which no cut would mend.
        self.too_long = [
            not (edit.is_held or edit.moved) and 0 < limits.most(edit.cue) < limits.length(edit.cue.text)
            for edit in edits
        ]

    def _room(self, cue: Cue, lines: list[Placed]) -> int:
        """The limit on the cue's words alone, once its marks are paid for."""
        limits, screen = self._limits, self._limits.screen
        limit, words = limits.most(cue), " ".join([placed.line.words for placed in lines])
        marks = sum(width(shown(placed.line.lead + placed.line.trail)) for placed in lines)
        if limits.in_words:
            return limit - (limits.length(cue.text) - len(words.split()))
        whole_screen, written = screen.max_lines * screen.line_width, shown(cue.text).split("\n")
        if screen.max_cps:
            # The spaces at which lines break are not read.
            wraps = limit >= screen.line_width and screen.max_lines > 1
            limit += max(sum(placed.new_turn for placed in lines), wraps)
        is_wide = len(written) > screen.max_lines or max(map(width, written)) > screen.line_width
        # A speed never takes a cue's words for the sake of its lines, unless they nearly hold it.
        if is_wide and not (screen.max_cps and limit > whole_screen):
            longest = min(max(map(width, words.split()), default=0), screen.line_width // 4)
            limit = min(limit, whole_screen - (screen.max_lines - 1) * (longest - 1))
        return limit - marks

    def slots(self, passages: list[Passage], offsets: list[int]) -> tuple[list[int], np.ndarray]:
        """Each slot's start in the batch, and its room or -1 if it stays whole."""
        starts, rooms = [], []
        for passage, offset in zip(passages, offsets, strict=False):
            for number, lines in enumerate(passage.cues, passage.first):
                edit = self._edits[number]
                room = max(self._room(edit.cue, lines), 0) if self.too_long[number] else -1
                start, end = extent(edit.lines or lines)
                for at, share in self._shares(passage.text[start:end], room):
                    starts.append(offset + start + at)
                    rooms.append(share)
        return starts, np.array(rooms)

    def _shares(self, text: str, room: int) -> list[tuple[int, int]]:
        """The search takes time for each word times its slot's room, so a very roomy cue is several slots."""
        parts = 1 + room // (_SLOT_WORDS if self._limits.in_words else _SLOT_CHARS)
        if parts <= 1:
            return [(0, room)]
        starts = sorted({0, *(text.find(" ", len(text) * part // parts) + 1 for part in range(1, parts))})
        spaces = not self._limits.in_words  # one comes between each two slots
        edges = [(room + spaces) * at // len(text) for at in (*starts, len(text))]
        return [(at, max(high - low - spaces, 0)) for at, (low, high) in zip(starts, pairwise(edges), strict=True)]

    def write(self, passages: list[Passage], task: Task, selection: Selection) -> None:
        batch, cells = task.batch, find_cells(task.batch, selection.kept)
        tie(task, cells)
        results = build_results(batch, selection)
        for passage, result, offset in zip(passages, results, batch.text_starts.tolist(), strict=False):
            own = cells[offset : offset + len(passage.text)]
            for number, lines in enumerate(passage.cues, passage.first):
                if self.too_long[number]:
                    self._finish(number, lines, passage.text, own, result.sentences)

    def _finish(self, number: int, lines: list[Placed], text: str, cells: list[str], sentences: list[Sentence]) -> None:
        edit, limits, (start, end) = self._edits[number], self._limits, extent(lines)
        sentences = [each for each in sentences if each.start < end and each.end > start]
        statuses, risks = {each.status for each in sentences}, [each.risk for each in sentences]
        status = "doubtful" if "doubtful" in statuses else "ok"
        if (key := (number, "\n".join(cells[max(start - 1, 0) : end]))) not in self._laid_out:
            self._laid_out[key] = lay_out(lines, cells, limits.screen)
        cue = edit.cue._replace(text=self._laid_out[key])
        if limits.hard and limits.is_too_long(cue) and "foreign" not in statuses:
            risks = self._force(text[start:end].split("\n"), self._room(edit.cue, lines), cells, start)
            status, cue = "fragment", cue._replace(text=lay_out(lines, cells, limits.screen))
        cuts = _cuts(lines, text, cells)
        # A speed changes a cue only if that makes it slow enough, as the loss of doubled spaces alone may do.
        if not limits.is_too_long(cue) if limits.screen.max_cps else cuts:
            edit.cue, edit.lines, edit.cells, edit.cuts = cue, lines, cells, list(cuts)
        if edit.cuts:
            worst = max(sentences, key=attrgetter("risk"))
            edit.status, edit.risk, edit.doubt = status, any_of(risks), worst.doubt
            first, last = worst.riskiest_cut or (0, 0)
            edit.riskiest_cut = next((cut for cut, at in cuts.items() if first - 1 <= at < last), None)
        if "foreign" in statuses and limits.length_problem(edit.cue):
            edit.status = "foreign"

    def _force(self, turns: list[str], room: int, cells: list[str], at: int) -> list[float]:
        """Reduce each turn of a cue alone, to its share of the room, as any text is. Returns their risks."""
        risks, in_words = [], self._limits.in_words
        sizes = [len(turn.split()) if in_words else width(turn) + 1 for turn in turns]
        for turn, size in zip(turns, sizes, strict=True):
            share = max((room + (not in_words)) * size // max(sum(sizes), 1) - (not in_words), 1)
            limit = Budget(max_words=share) if in_words else Budget(max_chars=share)
            task = Task(analyse([turn]), replace(limit, keep=self._limits.budget.keep, per="line"))
            selection = next(self._method.select([task]))
            cells[at : at + len(turn)] = find_cells(task.batch, selection.kept)[: len(turn)]
            risks.append(build_results(task.batch, selection)[0].risk)
            at += len(turn) + 1
        return risks


def _cuts(lines: list[Placed], text: str, cells: list[str]) -> dict[tuple[int, int], int]:
    """Each span that went from the cue, with its start in the passage."""
    cuts = {}
    for line, start, _ in lines:
        at = 0
        for kept, run in groupby(cells[start : start + len(line.words)], bool):
            size = len(list(run))
            if not kept and not text[start + at : start + at + size].isspace():
                cuts[line.start + at, line.start + at + size] = start + at
            at += size
    return cuts


def _labels(batch: Batch) -> np.ndarray:
    """For each word, whether it is part of a label or a note in the middle of a line."""
    words, labels = batch.words, np.zeros(len(batch.words.start), np.bool_)
    for match in NEVER_CUT.finditer("\n".join(batch.texts)):
        start, end = np.array(match.span(), words.end.dtype)
        labels[words.end.searchsorted(start, "right") : words.start.searchsorted(end)] = True
    return labels
