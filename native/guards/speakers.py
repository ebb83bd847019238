"""Rules for what is said about a claim from outside it: who made it, and that it is false."""

import numpy as np

from native.guards.cues import (
    AUXILIARY,
    CAUSE,
    CLAIM,
    CONTRAST,
    COPULA,
    FRAME,
    HEARSAY,
    LINK,
    NEGATION,
    OPINION,
    PASSIVE,
    REPORT,
    ROUTINE,
    SOURCE,
    VERDICT,
)
from native.guards.names import Rule
from native.guards.sentence import (
    Words,
    clause_start,
    find_cue,
    find_predicate,
    is_pause,
    is_personal,
    is_verb,
    need_after,
    need_before,
    next_pause,
    opens_predicate,
    phrase_end,
)
from native.jit import step
from native.text.kinds import CLOSE_QUOTE, DETERMINER, NAME, OPEN_QUOTE

_SHORT_TAIL = 7
_SPEECH_TAIL = 5
_MARKS = np.int64(AUXILIARY | NEGATION | PASSIVE | CAUSE | FRAME | LINK)


@step
def guard_denials(words: Words, first: int, end: int) -> None:
    """A verdict at the end ("... is false", "... but failed") takes back all that came before."""
    claimed = find_cue(words, first, min(first + 3, end), np.int64(CLAIM)) < min(first + 3, end)
    for at in range(end - 1, max(first + 2, end - 2 * _SHORT_TAIL), -1):
        cue = words.cue[at]
        if not cue & (COPULA | PASSIVE | CONTRAST | NEGATION | AUXILIARY) or find_predicate(words, first, at) == at:
            continue
        stop = next_pause(words, at + 1, end, np.int64(0))
        verdict = find_cue(words, at, stop, np.int64(VERDICT))
        short = end - at <= _SHORT_TAIL
        if verdict == stop and short and (claimed or cue & CONTRAST):
            verdict = find_cue(words, at, stop, np.int64(NEGATION))
        if verdict == stop and short and claimed:
            verdict = min(find_predicate(words, at + 1, stop), stop - 1)
        if verdict < stop:
            need_after(words, Rule.VERDICT, first, verdict, verdict)
            if cue & (COPULA | PASSIVE | CONTRAST):
                need_after(words, Rule.VERDICT, first, at, at)
                return


@step
def _guard_source(words: Words, first: int, at: int, end: int) -> None:
    """ "According to X", before the claim or after it."""
    stop = next_pause(words, at, end, np.int64(0))
    hearsay = find_cue(words, at, stop, np.int64(HEARSAY | CLAIM | OPINION))
    routine = find_cue(words, at, stop, np.int64(ROUTINE)) < stop
    if stop == end and at > first:
        if hearsay == stop and (routine or words.tag[min(at + 1, end - 1)] == NAME):
            return
        need_after(words, Rule.SOURCE, first, at, at)
    elif hearsay < stop or (not routine and is_personal(words, stop, end)):
        need_before(words, Rule.SOURCE, at + 1, end, at)
    else:
        return
    need_after(words, Rule.SOURCE, at, hearsay if hearsay < stop else at, hearsay)
    if hearsay < stop and phrase_end(words, hearsay, stop) < stop:  # and whose word it is
        need_after(words, Rule.SOURCE, hearsay, phrase_end(words, hearsay, stop), stop - 1)


@step
def guard_speakers(words: Words, first: int, end: int) -> None:
    """Speakers that stand apart: "according to X" and "..., X said"."""
    for at in range(first, end):
        if words.cue[at] & SOURCE and (at == first or is_pause(words, at - 1) or words.cue[at - 1] & CONTRAST):
            _guard_source(words, first, at, end)
    tail = clause_start(words, first, end)
    if not first < tail < end or find_predicate(words, first, tail) == tail or words.cue[tail] & (SOURCE | LINK):
        return
    quoted = words.shape[first] == OPEN_QUOTE and words.shape[max(tail - 2, first)] == CLOSE_QUOTE
    verb = find_cue(words, tail + 1, end, np.int64(OPINION | REPORT))
    # A short last clause that stops at its verb is nearly always "..., X said", whatever the verb.
    bare = (
        end - tail <= _SHORT_TAIL
        and words.tag[tail] <= DETERMINER
        and find_predicate(words, tail, end) == end - 1 > tail
    )
    if verb == end and is_verb(words, end - 1) and (quoted or (bare and find_cue(words, tail, end, _MARKS) == end)):
        verb = end - 1
    if verb < end and (quoted or (end - verb <= _SPEECH_TAIL and not opens_predicate(words, tail))):
        need_after(words, Rule.TRAILING_SPEAKER, first, verb, verb)
