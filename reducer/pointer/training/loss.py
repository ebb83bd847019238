"""The loss of See, Liu and Manning (2017), with the decoder fed the right words."""

import numpy as np
import torch
from torch import Tensor

from native.pointer.ids import START
from reducer.pointer.torch_network import State, TorchNetwork
from reducer.pointer.training.examples import Examples

_LEAST_PROBABILITY = 1e-12
_TOKENS_AT_ONCE = 256  # on a CPU, more would be given freshly mapped memory at every step


def pair_losses(network: TorchNetwork, examples: Examples, rows: np.ndarray, coverage_weight: float) -> Tensor:
    """For each pair, the mean over its target's tokens of the negative log-probability and the coverage loss."""
    device = network.embedding.weight.device
    sources, source_lengths = map(torch.from_numpy, examples.sources.padded(rows))
    targets, lengths = (torch.from_numpy(array).to(device) for array in examples.targets.padded(rows))
    memory, state = network.encode(sources.to(device), source_lengths)
    steps = []
    for embedded in network.embed(torch.nn.functional.pad(targets[:, :-1], (1, 0), value=START)).split(1, 1):
        x, attention, state = network.advance(memory, state, embedded)
        steps.append((x, attention, *state))

    # The projection is most of the work, so it is left until all steps are done, and skips padding.
    real = torch.arange(targets.shape[1], device=device) < lengths[:, None]
    pair, wanted = real.nonzero()[:, 0], targets[real]
    x, attention, *parts = (torch.cat(column, 1)[real] for column in zip(*steps, strict=True))
    state = State(*parts)
    known = wanted < network.words
    at_once = _TOKENS_AT_ONCE if device.type == "cpu" else len(wanted)
    pieces = zip(*(part.split(at_once) for part in (state.h, state.context, wanted * known)), strict=True)
    losses = -torch.cat([network.logits(h, z).log_softmax(-1)[range(len(ids)), ids] for h, z, ids in pieces]).float()
    if (generating := network.generating(x, state)) is not None:
        copied = (attention.float() * (memory.ids[pair] == wanted[:, None])).sum(-1)
        losses = -(torch.lerp(copied, known * (-losses).exp(), generating[:, 0]) + _LEAST_PROBABILITY).log()
    if network.coverage is not None:
        losses = losses + coverage_weight * torch.minimum(attention, state.coverage - attention).sum(-1)
    return losses.new_zeros(len(rows)).index_add(0, pair, losses) / lengths
