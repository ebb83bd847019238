"""Rolling captions, such as YouTube's automatic ones, in which each cue shows the last one's line above its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reducer.subtitles.cues import Cue, ReducedCue, Screen
from reducer.subtitles.markup import shown, without_tags
from reducer.text.composing import composed


def carried_lines(cues: Sequence[Cue]) -> list[bool] | None:
    """For each cue, whether it opens with the line before. None unless the captions roll, a new line at a time."""
    lines = [cue.text.split("\n") for cue in cues]
    if not all(cue.is_dialogue for cue in cues) or max(map(len, lines), default=0) != 2:
        return None
    repeats = [_words(own[0]) == _words(before[-1]) != [] for before, own in zip([[""], *lines], lines, strict=False)]
    double = [same for same, own in zip(repeats, lines, strict=True) if len(own) == 2]
    # A few copies of a line may differ, where only one was corrected.
    rolls = 4 * sum(double) >= 3 * len(double) and 3 * sum(repeats) > len(cues)
    return [same or len(own) == 2 for same, own in zip(repeats, lines, strict=True)] if rolls else None


def _words(line: str) -> list[str]:
    return composed(shown(line)).split()


def one_line(screen: Screen) -> Screen:
    """A line that rolls has to stay one line, in its own cue."""
    return replace(screen, max_lines=1, move_words=False, extend=0)


def parts_of(cues: Sequence[Cue], carried: list[bool]) -> Iterator[tuple[str, str, bool]]:
    """Each cue's old line and its new one, and whether the old is a true copy of the last that was new."""
    source = ""
    for cue, carries in zip(cues, carried, strict=True):
        old, new = cue.text.partition("\n")[::2] if carries else ("", cue.text)
        yield old, new, _words(old) == _words(source) != []
        source = new or source


def new_lines(cues: Sequence[Cue], carried: list[bool]) -> list[Cue]:
    """Each line is read once, so it is fitted to the cue that brings it."""
    return [cue._replace(text=new) for cue, (_, new, _) in zip(cues, parts_of(cues, carried), strict=True) if new]


def rolled(cues: Sequence[Cue], carried: list[bool], lines: list[ReducedCue]) -> list[ReducedCue]:
    """Every cue, given what became of the `new_lines`."""
    results, last, fitted = [], ReducedCue("", []), iter(lines)
    for cue, (old, new, repeats) in zip(cues, parts_of(cues, carried), strict=True):
        above = ReducedCue(old, [])
        if last.cuts and repeats:
            above = ReducedCue(without_tags(last.text), last.cuts, risk=last.risk, actions=("cut",))
        if new:
            last, shift = next(fitted), len(shown(old)) + bool(old)
            cuts = [(start + shift, end + shift) for start, end in last.cuts]
            riskiest = cuts[last.cuts.index(last.riskiest_cut)] if last.riskiest_cut else None
            text = f"{above.text}\n{last.text}" if old else last.text
            above = last._replace(text=text, cuts=above.cuts + cuts, riskiest_cut=riskiest)
            if above.cuts and "cut" not in above.actions:
                above = above._replace(actions=("cut", *above.actions))
        results.append(above._replace(start=cue.start, end=cue.end))
    return results
