"""The small numbers that classify characters, tokens and tags, and the arrays that hold analysed text."""

from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np

# Kinds of character. Those up to DIGIT make up words; HIDDEN ones belong to the character before them.
SMALL, CAPITAL, DIGIT, SPACE, NEWLINE, SIGN, EMOJI, HIDDEN = range(8)

# Shapes of a token or word. Those from COMMA on are punctuation.
LOWER, TITLE, CAPS, NUMBER, CODE, SYMBOL, MARKUP, COMMA, COLON, DASH, STOP, ELLIPSIS = range(12)
OPEN, OPEN_QUOTE, CLOSE, CLOSE_QUOTE = range(12, 16)
SHAPES = 16
SIGNS = 0x10000  # the characters that have an entry in `Alphabet.shape`

# What the tokeniser knows of a syllable or word, as bits.
IS_SYLLABLE, IS_ABBREVIATION, IS_OPENER, IS_UNACCENTED, IS_WORD, IS_SURNAME, IS_BEFORE_TITLE = (
    1 << n for n in range(7)
)

# The tagger's labels. Those up to LAST_NOUN mark topic words.
TAGS = (
    *("N", "Np", "Ny", "Nb", "Ni", "Nc", "Nu", "V", "Vb", "Vy", "A", "Ab", "P", "Pb", "M", "Mb"),
    *("L", "R", "E", "Eb", "C", "Cb", "Cc", "T", "I", "X", "Xy", "Y", "Z", "B", "CH"),
)
NAME, LAST_NOUN, CLASSIFIER, UNIT, VERB, ADJECTIVE = map(TAGS.index, ("Np", "Ni", "Nc", "Nu", "V", "A"))
PRONOUN, NUMERAL, DETERMINER, PREPOSITION, CONJUNCTION, COORDINATOR = map(TAGS.index, ("P", "M", "L", "E", "C", "Cc"))


class Alphabet(NamedTuple):
    """Tables indexed by code point; the last entry stands for all higher ones."""

    kind: np.ndarray
    lower: np.ndarray
    upper: np.ndarray  # of Latin letters
    composed: np.ndarray  # [letter, mark - 0x300], or 0
    toneless: np.ndarray  # [letter] -> the letter without its tone, and the tone's mark - 0x300
    shape: np.ndarray  # of a sign that stands alone


class Folded(NamedTuple):
    """An entry for each visible character."""

    letters: np.ndarray
    kinds: np.ndarray
    origin: np.ndarray  # its place in the user's text
    nfc: np.ndarray  # and in that text's composed form


class Spelling(NamedTuple):
    traits: np.ndarray  # key -> IS_ bits
    misspelt: np.ndarray  # cased key -> row of `respelt`
    respelt: np.ndarray  # [row] -> cased key, key


class Units(NamedTuple):
    """Tokens or words, an entry each."""

    start: np.ndarray  # in code points of the user's text
    end: np.ndarray
    key: np.ndarray  # of the folded spelling: NFC, lower case, one tone placement
    cased: np.ndarray  # the same, with capitals kept
    power: np.ndarray  # BASE to the number of tokens: key(a b) = key(a) * power(b) + key(b)
    shape: np.ndarray
    titled: np.ndarray  # 1 if no syllable starts in lower case, 3 if it is also an integer
    chars: np.ndarray  # length in NFC

    def first(self, count: int) -> "Units":
        return Units(*map(itemgetter(slice(count)), self))


_UNIT_TYPES = [np.dtype(kind) for kind in (np.int32, np.int32, *[np.uint64] * 3, np.uint8, np.uint8, np.int32)]


def empty_units(count: int) -> Units:
    return Units(*map(np.empty, repeat(count), _UNIT_TYPES))
