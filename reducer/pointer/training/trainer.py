"""Training a pointer network: its phases, checks on the dev pairs, early stopping and checkpoints."""

import itertools
import math
import pickle
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from lm.errors import InputError
from reducer.pointer.model import Architecture, PointerModel
from reducer.pointer.torch_network import TorchNetwork
from reducer.pointer.training.examples import Examples
from reducer.pointer.training.loss import pair_losses
from reducer.pointer.training.plan import Plan
from reducer.training.loop import descend, length_batches, restore, save_checkpoint, torch_device

CHECKPOINT_VERSION = 1
_SECONDS_BETWEEN_CHECKPOINTS = 60
_MOST_DEV_PAIRS = 2000
_MAY_CHANGE_ON_RESUMING = ("steps", "coverage_steps", "patience")


@dataclass
class Progress:
    coverage: bool  # of the phase under way
    step: int = 0
    best_step: int = 0
    best_loss: float = math.inf
    checks_since_best: int = 0


class Trainer:
    def __init__(
        self, plan: Plan, words: int, train: Examples, dev: Examples, device: str, report: Callable[[str], None] | None
    ) -> None:
        self._device = torch_device(device)
        # Where the processor multiplies bfloat16 itself, a step takes about 0.6 of the time.
        self._in_bfloat16 = self._device == "cpu" and torch.cpu._is_avx512_bf16_supported()
        self._plan, self._words, self._train, self._dev, self._report = plan, words, train, dev, report
        self._signature = {name: value for name, value in asdict(plan).items() if name not in _MAY_CHANGE_ON_RESUMING}
        self._signature["pairs"] = train.digest() + dev.digest()
        self.best: dict[str, Tensor] = {}
        self.progress = Progress(False)

    @property
    def architecture(self) -> Architecture:
        plan = self._plan
        return Architecture(plan.hidden, plan.embedding, self._words, plan.network == "pointer", self.progress.coverage)

    def run(self, checkpoint: Path, start: PointerModel | None) -> None:
        """Leaves the last phase's best weights in `best`. An existing checkpoint is carried on from."""
        saved = self._load(checkpoint) if checkpoint.exists() else None
        self.best = {name: torch.tensor(array) for name, array in start.weights.items()} if start else {}
        for coverage, steps in self._plan.phases():
            if saved and saved["progress"]["coverage"] > coverage:
                continue
            self.progress = Progress(coverage)
            network, optimiser = self._begin_phase()
            if saved:
                self.progress, self.best = Progress(**saved["progress"]), saved["best"]
                network.load_state_dict(saved["network"])
                restore(optimiser, saved)
                saved = None
            elif self.best.keys() == network.state_dict().keys():
                self._check(network)  # a network that is trained further must never come out worse
            self._run_phase(network, optimiser, steps, checkpoint)
        if saved:
            raise InputError("cannot resume with --coverage-steps 0, since the run had reached that phase")

    def _begin_phase(self) -> tuple[TorchNetwork, torch.optim.Optimizer]:
        plan = self._plan
        torch.manual_seed(plan.seed)
        network = TorchNetwork(self.architecture, self._words, plan.dropout)
        nn.init.normal_(network.embedding.weight, std=0.3)
        if network.coverage is not None:
            nn.init.zeros_(network.coverage.weight)  # so that adding it changes nothing at first
        network.load_state_dict(self.best, strict=False)
        weights = network.to(self._device).parameters()
        if plan.optimiser == "adam":
            return network, torch.optim.Adam(weights, fused=True)
        fused = self._device == "cpu"  # torch has no fused Adagrad for GPUs
        return network, torch.optim.Adagrad(weights, initial_accumulator_value=plan.accumulator, fused=fused)

    def _run_phase(self, network: TorchNetwork, optimiser: torch.optim.Optimizer, steps: int, checkpoint: Path) -> None:
        plan, progress = self._plan, self.progress
        name = "with coverage" if progress.coverage else plan.network
        peak = plan.coverage_rate if progress.coverage else plan.rate

        def rates(step: int) -> list[float]:
            return [peak * (min(2 - 2 * step / steps, 1) if plan.decay else 1)]

        def backward(rows: np.ndarray) -> float:
            torch.manual_seed(self._seed(progress.step))  # so that a resumed run draws the same dropout
            loss = self._losses(network, self._train, rows).mean()
            loss.backward()
            return loss.item()

        left = range(progress.step, steps if progress.checks_since_best < plan.patience else 0)
        bar = {"desc": name, "leave": False, "disable": None if self._report else True}
        saved_at, losses = time.monotonic(), []
        for done, loss, norm in descend(network, optimiser, self._batches(), backward, left, rates, plan.clip, **bar):
            if not norm.isfinite():
                option = "--coverage-rate" if progress.coverage else "--rate"
                raise InputError(f"training diverged at step {done:,}; try a lower {option}")
            progress.step = done
            losses.append(loss)
            if checked := done % plan.check_every == 0 or done == steps:
                figures, losses = f"loss {np.mean(losses):.3f}, dev loss {self._check(network):.3f}", []
                if self._report:
                    with tqdm.external_write_mode():
                        self._report(f"{name}, step {done:,} of at most {steps:,}: {figures}")
            if checked or time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                state = {"version": CHECKPOINT_VERSION, "signature": self._signature, "progress": asdict(progress)}
                saved_at = save_checkpoint(checkpoint, optimiser, network=network.state_dict(), best=self.best, **state)
            if progress.checks_since_best >= plan.patience:
                break
        if progress.step % plan.check_every and progress.step > steps:  # resumed with fewer steps than were done
            self._check(network)

    def _batches(self) -> Iterator[np.ndarray]:
        lengths = 2 * self._train.sources.lengths()  # doubled, so that nearly every batch has sources of one length
        for epoch in itertools.count():
            yield from length_batches(lengths, self._plan.batch, 1, seed=self._seed(epoch))

    def _seed(self, number: int) -> int:
        return int(np.random.SeedSequence([self._plan.seed, self.progress.coverage, number]).generate_state(1)[0])

    def _losses(self, network: TorchNetwork, examples: Examples, rows: np.ndarray) -> Tensor:
        with torch.autocast("cpu", enabled=self._in_bfloat16):
            return pair_losses(network, examples, rows, self._plan.coverage_weight)

    @torch.no_grad()
    def _check(self, network: TorchNetwork) -> float:
        """The dev loss. The weights are kept if it is the lowest yet."""
        rows = np.arange(0, self._dev.size, -(-self._dev.size // _MOST_DEV_PAIRS))
        batches = length_batches(2 * self._dev.sources.lengths()[rows], self._plan.batch, 1)
        network.eval()
        loss = torch.cat([self._losses(network, self._dev, rows[batch]) for batch in batches]).mean().item()
        network.train()
        progress = self.progress
        progress.checks_since_best += 1
        if loss < progress.best_loss:
            progress.best_step, progress.best_loss, progress.checks_since_best = progress.step, loss, 0
            self.best = {name: weight.to("cpu", copy=True) for name, weight in network.state_dict().items()}
        return loss

    def _load(self, checkpoint: Path) -> dict:
        try:
            saved: dict = torch.load(checkpoint, map_location="cpu", weights_only=True)
            if saved["version"] != CHECKPOINT_VERSION:
                raise ValueError("another release wrote it")
        except (RuntimeError, ValueError, EOFError, KeyError, OSError, pickle.UnpicklingError) as error:
            raise InputError(f"{checkpoint}: damaged, or from another release; delete it to start again") from error
        for name, value in self._signature.items():
            if (was := saved["signature"].get(name)) != value:
                change = "the pairs changed" if name == "pairs" else f"--{name.replace('_', '-')} was {was}"
                raise InputError(f"cannot resume, since {change}; delete {checkpoint} to start again")
        return saved
