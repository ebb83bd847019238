"""Rules for words that limit what follows them: negations, hedges, plans, opinions and passives."""

import numpy as np

from native.guards.cues import (
    CAUSE,
    COPULA,
    FRAME,
    MODAL,
    NEGATION,
    OPINION,
    PAIR_FIRST,
    PAIR_SECOND,
    PASSIVE,
    PURPOSE,
    REPORT,
)
from native.guards.names import Rule
from native.guards.sentence import (
    Words,
    clause_end,
    find_cue,
    find_predicate,
    is_personal,
    is_verb,
    need_after,
    need_before,
    phrase_end,
    stick_to_predicate,
)
from native.jit import step


@step
def _complement_end(words: Words, after: int, stop: int) -> int:
    """The word after the predicate that a cue governs. A noun phrase before it may hold a verb, so then the second."""
    predicate = find_predicate(words, after, stop)
    if after < predicate < stop:
        predicate = find_predicate(words, predicate + 1, stop)
    if find_cue(words, after, min(predicate + 3, stop), np.int64(COPULA)) < min(predicate + 3, stop):
        return stop  # "is said to be ..."
    while predicate + 1 < stop and is_verb(words, predicate + 1):
        predicate += 1
    return min(predicate + 1, stop)


@step
def guard_scopes(words: Words, first: int, end: int) -> None:
    for at in range(first, end):
        cue = words.cue[at]
        if not cue & (NEGATION | FRAME | OPINION | REPORT | CAUSE | PASSIVE | PAIR_FIRST | PURPOSE):
            continue
        after = phrase_end(words, at, end)
        stop = clause_end(words, after, end)
        if cue & OPINION or (cue & REPORT and is_personal(words, after, end)):
            need_before(words, Rule.OPINION, after, find_cue(words, stop, end, np.int64(OPINION | REPORT)), after - 1)
        elif cue & MODAL and at > first and words.cue[at - 1] & (FRAME | CAUSE | PURPOSE):
            continue
        elif cue & (NEGATION | FRAME | CAUSE):
            rule = Rule.NEGATION if cue & NEGATION else Rule.FRAME
            need_before(words, rule, after, stop if cue & NEGATION else _complement_end(words, after, stop), after - 1)
        elif cue & PURPOSE:
            need_before(words, Rule.PURPOSE, after, _complement_end(words, after, stop), max(at - 1, first))
        if cue & PASSIVE and not (at > first and is_verb(words, at - 1) and not is_verb(words, min(after, end - 1))):
            need_before(words, Rule.PASSIVE, after, _complement_end(words, after, stop), after - 1)
            stick_to_predicate(words, Rule.PASSIVE, after, stop)
        if cue & NEGATION:
            stick_to_predicate(words, Rule.NEGATION, after, stop)
            if after == stop and at > first:  # a question's "or not", or a bare "no"
                need_after(words, Rule.NEGATION, first, at, at)
        if cue & PAIR_FIRST:
            second = find_cue(words, after, end, np.int64(PAIR_SECOND))
            if second < end:
                need_before(words, Rule.PAIR, after, second + 1, after - 1)
                need_after(words, Rule.PAIR, at, second, second)
