"""Beam search over a batch of sentences, by the rules of pointer_summarizer."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from native.jit import kernel, step
from native.pointer.ids import START, STOP
from native.pointer.layers import Layers
from native.pointer.network import ForwardPass

# Bounds a batch's memory when its sentences are long.
_TOKENS_PER_ROW = 16


class Beams(NamedTuple):
    """The live hypotheses, a row each, grouped by sentence and best first.

    `parents` are rows of the step before, `totals` sums of log probabilities, and `choices` is [row, step].
    """

    owners: np.ndarray
    parents: np.ndarray
    totals: np.ndarray
    choices: np.ndarray


class Results(NamedTuple):
    """Each sentence's `counts` ended hypotheses, as [sentence, result], in the order in which they ended."""

    counts: np.ndarray
    scores: np.ndarray
    lengths: np.ndarray
    choices: np.ndarray


class Hypothesis(NamedTuple):
    choices: list[int]
    score: float


# Runs the network a step, and returns each row's next choices (-1 for none), best first, with their log probabilities.
Proposer = Callable[[Beams], tuple[np.ndarray, np.ndarray]]


def likeliest_words(forward: ForwardPass, beams: Beams) -> tuple[np.ndarray, np.ndarray]:
    """The bare network's proposals, with nothing ruled out."""
    words = beams.choices[:, -1] if beams.choices.size else np.full(len(beams.owners), START)
    return forward.best_words(beams.owners, beams.parents, words)


def plan_batches(layers: Layers, lengths: Sequence[int], beam: int) -> Iterator[list[int]]:
    """The indices of the sentences that are not empty, longest first, in batches that suit the device."""
    order = sorted((index for index, length in enumerate(lengths) if length), key=lambda index: -lengths[index])
    rows, start = layers.batch_rows, 0
    while start < len(order):
        size = max(1, min(rows // beam, rows * _TOKENS_PER_ROW // lengths[order[start]]))
        yield order[start : start + size]
        start += size


def search(propose: Proposer, sentences: int, beam: int, min_steps: int, max_steps: int) -> list[list[Hypothesis]]:
    """Each sentence's hypotheses that ended in STOP, best first; or, if it has none, the best that was cut off."""
    everyone = np.arange(sentences, dtype=np.int32)
    beams = Beams(everyone, everyone, np.zeros(sentences), np.zeros((sentences, 0), np.int32))
    results = Results(
        np.zeros(sentences, np.int32),
        np.zeros((sentences, beam)),
        np.zeros((sentences, beam), np.int32),
        np.zeros((sentences, beam, max_steps), np.int32),
    )
    for time in range(max_steps):
        rows = sentences * beam
        following = Beams(
            np.empty(rows, np.int32), np.empty(rows, np.int32), np.empty(rows), np.empty((rows, time + 1), np.int32)
        )
        count = _advance(beams, *propose(beams), time >= min_steps, np.zeros(rows, np.int32), following, results)
        beams = Beams(*(array[:count] for array in following))
        if not count:
            break

    ranked = []
    for count, scores, lengths, choices in zip(*(array.tolist() for array in results), strict=True):
        ended = [Hypothesis(choices[index][: lengths[index]], scores[index]) for index in range(count)]
        ranked.append(sorted(ended, key=lambda hypothesis: -hypothesis.score))
    for row, owner in enumerate(beams.owners.tolist()):
        if not ranked[owner]:
            ranked[owner].append(Hypothesis(beams.choices[row].tolist(), float(beams.totals[row]) / (max_steps + 1)))
    return ranked


@step
def _extend(history: np.ndarray, choice: int, target: np.ndarray) -> None:
    for time in range(len(history)):
        target[time] = history[time]
    target[len(history)] = choice


@kernel
def _advance(
    beams: Beams,
    choices: np.ndarray,
    values: np.ndarray,
    may_stop: bool,
    used: np.ndarray,
    following: Beams,
    results: Results,
) -> int:
    """Walk down each sentence's candidates, merging its rows' sorted lists. Returns the number of live rows."""
    rows, time = beams.choices.shape
    beam = results.scores.shape[1]
    first = count = 0
    while first < rows:
        sentence = beams.owners[first]
        end = first
        while end < rows and beams.owners[end] == sentence:
            end += 1
        live = count
        while live < count + beam and results.counts[sentence] < beam:
            parent, total = -1, -np.inf
            for row in range(first, end):
                rank = used[row]
                if (
                    rank < choices.shape[1]
                    and choices[row, rank] >= 0
                    and beams.totals[row] + values[row, rank] > total
                ):
                    parent, total = row, beams.totals[row] + values[row, rank]
            if parent < 0:
                break
            choice = choices[parent, used[parent]]
            used[parent] += 1
            if choice != STOP:
                following.owners[live], following.parents[live], following.totals[live] = sentence, parent, total
                _extend(beams.choices[parent], choice, following.choices[live])
                live += 1
            elif may_stop:
                place = results.counts[sentence]
                # The length that divides the score counts START and STOP.
                results.scores[sentence, place], results.lengths[sentence, place] = total / (time + 2), time + 1
                _extend(beams.choices[parent], choice, results.choices[sentence, place])
                results.counts[sentence] += 1
        if results.counts[sentence] < beam:
            count = live
        first = end
    return count
