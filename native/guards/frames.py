"""Rules across a clause or a sentence: what limits a claim stays as long as the claim does."""

import numpy as np

from native.guards.cues import (
    AUXILIARY,
    CAUSE,
    CLAIM,
    CONDITION,
    CONTRAST,
    COPULA,
    EVALUATES,
    FRAME,
    HEARSAY,
    LINK,
    MODAL,
    NEGATION,
    ONLY,
    OPINION,
    PAIR_FIRST,
    PAIR_SECOND,
    PASSIVE,
    PURPOSE,
    REPORT,
    RESTRICTOR,
    ROUTINE,
    SOURCE,
    SPEAKER,
    SUBORDINATE,
    THEN,
    THIRD_PERSON,
    TIME,
    VAGUE,
    VERDICT,
    WHEN,
)
from native.guards.sentence import (
    Words,
    bind,
    clause_end,
    find_cue,
    find_predicate,
    is_noun,
    is_pause,
    is_verb,
    need_after,
    need_before,
    next_pause,
    opens_predicate,
    phrase_end,
    softly,
)
from native.jit import step
from native.text.kinds import CLOSE, CLOSE_QUOTE, CONJUNCTION, COORDINATOR, DETERMINER, NAME, OPEN_QUOTE, PREPOSITION

# In this file `end` is the word after a sentence's last, closing punctuation left out.
_SHORT_TAIL = 7
_SPEECH_TAIL = 5
_MARKS = np.int64(AUXILIARY | NEGATION | PASSIVE | CAUSE | FRAME | LINK)


@step
def _is_personal(words: Words, start: int, end: int) -> bool:
    """Whether reported words speak of "I" or "we", pass judgement, or are quoted at length."""
    for at in range(start, end):
        if words.cue[at] & (SPEAKER | EVALUATES) or (words.shape[at] == OPEN_QUOTE and at <= start + 1):
            return True
    return False


@step
def _opens_with_pronoun(words: Words, at: int, end: int) -> bool:
    """Whether a report starts with a "he" or "she" that only its speaker explains."""
    at += at < end and is_pause(words, at)
    return at + 1 < end and words.cue[at] & THIRD_PERSON != 0 and opens_predicate(words, at + 1)


@step
def _stick_to_predicate(words: Words, after: int, stop: int) -> None:
    """The words before `after` must not pass to a later predicate, or be left without one."""
    predicate = find_predicate(words, after, stop)
    if after < stop:
        need_after(words, after - 1, predicate if predicate < stop else after, min(predicate, stop - 1))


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
        if not cue & (
            NEGATION | FRAME | OPINION | REPORT | CAUSE | PASSIVE | PAIR_FIRST | PURPOSE | SUBORDINATE | CLAIM
        ):
            continue
        after = phrase_end(words, at, end)
        stop = clause_end(words, after, end)
        host = find_predicate(words, first, at)
        if cue & SUBORDINATE and host < at and (stop == end or not is_pause(words, at - 1)):
            need_before(softly(words), at, at + 1, host)
        if cue & (OPINION | REPORT | CAUSE | SUBORDINATE | CLAIM):  # what follows needs more than a subject
            predicate = find_predicate(words, after, stop)
            need_after(softly(words), after - 1, predicate if predicate < stop else after - 1, stop - 1)
        if cue & REPORT and _opens_with_pronoun(words, after, end):
            need_before(softly(words), after, stop, after - 1)
        if cue & OPINION or (cue & REPORT and _is_personal(words, after, end)):
            need_before(words, after, find_cue(words, stop, end, np.int64(OPINION | REPORT)), after - 1)
        elif cue & MODAL and at > first and words.cue[at - 1] & (FRAME | CAUSE | PURPOSE):
            continue
        elif cue & (NEGATION | FRAME | CAUSE):
            need_before(words, after, stop if cue & NEGATION else _complement_end(words, after, stop), after - 1)
            need_before(softly(words), after, stop, after - 1)
        elif cue & PURPOSE:
            need_before(words, after, _complement_end(words, after, stop), max(at - 1, first))
            _stick_to_predicate(softly(words), after, stop)
        if cue & PASSIVE and not (at > first and is_verb(words, at - 1) and not is_verb(words, min(after, end - 1))):
            need_before(words, after, _complement_end(words, after, stop), after - 1)
            _stick_to_predicate(words, after, stop)
        if cue & NEGATION:
            _stick_to_predicate(words, after, stop)
            if after == stop and at > first:  # a question's "or not", or a bare "no"
                need_after(words, first, at, at)
        if cue & PAIR_FIRST:
            second = find_cue(words, after, end, np.int64(PAIR_SECOND))
            if second < end:
                need_before(words, after, second + 1, after - 1)
                need_after(words, at, second, second)


@step
def _clause_start(words: Words, first: int, at: int) -> int:
    while at > first and not is_pause(words, at - 1):
        at -= 1
    return at


@step
def guard_conditions(words: Words, first: int, end: int) -> None:
    for at in range(first, end):
        cue = words.cue[at]
        if cue & RESTRICTOR and find_predicate(words, first, at) == at:
            stop = next_pause(words, at, end, np.int64(0))
            if stop < end:
                bind(words, at, stop + 1)
                need_before(words, stop + 1, end, stop)
        if not cue & (CONDITION | WHEN):
            continue
        after, start = phrase_end(words, at, end), _clause_start(words, first, at)
        # After "will" or "must", a time that has not come yet is a condition.
        pending = find_cue(words, start, at, np.int64(MODAL)) < at
        if not (cue & CONDITION or pending or find_cue(words, start, end, np.int64(ONLY)) < end):
            continue
        stop = next_pause(words, min(after + 1, end), end, np.int64(LINK) if cue & CONDITION else np.int64(0))
        need_before(words, after, stop, after - 1)
        _stick_to_predicate(words, after, stop)
        opens = find_predicate(words, start, at) == at or (at > first and words.cue[at - 1] & (REPORT | OPINION))
        main = next_pause(words, after, end, np.int64(THEN))
        if opens and (start == first or find_predicate(words, main, end) < end):
            need_before(words, after, end, after - 1)
            then = find_cue(words, after, end, np.int64(THEN))
            join = then if then < end else stop
            if join < end - 1:
                need_after(words, at, join + 1, end - 1)
                need_before(softly(words), join + 1, end, join - is_pause(words, join - 1))
        elif at > first:
            # It must follow its own clause. At the very end it may limit the earlier clauses too.
            if start == at:
                start = _clause_start(words, first, at - 1)
            while start > first and (opens_predicate(words, start) or find_predicate(words, start, at) == at):
                start = _clause_start(words, first, start - 1)
            need_before(words, at, at + 1, min(find_predicate(words, start, at), at - 1))
            alone = stop == end and find_cue(words, first + 1, at, np.int64(CONTRAST)) >= at
            need_after(words, first if alone else start, at, at)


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
            need_after(words, first, verdict, verdict)
            if cue & (COPULA | PASSIVE | CONTRAST):
                need_after(words, first, at, at)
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
        need_after(words, first, at, at)
    elif hearsay < stop or (not routine and _is_personal(words, stop, end)):
        need_before(words, at + 1, end, at)
    else:
        return
    need_after(words, at, hearsay if hearsay < stop else at, hearsay)
    if hearsay < stop and phrase_end(words, hearsay, stop) < stop:  # and whose word it is
        need_after(words, hearsay, phrase_end(words, hearsay, stop), stop - 1)


@step
def guard_speakers(words: Words, first: int, end: int) -> None:
    """Speakers that stand apart: "according to X" and "..., X said"."""
    for at in range(first, end):
        if words.cue[at] & SOURCE and (at == first or is_pause(words, at - 1) or words.cue[at - 1] & CONTRAST):
            _guard_source(words, first, at, end)
    tail = _clause_start(words, first, end)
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
        need_after(words, first, verb, verb)


@step
def guard_subjects(words: Words, first: int, end: int) -> None:
    """A predicate is kept only with something of its own subject."""
    start, subject, waiting, opening = first, -1, -1, True
    while start < end:
        stop = next_pause(words, start + 1, end, np.int64(CONTRAST | LINK | CONDITION))
        at, head = stop, -1
        for word in range(start, stop):
            if word > start and (words.tag[word] == COORDINATOR or words.cue[word - 1] & (REPORT | OPINION | CAUSE)):
                stop = word
                break
            if at > word and opens_predicate(words, word):
                at = word
            if head < 0 and at > word and is_noun(words, word) and not words.cue[word] & (TIME | VAGUE):
                head = word
        if words.tag[start] != PREPOSITION or words.cue[start] & (CONDITION | LINK):
            if at < stop:
                # A noun phrase with no verb of its own may be the subject of what follows its appositive.
                own = head >= 0 and (waiting < 0 or words.cue[start] & LINK != 0)
                subject = head if own else waiting if waiting >= 0 else subject
                # A subject is surest at the start of a sentence, after a conjunction, or before an auxiliary.
                marked = words.tag[start] == CONJUNCTION or words.cue[at] & AUXILIARY != 0
                need_before(words if opening or (own and marked) else softly(words), at, stop, subject)
                opening = False
                waiting = -1
            elif head >= 0 and waiting < 0 and (subject < 0 or words.cue[start] & CONTRAST):
                waiting = head
        if words.cue[stop - 1] & REPORT:
            subject = -1
        start = stop + (stop < end and (is_pause(words, stop) or words.shape[stop] == CLOSE))
