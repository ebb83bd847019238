"""Rolling captions, such as YouTube's automatic ones, in which each cue shows the last one's line above its own."""

from collections.abc import Sequence

from reducer.subtitles.cues import Cue, ReducedCue
from reducer.subtitles.markup import shown, without_tags


def carried_lines(cues: Sequence[Cue]) -> list[bool] | None:
    """For each cue, whether it opens with the line before. None unless the captions roll, a new line at a time."""
    lines = [shown(cue.text).split("\n") for cue in cues]
    carried = [own[0].strip() == before[-1].strip() != "" for before, own in zip([[""], *lines], lines, strict=False)]
    shapes = {(carries, cue.text.count("\n") + 1) for carries, cue in zip(carried, cues, strict=True)}
    rolls = (True, 2) in shapes and shapes <= {(False, 1), (True, 1), (True, 2)} and 3 * sum(carried) > len(cues)
    return carried if rolls and all(cue.is_dialogue for cue in cues) else None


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
    results, last = [], ReducedCue("", [])
    for cue, (old, new) in zip(cues, parts, strict=True):
        above = ReducedCue(old, [])
        if old and last.cuts:
            above = ReducedCue(without_tags(last.text), last.cuts, risk=last.risk, actions=("cut",))
        if new:
            last = next(fitted)
            shift = len(shown(old)) + bool(old)
            cuts = above.cuts + [(start + shift, end + shift) for start, end in last.cuts]
            above = last._replace(text=f"{above.text}\n{last.text}" if old else last.text, cuts=cuts)
            if cuts and "cut" not in above.actions:
                above = above._replace(actions=("cut", *above.actions))
        results.append(above._replace(start=cue.start, end=cue.end))
    return results
