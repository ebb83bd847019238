"""What can be mended without losing a word: moving some to a neighbour, and wrapping lines again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lm.base.lines import in_groups
from native.text.sentences import SENTENCES, WHOLE_LINES
from reducer.budget import Budget
from reducer.subtitles.cues import Cue
from reducer.subtitles.layout import lay_out, tie
from reducer.subtitles.limits import Limits
from reducer.subtitles.moving import move_words, phrase_breaks
from reducer.subtitles.passages import Passage, Placed, extent
from reducer.task import Task
from reducer.text.analysis import Batch, analyse

_PASSAGES_AT_ONCE = 1000


@dataclass
class Edit:
    """What is to become of a subtitle. Without `lines`, its text stays as it was written."""

    cue: Cue  # with its latest end, and its new text
    is_held: bool = False  # its text is left as it is, like that of a song or a notice
    lines: list[Placed] = field(default_factory=list)
    cells: Sequence[str] = ()
    moved: bool = False
    cuts: list[tuple[int, int]] = field(default_factory=list)
    status: str = "ok"
    risk: float = 0.0
    riskiest_cut: tuple[int, int] | None = None
    doubt: str | None = None
    shifts: tuple[int, int] = (0, 0)


def batches(passages: list[Passage], wanted: Sequence[bool], lines: bool) -> Iterator[tuple[list[Passage], Batch]]:
    """The passages that have a wanted cue."""
    chosen = (each for each in passages if any(wanted[each.first : each.first + len(each.cues)]))
    for some in in_groups(chosen, _PASSAGES_AT_ONCE):
        yield some, analyse([passage.text for passage in some], WHOLE_LINES if lines else SENTENCES)


def arrange(edits: list[Edit], passages: list[Passage], alone: Sequence[bool], limits: Limits) -> None:
    """Change `edits` in place. A subtitle is `alone` if one cue shows it, and nothing else."""
    screen = limits.screen
    moves, rewraps = screen.move_words and bool(screen.max_cps), screen.rewrap
    fast = [moves and not edit.is_held and limits.is_too_long(edit.cue) for edit in edits]
    untidy = [rewraps and not edit.is_held and bool(limits.layout_problem(edit.cue.text)) for edit in edits]
    for some, batch in batches(passages, list(map(max, fast, untidy)), limits.budget.lines):
        every = list("\n".join(batch.texts) + "\n")
        tie(Task(batch, Budget()), every)
        breaks = phrase_breaks(batch, every) if moves else []
        for passage, offset in zip(some, batch.text_starts.tolist(), strict=False):
            span = slice(passage.first, passage.first + len(passage.cues))
            inside = slice(offset, offset + len(passage.text))
            cells, own, placed = every[inside], edits[span], passage.cues
            if any(fast[span]) and len(own) > 1:
                free = [single and not edit.is_held for single, edit in zip(alone[span], own, strict=True)]
                placed = move_words(passage, breaks[inside], [edit.cue for edit in own], free, limits)
            for edit, old, lines, wraps in zip(own, passage.cues, placed, untidy[span], strict=True):
                edit.moved = lines is not old
                if edit.moved:
                    edit.shifts = lines[0].start - old[0].start, extent(lines)[1] - extent(old)[1]
                if edit.moved or wraps:
                    text = lay_out(lines, cells, screen)
                    if edit.moved or _is_better(edit.cue, text, limits):
                        edit.cue, edit.lines, edit.cells = edit.cue._replace(text=text), lines, cells


def _is_better(cue: Cue, text: str, limits: Limits) -> bool:
    """Joining two lines adds a space to read, which must not make the cue too fast."""
    slows = limits.is_too_long(cue) or not limits.is_too_long(cue._replace(text=text))
    return not limits.layout_problem(text) and (slows or not (limits.screen.max_cps or limits.hard))
