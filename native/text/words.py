"""Joining tokens into words, and writing them out as segmented text."""

import numpy as np

from native.hashing import BASE
from native.jit import kernel, step
from native.pointers import pointers
from native.text.folding import is_space
from native.text.kinds import LOWER, NUMBER, TITLE, Units

_BLANK, _UNDERSCORE, _SLASH, _LINE_FEED = map(ord, " _/\n")


@step
def _is_syllable(tokens: Units, at: int) -> bool:
    """The segmenter may join a syllable to punctuation or a measure, and then neither could go without the other."""
    return tokens.shape[at] < NUMBER or tokens.titled[at] > 1


@kernel
def join(parts: Units, bounds: np.ndarray, continues: np.ndarray, joined: Units, word_tokens: np.ndarray) -> int:
    """Fill `joined` with words, and `word_tokens` with their first tokens. Turns `bounds` from tokens into words."""
    tokens, words, word = pointers(parts), pointers(joined), -1
    for sentence in range(len(bounds) - 1):
        first, bounds[sentence] = bounds[sentence], word + 1
        for at in range(first, bounds[sentence + 1]):
            shape = tokens.shape[at]
            if at > first and continues[at] and _is_syllable(tokens, at) and _is_syllable(tokens, at - 1):
                words.chars[word] += tokens.start[at] - words.end[word] + tokens.chars[at]
                words.key[word] = words.key[word] * BASE + tokens.key[at]
                words.cased[word] = words.cased[word] * BASE + tokens.cased[at]
                words.power[word] *= BASE
                words.titled[word] &= tokens.titled[at] & 1
                if words.shape[word] == LOWER and shape != LOWER:
                    words.shape[word] = max(shape, TITLE)
            else:
                word += 1
                word_tokens[word], words.start[word], words.chars[word] = at, tokens.start[at], tokens.chars[at]
                words.key[word], words.cased[word], words.power[word] = tokens.key[at], tokens.cased[at], BASE
                words.shape[word], words.titled[word] = shape, tokens.titled[at]
            words.end[word] = tokens.end[at]
    word_tokens[word + 1], bounds[-1] = bounds[-1], word + 1
    return word + 1


@kernel
def write_segmented(
    text: np.ndarray,
    kinds: np.ndarray,
    words: Units,
    bounds: np.ndarray,
    tags: np.ndarray,
    tag_names: np.ndarray,
    out: np.ndarray,
    sentence_ends: np.ndarray,
) -> None:
    """A line for each sentence, with `/tag` after each word if there are tags. `sentence_ends[0]` is left alone."""
    size = 0
    for sentence in range(len(bounds) - 1):
        for word in range(bounds[sentence], bounds[sentence + 1]):
            in_gap = False
            for at in range(words.start[word], words.end[word]):
                was_gap, in_gap = in_gap, is_space(kinds, text[at])
                out[size] = _UNDERSCORE if in_gap else text[at]
                size += not (in_gap and was_gap)
            if len(tags):
                out[size] = _SLASH
                size += 1
                for column in range(tag_names.shape[1]):
                    out[size] = tag_names[tags[word], column]
                    size += out[size] != 0
            out[size] = _BLANK
            size += 1
        out[size - 1] = _LINE_FEED
        sentence_ends[sentence + 1] = size
