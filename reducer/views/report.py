"""What was done to each cue, as a table for a subtitler to work from."""

import csv
import io
from collections.abc import Iterable, Sequence

from reducer.formats.script import Located, clock
from reducer.formats.table import never_a_formula
from reducer.subtitles.cues import ReducedCue
from reducer.subtitles.markup import shown
from reducer.text.controls import visible

COLUMNS = "file cue start end new_end cps_before cps_after action text_before text_after risk problem"


def rows(name: str, records: Sequence[Located], results: Sequence[ReducedCue]) -> list[list[str]]:
    """One for each cue that was changed or listed."""
    return [
        [
            name,
            label,
            *map(clock, (cue.start, cue.end, result.end)),
            *("" if speed is None else f"{speed:.1f}" for speed in result.speeds),
            " ".join(result.actions),
            *("\n".join(map(visible, shown(text).split("\n"))) for text in (cue.text, result.text)),
            f"{result.risk:.4f}",
            result.problem,
        ]
        for (cue, label, *_), result in zip(records, results, strict=True)
        if result.actions
    ]


def as_csv(table: Iterable[list[str]]) -> str:
    """With the mark that Excel needs, and quoted throughout, since some spreadsheets split at semicolons too."""
    text = io.StringIO(newline="")
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(never_a_formula, row) for row in [COLUMNS.split(), *table])
    return "\ufeff" + text.getvalue()
