"""The head that scores arcs, and losses over paths. Position 0 is the start, and the one after the words the end."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from native.network.sizes import DELETED_WEIGHT, GAPS, HAZARDS
from reducer.training.examples import REFERENCE, Example

_NEVER = -1e4
_ALL_PATHS_WEIGHT = 0.15
_FIRST_HAZARD_BIAS = -3.5
# For each mark: its weight as a path to follow, its weight as a verdict, and the chance of each fault, where it is
# known. Meaning is judged only in a well-formed sentence, and the point only in a sound one.
_UNKNOWN = -1
_MARKS = {
    REFERENCE: (1.0, 0.15, 0, 0, 0),
    "5": (0.5, 1, 0, 0, 0),
    "4": (0.15, 1, 0, 0, 0),
    "3": (0, 1, 0, 0, 0.25),
    "2": (0, 1, 0, 0, 1),
    "1": (0, 1, 0, 0, 1),
    "F": (0, 1, 0, 1, _UNKNOWN),
    "S": (0, 1, 1, _UNKNOWN, _UNKNOWN),
}
_VERDICT_WEIGHT = 4.0


class ArcHead(nn.Module):
    """An arc from i to j scores keep(j). If it cuts, a hidden layer adds to that and gives its hazards:

    relu(A h(i) + B h(i + 1) + C h(j - 1) + D h(j) + gap(j - i) + the sum of E h(k) over the words that it deletes)
    """

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ends = nn.Linear(inputs, 4 * width, bias=False)
        self.deleted = nn.Linear(inputs, width, bias=False)
        self.gap = nn.Embedding(GAPS, width)
        self.keep = nn.Linear(inputs, 2)
        self.cut = nn.Linear(width, 2)
        self.hazard = nn.Linear(width, HAZARDS)
        nn.init.normal_(self.gap.weight, std=0.1)
        nn.init.constant_(self.hazard.bias, _FIRST_HAZARD_BIAS)

    def forward(self, states: Tensor) -> Tensor:
        """[sentence, i, j, 2 + HAZARDS]: the common score, the difference between the styles, and the hazards."""
        count, size, _ = states.shape
        a, b, c, d = self.ends(states).chunk(4, dim=-1)
        passed = DELETED_WEIGHT * self.deleted(states).cumsum(1)
        i, j = torch.triu_indices(size, size, 2, device=states.device)
        left, right = a + b.roll(-1, 1) - passed, (c + passed).roll(1, 1) + d
        hidden = (left.index_select(1, i) + right.index_select(1, j) + self.gap((j - i).clamp(max=GAPS - 1))).relu_()
        weight, bias = torch.cat([self.cut.weight, self.hazard.weight]), torch.cat([self.cut.bias, self.hazard.bias])
        scores, hazards = nn.functional.linear(hidden, weight, bias).split([2, HAZARDS], -1)
        cuts = torch.cat([scores, nn.functional.softplus(hazards)], -1)
        arcs = cuts.new_zeros(count, size * size, 2 + HAZARDS).index_copy(1, i * size + j, cuts)
        return arcs.view(count, size, size, -1) + nn.functional.pad(self.keep(states), (0, HAZARDS))[:, None]


def in_style(scores: Tensor, style: Tensor) -> Tensor:
    return scores[..., 0] + style[:, None, None] * scores[..., 1]


def _weights(scores: Tensor, words: Tensor) -> Tensor:
    """exp(score) for the arcs that exist, in float64, which holds a whole path's product."""
    at = torch.arange(scores.shape[1], device=scores.device)
    exists = (at[:, None] < at) & (at <= words[:, None, None] + 1)
    return scores.double().masked_fill(~exists, _NEVER).exp()


def _sums(weights: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
    """The total weight of the paths from the start to each position, and from each to the end."""
    size = weights.shape[1]
    system = torch.eye(size, dtype=weights.dtype, device=weights.device) - weights
    start = nn.functional.one_hot(torch.zeros_like(words), size).double()[..., None]
    end = nn.functional.one_hot(words + 1, size).double()[..., None]
    forward = torch.linalg.solve_triangular(system.mT, start, upper=False, unitriangular=True)
    return forward[..., 0], torch.linalg.solve_triangular(system, end, upper=True, unitriangular=True)[..., 0]


def marginals(scores: Tensor, words: Tensor) -> Tensor:
    """Each arc's probability."""
    weights = _weights(scores, words)
    forward, backward = _sums(weights, words)
    return (forward[:, :, None] * weights * (backward / backward[:, :1])[:, None, :]).float()


def divergence(student: Tensor, teacher: Tensor, words: Tensor) -> Tensor:
    """The KL divergence between two distributions over paths, averaged over both directions and the sentences.

    One direction makes the student cover the teacher's paths; the other makes it shun the paths that the teacher does.
    """
    return 0.5 * ((marginals(student, words) - marginals(teacher, words)) * (student - teacher)).sum((1, 2)).mean()


def _along_paths(arcs: Tensor, kept: Sequence[np.ndarray]) -> tuple[Tensor, Tensor, Tensor]:
    """For each reduction of each sentence: the sum of `arcs` along it, its sentence, and its number of words."""
    paths = [np.flatnonzero(np.r_[True, mask, True]) for masks in kept for mask in masks]
    owners, steps = np.arange(len(kept)).repeat(list(map(len, kept))), np.array([len(path) - 1 for path in paths])
    i, j = np.concatenate([path[:-1] for path in paths]), np.concatenate([path[1:] for path in paths])
    on_device = partial(torch.as_tensor, device=arcs.device)
    numbers = on_device(np.arange(len(paths)).repeat(steps))
    taken = arcs[on_device(owners.repeat(steps)), on_device(i), on_device(j)]
    sums = taken.new_zeros(len(paths), *taken.shape[1:]).index_add(0, numbers, taken)
    return sums, on_device(owners), on_device(steps - 1)


def path_losses(scores: Tensor, words: Tensor, kept: Sequence[np.ndarray]) -> Tensor:
    """Each reduction's negative log-likelihood among paths of its own length ±1, plus a little among all."""
    weights = _weights(scores, words)
    # reached[:, j] is the weight of the paths from the start to j, in as many arcs as the loop has run.
    reached, by_length = weights[:, :1], []
    for _ in range(scores.shape[1] - 1):
        by_length.append(reached)
        reached = reached @ weights
    score, owners, lengths = _along_paths(scores, kept)
    totals = torch.cat(by_length, dim=1)[owners, :, words[owners] + 1]
    like = (torch.arange(totals.shape[1], device=totals.device) - lengths[:, None]).abs() <= 1
    return (totals * like).sum(1).log() - score + _ALL_PATHS_WEIGHT * (totals.sum(1).log() - score)


def _chance(hazard: Tensor) -> Tensor:
    return (-torch.expm1(-hazard)).clamp(1e-5, 1 - 1e-5)


def marked_loss(arcs: Tensor, examples: Sequence[Example]) -> Tensor:
    """Follow the good reductions, and give each reduction the hazards that its mark shows."""
    kept = [example.kept for example in examples]
    marks = arcs.new_tensor([_MARKS[mark] for example in examples for mark in example.marks])
    scores = in_style(arcs, arcs.new_tensor([example.style for example in examples]))
    paths = path_losses(scores, torch.tensor([masks.shape[1] for masks in kept], device=arcs.device), kept)
    hazards, faults = _along_paths(arcs[..., 2:], kept)[0], marks[:, 2:]
    verdicts = (-faults * _chance(hazards).log() + (1 - faults) * hazards) * (faults != _UNKNOWN)
    return (marks[:, 0] * paths + _VERDICT_WEIGHT * marks[:, 1] * verdicts.sum(1)).mean()


def hazard_divergence(student: Tensor, teacher: Tensor) -> Tensor:
    """For each arc, the sum of the divergences between two networks' chances of each fault."""
    wanted = _chance(teacher)
    return (wanted * (wanted / _chance(student)).log() + (1 - wanted) * (student - teacher)).sum(-1)
