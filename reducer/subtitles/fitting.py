"""Making subtitles meet their limits: first by time, then by moving words, and only then by cutting them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from lm.errors import InputError
from reducer.search.method import Method
from reducer.subtitles.arranging import Edit, arrange
from reducer.subtitles.cues import Cue, ReducedCue, check_cues
from reducer.subtitles.cutting import cut
from reducer.subtitles.dialogue import Subtitle, find_held, find_subtitles
from reducer.subtitles.layout import lay_out
from reducer.subtitles.limits import Limits, speed
from reducer.subtitles.markup import read_lines, shown
from reducer.subtitles.passages import find_passages
from reducer.subtitles.rolling import carried_lines, new_lines, one_line, rolled
from reducer.subtitles.timing import extended, needed_end

_DOUBTS = {"doubtful": "its sentence may be broken or false", "fragment": "no true sentence fits"}
_OUTCOME = attrgetter("cue", "cuts", "status", "risk", "riskiest_cut", "doubt")


def fit_cues(method: Method, cues: Sequence[Cue], lengths: Sequence[Limits]) -> list[list[ReducedCue]]:
    """The cues under each of several limits that differ only in length."""
    if lengths[0].budget.alternatives > 1:
        raise InputError("--alternatives is for text, not for subtitles")
    check_cues(cues)
    if (carried := carried_lines(cues)) is None:
        return _fit(method, cues, cues, lengths)
    lengths = [each._replace(screen=one_line(each.screen)) for each in lengths]
    return [rolled(cues, carried, lines) for lines in _fit(method, new_lines(cues, carried), cues, lengths, " ")]


def find_problems(cues: Sequence[Cue], limits: Limits) -> list[ReducedCue]:
    """Every cue as it is, with the limits that it breaks."""
    screen = replace(limits.screen, rewrap=True)
    carried = carried_lines(cues)
    own = cues if carried is None else new_lines(cues, carried)
    results = _unchanged(own)
    for subtitle in find_subtitles(own):
        for number, result in _results(own, subtitle, Edit(subtitle.cue, True), limits._replace(screen=screen), "\n"):
            results[number] = result
    return results if carried is None else rolled(cues, carried, results)


def _fit(
    method: Method, cues: Sequence[Cue], every: Sequence[Cue], lengths: Sequence[Limits], line_break: str = "\n"
) -> list[list[ReducedCue]]:
    subtitles = find_subtitles(cues)
    own = [subtitle.cue for subtitle in subtitles]
    passages, held = list(find_passages(own, separate=lengths[0].budget.lines)), find_held(own)
    alternating = [any(copy.alternates for copy in copies) for _, copies in subtitles]
    alone = [len(copies) == 1 and copies[0].text == cues[copies[0].number].text for _, copies in subtitles]
    plans: list[tuple[Limits, list[Edit]]] = []
    for _, (first, *rest) in groupby(lengths, Limits.but_for_ratio):
        edits = [
            Edit(old, is_held=True) if old.is_placed or (holds and first.screen.max_cps) else Edit(new, alternates)
            for old, new, holds, alternates in zip(own, extended(own, every, first), held, alternating, strict=True)
        ]
        arrange(edits, passages, alone, first)
        plans += [(first, edits), *((limits, [Edit(**vars(edit)) for edit in edits]) for limits in rest)]
    cut(method, passages, plans)
    versions = [_unchanged(cues) for _ in plans]
    kinds = [limits.but_for_ratio() for limits in lengths]
    for at, subtitle in enumerate(subtitles):
        last, found = None, []
        for (limits, edits), kind, results in zip(plans, kinds, versions, strict=True):
            # Neighbouring ratios mostly do the same to a cue.
            if last != (last := (kind, _OUTCOME(edits[at]))):
                found = list(_results(cues, subtitle, edits[at], limits, line_break))
            for number, result in found:
                results[number] = result
    return versions


def _unchanged(cues: Sequence[Cue]) -> list[ReducedCue]:
    return [ReducedCue(cue.text, [], start=cue.start, end=cue.end) for cue in cues]


def _results(
    cues: Sequence[Cue], subtitle: Subtitle, edit: Edit, limits: Limits, line_break: str
) -> Iterator[tuple[int, ReducedCue]]:
    """For each copy of a subtitle. Its problem is listed once."""
    old, new = subtitle.cue, edit.cue
    if edit.lines:
        new = new._replace(text=new.text.replace("\n", line_break))
    if new.end > old.end and not (edit.cuts or edit.moved):
        new = new._replace(end=max(min(needed_end(new, limits), new.end), old.end))
    layout = limits.layout_problem(new.text) if edit.lines or limits.screen.rewrap else ""
    problem = "; ".join(filter(None, [limits.length_problem(new, tried=not edit.is_held or new.end > old.end), layout]))
    status = ("foreign" if edit.status == "foreign" else "over") if problem else edit.status
    problem, speeds = problem or _DOUBTS.get(status, ""), (speed(old), speed(new))

    for place, (number, above, text, below, _) in enumerate(subtitle.copies):
        cue = cues[number]
        if edit.lines and place:
            lines = [placed._replace(line=line) for placed, line in zip(edit.lines, read_lines(text), strict=True)]
            text = lay_out(lines, edit.cells, limits.screen).replace("\n", line_break)
        elif edit.lines:
            text = new.text
        text = above + text + below if edit.lines else cue.text
        end, shift = new.end if cue.end == old.end else cue.end, len(shown(above))
        done = {"extended": end > cue.end, "moved": edit.moved, "cut": bool(edit.cuts)}
        done |= {"rewrapped": text != cue.text and not (edit.moved or edit.cuts), "listed": bool(problem and not place)}
        cuts = [(first + shift, last + shift) for first, last in edit.cuts]
        actions, flags = tuple(filter(done.__getitem__, done)), ("ok", "") if place else (status, problem)
        riskiest = cuts[edit.cuts.index(edit.riskiest_cut)] if edit.riskiest_cut else None
        timing = cue.start, end, actions, speeds
        yield number, ReducedCue(text, cuts, flags[0], flags[1], edit.risk, *timing, riskiest, edit.doubt, edit.shifts)
