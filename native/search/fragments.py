"""Arc scores for when no true sentence fits: they favour one noun phrase, which claims nothing."""

import numpy as np

from native.guards.cues import AUXILIARY, CONDITION, COPULA, LEADS, NEGATION, OF, OPINION, PASSIVE, REPORT, TIME
from native.guards.names import SOFT
from native.guards.sentence import Guards
from native.jit import kernel
from native.search.lattice import Lattice
from native.text.kinds import ADJECTIVE, COMMA, DETERMINER, PREPOSITION, PRONOUN, UNIT, VERB

_CLAIMS = AUXILIARY | CONDITION | COPULA | NEGATION | OPINION | PASSIVE | REPORT
_PER_WORD, _IN_CORE, _LATER, _PREDICATE, _PREPOSITION = 0.6, 1.0, -0.02, -10.0, -4.0
_CUT, _BAD_START, _BAD_END, _LOST_FRAME, _LOST_NEIGHBOUR = -8.0, -5.0, -8.0, -1.5, -10.0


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
    earliest, latest = guards.earliest[SOFT], guards.latest[SOFT]
    for sentence in range(len(lattice.first)):
        first, end = lattice.first[sentence], lattice.end[sentence]
        size, has_words = end - first + 2, False
        for j in range(first, end):
            has_words |= shape[j] < COMMA
        for j in range(first, end + 1):
            row, keep = lattice.offset[sentence] + (j - first + 1) * size + 1 - first, 0.0
            if j < end:
                claims = VERB <= tags[j] < ADJECTIVE or cues[j] & _CLAIMS != 0
                keep = _PER_WORD + _LATER * (j - first) + _IN_CORE * (core[j] and not cues[j] & TIME)
                keep = -np.inf if shape[j] >= COMMA and has_words and not wanted[j] else _PREDICATE if claims else keep
                if tags[j] == PREPOSITION and not cues[j] & OF:  # often a verb that the tagger misread
                    keep += _PREPOSITION
            blocked = j < end and guards.welded[j]
            for i in range(j - 1, first - 2, -1):
                score = keep
                if i < first and j < end and tags[j] > UNIT and not PRONOUN <= tags[j] <= DETERMINER:
                    score += _BAD_START
                if j == end and i >= first and (cues[i] & LEADS or tags[i] >= DETERMINER):
                    score += _BAD_END
                if i < j - 1:
                    blocked |= wanted[i + 1]
                    if j < end and i < earliest[j]:
                        score += _LOST_NEIGHBOUR if earliest[j] == j - 1 else _LOST_FRAME
                    if i >= first:
                        parted = latest[i] == i + 1 and shape[i + 1] < COMMA and not cues[i + 1] & _CLAIMS
                        score += _CUT * (j < end) + _LOST_NEIGHBOUR * parted
                    if blocked or guards.welded[i + 1] or (i < first and j == end):
                        score = -np.inf
                lattice.arcs[row + i] = score
