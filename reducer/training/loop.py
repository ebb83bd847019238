"""The training loop that every network shares: batches of like length, a warm-up and decay, and checkpoints."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from lm.base.files import replacing
from lm.errors import InputError
from reducer.model.devices import check_device

_SECONDS_BETWEEN_CHECKPOINTS = 240
_WARM_UP = 0.05


def torch_device(device: str) -> str:
    """Where to train for `--device`."""
    check_device(device)
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: torch finds no GPU; it needs a CUDA build of torch and a driver")
    return "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"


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


def token_batches(lengths: Sequence[int] | np.ndarray, tokens: int, seed: int = 0) -> list[np.ndarray]:
    """One pass in batches of about so many tokens, so that short sentences do not pay for a step each."""
    random, sizes = np.random.default_rng(seed), np.asarray(lengths)
    order = np.argsort(sizes + 2 * random.random(len(sizes)))
    batches = np.split(order, np.flatnonzero(np.diff(sizes[order].cumsum() // tokens)) + 1)
    return [batches[number] for number in random.permutation(len(batches))]


def descend(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    batches: Iterable[np.ndarray],
    backward: Callable[[np.ndarray], float],
    steps: range,
    rates: Callable[[int], list[float]],
    clip: float,
    **bar: Any,
) -> Iterator[tuple[int, float, torch.Tensor]]:
    """After each step, yields the number done, the loss and the gradient's norm. `batches` start at step 0."""
    weights, losses = [weight for weight in network.parameters() if weight.requires_grad], []
    with tqdm(steps, initial=steps.start, total=steps.stop, unit="step", **bar) as progress:
        for step, batch in zip(progress, islice(batches, steps.start, None), strict=False):
            for group, rate in zip(optimiser.param_groups, rates(step), strict=True):
                group["lr"] = rate
            optimiser.zero_grad()
            try:
                losses.append(backward(batch))
                norm = nn.utils.clip_grad_norm_(weights, clip)
                optimiser.step()
            except torch.OutOfMemoryError as error:
                raise InputError("the GPU ran out of memory; free some, or use --device cpu") from error
            progress.set_postfix_str(f"loss {np.mean(losses[-100:]):.3f}", refresh=False)
            yield step + 1, losses[-1], norm


def save_checkpoint(path: Path, optimiser: torch.optim.Optimizer, **state: Any) -> float:
    """Returns the time at which it was done."""
    with replacing(path) as draft, open(draft, "wb") as stream:
        torch.save({"optimiser": optimiser.state_dict(), **state}, stream)
    return time.monotonic()


def restore(optimiser: torch.optim.Optimizer, saved: dict[str, Any]) -> None:
    """It keeps its own settings, since those in a checkpoint may be for another device."""
    optimiser.load_state_dict(optimiser.state_dict() | {"state": saved["optimiser"]["state"]})


def fit(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    steps: Sequence[np.ndarray],
    backward: Callable[[np.ndarray], float],
    checkpoint: Path | None = None,
    device: str = "cpu",
) -> None:
    """`backward` fills the gradients for a batch and returns its loss. An existing checkpoint is carried on from.

    The network is on `device` meanwhile, and ends on the CPU.
    """
    network.to(device)
    peaks, done = [group["lr"] for group in optimiser.param_groups], 0
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"], strict=False)
        restore(optimiser, saved)
        done = saved["done"]
    trained = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}

    def rates(step: int) -> list[float]:
        share = min((step + 1) / (_WARM_UP * len(steps)), (1 - step / len(steps)) / (1 - _WARM_UP), 1)
        return [peak * share for peak in peaks]

    network.train()
    saved_at, left = time.monotonic(), range(done, len(steps))
    for done, _, _ in descend(network, optimiser, steps, backward, left, rates, 1.0, disable=None):
        if checkpoint and (done == len(steps) or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS):
            saved_at = save_checkpoint(checkpoint, optimiser, network=trained, done=done)
    network.cpu().eval()
