"""How short a reduction must be, and what it must keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from lm.errors import InputError

DEFAULT_RATIO = 0.6
DEFAULT_RISK = 0.2
MOST_ALTERNATIVES = 20


@dataclass(frozen=True)
class Budget:
    """At most one of `ratio`, `max_words` and `max_chars` is given; with none, the ratio is 0.6."""

    ratio: float | None = None
    max_words: int | None = None
    max_chars: int | None = None
    keep: Sequence[str] = ()
    per: str = "sentence"
    lines: bool = False
    max_risk: float | None = None
    alternatives: int = 1

    @property
    def risk_limit(self) -> float:
        return DEFAULT_RISK if self.max_risk is None else self.max_risk

    def __post_init__(self) -> None:
        limits = {"--ratio": self.ratio, "--max-words": self.max_words, "--max-chars": self.max_chars}
        given = {name: value for name, value in limits.items() if value is not None}
        if len(given) > 1:
            raise InputError(f"give one limit, not {' and '.join(given)}")
        if self.ratio is not None and not (isinstance(self.ratio, Real) and 0 < self.ratio <= 1):
            raise InputError(f"--ratio must be above 0 and at most 1, not {self.ratio!r}")
        for name, value in given.items():
            if name != "--ratio":
                check_count(name, value)
        if self.max_risk is not None and not (isinstance(self.max_risk, Real) and 0 <= self.max_risk <= 1):
            raise InputError(f"--max-risk must be from 0 to 1, not {self.max_risk!r}")
        check_count("--alternatives", self.alternatives)
        if self.alternatives > MOST_ALTERNATIVES:
            raise InputError(f"--alternatives must be at most {MOST_ALTERNATIVES}, not {self.alternatives}")
        if self.per not in ("sentence", "line"):
            raise InputError(f"--per must be sentence or line, not {self.per!r}")
        keep = (self.keep,) if isinstance(self.keep, str) else tuple(self.keep or ())
        if not all(isinstance(phrase, str) and phrase.strip() for phrase in keep):
            raise InputError("a --keep phrase must hold at least one word")
        object.__setattr__(self, "keep", keep)
        if not given:
            object.__setattr__(self, "ratio", DEFAULT_RATIO)


def check_count(option: str, value: object) -> None:
    if not (isinstance(value, Integral) and int(value) >= 1):
        raise InputError(f"{option} must be a whole number of at least 1, not {value!r}")
