"""The likeliest accents for bare tokens: Viterbi over the words of an n-gram model that they may spell."""

from typing import NamedTuple

import numpy as np

from native.hashing import BASE, find
from native.jit import kernel, step
from native.ngram.query import Tables, log_prob
from native.ngram.words import UNKNOWN
from native.text.kinds import Units

WINDOW = 256  # tokens that are searched at once
LONGEST = 4  # syllables in a word
MOST_READINGS = 16  # of one run of tokens


class Readings(NamedTuple):
    """What a run of tokens may be, and the facts about each of the model's words."""

    table: np.ndarray  # key -> row
    rows: np.ndarray  # each row's first entry in `ids`, then the end
    ids: np.ndarray
    starts: np.ndarray  # [id] -> its first syllable
    syllables: np.ndarray  # their keys
    is_cue: np.ndarray  # [id]
    markers: np.ndarray  # the ids of <s> and </s>


class Choices(NamedTuple):
    """An entry for each token. Scores are in log10."""

    syllable: np.ndarray  # an index into `Readings.syllables`, or -1 for a token that the model lacks
    score: np.ndarray  # its share of its word's probability
    margin: np.ndarray  # over the best path that spells it otherwise
    cue_margin: np.ndarray  # over the best such path that has a cue there


class Nodes(NamedTuple):
    """The words that may be read in a window, in the order of their last tokens."""

    id: np.ndarray
    first: np.ndarray  # the place of its first token
    back: np.ndarray  # the best node before it
    before: np.ndarray  # the best score up to and with it
    after: np.ndarray
    ending: np.ndarray  # [place] -> the first node that ends just before that place
    history: np.ndarray


def empty_nodes() -> Nodes:
    most = WINDOW * LONGEST * MOST_READINGS + 2
    numbers, scores = np.empty((3, most), np.int64), np.empty((2, most))
    return Nodes._make([*numbers, *scores, np.empty(WINDOW + 3, np.int64), np.empty(2, np.int64)])


@step
def _list_nodes(readings: Readings, tokens: Units, first: int, end: int, nodes: Nodes) -> int:
    nodes.id[0], nodes.back[0], nodes.before[0], nodes.ending[0] = readings.markers[0], -1, 0, 0
    count = 1
    for last in range(first, end):
        nodes.ending[last - first + 1] = count
        key, power = np.uint64(0), np.uint64(1)
        for at in range(last, max(first, last - LONGEST + 1) - 1, -1):
            key, power = key + tokens.key[at] * power, power * BASE
            row = find(readings.table, key)
            if row >= 0:
                for entry in range(readings.rows[row], min(readings.rows[row + 1], readings.rows[row] + MOST_READINGS)):
                    nodes.id[count], nodes.first[count] = readings.ids[entry], at - first
                    count += 1
            elif at == last:
                nodes.id[count], nodes.first[count] = UNKNOWN, at - first
                count += 1
    nodes.id[count], nodes.first[count] = readings.markers[1], end - first
    nodes.ending[end - first + 1] = count
    return count


@step
def _arc(model: Tables, nodes: Nodes, earlier: int, node: int) -> float:
    """The word before `earlier` is taken to be the best one, which gives trigrams for the price of bigrams."""
    back = nodes.back[earlier]
    nodes.history[0], nodes.history[1] = nodes.id[max(back, 0)], nodes.id[earlier]
    return log_prob(model, nodes.history, np.int64(back < 0), np.int64(2), nodes.id[node])


@step
def _search(model: Tables, nodes: Nodes, final: int) -> None:
    for node in range(1, final + 1):
        nodes.before[node] = nodes.after[node] = -np.inf
        for earlier in range(nodes.ending[nodes.first[node]], nodes.ending[nodes.first[node] + 1]):
            score = nodes.before[earlier] + _arc(model, nodes, earlier, node)
            if score > nodes.before[node]:
                nodes.before[node], nodes.back[node] = score, earlier
    nodes.after[final] = 0
    for node in range(final, 0, -1):
        for earlier in range(max(nodes.ending[nodes.first[node]], 1), nodes.ending[nodes.first[node] + 1]):
            nodes.after[earlier] = max(nodes.after[earlier], nodes.after[node] + _arc(model, nodes, earlier, node))


@step
def _choose(readings: Readings, nodes: Nodes, final: int, first: int, end: int, choices: Choices) -> None:
    node, stop = nodes.back[final], end
    while node:
        start, word = first + nodes.first[node], nodes.id[node]
        for at in range(start, stop):
            choices.syllable[at] = -1 if word == UNKNOWN else readings.starts[word] + at - start
            choices.score[at] = (nodes.before[node] - nodes.before[nodes.back[node]]) / (stop - start)
            choices.margin[at] = choices.cue_margin[at] = np.inf
        node, stop = nodes.back[node], start
    for place in range(1, end - first + 1):
        for rival in range(nodes.ending[place], nodes.ending[place + 1]):
            start, word = first + nodes.first[rival], nodes.id[rival]
            margin = nodes.before[final] - nodes.before[rival] - nodes.after[rival]
            for at in range(start, start if word == UNKNOWN else first + place):
                chosen = choices.syllable[at]
                if chosen >= 0 and readings.syllables[readings.starts[word] + at - start] != readings.syllables[chosen]:
                    choices.margin[at] = min(choices.margin[at], margin)
                    if readings.is_cue[word]:
                        choices.cue_margin[at] = min(choices.cue_margin[at], margin)


@kernel
def choose_accents(
    model: Tables, readings: Readings, tokens: Units, bounds: np.ndarray, nodes: Nodes, choices: Choices
) -> None:
    """Fill `choices` for the sentences whose first tokens, and then the end, are in `bounds`."""
    for sentence in range(len(bounds) - 1):
        for first in range(bounds[sentence], bounds[sentence + 1], WINDOW):
            end = min(first + WINDOW, bounds[sentence + 1])
            final = _list_nodes(readings, tokens, first, end, nodes)
            _search(model, nodes, final)
            _choose(readings, nodes, final, first, end, choices)
