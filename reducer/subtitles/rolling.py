"""Rolling captions, such as YouTube's automatic ones, in which each cue shows the last one's line above its own."""

from collections.abc import Sequence

from reducer.subtitles.cues import Cue, ReducedCue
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


def _parts(cues: Sequence[Cue], carried: list[bool]) -> list[tuple[str, str]]:
    """Each cue's old line and its new one."""
    pairs = zip(cues, carried, strict=True)
    return [cue.text.partition("\n")[::2] if carries else ("", cue.text) for cue, carries in pairs]


def new_lines(cues: Sequence[Cue], carried: list[bool]) -> list[Cue]:
    """Each line is read once, so it is fitted to the cue that brings it."""
    return [cue._replace(text=new) for cue, (_, new) in zip(cues, _parts(cues, carried), strict=True) if new]


def rolled(cues: Sequence[Cue], carried: list[bool], lines: list[ReducedCue]) -> list[ReducedCue]:
    """Every cue, given what became of the `new_lines`."""
    parts, fitted = _parts(cues, carried), iter(lines)
    results, last, source = [], ReducedCue("", []), ""
    for cue, (old, new) in zip(cues, parts, strict=True):
        above = ReducedCue(old, [])
        if last.cuts and _words(old) == _words(source):
            above = ReducedCue(without_tags(last.text), last.cuts, risk=last.risk, actions=("cut",))
        if new:
            last, source = next(fitted), new
            shift = len(shown(old)) + bool(old)
            cuts = above.cuts + [(start + shift, end + shift) for start, end in last.cuts]
            above = last._replace(text=f"{above.text}\n{last.text}" if old else last.text, cuts=cuts)
            if cuts and "cut" not in above.actions:
                above = above._replace(actions=("cut", *above.actions))
        results.append(above._replace(start=cue.start, end=cue.end))
    return results
