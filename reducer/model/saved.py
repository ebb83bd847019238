"""What the deletion methods have learned, and its saved form."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lm.base import store
from lm.base.files import StrPath
from lm.errors import InputError
from reducer.model.small import check_network
from reducer.topics.scoring import Topics

BUNDLED = Path(__file__).parents[1] / "bundled"
BUNDLED_MODEL, BUNDLED_LARGE = BUNDLED / "model", BUNDLED / "large"
_KIND, _VERSION = "deletion", 2
_LARGE_KIND, _LARGE_VERSION = "transformer", 1


class Terms(NamedTuple):
    """The weights of the terms in an arc's score."""

    network: float = 1.0
    ngrams: float = 0.0
    significance: float = 0.0
    cut: float = 0.0
    style: float = 0.0  # of the network's head for the difference between the two label sets
    fault: float = 0.0  # the cost of the hazards of broken grammar and of a changed meaning
    point: float = 0.0  # and of the hazard of missing the point
    firm: float = 0.0  # the cost of breaking a firm rule, for a network that knows hazards
    soft: float = 0.0


class Costs(NamedTuple):
    """What the search weighs a scorer's points against. The defaults are those of version 1."""

    slack: float = 3.0  # of leaving part of a limit unused: this times its square, over the limit
    off_aim: float = 30.0  # of missing a ratio: this times the square of the miss, as a share of the aim
    cue_overrun: float = 3.0  # of passing a cue's limit at all
    broken: float = 8.0  # a path that scores this far below the sentence's best is taken to be broken


class Tuning(NamedTuple):
    """All that is fitted to a network once it is trained."""

    terms: Terms = Terms()
    costs: Costs = Costs()
    rewards: tuple[float, ...] = (-0.7, 0.3)  # for each word, at ratios evenly spaced from 0 to 1
    calibration: tuple[float, ...] = (1.0, 0.0)  # a slope and a shift, for each hazard before its softplus

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Tuning":
        """What version 1 did not save takes its default."""
        lists = (tuple((cls._field_defaults | settings)[name]) for name in ("rewards", "calibration"))
        tuning = cls(Terms(**settings["terms"]), Costs(**settings.get("costs", {})), *lists)
        slope, _ = tuning.calibration
        if not (np.isfinite(np.hstack(tuning)).all() and tuning.rewards and slope > 0):
            raise ValueError("one of its settings is out of range")
        return tuning

    def settings(self) -> dict[str, Any]:
        return self._asdict() | {"terms": self.terms._asdict(), "costs": self.costs._asdict()}


@dataclass(frozen=True)
class Model:
    topics: Topics
    network: store.Arrays
    tuning: Tuning
    own_style: bool = False  # its network is not the bundled one, so the large network must not choose its cuts

    @classmethod
    def load(cls, folder: StrPath | None = None) -> "Model":
        settings, arrays = store.load(folder or BUNDLED_MODEL, _KIND, _VERSION)
        topics, network = (
            {name.removeprefix(part): array for name, array in arrays.items() if name.startswith(part)}
            for part in ("topics.", "network.")
        )
        try:
            tuning, own_style = Tuning.from_settings(settings), settings.get("own_style", True)
            model = cls(Topics(topics, settings["by_topic"]), network, tuning, own_style)
            model.topics.check()
            check_network(network)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder}: the model is damaged ({error}); train or copy it again") from error
        return model

    def save(self, folder: StrPath) -> None:
        arrays = {f"topics.{name}": array for name, array in self.topics.arrays.items()}
        arrays |= {f"network.{name}": array for name, array in self.network.items()}
        settings = {"by_topic": self.topics.by_topic, "own_style": self.own_style, **self.tuning.settings()}
        store.save(folder, _KIND, _VERSION, settings, arrays)


class LargeModel(NamedTuple):
    network: store.Arrays
    tuning: Tuning

    @classmethod
    def load(cls, folder: StrPath = BUNDLED_LARGE) -> "LargeModel":
        settings, arrays = store.load(folder, _LARGE_KIND, _LARGE_VERSION)
        return cls(arrays, Tuning.from_settings(settings))

    def save(self, folder: StrPath) -> None:
        store.save(folder, _LARGE_KIND, _LARGE_VERSION, self.tuning.settings(), self.network)
