"""Kinds of cue phrase, as bits, and finding them in a batch. `reducer/guards/phrases.toml` has the phrases."""

from typing import NamedTuple

import numpy as np

from native.hashing import BASE, find
from native.jit import kernel, step
from native.text.kinds import CAPS, COMMA, TITLE, VERB, Units

_IMPORTED = {*vars(), "_IMPORTED"}
(
    NEGATION,  # sticks to its own predicate
    FRAME,  # limits the rest of its clause: a hedge, a plan, a refusal, a purpose
    OPINION,  # someone's claim follows, to the end of the sentence
    REPORT,  # a routine report follows, whose source may go
    CAUSE,  # a new subject follows
    PASSIVE,
    CONDITION,
    WHEN,  # a condition, beside ONLY or after a MODAL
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
    SPEAKER,  # I, we
    TIME,
    EVALUATES,
    PURPOSE,  # a frame that may go alone, leaving its neighbours side by side
    MODAL,  # adds nothing straight after another frame
    QUANTIFIER,  # without it, a claim about some is about all
    RESTRICTOR,  # opens a sentence by saying whom it holds for
    THEN,
    ASKS,  # who, what, where: makes a question, or with ALL a claim about everything
    ALL,
    DENIES,  # "where" at the end of a statement, which it negates
    PLACE,  # a name that is complete, even when another follows
    VAGUE,  # counts as neither a number nor a subject
    IF_VERB,  # limits nothing unless it is tagged as a verb
    INSIDE,  # a later word of a phrase
    AS_PREFIX,  # counts as a word's first syllable too
) = (1 << bit for bit in range(45))
KINDS = {name: bit for name, bit in vars().items() if name.isupper() and name not in _IMPORTED}

PLAIN = 0
UNFINISHED = -1  # in place of the kinds of what is only the start of a phrase
_LIMITING = NEGATION | FRAME | OPINION | CONDITION | PASSIVE


class Lexicon(NamedTuple):
    table: np.ndarray  # a phrase's key -> its entry
    kinds: np.ndarray  # for each entry
    dictionary: np.ndarray  # a table with the key of every known word


@step
def _match(
    lexicon: Lexicon, keys: np.ndarray, word_tokens: np.ndarray, word: int, token: int, end: int, loose: bool
) -> tuple:
    """The kinds and the last word of the longest phrase from this token. Unless `loose`, it ends with a word."""
    key, cue, last = np.uint64(0), 0, word
    for at in range(token, word_tokens[end]):
        key = key * BASE + keys[at]
        entry = find(lexicon.table, key)
        if entry < 0:
            break
        word += at == word_tokens[word + 1]
        kinds = lexicon.kinds[entry]
        if kinds != UNFINISHED and (loose or at + 1 == word_tokens[word + 1] or kinds & (AS_PREFIX | CONDITION)):
            cue, last = kinds, word
    return cue, last


@kernel
def mark_cues(
    lexicon: Lexicon,
    keys: np.ndarray,
    word_tokens: np.ndarray,
    words: Units,
    tags: np.ndarray,
    bounds: np.ndarray,
    cues: np.ndarray,
) -> None:
    """Phrases are matched by their syllables' `keys`, since the segmenter may group them wrongly."""
    for sentence in range(len(bounds) - 1):
        at, end = bounds[sentence], bounds[sentence + 1]
        while at < end:
            cue, last = _match(lexicon, keys, word_tokens, at, word_tokens[at], end, np.bool_(False))
            if cue & IF_VERB and tags[at] != VERB:
                cue &= ~(FRAME | OPINION | REPORT | CAUSE)
            if cue & RESTRICTOR and at > bounds[sentence] and words.shape[at - 1] != COMMA:
                cue, last = LEADS, at
            compound = word_tokens[at + 1] - word_tokens[at] > 1
            if TITLE <= words.shape[at] <= CAPS and at > bounds[sentence] and words.shape[at - 1] <= COMMA:
                cue &= RANK | LABEL | MEASURE | NEGATION | PLACE  # otherwise a name that is spelt like a cue
            elif not cue and compound and not words.titled[at] and find(lexicon.dictionary, words.key[at]) < 0:
                # A word that no dictionary has may be the segmenter's mistake, with a cue hidden in it.
                for token in range(word_tokens[at], word_tokens[at + 1]):
                    hidden, reach = _match(lexicon, keys, word_tokens, at, token, end, np.bool_(True))
                    if hidden & _LIMITING and not hidden & IF_VERB:
                        cue, last = hidden & _LIMITING, reach
            cues[at] = cue
            for inner in range(at + 1, last + 1):
                cues[inner] = INSIDE if cue else 0
            at = last + 1
