"""Imports go one way, and every name that the manual shows is there."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# From the top down. A module imports only from its own entry and those after it; the longest name that fits counts.
ORDER = [
    "cli",
    "reducer.console",
    "reducer.jobs",
    "reducer.evaluation",
    "reducer.ngrams",
    "reducer.pointer.training",  # the manual's names hold these two in lower folders
    "reducer.training",
    "reducer.topics.training",
    "reducer.__init__",
    "reducer.api",
    "reducer.loading",
    "reducer.warming",
    "reducer.views",
    "reducer.formats",
    "reducer.subtitles",
    "reducer.prose",
    "reducer.search",
    "reducer.scoring",
    "reducer.pointer",
    "reducer.model",
    "reducer.task",
    "reducer.articles",
    "reducer.guards",
    "reducer.topics",
    "reducer.text",
    "reducer.budget",
    "reducer.result",
    "reducer.extras",
    "lm",
    "lm.base",
    "lm.errors",
    "native",
]


def level(module):
    return ORDER.index(max((name for name in ORDER if f"{module}.".startswith(f"{name}.")), key=len))


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_import_runs_upward():
    paths = [ROOT / "cli.py", *(path for top in ("reducer", "lm", "native") for path in (ROOT / top).rglob("*.py"))]
    arrows = [
        (".".join(path.relative_to(ROOT).with_suffix("").parts), name)
        for path in paths
        for name in imports(path)
        if name.split(".")[0] in ("cli", "reducer", "lm", "native")
    ]
    assert len(arrows) > 500
    assert [(module, name) for module, name in arrows if level(name) < level(module)] == []


def documented_names():
    text = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
    for module, names in re.findall(r"from ((?:reducer|lm)[\w.]*) import (.*)", text):
        yield from (f"{module}.{name}" for name in names.split(", "))
    yield from re.findall(r"`((?:reducer|lm)(?:\.\w+){2,})", text)


@pytest.mark.parametrize("name", sorted(set(documented_names())))
def test_a_name_in_the_manual_imports(name):
    assert callable(pkgutil.resolve_name(name))
