"""Applying every rule to a batch, and turning the result into allowed arcs."""

import numpy as np

from native.guards.conditions import guard_conditions
from native.guards.cues import INSIDE, LEADS
from native.guards.names import HARD, OFF, Rule
from native.guards.phrases import guard_links, guard_nouns, guard_numbers
from native.guards.punctuation import body_end, guard_pairs, weld
from native.guards.questions import guard_questions
from native.guards.scopes import guard_scopes
from native.guards.sentence import Guards, Words
from native.guards.speakers import guard_denials, guard_speakers
from native.guards.subjects import guard_subjects
from native.jit import kernel
from native.search.lattice import NEVER, Lattice
from native.text.kinds import CLOSE, COMMA, ELLIPSIS, OPEN, OPEN_QUOTE, STOP, SYMBOL, Units

_QUESTION_MARK = ord("?")


@kernel
def apply_rules(
    text: np.ndarray,
    units: Units,
    tags: np.ndarray,
    predicates: np.ndarray,
    cues: np.ndarray,
    bounds: np.ndarray,
    guards: Guards,
    stack: np.ndarray,
) -> None:
    """Fill `guards`. `stack` is room for a sentence's open brackets."""
    words = Words(units.shape, tags, predicates, cues, guards.earliest, guards.latest, guards.required, guards.strength)
    for sentence in range(len(bounds) - 1):
        first, end = bounds[sentence], bounds[sentence + 1]
        for row in range(OFF):
            for at in range(first, end):
                guards.earliest[row, at], guards.latest[row, at] = first - 1, end
        weld(words, units, text, guards.welded, first, end)
        guard_pairs(words, units, text, first, end, stack)
        asks = text[units.end[end - 1] - 1] == _QUESTION_MARK
        end = body_end(units.shape, first, end)
        guard_links(words, first, end)
        guard_numbers(words, first, end)
        guard_nouns(words, first, end)
        guard_scopes(words, first, end)
        guard_conditions(words, first, end)
        guard_denials(words, first, end)
        guard_speakers(words, first, end)
        guard_subjects(words, first, end)
        guard_questions(words, first, end, asks)


@kernel
def allow_arcs(
    lattice: Lattice,
    guards: Guards,
    shape: np.ndarray,
    cues: np.ndarray,
    keep: np.ndarray,
    cut: float,
    costs: np.ndarray,
) -> None:
    """Start each arc at keep[j], plus `cut` if it skips words, less the cost of the strongest rule that it breaks."""
    untidy, stranded = guards.strength[Rule.PUNCTUATION.value], guards.strength[Rule.STRANDED_LINK.value]
    for sentence in range(len(lattice.first)):
        first, end = lattice.first[sentence], lattice.end[sentence]
        size = end - first + 2
        for j in range(first, end + 1):
            row = lattice.offset[sentence] + (j - first + 1) * size + 1 - first
            for i in range(first - 1, j - 1):
                lattice.arcs[row + i] = NEVER
            score, earliest = (keep[j], guards.earliest[HARD, j]) if j < end else (np.float32(0), first)
            lattice.arcs[row + j - 1] = score
            closes = j == end or COMMA <= shape[j] <= ELLIPSIS or shape[j] >= CLOSE
            for i in range(j - 2, earliest - 1, -1):
                if guards.required[i + 1]:
                    break
                if i < first:
                    broken = OFF if not closes and shape[j] != OPEN and shape[j] != SYMBOL else untidy
                elif COMMA <= shape[i] <= OPEN_QUOTE:
                    tidy = (not closes and shape[j] != OPEN) or (STOP <= shape[i] <= ELLIPSIS and j == end)
                    broken = OFF if tidy else untidy
                else:
                    leads = cues[i - (cues[i] == INSIDE)] & LEADS != 0
                    broken = stranded if closes and leads and shape[i + 1] < COMMA else OFF
                while broken > HARD and (
                    (j < end and i < guards.earliest[broken - 1, j])
                    or (i >= first and guards.latest[broken - 1, i] < j)
                ):
                    broken -= 1
                lattice.arcs[row + i] = score + cut - costs[broken]
