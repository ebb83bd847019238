"""No cut may hand a predicate to another subject."""

import numpy as np

from native.guards.cues import (
    AUXILIARY,
    CAUSE,
    CONDITION,
    CONTRAST,
    LINK,
    OPINION,
    REPORT,
    TIME,
    VAGUE,
)
from native.guards.names import Rule
from native.guards.sentence import (
    Words,
    is_noun,
    is_pause,
    need_before,
    next_pause,
    opens_predicate,
)
from native.jit import step
from native.text.kinds import CLOSE, CONJUNCTION, COORDINATOR, PREPOSITION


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
                # A subject is sure only at the start of a sentence, after a conjunction, or before an auxiliary.
                marked = words.tag[start] == CONJUNCTION or words.cue[at] & AUXILIARY != 0
                if opening or (own and marked):
                    need_before(words, Rule.SUBJECT, at, stop, subject)
                opening = False
                waiting = -1
            elif head >= 0 and waiting < 0 and (subject < 0 or words.cue[start] & CONTRAST):
                waiting = head
        if words.cue[stop - 1] & REPORT:
            subject = -1
        start = stop + (stop < end and (is_pause(words, stop) or words.shape[stop] == CLOSE))
