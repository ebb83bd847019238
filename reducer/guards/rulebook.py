"""The rules as `rules.toml` describes them."""

import functools
import tomllib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from native.guards.names import Rule

STRENGTHS = ("hard", "firm", "soft")


class Entry(NamedTuple):
    name: str
    strength: str
    why: str
    example: str  # a cut that breaks the rule, written [-so-]


@functools.cache
def rulebook() -> dict[Rule, Entry]:
    entries = tomllib.loads(Path(__file__).with_name("rules.toml").read_text(encoding="utf-8"))
    return {Rule[name.upper().replace("-", "_")]: Entry(name, *entry) for name, entry in entries.items()}


@functools.cache
def usual_strengths() -> np.ndarray:
    return np.array([STRENGTHS.index(rulebook()[rule].strength) for rule in Rule])
