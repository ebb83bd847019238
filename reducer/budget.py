"""How short a reduction must be, and what it must keep."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from lm.errors import InputError

DEFAULT_RATIO = 0.6
DEFAULT_RISK = 0.2
MOST_ALTERNATIVES = 20
LENGTHS = ("ratio", "max_words", "max_chars")
SCOPES = ("sentence", "line", "document")


@dataclass(frozen=True)
class Budget:
    """At most one of `ratio`, `max_words` and `max_chars` is given; with none, the ratio is 0.6.

    It is a number, or a sequence with one for each text.
    """

    ratio: Any = None
    max_words: Any = None
    max_chars: Any = None
    keep: Sequence[str] = ()
    per: str = "sentence"
    lines: bool = False
    max_risk: float | None = None
    alternatives: int = 1

    @property
    def risk_limit(self) -> float:
        return DEFAULT_RISK if self.max_risk is None else self.max_risk

    @property
    def unit(self) -> str:
        """Which of the `LENGTHS` it has."""
        return "ratio" if self.ratio is not None else "max_words" if self.max_words is not None else "max_chars"

    @property
    def length(self) -> Any:
        return getattr(self, self.unit)

    def with_length(self, length: Any) -> "Budget":
        return replace(self, **{self.unit: length})

    def __post_init__(self) -> None:
        given = [name for name in LENGTHS if getattr(self, name) is not None]
        if len(given) > 1:
            raise InputError(f"give one limit, not {' and '.join(map(_option, given))}")
        if not given:
            object.__setattr__(self, "ratio", DEFAULT_RATIO)
        elif is_several(self.length):
            object.__setattr__(self, self.unit, tuple([own_length(self.unit, each) for each in self.length]))
        else:
            _check_length(self.unit, self.length)
        if self.max_risk is not None and not (isinstance(self.max_risk, Real) and 0 <= self.max_risk <= 1):
            raise InputError(f"--max-risk must be from 0 to 1, not {self.max_risk!r}")
        check_count("--alternatives", self.alternatives)
        if self.alternatives > MOST_ALTERNATIVES:
            raise InputError(f"--alternatives must be at most {MOST_ALTERNATIVES}, not {self.alternatives}")
        if self.per not in SCOPES:
            raise InputError(f"--per must be sentence, line or document, not {self.per!r}")
        keep = (self.keep,) if isinstance(self.keep, str) else tuple(self.keep or ())
        if not all(isinstance(phrase, str) and phrase.strip() for phrase in keep):
            raise InputError("a --keep phrase must hold at least one word")
        object.__setattr__(self, "keep", keep)


def is_several(length: object) -> bool:
    return isinstance(length, Iterable) and not isinstance(length, str | bytes)


def own_length(unit: str, value: Any) -> float:
    """One text's length. A column of numbers with a gap in it holds even whole ones as floats."""
    if unit != "ratio" and isinstance(value, Real) and value % 1 == 0:
        value = int(value)  # type: ignore[call-overload]
    _check_length(unit, value)
    return value


def _check_length(unit: str, value: object) -> None:
    if unit != "ratio":
        check_count(_option(unit), value)
    elif not (isinstance(value, Real) and 0 < float(value) <= 1):
        raise InputError(f"--ratio must be above 0 and at most 1, not {value!r}")


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_count(option: str, value: object) -> None:
    if not (isinstance(value, Integral) and int(value) >= 1):
        raise InputError(f"{option} must be a whole number of at least 1, not {value!r}")
