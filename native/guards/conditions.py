"""A condition stays as long as the claim that hangs on it does."""

import numpy as np

from native.guards.cues import (
    CONDITION,
    CONTRAST,
    LINK,
    MODAL,
    ONLY,
    OPINION,
    REPORT,
    RESTRICTOR,
    THEN,
    WHEN,
)
from native.guards.names import Rule
from native.guards.sentence import (
    Words,
    bind,
    clause_start,
    find_cue,
    find_predicate,
    need_after,
    need_before,
    next_pause,
    opens_predicate,
    phrase_end,
    stick_to_predicate,
)
from native.jit import step


@step
def guard_conditions(words: Words, first: int, end: int) -> None:
    for at in range(first, end):
        cue = words.cue[at]
        if cue & RESTRICTOR and find_predicate(words, first, at) == at:
            stop = next_pause(words, at, end, np.int64(0))
            if stop < end:
                bind(words, Rule.GROUP, at, stop + 1)
                need_before(words, Rule.GROUP, stop + 1, end, stop)
        if not cue & (CONDITION | WHEN):
            continue
        after, start = phrase_end(words, at, end), clause_start(words, first, at)
        # After "will" or "must", a time that has not come yet is a condition.
        pending = find_cue(words, start, at, np.int64(MODAL)) < at
        if not (cue & CONDITION or pending or find_cue(words, start, end, np.int64(ONLY)) < end):
            continue
        stop = next_pause(words, min(after + 1, end), end, np.int64(LINK) if cue & CONDITION else np.int64(0))
        need_before(words, Rule.CONDITION, after, stop, after - 1)
        stick_to_predicate(words, Rule.CONDITION, after, stop)
        opens = find_predicate(words, start, at) == at or (at > first and words.cue[at - 1] & (REPORT | OPINION))
        main = next_pause(words, after, end, np.int64(THEN))
        if opens and (start == first or find_predicate(words, main, end) < end):
            need_before(words, Rule.CONDITION, after, end, after - 1)
            then = find_cue(words, after, end, np.int64(THEN))
            join = then if then < end else stop
            if join < end - 1:
                need_after(words, Rule.CONDITION, at, join + 1, end - 1)
        elif at > first:
            # It must follow its own clause. At the very end it may limit the earlier clauses too.
            if start == at:
                start = clause_start(words, first, at - 1)
            while start > first and (opens_predicate(words, start) or find_predicate(words, start, at) == at):
                start = clause_start(words, first, start - 1)
            need_before(words, Rule.TRAILING_CONDITION, at, at + 1, min(find_predicate(words, start, at), at - 1))
            alone = stop == end and find_cue(words, first + 1, at, np.int64(CONTRAST)) >= at
            need_after(words, Rule.TRAILING_CONDITION, first if alone else start, at, at)
