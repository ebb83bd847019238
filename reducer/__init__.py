"""Shorten Vietnamese sentences to a length you choose, leaving them grammatical and true."""

from typing import TYPE_CHECKING, Any

from lm.errors import InputError
from reducer.result import Result, Sentence

if TYPE_CHECKING:
    from reducer.api import Reducer

__all__ = ["InputError", "Reducer", "Result", "Sentence"]


def __getattr__(name: str) -> Any:
    """`Reducer` brings in numba, which `reduce --help` should not wait for."""
    if name == "Reducer":
        from reducer.api import Reducer

        return Reducer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
