"""Arc scores for when no true sentence fits: they favour one noun phrase, which claims nothing."""

import numpy as np

from native.guards.cues import AUXILIARY, COPULA, LEADS, NEGATION, PASSIVE, TIME
from native.guards.sentence import Guards
from native.jit import kernel
from native.search.lattice import Lattice
from native.text.kinds import ADJECTIVE, COMMA, DETERMINER, PRONOUN, UNIT, VERB

_PER_WORD, _IN_CORE, _LATER = 0.5, 1.0, -0.02
_PREDICATE, _PUNCTUATION = -3.0, -30.0
_CUT, _BAD_START, _BAD_END, _LOST_FRAME, _LOST_NEIGHBOUR = -4.0, -5.0, -8.0, -2.0, -10.0


@kernel
def score_fragments(
    lattice: Lattice,
    guards: Guards,
    shape: np.ndarray,
    tags: np.ndarray,
    cues: np.ndarray,
    core: np.ndarray,
    wanted: np.ndarray,
) -> None:
    """Only welds and `wanted` words bind here; the other guards cost points. `core` is the shortest true sentence."""
    for sentence in range(len(lattice.first)):
        first, end = lattice.first[sentence], lattice.end[sentence]
        size = end - first + 2
        for j in range(first, end + 1):
            row, keep = lattice.offset[sentence] + (j - first + 1) * size + 1 - first, 0.0
            if j < end:
                claims = VERB <= tags[j] < ADJECTIVE or cues[j] & (AUXILIARY | COPULA | NEGATION | PASSIVE) != 0
                keep = _PER_WORD + _LATER * (j - first) + (_IN_CORE if core[j] and not cues[j] & TIME else 0.0)
                keep = _PUNCTUATION if shape[j] >= COMMA else _PREDICATE if claims else keep
            blocked = j < end and guards.welded[j]
            for i in range(j - 1, first - 2, -1):
                score = keep
                if i < first and j < end and tags[j] > UNIT and not PRONOUN <= tags[j] <= DETERMINER:
                    score += _BAD_START
                if j == end and i >= first and (cues[i] & LEADS or tags[i] >= DETERMINER):
                    score += _BAD_END
                if i < j - 1:
                    blocked |= wanted[i + 1]
                    if j < end and i < guards.earliest[j]:
                        score += _LOST_NEIGHBOUR if guards.earliest[j] == j - 1 else _LOST_FRAME
                    if i >= first:
                        score += _CUT * (j < end) + _LOST_NEIGHBOUR * (
                            guards.latest[i] == i + 1 and shape[i + 1] < COMMA
                        )
                    if blocked or guards.welded[i + 1] or (i < first and j == end):
                        score = -np.inf
                lattice.arcs[row + i] = score
