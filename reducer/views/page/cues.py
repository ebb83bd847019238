"""The sheet of a file of subtitles: its words, each cue at each level, and where a cue's text and end are written."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from native.text.sentences import SENTENCES, WHOLE_LINES
from reducer.budget import Budget
from reducer.formats.script import Located, clock
from reducer.formats.subtitles import SubtitleBlock
from reducer.subtitles.cues import Cue, ReducedCue, Screen
from reducer.subtitles.dialogue import Copy, Subtitle, find_subtitles
from reducer.subtitles.layout import TIE, tie
from reducer.subtitles.markup import as_written, read_lines, shown, without_tags
from reducer.subtitles.passages import Placed, find_passages
from reducer.subtitles.rolling import carried_lines, new_lines, one_line, parts_of
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.topics.scoring import Topics
from reducer.views.page import Data
from reducer.views.page.words import as_bits, describe, describe_run, in_spans


class _Place(NamedTuple):
    """Where a copy of a subtitle is: a whole cue, or in rolling captions its old line or its new one."""

    copy: Copy  # with the number of the file's cue
    line: str = ""  # "old" or "new", if the cue has both

    def of(self, text: str) -> str:
        return text.partition("\n")[0 if self.line == "old" else 2] if self.line else text


class CueSheet:
    def __init__(self, block: SubtitleBlock, records: Sequence[Located], budget: Budget, screen: Screen) -> None:
        self._block, self._records, self._source = block, records, "".join(block.lines)
        self._slots, cues = list(block.slots()), [record.cue for record in records]
        carried = carried_lines(cues)
        self._screen, self._rolls = one_line(screen) if carried else screen, bool(carried)
        self._subtitles = find_subtitles(new_lines(cues, carried) if carried else cues)
        self._places = [[_Place(copy) for copy in each.copies] for each in self._subtitles]
        if carried:
            self._places = list(_rolling_places(cues, carried, self._subtitles))
        self._passages = list(find_passages([each.cue for each in self._subtitles], separate=budget.lines))
        self._batch = analyse([each.text for each in self._passages], WHOLE_LINES if budget.lines else SENTENCES)

    def data(self, versions: list[list[ReducedCue]], topics: Topics) -> Data:
        batch, rows = self._batch, []
        for text, (passage, at) in enumerate(zip(self._passages, batch.text_starts.tolist(), strict=False)):
            for number, lines in enumerate(passage.cues, passage.first):
                placed = [each._replace(start=each.start + at) for each in lines]
                rows.append(self._row(self._subtitles[number], self._places[number], placed, versions) | {"text": text})
        cells = list(batch.joined + "\n")
        tie(Task(batch, Budget()), cells)
        return describe(batch, topics.significance(batch)) | {
            "cues": rows,
            "versions": [{"kept": as_bits(self._kept(rows, level))} for level in range(len(versions))],
            "ties": [at for at, cell in enumerate(cells) if cell == TIE],
            "screen": {"width": self._screen.line_width, "lines": self._screen.max_lines, "rolls": self._rolls},
            "source": self._source,
            "marked": self._block.marked,
            "slots": [
                [*slot, as_written(each.cue.text)] for slot, each in zip(self._slots, self._records, strict=True)
            ],
        }

    def _kept(self, rows: list[Data], level: int) -> np.ndarray:
        cuts = [cut for row in rows for cut in row["variants"][row["levels"][level]]["cuts"]]
        return ~in_spans(self._batch.words.start, *np.array(cuts, np.int64).reshape(-1, 2).T)

    def _row(
        self, subtitle: Subtitle, places: list[_Place], lines: list[Placed], versions: list[list[ReducedCue]]
    ) -> Data:
        variants: list[list[ReducedCue]] = []
        levels = []
        for results in versions:
            if (own := [results[place.copy.number] for place in places]) not in variants:
                variants.append(own)
            levels.append(variants.index(own))
        number, cue = places[0].copy.number, subtitle.cue
        return {
            "number": number,
            "label": self._records[number].label,
            "start": cue.start,
            "clock": clock(cue.start, hours=0, point="."),
            "locked": any(place.copy.alternates for place in places),
            "copies": [self._copy(place, lines) for place in places],
            "variants": [self._variant(cue, places, lines, results) for results in variants],
            "levels": levels,
        }

    def _copy(self, place: _Place, lines: list[Placed]) -> Data:
        number, above, text, below, _ = place.copy
        described = [
            describe_run(at, line.source, line.prose, as_written)
            | {"lead": _pair(line.lead), "trail": _pair(line.trail), "turn": turn, "named": line.names_speaker}
            for (_, at, turn), line in zip(lines, read_lines(text), strict=False)
        ]
        around = {"above": as_written(above), "below": as_written(below)}
        return {"slot": number, "line": place.line, "lines": described} | around

    def _variant(self, cue: Cue, places: list[_Place], lines: list[Placed], results: list[ReducedCue]) -> Data:
        result, (copy, line) = results[0], places[0]
        old, text = self._records[copy.number].cue.text, places[0].of(result.text)
        seen = copy.text if result.text == old else text[len(copy.above) : len(text) - len(copy.below)]
        shift = len(shown(copy.above)) + (len(shown(old.partition("\n")[0])) + 1) * (line == "new")

        def in_batch(span: tuple[int, int]) -> list[int]:
            placed = next(each for each in reversed(lines) if each.line.start <= span[0] - shift)
            return [edge - shift - placed.line.start + placed.start for edge in span]

        ends = [
            self._block.time_like(each.end, self._source[slice(*self._slots[place.copy.number].end)])
            if "extended" in each.actions
            else ""
            for place, each in zip(places, results, strict=True)
        ]
        end = max([cue.end, *(each.end for each in results if "extended" in each.actions)])
        return {
            "texts": [as_written(place.of(each.text)) for place, each in zip(places, results, strict=True)],
            "ends": ends,
            "shown": shown(seen),
            "end": end,
            "clock": clock(end, hours=0, point="."),
            "cuts": [in_batch(cut) for cut in result.cuts if cut[0] >= shift],
            "cut": result.riskiest_cut and in_batch(result.riskiest_cut),
            **{name: getattr(result, name) for name in ("status", "risk", "doubt", "shifts")},
        }


def _pair(marks: str) -> Data:
    return {"raw": as_written(marks), "shown": shown(marks)}


def _rolling_places(cues: Sequence[Cue], carried: list[bool], subtitles: list[Subtitle]) -> Iterator[list[_Place]]:
    """A line is also where later cues repeat it, without its tags."""
    every: list[tuple[int, str, str]] = []  # each cue's number, the text of the line, and which line of it that is
    firsts: list[int] = []
    for number, (old, new, repeats) in enumerate(parts_of(cues, carried)):
        if repeats:
            every.append((number, without_tags(every[firsts[-1]][1]), "old" * bool(new)))
        if new:
            firsts.append(len(every))
            every.append((number, new, "new" * bool(old)))
    showings = [every[first:end] for first, end in pairwise([*firsts, len(every)])]
    for subtitle in subtitles:
        found = chain.from_iterable(showings[copy.number] for copy in subtitle.copies)
        yield [_Place(Copy(number, "", text, ""), line) for number, text, line in found]
