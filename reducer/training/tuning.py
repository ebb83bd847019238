"""What is fitted to a trained network, on sentences that it never saw: term weights, calibration and rewards."""

from collections.abc import Callable, Sequence
from copy import copy

import numpy as np
import torch
from scipy.optimize import minimize

from native.guards.names import OFF, Rule
from native.text.sentences import WHOLE_TEXTS
from reducer.budget import Budget
from reducer.guards.constraints import find_guards
from reducer.model.saved import Terms, Tuning
from reducer.scoring.hazards import calibrated
from reducer.scoring.viterbi import Viterbi
from reducer.search.doubts import find_doubts
from reducer.search.ratios import fit_ratio
from reducer.task import Task
from reducer.text.analysis import analyse
from reducer.training.arcs import path_losses
from reducer.training.examples import Example

_RATIOS, _BISECTIONS = 21, 10
_MOST_REWARD = 1.0  # more would make stubs of the easy sentences, to pay for those that cannot be cut
_FITTED = ("ngrams", "significance", "cut")


def _task(texts: Sequence[str]) -> tuple[Task, np.ndarray]:
    task = Task(analyse(texts, WHOLE_TEXTS), Budget())
    return task, np.arange(len(task.wholes))


def fit_terms(scorer: Viterbi, examples: Sequence[Example]) -> Terms:
    """The weights under which the references are likeliest, scaled so that the network's is 1."""
    task, pieces = _task([example.text for example in examples])
    guards = find_guards(task.batch, task.bounds, task.cues, np.full(len(Rule), OFF))
    task, words = Task(task.batch, task.budget, task.guarded._replace(guards=guards)), np.diff(task.bounds)
    arcs, probe = np.zeros((len(pieces), words.max() + 2, words.max() + 2, 1 + len(_FITTED)), np.float32), copy(scorer)
    for plane, terms in enumerate([Terms(), *(Terms(**{name: 1.0}) for name in _FITTED)]):
        probe.tuning = Tuning(terms)
        lattice = probe.score(task, pieces).lattice(pieces)
        for piece, (offset, size) in enumerate(zip(lattice.offset, words + 2, strict=True)):
            own = np.triu(lattice.arcs[offset:][: size * size].reshape(size, size).T, 1)
            arcs[piece, :size, :size, plane] = own.clip(min=-100) - arcs[piece, :size, :size, 0]
    weights = torch.eye(1 + len(_FITTED))[0].requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=20, line_search_fn="strong_wolfe")

    def measure() -> torch.Tensor:
        optimiser.zero_grad()
        loss = path_losses(torch.from_numpy(arcs) @ weights, torch.from_numpy(words), [each.kept for each in examples])
        loss.mean().backward()
        return loss.mean()

    optimiser.step(measure)
    fitted = (round(weight, 3) for weight in (weights[1:] / weights[0]).tolist())
    ngrams, significance, _ = fitted  # the weight of a cut only takes up the references' difference in style
    return scorer.tuning.terms._replace(ngrams=ngrams, significance=significance)


def marked_hazards(scorer: Viterbi, examples: Sequence[Example]) -> tuple[Callable[..., np.ndarray], np.ndarray]:
    """For each judged reduction: its hazard, as a function of the calibration, and whether it is unsound."""
    task, pieces = _task([example.text for example in examples])
    opinion, turns = scorer.read(task, pieces), range(max(len(example.marks) for example in examples))
    paths = [np.concatenate([example.kept[turn % len(example.marks)] for example in examples]) for turn in turns]
    marks = np.array([[example.marks[turn : turn + 1] for example in examples] for turn in turns])

    def hazards(slope: float, shift: float) -> np.ndarray:
        own = opinion._replace(head=calibrated(scorer.network.head, slope, shift))
        return np.array([find_doubts(task, [own], kept)["hazard"] for kept in paths])[marks != ""]

    return hazards, np.isin(marks[marks != ""], ["S", "F"])


def fit_calibration(scorer: Viterbi, examples: Sequence[Example]) -> tuple[float, ...]:
    """The slope and shift under which the marks are likeliest."""
    hazards, unsound = marked_hazards(scorer, examples)

    def surprise(calibration: np.ndarray) -> float:
        own = hazards(*calibration) + 1e-3  # a judge may fault even a sentence that was left whole
        return float(np.where(unsound, -np.log(-np.expm1(-own)), own).mean())

    return tuple(minimize(surprise, [0.8, -0.2], method="Nelder-Mead", tol=1e-3).x.round(3).tolist())


def fit_rewards(scorer: Viterbi, texts: Sequence[str]) -> tuple[float, ...]:
    """At each ratio, the reward for a word at which these sentences come out at that ratio, or nearest to it."""
    first, pieces = _task(texts)
    scores, rewards, kept = scorer.score(first, pieces), [], np.empty(len(first.cues), np.bool_)
    for ratio in np.linspace(0, 1, _RATIOS).clip(0.05, 0.99):
        task, low, high = first.under(Budget(ratio=ratio)), -_MOST_REWARD, _MOST_REWARD
        for _ in range(_BISECTIONS):
            scores.tuning = scorer.tuning._replace(rewards=(middle := (low + high) / 2,))
            fit_ratio(task, scores, pieces, ratio * task.wholes, kept, None)
            low, high = (middle, high) if task.lengths @ kept < ratio * task.wholes.sum() else (low, middle)
        rewards.append(round(middle, 3))
    return tuple(rewards)
