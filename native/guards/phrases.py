"""Rules within a phrase: numbers with their bounds and units, whole names, ranks, owners and small linking words."""

import numpy as np

from native.guards.cues import (
    BOUND,
    CONDITION,
    CONTRAST,
    INSIDE,
    LABEL,
    LEADS,
    MEASURE,
    OF,
    PLACE,
    QUALIFIER,
    QUANTIFIER,
    RANGE,
    RANK,
    RELATION,
    VAGUE,
)
from native.guards.names import Rule
from native.guards.sentence import (
    Words,
    bind,
    is_noun,
    is_pause,
    need_after,
    need_before,
    next_pause,
    opens_predicate,
    phrase_end,
)
from native.jit import step
from native.text.kinds import (
    CLASSIFIER,
    COMMA,
    COORDINATOR,
    DASH,
    LOWER,
    NAME,
    NUMBER,
    NUMERAL,
    PREPOSITION,
    SYMBOL,
    TITLE,
    UNIT,
)


@step
def _is_number(words: Words, at: int) -> bool:
    return words.shape[at] == NUMBER or (
        words.tag[at] == NUMERAL and words.shape[at] < SYMBOL and not words.cue[at] & VAGUE
    )


@step
def _is_measure(words: Words, at: int) -> bool:
    return words.cue[at] & MEASURE != 0 or words.tag[at] == UNIT or words.shape[at] == SYMBOL


@step
def _cue_start(words: Words, at: int) -> int:
    while words.cue[at] & INSIDE:
        at -= 1
    return at


@step
def guard_numbers(words: Words, first: int, end: int) -> None:
    at = first
    while at < end:
        if not _is_number(words, at):
            at += 1
            continue
        start, stop = at, at + 1
        while start > first and words.cue[_cue_start(words, start - 1)] & BOUND:
            start = _cue_start(words, start - 1)
        labelled = at > first and words.cue[at - 1] & LABEL != 0 and words.shape[at] == NUMBER
        while stop < end:
            ranged = stop + 1 < end and (words.cue[stop] & RANGE or words.shape[stop] == DASH)
            if ranged and _is_number(words, stop + 1):
                stop += 2
            elif words.cue[stop] & INSIDE or (not labelled and (_is_measure(words, stop) or _is_number(words, stop))):
                stop += 1
            else:
                break
        bind(words, Rule.NUMBER, start, stop)
        bare = _is_number(words, stop - 1) or words.shape[stop - 1] == SYMBOL  # so what it counts comes next
        if labelled:
            need_after(words, Rule.LABEL, at - 1, at, at)
        elif stop < end and bare and is_noun(words, stop) and words.shape[stop] == LOWER:
            counted = stop + (words.tag[stop] == CLASSIFIER and stop + 1 < end and is_noun(words, stop + 1))
            need_after(words, Rule.COUNTED, stop - 1, stop, counted)
        at = stop


@step
def _parts_phrases(words: Words, at: int) -> bool:
    return opens_predicate(words, at) or (PREPOSITION <= words.tag[at] < COORDINATOR and not words.cue[at] & OF)


@step
def _noun_phrase_end(words: Words, at: int, end: int) -> int:
    while at < end and words.shape[at] < COMMA and words.tag[at] != COORDINATOR and not _parts_phrases(words, at):
        at += 1
    return at


@step
def guard_nouns(words: Words, first: int, end: int) -> None:
    for at in range(first, end):
        cue, after = words.cue[at], phrase_end(words, at, end)
        if cue & INSIDE:
            bind(words, Rule.CUE_PHRASE, at - 1, at + 1)
        if at > first and cue & QUALIFIER and words.shape[at - 1] < COMMA:
            need_after(words, Rule.QUALIFIER, at - 1, at, at)
        if after + 1 < end and words.shape[after] == DASH and words.tag[at] == words.tag[after + 1] == NAME:
            bind(words, Rule.NAME, at, after + 2)
        if after == end or words.shape[after] >= COMMA:
            continue
        if (
            words.tag[at] == words.tag[after] == NAME
            and words.shape[at] == words.shape[after] == TITLE
            and not cue & PLACE
        ):
            bind(words, Rule.NAME, at, after + 1)
        if cue & RANK and is_noun(words, after):
            bind(words, Rule.RANK, at, after + 1)
        if cue & RELATION or (cue & QUANTIFIER and (at == first or is_pause(words, at - 1))):
            need_before(
                words,
                Rule.RELATION if cue & RELATION else Rule.QUANTIFIER,
                after,
                _noun_phrase_end(words, after, end),
                at,
            )
        if cue & OF:
            # An owner must not take the place of what it owns.
            head = max(at - 1, first)  # a noun, whatever the tagger made of it
            while head > first and not (is_pause(words, head - 1) or _parts_phrases(words, head - 1)):
                head -= 1
            need_before(words, Rule.OWNER, at, _noun_phrase_end(words, after, end), head)


@step
def guard_links(words: Words, first: int, end: int) -> None:
    for at in range(first, end - 1):
        cue, after = words.cue[at], phrase_end(words, at, end)
        if cue & LEADS and after < end and words.shape[after] != COMMA:
            # A linking word goes on with its own phrase, not with a later one.
            stop = next_pause(words, after + 1, end, np.int64(CONTRAST | CONDITION))
            need_after(words, Rule.LINK, after - 1, after, stop - 1)
