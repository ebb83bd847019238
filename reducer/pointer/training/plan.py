"""What to train, and how. This module does not import torch."""

from dataclasses import dataclass, replace
from typing import Any

from reducer.pointer.settings import check_choice, check_ranges

PUBLISHED = "paper"  # the preset of the published recipe, which has nothing to do with `--method paper`


@dataclass(frozen=True)
class Plan:
    """The defaults are the published recipe's."""

    network: str = "pointer"
    coverage: str = "late"
    hidden: int = 256
    embedding: int = 128
    words: int = 50_000
    max_source: int = 50
    max_target: int = 25
    batch: int = 32
    optimiser: str = "adagrad"
    rate: float = 0.15
    coverage_rate: float = 0.1
    accumulator: float = 0.1
    clip: float = 2.0
    coverage_weight: float = 0.5
    dropout: float = 0.0
    decay: bool = False  # over the second half of each phase, the rate falls to nothing
    steps: int = 500_000  # at most, like `coverage_steps`
    coverage_steps: int = 40_000
    check_every: int = 2000
    patience: int = 5
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("--network", self.network, ("pointer", "seq2seq"))
        check_choice("--coverage", self.coverage, ("late", "start", "none"))
        check_choice("--optimiser", self.optimiser, ("adagrad", "adam"))
        check_ranges(self, _RANGES)

    def phases(self) -> list[tuple[bool, int]]:
        """For each phase, whether it has coverage, and its most steps."""
        late = [(True, self.coverage_steps)] if self.coverage == "late" else []
        return [phase for phase in [(self.coverage == "start", self.steps), *late] if phase[1]]


_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(["hidden", "embedding", "batch"], (1, 4096)),
    **dict.fromkeys(["max_source", "max_target"], (1, 1000)),
    **dict.fromkeys(["rate", "coverage_rate", "clip"], (1e-9, 1000)),
    **dict.fromkeys(["accumulator", "coverage_weight"], (0, 1000)),
    **dict.fromkeys(["steps", "coverage_steps", "seed"], (0, 10**9)),
    **dict.fromkeys(["check_every", "patience"], (1, 10**9)),
    "words": (10, 1_000_000),
    "dropout": (0, 0.9),
}

PRESETS = {
    PUBLISHED: Plan(),
    "small": Plan(
        hidden=128,
        embedding=128,
        words=10_000,
        batch=64,
        optimiser="adam",
        rate=0.003,
        coverage_rate=0.002,
        dropout=0.2,
        decay=True,
        steps=8000,
        coverage_steps=1000,
        check_every=500,
    ),
}


def make_plan(preset: str = PUBLISHED, **changes: Any) -> Plan:
    check_choice("--preset", preset, PRESETS)
    if changes.get("network") == "seq2seq":
        changes.setdefault("coverage", "none")
    return replace(PRESETS[preset], **changes)
