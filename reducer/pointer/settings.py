"""How a pointer network is searched. A model records its own settings, and `reduce decode` may override them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from lm.errors import InputError

COVERAGE_RULES = ("upstream", "training")
_RANGES = {"beam": (1, 64), "min_steps": (0, 1000), "max_steps": (1, 1000), "max_source": (1, 5000)}


@dataclass(frozen=True)
class Settings:
    """The defaults suit sentence compression: 50 tokens in, 25 out."""

    beam: int = 4
    min_steps: int = 3
    max_steps: int = 25
    max_source: int = 50
    coverage_rule: str = "upstream"

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)
        check_choice("--coverage-rule", self.coverage_rule, COVERAGE_RULES)


def check_ranges(settings: object, ranges: Mapping[str, tuple[float, float]]) -> None:
    """A field whose default is a whole number must be one too."""
    for name, (least, most) in ranges.items():
        value = getattr(settings, name)
        if not isinstance(value, int | type(getattr(type(settings), name))) or not least <= value <= most:
            raise InputError(f"--{name.replace('_', '-')} must be from {least:,} to {most:,}, not {value!r}")


def check_choice(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
