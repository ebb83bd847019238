"""The one message for a feature whose packages are not installed."""

import importlib.util

from lm.errors import InputError


def require(module: str, extra: str, purpose: str) -> None:
    if not importlib.util.find_spec(module):
        advice = f"in the project's folder, run pip install '.[{extra}]'"
        raise InputError(f"{purpose} needs {module}, from the extra `{extra}`: {advice}")
