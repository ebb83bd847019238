"""Rules for question words, which in speech also negate and generalise."""

import numpy as np

from native.guards.cues import ALL, ASKS, DENIES, NEGATION
from native.guards.names import Rule
from native.guards.sentence import Words, clause_start, find_cue, need_after, need_before, next_pause, phrase_end
from native.jit import step

_ALL_REACH = 4  # words between "whoever" and "also"


@step
def guard_questions(words: Words, first: int, end: int, asks: bool) -> None:
    for at in range(first, end):
        if not words.cue[at] & ASKS:
            continue
        after, start = phrase_end(words, at, end), clause_start(words, first, at)
        stop = next_pause(words, after, end, np.int64(0))
        reach = min(after + _ALL_REACH, stop)
        also = find_cue(words, after, reach, np.int64(ALL))
        if also < reach:  # "ai cũng biết" is everybody, and "ai biết" nobody
            need_after(words, Rule.EVERYBODY, at, also, also)
            need_before(words, Rule.EVERYBODY, after, min(also + 2, stop), at)
        elif asks or (words.cue[at] & DENIES and find_cue(words, start, at, np.int64(NEGATION)) == at):
            # The rest of its clause would ask something else, or say the opposite.
            need_after(words, Rule.QUESTION, start, at, at)
            need_before(words, Rule.QUESTION, after, stop, at)
