"""The head that scores arcs, and losses over paths. Position 0 is the start, and the one after the words the end."""

import numpy as np
import torch
from torch import Tensor, nn

from native.network.sizes import GAPS

_NEVER = -1e4
_ALL_PATHS_WEIGHT = 0.15


class ArcHead(nn.Module):
    """score(i, j) = keep(j) + [j > i + 1] w . relu(A h(i) + B h(i + 1) + C h(j - 1) + D h(j) + gap(j - i))."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ends = nn.Linear(inputs, 4 * width, bias=False)
        self.gap = nn.Embedding(GAPS, width)
        self.keep = nn.Linear(inputs, 2)
        self.cut = nn.Linear(width, 2)
        nn.init.normal_(self.gap.weight, std=0.1)

    def forward(self, states: Tensor) -> Tensor:
        """[sentence, i, j, 2]: the common score, and the difference between the styles."""
        count, size, _ = states.shape
        a, b, c, d = self.ends(states).chunk(4, dim=-1)
        i, j = torch.triu_indices(size, size, 2)
        hidden = (a + b.roll(-1, 1)).index_select(1, i) + (c.roll(1, 1) + d).index_select(1, j)
        cuts = self.cut((hidden + self.gap((j - i).clamp(max=GAPS - 1))).relu_()).float()
        scores = cuts.new_zeros(count, size * size, 2).index_copy(1, i * size + j, cuts)
        return scores.view(count, size, size, 2) + self.keep(states).float()[:, None]


def in_style(scores: Tensor, style: Tensor) -> Tensor:
    return scores[..., 0] + style[:, None, None] * scores[..., 1]


def _weights(scores: Tensor, words: Tensor) -> Tensor:
    """exp(score) for the arcs that exist, in float64, which holds a whole path's product."""
    at = torch.arange(scores.shape[1])
    exists = (at[:, None] < at) & (at <= words[:, None, None] + 1)
    return scores.double().masked_fill(~exists, _NEVER).exp()


def _sums(weights: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
    """The total weight of the paths from the start to each position, and from each to the end."""
    size = weights.shape[1]
    system = torch.eye(size, dtype=weights.dtype) - weights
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


def path_loss(scores: Tensor, words: Tensor, kept: list[np.ndarray]) -> Tensor:
    """The references' mean negative log-likelihood among paths of their own length ±1, plus a little among all."""
    weights = _weights(scores, words)
    # reached[:, j] is the weight of the paths from the start to j, in as many arcs as the loop has run.
    reached, by_length = weights[:, :1], []
    for _ in range(scores.shape[1] - 1):
        by_length.append(reached[torch.arange(len(words)), 0, words + 1])
        reached = reached @ weights
    totals = torch.stack(by_length, dim=1)
    losses = []
    for sentence, masks in enumerate(kept):
        for mask in masks:
            path = torch.from_numpy(np.flatnonzero(np.r_[True, mask, True]))
            score, length = scores[sentence, path[:-1], path[1:]].sum(), len(path) - 2
            among_like = totals[sentence, max(length - 1, 0) : length + 2].sum().log() - score
            losses.append(among_like + _ALL_PATHS_WEIGHT * (totals[sentence].sum().log() - score))
    return torch.stack(losses).mean()
