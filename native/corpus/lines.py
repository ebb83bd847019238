"""A line of folded text as the keys of its words and syllables."""

from typing import NamedTuple

import numpy as np

from native.hashing import BASE, scramble
from native.jit import step
from native.text.kinds import CAPITAL, DIGIT, NEWLINE, SPACE

_UNDERSCORE = ord("_")


class Text(NamedTuple):
    """Folded lines."""

    letters: np.ndarray
    kinds: np.ndarray
    lower: np.ndarray  # the alphabet's table


@step
def read_line(text: Text, at: int, words: np.ndarray, syllables: np.ndarray) -> tuple:
    """Hash a line's words and syllables, punctuation apart. Returns their numbers and the next line's start."""
    word_count = syllable_count = 0
    word = syllable = np.uint64(0)
    while True:
        kind, letter = text.kinds[at], text.letters[at]
        if kind <= DIGIT and letter != _UNDERSCORE:
            syllable = (syllable + np.uint64(text.lower[letter] if kind == CAPITAL else letter)) * BASE
        elif syllable:
            syllables[syllable_count] = scramble(syllable)
            word = word * BASE + syllables[syllable_count]
            syllable_count, syllable = syllable_count + 1, np.uint64(0)
        if word and SPACE <= kind <= NEWLINE:
            words[word_count] = word
            word_count, word = word_count + 1, np.uint64(0)
        at += 1
        if kind == NEWLINE:
            return word_count, syllable_count, at
