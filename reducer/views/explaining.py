"""What the guards make of a sentence, for `reduce explain`."""

import re
from itertools import pairwise

import numpy as np

from lm.errors import InputError
from native.guards.cues import KINDS
from native.guards.names import HARD, OFF, Rule
from native.search.lattice import NEVER, empty_lattice
from native.text.kinds import TAGS
from native.text.sentences import WHOLE_TEXTS
from reducer.budget import Budget
from reducer.guards.constraints import find_guards
from reducer.guards.rulebook import rulebook
from reducer.scoring.scorer import start_arcs
from reducer.task import PIECE_WORDS, Task
from reducer.text.analysis import analyse
from reducer.text.controls import visible
from reducer.views.diff import diff

_CUT = re.compile(r"\[-(.*?)-\]", re.DOTALL)
_VERBS = {"hard": "forbids", "firm": "heavily penalises", "soft": "penalises"}


def broken_arcs(task: Task) -> dict[Rule, np.ndarray]:
    """For each rule, the arcs [i, j] of the task's one sentence that break it."""
    size, broken = len(task.cues) + 2, {}
    for rule in Rule:
        alone = np.where(np.arange(len(Rule)) == rule, HARD, OFF)
        guarded = task.guarded._replace(guards=find_guards(task.batch, task.bounds, task.cues, alone))
        lattice = empty_lattice(task.bounds[:-1], task.bounds[1:])
        start_arcs(Task(task.batch, task.budget, guarded), lattice, np.zeros(size - 2))
        broken[rule] = np.triu(lattice.arcs.reshape(size, size).T == NEVER, 2)
        broken[rule][0, -1] = False  # no search may cut every word
    return broken


def read_marked(marked: str) -> tuple[Task, np.ndarray]:
    """A sentence with cuts written [-so-], and the positions on its path."""
    parts = _CUT.split(marked)
    task = Task(analyse(["".join(parts)], WHOLE_TEXTS), Budget())
    if len(task.wholes) != 1:
        raise InputError(f"give one sentence, of 1 to {PIECE_WORDS} words")
    cut, words = (np.arange(len(parts)) % 2).repeat(list(map(len, parts))), task.batch.words
    for word in np.flatnonzero(cut[words.start] != cut[words.end - 1]):
        raise InputError(f"a cut parts {task.batch.spellings()[word]!r}, which is read as one word")
    return task, np.flatnonzero(np.r_[1, 1 - cut[words.start], 1])


def rules_against(marked: str) -> list[Rule]:
    task, path = read_marked(marked)
    return [rule for rule, arcs in broken_arcs(task).items() if any(arcs[arc] for arc in pairwise(path))]


def explain(marked: str) -> str:
    task, path = read_marked(marked)
    batch, broken, book = task.batch, broken_arcs(task), rulebook()
    kinds = {name.lower().strip("_"): bit for name, bit in KINDS.items()}
    rows = [("word", "tag", "cues", "rules against cutting it alone")]
    for at, (word, tag, cue) in enumerate(zip(batch.spellings(), batch.tags, task.cues.tolist(), strict=True)):
        against = " ".join(book[rule].name for rule in Rule if broken[rule][at, at + 2])
        rows.append((visible(word), TAGS[tag], " ".join(name for name, bit in kinds.items() if cue & bit), against))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] + [""]

    asked = len(path) < len(task.cues) + 2
    for rule, arcs in broken.items():
        # Unless a cut is given, each rule shows the one that fewest other rules object to, and then the shortest.
        own = [arc for arc in pairwise(path) if arcs[arc]] if asked else list(map(tuple, np.argwhere(arcs)))
        if own:
            others = sum(broken.values(), np.zeros(arcs.shape))
            i, j = min(own, key=lambda arc: (others[arc], arc[1] - arc[0]))
            shown = diff(batch.texts[0], [(batch.words.start[i], batch.words.end[j - 2])])
            lines += [f"{book[rule].name} {_VERBS[book[rule].strength]}: {shown}", f"    {book[rule].why}"]
    return "\n".join(lines if lines[-1] else [*lines, "No rule objects."])
