"""Proposals that keep the beam search on a lattice of allowed arcs, and within a length.

A hypothesis is a path through the source's words, so it cannot hold an unknown token, an invented word or a word
used twice. Its choices are positions, counted from `FIRST_POSITION`, and STOP. Networks learn from headlines, which
have no full stop, so STOP also stands for whatever punctuation the path needs to reach the end.
"""

from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.pointer.ids import START, STOP
from native.pointer.network import ForwardPass
from native.pointer.ranking import insert_ranked
from native.pointer.search import Beams
from native.search.lattice import NEVER, Lattice

FIRST_POSITION = STOP + 1
_ENDLESS = 1 << 40


class SourceWords(NamedTuple):
    """An entry for each word of a batch of text."""

    ids: np.ndarray
    keys: np.ndarray
    lengths: np.ndarray
    is_mark: np.ndarray
    is_compound: np.ndarray


class Routes(NamedTuple):
    """[sentence, position of the lattice]: what can follow it. Lengths leave out the position's own word."""

    shortest: np.ndarray
    longest: np.ndarray
    closing: np.ndarray  # the shortest way to the end through punctuation alone
    closing_next: np.ndarray


class Guide:
    """Paths through the sentences of `lattice` must have lengths from `floors` to `limits`."""

    def __init__(self, lattice: Lattice, words: SourceWords, floors: np.ndarray, limits: np.ndarray) -> None:
        self._lattice, self._words, self._window = lattice, words, (floors, limits)
        self._routes = Routes(*np.zeros((4, len(limits), (lattice.end - lattice.first).max() + 2), np.int64))
        _survey(lattice, words, self._routes)

    def propose(self, forward: ForwardPass, beam: int, beams: Beams) -> tuple[np.ndarray, np.ndarray]:
        count = len(beams.owners)
        fed = np.full(count, START)
        if beams.choices.size:
            fed = self._words.ids[self._lattice.first[beams.owners] + beams.choices[:, -1] - FIRST_POSITION]
        scores = forward.source_words(beams.owners, beams.parents, fed)
        choices, values = np.full((count, 2 * beam), -1, np.int32), np.full((count, 2 * beam), NEVER)
        taken = np.empty(forward.slots.shape[1], np.bool_)
        _propose(
            self._lattice,
            self._words,
            self._routes,
            *self._window,
            beams,
            forward.slots,
            scores,
            taken,
            choices,
            values,
        )
        return choices, values

    def path(self, sentence: int, choices: list[int]) -> list[int]:
        """The words of the batch that a hypothesis keeps, its closing punctuation included."""
        first, end = int(self._lattice.first[sentence]), int(self._lattice.end[sentence])
        kept = [first + choice - FIRST_POSITION for choice in choices[:-1]]
        while (word := first - 1 + int(self._routes.closing_next[sentence, kept[-1] - first + 1])) < end:
            kept.append(word)
        return kept


@step
def _is_allowed(lattice: Lattice, sentence: int, i: int, j: int) -> bool:
    size = lattice.end[sentence] - lattice.first[sentence] + 2
    return lattice.arcs[lattice.offset[sentence] + j * size + i] > NEVER


@kernel
def _survey(lattice: Lattice, words: SourceWords, routes: Routes) -> None:
    for sentence in range(len(lattice.first)):
        before = lattice.first[sentence] - 1
        end = lattice.end[sentence] - before
        for i in range(end - 1, -1, -1):
            shortest, longest, closing = _ENDLESS, 0, _ENDLESS
            for j in range(i + 1, end + 1):
                if _is_allowed(lattice, sentence, i, j):
                    length = words.lengths[before + j] if j < end else 0
                    shortest = min(shortest, length + routes.shortest[sentence, j])
                    longest = max(longest, length + routes.longest[sentence, j])
                    if (j == end or words.is_mark[before + j]) and length + routes.closing[sentence, j] <= closing:
                        closing, routes.closing_next[sentence, i] = length + routes.closing[sentence, j], j
            routes.shortest[sentence, i], routes.longest[sentence, i] = shortest, longest
            routes.closing[sentence, i] = closing


@step
def _repeats(words: SourceWords, origin: int, history: np.ndarray, word: int) -> bool:
    """Whether the word would double the last one across a cut, or repeat a pair of words or a compound word."""
    if not len(history) or words.is_mark[word]:
        return False
    last = origin + history[-1]
    if words.keys[last] == words.keys[word] and word > last + 1:
        return True
    for time in range(len(history)):
        if words.keys[origin + history[time]] == words.keys[word]:
            same_pair = time > 0 and words.keys[origin + history[time - 1]] == words.keys[last]
            if words.is_compound[word] or (same_pair and not words.is_mark[last]):
                return True
    return False


@kernel
def _propose(
    lattice: Lattice,
    words: SourceWords,
    routes: Routes,
    floors: np.ndarray,
    limits: np.ndarray,
    beams: Beams,
    slots: np.ndarray,
    scores: np.ndarray,
    taken: np.ndarray,
    choices: np.ndarray,
    values: np.ndarray,
) -> None:
    """A word that could be copied from several places is taken from the nearest."""
    for row in range(len(beams.owners)):
        sentence, history = beams.owners[row], beams.choices[row]
        first, origin = lattice.first[sentence], lattice.first[sentence] - FIRST_POSITION
        i = history[-1] - FIRST_POSITION + 1 if len(history) else 0
        least, most = floors[sentence], limits[sentence]
        for choice in history:
            least, most = least - words.lengths[origin + choice], most - words.lengths[origin + choice]

        for slot in range(len(taken)):
            taken[slot] = False
        for j in range(i + 1, lattice.end[sentence] - first + 1):
            word, slot = first + j - 1, slots[sentence, j - 1]
            length = words.lengths[word]
            fits = length + routes.shortest[sentence, j] <= most and length + routes.longest[sentence, j] >= least
            if taken[slot] or not fits or not _is_allowed(lattice, sentence, i, j):
                continue
            if not _repeats(words, origin, history, word):
                taken[slot] = True
                insert_ranked(choices[row], values[row], word - origin, scores[row, slot])
        if i and least <= routes.closing[sentence, i] <= most:
            insert_ranked(choices[row], values[row], np.int64(STOP), scores[row, len(taken) - 1])
