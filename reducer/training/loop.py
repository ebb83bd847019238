"""The training loop that every network shares: batches of like length, a warm-up and decay, and checkpoints."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from lm.base.files import replacing

_SECONDS_BETWEEN_CHECKPOINTS = 240
_WARM_UP = 0.05


def length_batches(
    lengths: Sequence[int] | np.ndarray, size: int, epochs: int, *, exact: bool = False, seed: int = 0
) -> list[np.ndarray]:
    """Indices for each step, the same on every run. With `exact`, a batch holds a single length."""
    random = np.random.default_rng(seed)
    steps = []
    for _ in range(epochs):
        order = np.argsort(np.asarray(lengths) + (1 if exact else 2) * random.random(len(lengths)))
        runs = np.split(order, np.flatnonzero(np.diff(np.asarray(lengths)[order])) + 1) if exact else [order]
        batches = [batch for run in runs for batch in np.array_split(run, -(-len(run) // size))]
        steps += [batches[number] for number in random.permutation(len(batches))]
    return steps


def fit(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    steps: Sequence[np.ndarray],
    backward: Callable[[np.ndarray], float],
    checkpoint: Path | None = None,
) -> None:
    """`backward` fills the gradients for a batch and returns its loss. An existing checkpoint is carried on from."""
    peaks, done = [group["lr"] for group in optimiser.param_groups], 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        network.load_state_dict(saved["network"], strict=False)
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    network.train()
    saved_at, losses = time.monotonic(), []
    progress = tqdm(range(done, len(steps)), initial=done, total=len(steps), unit="step", disable=None)
    for step in progress:
        share = min((step + 1) / (_WARM_UP * len(steps)), (1 - step / len(steps)) / (1 - _WARM_UP), 1)
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * share
        optimiser.zero_grad()
        losses.append(backward(steps[step]))
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimiser.step()
        progress.set_postfix_str(f"loss {np.mean(losses[-100:]):.3f}", refresh=False)
        if checkpoint and (step + 1 == len(steps) or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS):
            with replacing(checkpoint) as draft:
                torch.save({"network": trained, "optimiser": optimiser.state_dict(), "done": step + 1}, draft)
            saved_at = time.monotonic()
    network.eval()
