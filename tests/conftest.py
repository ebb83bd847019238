import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and fixtures; tests that need it skip without it."""
    if not SHARED.is_dir():
        pytest.skip("the outside data is absent")
    return SHARED


@pytest.fixture(scope="session")
def reducers():
    from reducer import Reducer

    # The large network is a hundred times as slow, and has tests of its own.
    return {method: Reducer.load(method=method, effort="fast") for method in ("viterbi", "paper")}


@pytest.fixture(scope="session")
def sentences():
    """About a thousand sentences that were written for this project."""
    from reducer.training.examples import parse_marked

    lines = (ROOT / "labels" / "written.txt").read_text(encoding="utf-8").splitlines()
    return [" ".join(parse_marked(line)[0].split()) for line in lines]


@pytest.fixture(scope="session")
def cases():
    def read(name):
        lines = (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
        return [json.loads(line) for line in lines if line]

    return read


@pytest.fixture
def reduce(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder."""
    from click.testing import CliRunner

    from cli import main

    monkeypatch.chdir(tmp_path)
    return lambda *arguments, stdin="": CliRunner().invoke(main, arguments, input=stdin, catch_exceptions=False)


@pytest.fixture
def refusal(reduce):
    """Runs a command that must fail with one line, and returns that line."""

    def run(*arguments, stdin=""):
        result = reduce(*arguments, stdin=stdin)
        lines = [line for line in result.stderr.splitlines() if "compiling" not in line]
        assert result.exit_code != 0 and len(lines) == 1, result.stderr
        return lines[0]

    return run
