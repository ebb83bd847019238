"""Kinds of cue phrase, as bits, and finding them in a batch. `reducer.guards.lexicon` has the phrases."""

import numpy as np

from native.hashing import find
from native.jit import kernel
from native.text.kinds import CAPS, COMMA, TITLE, VERB, Units

(
    NEGATION,  # sticks to its own predicate
    FRAME,  # limits the rest of its clause: a hedge, a plan, a refusal, a purpose
    OPINION,  # someone's claim follows, to the end of the sentence
    REPORT,  # a routine report follows, whose source may go
    CAUSE,  # a new subject follows
    PASSIVE,
    CONDITION,
    WHEN,  # a condition, beside ONLY
    ONLY,
    SOURCE,  # "according to"
    HEARSAY,  # a source whose word is not fact
    ROUTINE,  # a source that may go
    CLAIM,  # a noun that introduces something said
    VERDICT,  # denies what came before
    COPULA,
    CONTRAST,
    LINK,  # any other word that starts a clause
    PAIR_FIRST,
    PAIR_SECOND,
    BOUND,  # before a number
    RANGE,  # between two numbers
    MEASURE,  # after a number
    LABEL,  # a noun that a number names
    RANK,  # changes the next word: former, deputy
    RELATION,  # a person or thing defined by the name that follows
    QUALIFIER,  # changes the word before: fake, missed
    OF,
    LEADS,  # cannot end a phrase
    AUXILIARY,  # opens a predicate
    LIGHT,  # a verb that adds nothing to the next one
    SPEAKER,  # I, we
    TIME,
    EVALUATES,
    PURPOSE,  # a frame that may go alone, leaving its neighbours side by side
    PLACE,  # a name that is complete, even when another follows
    VAGUE,  # counts as neither a number nor a subject
    IF_VERB,  # a cue only where it is tagged as a verb
    INSIDE,  # a later word of a phrase
    AS_PREFIX,  # counts as a word's first syllable too
) = (1 << bit for bit in range(39))

LONGEST_PHRASE = 4


@kernel
def mark_cues(
    table: np.ndarray, kinds: np.ndarray, words: Units, tags: np.ndarray, first_keys: np.ndarray, bounds: np.ndarray, cues: np.ndarray
) -> None:
    """The longest phrase at each place wins, however the segmenter grouped its syllables."""
    for sentence in range(len(bounds) - 1):
        at, end = bounds[sentence], bounds[sentence + 1]
        while at < end:
            key, found, size = np.uint64(0), -1, 1
            for last in range(at, min(at + LONGEST_PHRASE, end)):
                key = key * words.power[last] + words.key[last]
                entry = find(table, key)
                if entry >= 0:
                    found, size = entry, last - at + 1
            cue = kinds[found] if found >= 0 else 0
            if found < 0 and first_keys[at] != words.key[at]:
                entry = find(table, first_keys[at])
                cue = kinds[entry] if entry >= 0 and kinds[entry] & AS_PREFIX else 0
            if TITLE <= words.shape[at] <= CAPS and at > bounds[sentence] and words.shape[at - 1] <= COMMA:
                cue &= RANK | LABEL | MEASURE | NEGATION | PLACE  # otherwise a name that is spelt like a cue
            if cue & IF_VERB and tags[at] != VERB:
                cue = 0
            cues[at] = cue
            for inner in range(at + 1, at + size):
                cues[inner] = INSIDE if cue else 0
            at += size
