"""One pass that clears most sentences of being anything but Vietnamese with its accents."""

import numpy as np

from native.hashing import find
from native.jit import kernel
from native.pointers import pointers
from native.text.kinds import CODE, IS_SYLLABLE, IS_UNACCENTED, LOWER, Units

# Reasons to look closer at a sentence, as bits.
FEW_ACCENTS, FEW_COMMON_WORDS, OPENS_AS_CODE, MARK_IN_WORD = (1 << n for n in range(4))
SPELLING = IS_SYLLABLE | IS_UNACCENTED
_QUESTION, _REPLACEMENT, _EQUALS, _PARENTHESIS, _BRACKET = map(ord, "?\ufffd=([")


@kernel
def survey(
    text: np.ndarray, table: np.ndarray, units: Units, bounds: np.ndarray, traits: np.ndarray, doubts: np.ndarray
) -> int:
    """Fill in each token's `traits` and each sentence's `doubts`. Returns all the doubts together."""
    tokens, every = pointers(units), 0
    for sentence in range(len(doubts)):
        first, end = bounds[sentence], bounds[sentence + 1]
        accents = common = doubt = 0
        for at in range(first, end):
            traits[at] = max(find(table, tokens.key[at]), 0)
            accented = traits[at] & SPELLING == IS_SYLLABLE
            accents += accented
            common += accented & (tokens.shape[at] == LOWER)
            sign = text[tokens.start[at]]
            if (sign == _QUESTION or sign == _REPLACEMENT) and at + 1 < len(traits):
                doubt |= MARK_IN_WORD * (tokens.end[at] == tokens.start[at + 1])
        second = min(first + 1, end - 1)
        sign, attached = text[tokens.start[second]], tokens.start[second] == tokens.end[first]
        if (sign == _EQUALS and tokens.chars[second] == 1) or (attached and (sign == _PARENTHESIS or sign == _BRACKET)):
            is_name = tokens.shape[first] == LOWER or tokens.shape[first] == CODE
            doubt |= OPENS_AS_CODE * (is_name and traits[first] & SPELLING != IS_SYLLABLE)
        doubt |= FEW_ACCENTS * (4 * accents < end - first) | FEW_COMMON_WORDS * (3 * common < end - first)
        doubts[sentence] = doubt
        every |= doubt
    return every
