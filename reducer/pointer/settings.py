"""How a pointer network is searched. A model records its own settings, and `reduce decode` may override them."""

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
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not least <= value <= most:
                raise InputError(f"--{name.replace('_', '-')} must be from {least} to {most}, not {value!r}")
        if self.coverage_rule not in COVERAGE_RULES:
            raise InputError(f"--coverage-rule must be {' or '.join(COVERAGE_RULES)}, not {self.coverage_rule!r}")
