"""What the rules see of a sentence, and the ways in which they constrain it.

"Keep X only with Y" is a limit on arcs whenever X lies in a stretch that touches Y: no arc may jump over Y into that
stretch. So two numbers a word carry any number of rules, and the search stays exact.

In the rules of meaning, `end` is the word after a sentence's last, closing punctuation left out.
"""

from typing import NamedTuple

import numpy as np

from native.guards.cues import AUXILIARY, CONTRAST, COPULA, EVALUATES, INSIDE, LINK, NEGATION, PASSIVE, SPEAKER
from native.guards.names import OFF, Rule
from native.jit import step
from native.text.kinds import ADJECTIVE, CLOSE, COMMA, ELLIPSIS, OPEN, OPEN_QUOTE, PRONOUN, SYMBOL, UNIT, VERB

_LIST_ITEM = 5


class Guards(NamedTuple):
    """An entry for each word of a batch. A sentence's start counts as the word before its first."""

    # [strength, word]: what the rules of at least that strength ask, if this word is kept.
    earliest: np.ndarray  # the kept word before it is this one or a later one
    latest: np.ndarray  # and the kept word after it is this one or an earlier one
    required: np.ndarray
    welded: np.ndarray  # to the word before, with no space between
    strength: np.ndarray  # of each rule


class Words(NamedTuple):
    shape: np.ndarray
    tag: np.ndarray
    predicate: np.ndarray
    cue: np.ndarray
    earliest: np.ndarray
    latest: np.ndarray
    required: np.ndarray
    strength: np.ndarray


@step
def need_before(words: Words, rule: Rule, start: int, stop: int, anchor: int) -> None:
    """Words in [start, stop) are kept only with one from `anchor` up to `start`."""
    for row in range(words.strength[rule.value], OFF):
        for at in range(start, stop):
            words.earliest[row, at] = max(words.earliest[row, at], anchor)


@step
def need_after(words: Words, rule: Rule, start: int, stop: int, anchor: int) -> None:
    """Words in [start, stop) are kept only with one from `stop` through `anchor`."""
    for row in range(words.strength[rule.value], OFF):
        for at in range(start, stop):
            words.latest[row, at] = min(words.latest[row, at], anchor)


@step
def bind(words: Words, rule: Rule, start: int, stop: int) -> None:
    """Words in [start, stop) stay or go together."""
    for at in range(start + 1, stop):
        need_before(words, rule, at, at + 1, at - 1)
        need_after(words, rule, at - 1, at, at)


@step
def phrase_end(words: Words, at: int, end: int) -> int:
    """The word after the cue phrase that starts here."""
    at += 1
    while at < end and words.cue[at] & INSIDE:
        at += 1
    return at


@step
def is_pause(words: Words, at: int) -> bool:
    return COMMA <= words.shape[at] <= ELLIPSIS


@step
def is_verb(words: Words, at: int) -> bool:
    return VERB <= words.tag[at] < ADJECTIVE and words.shape[at] < SYMBOL


@step
def is_noun(words: Words, at: int) -> bool:
    return (words.tag[at] <= UNIT or words.tag[at] == PRONOUN) and words.shape[at] < SYMBOL


@step
def opens_predicate(words: Words, at: int) -> bool:
    return is_verb(words, at) or words.cue[at] & (AUXILIARY | NEGATION | PASSIVE | COPULA) != 0


@step
def next_pause(words: Words, at: int, end: int, cues: int) -> int:
    """The next punctuation outside brackets, or word with one of `cues`, or else the end."""
    depth = 0
    while at < end:
        depth += (words.shape[at] == OPEN) - (words.shape[at] == CLOSE)
        if depth < 0 or (depth == 0 and (is_pause(words, at) or words.cue[at] & cues)):
            break
        at += 1
    return at


@step
def clause_end(words: Words, at: int, end: int) -> int:
    """Where the clause that `at` is in ends. It runs on through a list of short predicates."""
    stop = next_pause(words, at, end, np.int64(CONTRAST))
    while stop + 1 < end and stop - at <= _LIST_ITEM and words.shape[stop] == COMMA and is_verb(words, stop + 1):
        if words.cue[stop + 1] & (CONTRAST | LINK):
            break
        at, stop = stop + 1, next_pause(words, stop + 1, end, np.int64(CONTRAST))
    return stop


@step
def find_cue(words: Words, start: int, stop: int, cues: int) -> int:
    """The first word in [start, stop) with one of `cues`, or `stop`."""
    while start < stop and not words.cue[start] & cues:
        start += 1
    return start


@step
def find_predicate(words: Words, start: int, stop: int) -> int:
    """The first verb or adjective in [start, stop) outside brackets that is more than an auxiliary, or `stop`."""
    depth = 0
    for at in range(start, stop):
        depth += (words.shape[at] == OPEN) - (words.shape[at] == CLOSE)
        if depth <= 0 and words.predicate[at] and not words.cue[at] & (AUXILIARY | PASSIVE | INSIDE):
            return at
    return stop


@step
def clause_start(words: Words, first: int, at: int) -> int:
    while at > first and not is_pause(words, at - 1):
        at -= 1
    return at


@step
def is_personal(words: Words, start: int, end: int) -> bool:
    """Whether reported words speak of "I" or "we", pass judgement, or are quoted at length."""
    for at in range(start, end):
        if words.cue[at] & (SPEAKER | EVALUATES) or (words.shape[at] == OPEN_QUOTE and at <= start + 1):
            return True
    return False


@step
def stick_to_predicate(words: Words, rule: Rule, after: int, stop: int) -> None:
    """The words before `after` must not pass to a later predicate, or be left without one."""
    predicate = find_predicate(words, after, stop)
    if after < stop:
        need_after(words, rule, after - 1, predicate if predicate < stop else after, min(predicate, stop - 1))
